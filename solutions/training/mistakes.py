"""The mistakes that learners make in this lab. Students see the explanations, never the code."""

from functools import partial

from labkit import Mistake, changed

_ZEROS = "W, b = np.zeros((X.shape[1], 1)), np.zeros(1)"

_first = partial(
    changed,
    f"""
{_ZEROS}
A = model(X, W, b)
dW, db = X.T @ (A - y) / len(y), np.mean(A - y)
return update(dW, db, W, b, learning_rate)
""",
)
FIRST_STEP = [
    Mistake(
        "step-zero-outputs",
        "It takes the outputs to be 0. With zero weights it is Z that is 0, and A is its sigmoid.",
        [_first(("model(X, W, b)", "X @ W + b"))],
    ),
    Mistake(
        "step-flat-weights",
        "W has one dimension, and needs two: start it as a column of shape (n, 1).",
        [_first(("(X.shape[1], 1)", "X.shape[1]"))],
        like="^(flattened|broadcast) W",
    ),
    Mistake(
        "step-not-taken",
        "W and b are still zero. update does not change them: it returns new ones.",
        [f"{_ZEROS}\nreturn W, b"],
    ),
    Mistake(
        "step-uphill",
        "The step goes uphill, so the cost would rise. Move against the gradient.",
        [_first(("learning_rate", "-learning_rate"))],
    ),
    Mistake(
        "step-no-rate",
        "The size of the step has to come from the argument learning_rate.",
        [_first(("learning_rate", rate)) for rate in ("1", "0.1", "-1")],
    ),
    Mistake(
        "step-no-mean",
        "It looks as if you summed over the examples, where the gradients take their mean.",
        [_first((" / len(y)", ""), ("np.mean", "np.sum"))],
    ),
]

_squared = partial(
    changed,
    """
dZ = 2 / len(y) * (A - y) * A * (1 - A)
return np.mean((A - y) ** 2), X.T @ dZ, np.sum(dZ)
""",
)
SQUARED_ERROR = [
    Mistake(
        "mse-no-sigmoid-slope",
        "The slope of the sigmoid, A(1 - A), is missing. Only the cross-entropy cancels it.",
        [_squared((" * A * (1 - A)", "")), _squared((" * A * (1 - A)", ""), ("2 /", "1 /"))],
    ),
    Mistake(
        "mse-factor-two",
        "A factor of 2 is lost. This loss has no half in front, so its slope keeps the 2.",
        [_squared(("2 /", "1 /")), _squared(("2 /", "1 /"), ("** 2)", "** 2) / 2"))],
    ),
    Mistake(
        "mse-mean-twice",
        "dZ already holds the 1/m, so dW and db only add up over the examples.",
        [
            _squared(("np.sum", "np.mean")),
            _squared(("np.sum", "np.mean"), ("X.T @ dZ", "X.T @ dZ / len(y)")),
        ],
    ),
    Mistake(
        "mse-no-mean",
        "It looks as if you summed over the examples, where the loss takes their mean.",
        [
            _squared(("np.mean", "np.sum")),
            _squared((" / len(y)", "")),
            _squared(("np.mean", "np.sum"), (" / len(y)", "")),
        ],
    ),
    Mistake(
        "mse-square-of-mean",
        "It squares the mean error, in which errors cancel. Square each one, then take the mean.",
        [_squared(("((A - y) ** 2)", "(A - y) ** 2"))],
    ),
    Mistake(
        "mse-sign",
        "These gradients point downhill. Look at the order of A and y.",
        [_squared(("(A - y)", "(y - A)"))],
    ),
    Mistake(
        "mse-elementwise",
        "* keeps one row for each example. "
        "The matrix product, @, with X transposed, also adds them up.",
        [_squared(("X.T @ dZ", "X * dZ"))],
    ),
]

_logit = partial(changed, "return np.mean(np.maximum(Z, 0) + np.log1p(np.exp(-abs(Z))) - y * Z)")
_TERMS = "-np.mean(y * np.log(A{0}) + (1 - y) * np.log(1 - A{0}))"
LOGIT_COST = [
    Mistake(
        "logit-through-sigmoid",
        "For a large logit, the sigmoid rounds to exactly 0 or 1, and log(0) is not finite. "
        "Work from Z, without making A.",
        [f"A = sigmoid(Z)\nreturn {_TERMS.format('')}"],
    ),
    Mistake(
        "logit-overflow",
        "np.exp(1000) is too large for a float. "
        "Rewrite the formula so that np.exp never gets a positive number.",
        [
            "return np.mean(np.log(1 + np.exp(Z)) - y * Z)",
            "return np.mean(Z + np.log(1 + np.exp(-Z)) - y * Z)",
        ],
        like="math range error",
    ),
    Mistake(
        "logit-clipped",
        "A clip or an epsilon keeps the cost finite, but makes it too small: "
        "sure and wrong at z = 1000 has to cost 1000. The formula needs neither.",
        [
            *(
                source
                for tiny in ("1e-15", "1e-12", "1e-10", "1e-9", "1e-8", "1e-7")
                for source in (
                    f"A = np.clip(sigmoid(Z), {tiny}, 1 - {tiny})\nreturn {_TERMS.format('')}",
                    f"A = sigmoid(Z)\nreturn {_TERMS.format(f' + {tiny}')}",
                )
            ),
            *(f"Z = np.clip(Z, -{limit}, {limit})\n{_logit()}" for limit in (50, 100, 500, 700)),
        ],
    ),
    Mistake(
        "logit-max-of-all",
        "np.max picks the one largest entry of Z. np.maximum compares each entry with 0.",
        [_logit(("np.maximum", "np.max"))],
    ),
    Mistake(
        "logit-no-max",
        "Where z is positive, turning e^z into e^-z takes a z out of the logarithm. It is missing.",
        [_logit(("np.maximum(Z, 0) + ", ""))],
    ),
    Mistake(
        "logit-label-term",
        "Look at the term y·z. It is subtracted, so that a large z is cheap where y is 1.",
        [_logit(("- y * Z", term)) for term in ("+ y * Z", "", "- (1 - y) * Z")],
    ),
    Mistake(
        "logit-no-mean",
        "The cost is a single number, the mean over the examples.",
        [_logit(("np.mean", "np.sum")), _logit(("np.mean", ""))],
    ),
]

_nudged = partial(
    changed,
    """
def L(W, b):
    return logit_cost(X @ W + b, y)
dW = np.zeros(W.shape)
for j in range(len(W)):
    up, down = W.copy(), W.copy()
    up[j] += h
    down[j] -= h
    dW[j] = (L(up, b) - L(down, b)) / (2 * h)
return dW, (L(W, b + h) - L(W, b - h)) / (2 * h)
""",
)
GRADIENT_CHECK = [
    Mistake(
        "diff-no-copy",
        "The two nudges cancel. `other = W` makes a second name for the same array, "
        "and W.copy() makes a new one.",
        [_nudged(("W.copy(), W.copy()", "W, W"))],
    ),
    Mistake(
        "diff-one-sided",
        "It nudges to one side only. Compare the cost at +h with the cost at -h.",
        [
            _nudged(("down[j] -= h", ""), ("b - h", "b"), ("(2 * h)", "h")),
            _nudged(("down[j] -= h", ""), ("b - h", "b")),
            _nudged(("down[j] -= h", "")),
        ],
    ),
    Mistake(
        "diff-divisor",
        "The two points are 2h apart, so divide by all of that. "
        "Without brackets, / 2 * h multiplies by h.",
        [_nudged(("(2 * h)", divisor)) for divisor in ("h", "2 * h", "2")],
    ),
    Mistake(
        "diff-all-at-once",
        "It nudges all the weights together. Each needs a turn of its own.",
        [
            _nudged(("up[j]", "up"), ("down[j]", "down")),
            _nudged(("return dW", "return (L(W + h, b) - L(W - h, b)) / (2 * h)")),
        ],
    ),
    Mistake(
        "diff-not-restored",
        "A nudge is left in place when the next one is made. Start each from the W passed in.",
        [
            _nudged(
                ("    up, down = W.copy(), W.copy()\n", ""), ("for j", "up, down = +W, +W\nfor j")
            ),
            _nudged(("    dW[j] =", "    W = down\n    dW[j] =")),
        ],
    ),
    Mistake(
        "diff-ignores-h",
        "That is the exact gradient, from its formula or from a tiny h of your own. "
        "Measure it with the h that is passed in.",
        ["return gradients(model(X, W, b), X, y)", _nudged(("dW = np", "h = 1e-5\ndW = np"))],
    ),
    Mistake(
        "diff-activations",
        "logit_cost takes the weighted sum Z, and model returns something else.",
        [_nudged(("X @ W + b", "model(X, W, b)"))],
    ),
]

_RECORD = "    losses.append(logit_cost(X @ W + b, y))\n"
_STARTS = "range(0, len(X), batch_size)"
_descend = partial(
    changed,
    f"""
{_ZEROS}
losses = []
for epoch in range(n_epochs):
    for start in {_STARTS}:
        rows = slice(start, start + batch_size)
        dW, db = gradients(model(X[rows], W, b), X[rows], y[rows])
        W, b = update(dW, db, W, b, learning_rate)
{_RECORD}return W, b, losses
""",
)
_RESTARTS = "first_step starts from zero each time, so these steps do not build on each other."
_STEP = "update(dW, db, W, b, learning_rate)"
DESCENT = [
    Mistake(
        "descent-restarts",
        _RESTARTS,
        [_descend((_STEP, "first_step(X[rows], y[rows], learning_rate)"))],
    ),
    Mistake(
        "batch-last-dropped",
        "The examples that are left over at the end are never used. A last, short batch counts.",
        [_descend((_STARTS, "range(0, len(X) // batch_size * batch_size, batch_size)"))],
    ),
    Mistake(
        "batch-last-underweighted",
        "A short batch is divided by batch_size. Take the mean over the examples that it has.",
        [_descend(("b, learning_rate", "b, learning_rate * len(X[rows]) / batch_size"))],
    ),
    Mistake(
        "batch-wrong-mean",
        "A step uses the mean gradient of its batch: divide by the number of examples in it.",
        [
            _descend(("b, learning_rate", f"b, learning_rate * len(X[rows]){divisor}"))
            for divisor in ("", " / len(X)")
        ],
    ),
    Mistake(
        "batch-all-rows",
        "Every step uses all the examples. Cut each batch out of X and y.",
        [_descend(("[rows]", "")), _descend(("[rows]", ""), (_STARTS, "[0]"))],
    ),
    Mistake(
        "batch-one-step",
        "It takes one step in each epoch. Every batch gets a step, inside the inner loop.",
        [_descend(("        W, b = update", "    W, b = update")), _descend((_STARTS, "[0]"))],
    ),
    Mistake(
        "batch-overlap",
        "The batches overlap. Each starts where the one before it ended.",
        [
            _descend((_STARTS, starts))
            for starts in ("range(len(X))", "range(-(-len(X) // batch_size))")
        ],
    ),
    Mistake(
        "batch-loss-each-step",
        "The weights are right, but a loss is recorded for each batch. Record one for each epoch.",
        [_descend((_RECORD, f"    {_RECORD}"))],
        by_shape=True,
    ),
    Mistake(
        "batch-loss-of-batch",
        "The weights are right, but the loss is that of the last batch. Use all the examples.",
        [
            _descend(("X @ W + b, y", "X[rows] @ W + b, y[rows]")),
            _descend(
                ("X @ W + b, y", "Z, y[rows]"), ("        dW,", "        Z = X[rows] @ W + b; dW,")
            ),
        ],
    ),
    Mistake(
        "batch-loss-before",
        "The weights are right, but each loss is recorded before its epoch. Record it after.",
        [_descend((_RECORD, ""), ("    for start", f"{_RECORD}    for start"))],
    ),
    Mistake(
        "batch-loss-of-activations",
        "The weights are right, but logit_cost is passed the activations. It takes Z.",
        [_descend(("X @ W + b", "model(X, W, b)"))],
    ),
    Mistake(
        "batch-restart",
        "The epochs do not build on each other. W and b start once, and the batches each epoch.",
        [_descend(("    for start", f"    {_ZEROS}\n    for start"))],
    ),
]

_CHAIN = " * A * (1 - A)"
_train = partial(
    changed,
    f"""
{_ZEROS}
losses = []
for _ in range(n_iter):
    Z = X @ W + b
    A = sigmoid(Z)
    losses.append(cost(sigmoid(A), y))
    dZ = (sigmoid(A) - y) / len(y){_CHAIN}
    W, b = update(X.T @ dZ, np.sum(dZ), W, b, learning_rate)
return W, b, losses
""",
)
BUG_HUNT = [
    Mistake(
        "bug-untouched",
        "train still does what it did when it was handed out. Find its bug.",
        [_train()],
        untouched=True,
    ),
    Mistake(
        "bug-slope-left-in",
        "Half mended: the loss is now right. "
        "But the gradient still goes back through a sigmoid that is no longer there.",
        [_train(("sigmoid(A)", "A"))],
    ),
    Mistake(
        "bug-only-chain-removed",
        "The chain rule has changed, but the loss still gets the same input. What does it expect?",
        [_train((_CHAIN, ""))],
    ),
    Mistake(
        "bug-frozen",
        "The weights never leave zero. Once A is Z, the factor A(1 - A) is 0 at the start, "
        "and it no longer belongs there.",
        [_train(("A = sigmoid(Z)", "A = Z"))],
    ),
    Mistake(
        "bug-loss-not-mended",
        "The weights are right, but the recorded loss still has the bug.",
        [_train((_CHAIN, ""), ("(sigmoid(A) - y)", "(A - y)"))],
    ),
    Mistake(
        "bug-only-loss-mended",
        "The recorded loss is now the true one, but the slope that moves the weights has the bug.",
        [_train(("cost(sigmoid(A)", "cost(A"))],
    ),
]

_split = partial(
    changed,
    """
cut = int(0.8 * len(X))
train, test = order[:cut], order[cut:]
return X[train], X[test], y[train], y[test]
""",
)
SPLIT = [
    Mistake(
        "split-not-shuffled",
        "The rows are taken as they come. Take them in the order that `order` gives.",
        [_split(("cut =", "order = np.arange(len(X))\ncut ="))],
    ),
    Mistake(
        "split-labels-apart",
        "Only one of X and y is shuffled, so the examples have lost their labels.",
        [_split((f"{name}[train], {name}[test]", f"{name}[:cut], {name}[cut:]")) for name in "Xy"],
    ),
    Mistake(
        "split-return-order",
        "The pieces are right, in another order. Both parts of X come first, then both of y.",
        [_split(("X[test], y[train]", "y[train], X[test]"))],
    ),
    Mistake(
        "split-rounding",
        "Where 80% of m is not a whole number, the training set is rounded down.",
        [
            _split(("int(0.8 * len(X))", cut))
            for cut in ("round(0.8 * len(X))", "len(X) - len(X) // 5")
        ],
    ),
    Mistake(
        "split-float-index",
        "0.8 * m is a float, even where it is whole, and a slice needs an int.",
        [_split(("int(0.8 * len(X))", "0.8 * len(X)"))],
        like="slice indices must be integers",
    ),
    Mistake(
        "split-wrong-end",
        "The training set is the first 80% of order, and the test set is what comes after it.",
        [
            _split(("0.8", "0.2")),
            _split(("train, test =", "test, train =")),
            _split(("order[:cut], order[cut:]", "order[-cut:], order[:-cut]")),
        ],
    ),
    Mistake(
        "split-off-by-one",
        "Every example belongs to exactly one set. [:k] stops just before k, where [k:] begins.",
        [_split(("[cut:]", rest)) for rest in ("[cut + 1:]", "[cut - 1:]", "[cut:-1]")],
    ),
]

ACCURACY = [
    Mistake(
        "accuracy-of-activations",
        "An activation is hardly ever exactly 0 or 1. Compare y with the predicted labels.",
        ["return np.mean(model(X, W, b) == y)"],
    ),
    Mistake(
        "accuracy-not-a-fraction",
        "The accuracy is a fraction from 0 to 1, not a count or a percentage.",
        [f"return {total}(predict(X, W, b) == y)" for total in ("np.sum", "100 * np.mean")],
    ),
    Mistake(
        "accuracy-broadcast",
        "One side of == has been flattened, so numpy compares every prediction with every label. "
        "Keep both as columns.",
        ["return np.mean(predict(X, W, b).ravel() == y)"],
    ),
    Mistake(
        "accuracy-error-rate",
        "That is the fraction that the neuron gets wrong.",
        ["return np.mean(predict(X, W, b) != y)"],
    ),
    Mistake(
        "accuracy-threshold-on-z",
        "It compares the weighted sum Z with 0.5. That threshold is for the activation A.",
        ["return np.mean((X @ W + b >= 0.5) == y)"],
    ),
]

_PENALTY = "strength * W"
_l2 = partial(
    changed,
    f"""
{_ZEROS}
for _ in range(n_iter):
    dW, db = gradients(model(X, W, b), X, y)
    W, b = update(dW + {_PENALTY}, db, W, b, learning_rate)
return W, b
""",
)
L2 = [
    Mistake(
        "descent-restarts",
        _RESTARTS,
        ["W, b = first_step(X, y, learning_rate)\nreturn W - learning_rate * strength * W, b"],
    ),
    Mistake(
        "l2-bias-penalized",
        "The bias is pulled towards zero too. Only W is penalized.",
        [_l2((", db, W", ", db + strength * b, W"))],
    ),
    Mistake(
        "l2-no-penalty",
        "That is plain gradient descent. The penalty has to reach dW, at every step.",
        [_l2((f" + {_PENALTY}", ""))],
    ),
    Mistake(
        "l2-sign",
        "The penalty pushes the weights away from zero. Add it to dW: update does the subtracting.",
        [_l2((f"+ {_PENALTY}", f"- {_PENALTY}"))],
    ),
    Mistake(
        "l2-factor",
        "The penalty's slope has an extra factor. Here the half cancels the 2 from the square, "
        "and nothing is divided by m.",
        [_l2((_PENALTY, f"{_PENALTY} {factor}")) for factor in ("* 2", "/ 2", "/ len(y)")],
    ),
    Mistake(
        "l2-penalty-for-slope",
        "dW needs the slope of the penalty, which has no square and no sum in it.",
        [
            _l2((_PENALTY, f"strength * {term}"))
            for term in ("np.sum(W ** 2) / 2", "np.sum(W ** 2)", "W ** 2", "np.sum(W)")
        ],
    ),
    Mistake(
        "l2-outside-the-step",
        "The weights shrink apart from the step. The penalty's slope is part of dW: "
        "it uses W from before the step, and is scaled by the learning rate.",
        [
            _l2((_PENALTY, f"{_PENALTY} / learning_rate")),
            _l2(
                (f" + {_PENALTY}", ""),
                ("return", f"    W = W - learning_rate * {_PENALTY}\nreturn"),
            ),
        ],
    ),
]

_GUARD = " if flagged.any() else 1"
_scores = partial(
    changed,
    f"""
flagged = A >= threshold
hits = np.sum(flagged & (y == 1))
precision = hits / np.sum(flagged){_GUARD}
recall = hits / np.sum(y)
return precision, recall
""",
)
PRECISION_RECALL = [
    Mistake(
        "pr-nothing-flagged",
        "When nothing is flagged, there are no false alarms, and the precision counts as 1.",
        [_scores((_GUARD, "")), _scores(("else 1", "else 0"))],
        like="ZeroDivisionError",
    ),
    Mistake(
        "pr-swapped",
        "Precision and recall have changed places. Precision divides by the number flagged.",
        [
            _scores(("return precision, recall", "return recall, precision")),
            _scores(("return precision, recall", f"return recall{_GUARD}, precision * (hits > 0)")),
        ],
    ),
    Mistake(
        "pr-tie",
        "It is wrong only where A equals the threshold. Such an example is flagged.",
        [_scores((">=", ">"))],
    ),
    Mistake(
        "pr-fixed-threshold",
        "It always flags from 0.5 up. Use the threshold that is passed in.",
        [_scores(("threshold", "0.5"))],
    ),
    Mistake(
        "pr-counts-all-right",
        "It counts every right answer as a hit. A hit is both flagged and of class 1.",
        [_scores(("flagged & (y == 1)", "flagged == y"))],
    ),
    Mistake(
        "pr-divides-by-m",
        "Neither fraction is out of all the examples. "
        "One is out of those flagged, and the other out of those of class 1.",
        [_scores((f"/ np.sum({name})", "/ len(y)")) for name in ("y", "flagged")],
    ),
]

ONE_HOT = [
    Mistake(
        "hot-column-index",
        "y is a column, so as an index it meets every row, and every row gets every 1. "
        "Flatten it first.",
        ["Y = np.zeros((len(y), n_classes))\nY[np.arange(len(y)), y] = 1\nreturn Y"],
    ),
    Mistake(
        "hot-extra-axis",
        "y is a column, and its second axis has come along. Flatten it before you index with it.",
        ["return np.eye(n_classes)[y]"],
    ),
    Mistake(
        "hot-classes-from-data",
        "It counts the classes in y, where some may not occur. Use n_classes.",
        ["return y == np.arange(y.max() + 1)"],
    ),
    Mistake(
        "hot-counts-from-one",
        "Every 1 is a column too far to the left. Classes and columns both count from 0.",
        ["return np.eye(n_classes)[y.ravel() - 1]", "return y == np.arange(1, n_classes + 1)"],
    ),
    Mistake(
        "hot-transposed",
        "Each example is a row, as in X, and each class is a column.",
        ["return (y == np.arange(n_classes)).T"],
    ),
]
