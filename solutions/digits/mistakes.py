"""The mistakes that learners make in this lab. Students see the explanations, never the code."""

from labkit import Mistake, changed


def _split(*changes: tuple[str, str]) -> str:
    source = """
train, val, test = slice(n_train), slice(n_train, n_train + n_val), slice(n_train + n_val, None)
return X[train], y[train], X[val], y[val], X[test], y[test]
"""
    return changed(source, *changes)


SPLIT = [
    Mistake(
        "split-count-as-place",
        "n_val is used as a row number. It is how many rows the validation set has, "
        "counted from where the training set ends.",
        [_split(("n_train + n_val", "n_val")), _split(("n_train + n_val)", "n_val)"))],
    ),
    Mistake(
        "split-overlap",
        "Some rows are in two sets. Each set starts where the one before it ends.",
        [
            _split(("slice(n_train, n_train + n_val)", "slice(n_val)")),
            _split(("slice(n_train, n_train + n_val)", "slice(n_train + n_val)")),
            _split(("n_train + n_val, None", "n_train, None")),
            _split(("n_train + n_val, None", "n_val, None")),
        ],
    ),
    Mistake(
        "split-skips-a-row",
        "A row is in no set. A slice stops before its end, so the next one starts at that number.",
        [
            _split(("slice(n_train, ", "slice(n_train + 1, "), ("n_val, None", "n_val + 1, None")),
            _split(("None", "-1")),
        ],
    ),
    Mistake(
        "split-order",
        "Return each set's labels straight after its images: X_train, y_train, X_val, and so on.",
        [_split(("y[train], X[val], y[val], X[test]", "X[val], X[test], y[train], y[val]"))],
    ),
]


def _scale(*changes: tuple[str, str]) -> str:
    source = """
def mean(X): return X.mean(axis=0)
def spread(X): return np.where(X.std(axis=0) == 0, 1, X.std(axis=0))
both = np.vstack([X_train, X_other])
first = (X_train - mean(X_train)) / spread(X_train)
return first, (X_other - mean(X_train)) / spread(X_train)
"""
    return changed(source, *changes)


_GUARDED = "np.where(X.std(axis=0) == 0, 1, X.std(axis=0))"
SCALE = [
    Mistake(
        "scale-leak",
        "The statistics are taken from both sets together. That leaks the test set into "
        "training: the model has then seen something of the images that are to judge it.",
        [_scale(("(X_train)", "(both)"))],
    ),
    Mistake(
        "scale-own-statistics",
        "X_other is scaled with statistics of its own. That leaks the test set into its own "
        "score, and a pixel no longer means what it meant in training. Use those of X_train.",
        [
            _scale(("X_other - mean(X_train)) / spread(X_train)", f"X_other - {rest}"))
            for rest in (
                "mean(X_other)) / spread(X_other)",
                "mean(X_other)) / spread(X_train)",
                "mean(X_train)) / spread(X_other)",
            )
        ],
    ),
    Mistake(
        "scale-divides-by-zero",
        "A pixel that never varies in X_train has a deviation of 0, and dividing by it gives "
        "nan or inf. Leave those pixels undivided.",
        [_scale((_GUARDED, "X.std(axis=0)"))],
    ),
    Mistake(
        "scale-epsilon",
        "A tiny deviation avoids the nan, but where a pixel that never varied has ink in X_other, "
        "the result is huge. Leave those pixels undivided.",
        [_scale((_GUARDED, f"X.std(axis=0) + 1e-{digits}")) for digits in (6, 7, 8, 9, 10, 12)],
    ),
    Mistake(
        "scale-no-axis",
        "One mean and one deviation serve the whole table. Each pixel, a column, needs its own.",
        [_scale(("axis=0", ""))],
    ),
    Mistake(
        "scale-variance",
        "That divides by the variance. The standard deviation is its square root.",
        [_scale((".std", ".var"))],
    ),
    Mistake(
        "scale-sample-deviation",
        "The deviation is worked out with m - 1. Here it is with m, as np.std does by default.",
        [_scale(("std(axis=0", "std(ddof=1, axis=0"))],
    ),
]

_LOSS_SLOPE = "(-y / A + (1 - y) / (1 - A))"
LOSS_SLOPE = [
    Mistake(
        "slope-sign",
        "Every sign is the wrong way round. With y = 1, a larger a is better, so the loss falls. "
        "Did the minus in front of the logarithms get lost?",
        [f"return -{_LOSS_SLOPE}"],
    ),
    Mistake(
        "slope-inner-sign",
        "It is right where y is 1. In the other term, 1 - a falls as a grows, "
        "and that brings a minus of its own.",
        ["return -y / A - (1 - y) / (1 - A)"],
    ),
    Mistake(
        "slope-one-term",
        "The loss has two terms, and this is the slope of only one of them.",
        ["return -y / A", "return (1 - y) / (1 - A)"],
    ),
    Mistake(
        "slope-two-links",
        "That is the loss's slope as z grows, which is two links of the chain. "
        "Here a itself grows, and the sigmoid plays no part.",
        ["return A - y"],
    ),
    Mistake(
        "slope-mean",
        "Keep each example's own slope. The mean over the examples comes later, in train_pair.",
        [f"return {_LOSS_SLOPE} / len(y)", f"return np.mean({_LOSS_SLOPE})"],
    ),
    Mistake(
        "slope-is-loss",
        "That is the loss itself. Its slope says how fast it changes as a grows.",
        ["return -y * np.log(A) - (1 - y) * np.log(1 - A)"],
    ),
]

SIGMOID_SLOPE = [
    Mistake(
        "sigmoid-of-z",
        "That form is right for an activation, but Z has not been through the sigmoid yet.",
        ["return Z * (1 - Z)"],
    ),
    Mistake(
        "sigmoid-sign",
        "The sigmoid always rises, so its slope is positive. There are two minus signs to track: "
        "one from the fraction, and one from the exponent.",
        ["return -np.exp(-Z) / (1 + np.exp(-Z)) ** 2"],
    ),
    Mistake(
        "sigmoid-no-inner",
        "That is the slope of the fraction alone. Multiply by the slope of its denominator.",
        [f"return {sign}1 / (1 + np.exp(-Z)) ** 2" for sign in "+-"],
    ),
    Mistake(
        "sigmoid-no-square",
        "Look again at the slope of 1 / u. What becomes of the denominator?",
        ["return np.exp(-Z) / (1 + np.exp(-Z))"],
    ),
    Mistake(
        "sigmoid-itself",
        "That is the sigmoid's height. Its slope is near 0 at both ends, where the curve is flat.",
        ["return sigmoid(Z)"],
    ),
]

SUM_SLOPES = [
    Mistake(
        "sum-no-bias",
        "The weights' slopes are right. The bias needs a column too, after them.",
        ["return X"],
    ),
    Mistake(
        "sum-bias-first",
        "The slopes are right, but the bias's column comes last.",
        ["return np.column_stack([np.ones(len(X)), X])"],
    ),
    Mistake(
        "sum-bias-slope",
        "The weights' slopes are right. If b grows by 1, by how much does z grow?",
        [f"return np.column_stack([X, np.zeros(len(X)) + {slope}])" for slope in "0b"],
    ),
    Mistake(
        "sum-slope-of-pixels",
        "Those are z's slopes as the pixels grow. Training cannot change the pixels: "
        "it is a weight that grows.",
        [f"return np.tile(np.append(W, {last}), (len(X), 1))" for last in "1b"],
    ),
    Mistake(
        "sum-not-a-slope",
        "Each entry says by how much z grows when that one parameter grows by 1. "
        "Write out z for an example with two pixels, and try it.",
        [f"return np.column_stack([X * W.T, np.zeros(len(X)) + {last}])" for last in "1b"],
        # A right answer ignores W and b too, so the general advice to use them would mislead.
        like="^argument-ignored ",
    ),
]


def _pair(*changes: tuple[str, str]) -> str:
    source = """
W, b = np.zeros((X.shape[1], 1)), np.zeros(1)
for _ in range(steps):
    A = sigmoid(X @ W + b)
    E = A - y
    W = W - rate * X.T @ E / len(X)
    b = b - rate * E.sum() / len(X)
return W, b
"""
    return changed(source, *changes)


TRAIN_PAIR = [
    Mistake(
        "pair-no-mean",
        "It looks as if you summed over the examples, where the cost takes their mean.",
        [_pair((" / len(X)", "")), _pair(("E / len(X)", "E")), _pair(("() / len(X)", "()"))],
    ),
    Mistake(
        "pair-uphill",
        "The steps go uphill, so the cost rises. Move against the gradients.",
        [_pair(("- rate", "+ rate"))],
    ),
    Mistake(
        "pair-missing-link",
        "A link of the chain is missing: the sigmoid's slope, which leads from a back to z.",
        [_pair(("A - y", "(A - y) / (A * (1 - A))"))],
    ),
    Mistake(
        "pair-link-twice",
        "The sigmoid's slope is counted twice. It is already part of a - y.",
        [_pair(("A - y", "(A - y) * A * (1 - A)"))],
    ),
    Mistake(
        "pair-slope-of-activation",
        "sigmoid_slope is given the activations. It takes the sums, Z.",
        [_pair(("A - y", "loss_slope(A, y) * sigmoid_slope(A)"))],
    ),
    Mistake(
        "pair-bias-frozen", "b never moves. It takes a step too.", [_pair(("b - rate", "b - 0"))]
    ),
    Mistake(
        "pair-step-count",
        "It takes the wrong number of steps. The loop runs `steps` times, "
        "and the return comes after it.",
        [_pair(("(steps)", f"({count})")) for count in ("1", "steps - 1", "steps + 1")],
    ),
]


def _softmax(*changes: tuple[str, str]) -> str:
    source = """
E = np.exp(Z - Z.max(axis=1, keepdims=True))
return E / E.sum(axis=1, keepdims=True)
"""
    return changed(source, *changes)


_SHIFT = "Z - Z.max(axis=1, keepdims=True)"
SOFTMAX = [
    Mistake(
        "softmax-overflow",
        "It is right for small scores, but the exponential of a large one is inf. "
        "Shift each row's scores first, in a way that leaves the probabilities as they are.",
        [_softmax((_SHIFT, "Z"))],
    ),
    Mistake(
        "softmax-one-shift",
        "One shift serves the whole table, so a row far below the largest score becomes 0 / 0. "
        "Each row needs its own.",
        [_softmax((_SHIFT, "Z - Z.max()"))],
    ),
    Mistake(
        "softmax-weak-shift",
        "After this shift, a score far above the others in its row still overflows. "
        "No exponent may be left above 0.",
        [_softmax(("Z.max", f"Z.{other}")) for other in ("min", "mean")],
    ),
    Mistake(
        "softmax-clipped",
        "Clipping makes large scores equal, which changes the probabilities. Shift them instead.",
        [_softmax((_SHIFT, "np.clip(Z, -500, 500)"))],
    ),
    Mistake(
        "softmax-axis",
        "Each row is one image, so it is each row that has to add up to 1. That is axis 1.",
        [
            _softmax(("axis=1", "axis=0")),
            _softmax(("sum(axis=1", "sum(axis=0")),
            _softmax(("sum(axis=1, keepdims=True", "sum(")),
            _softmax(("axis=1, keepdims=True", "")),
        ],
    ),
    Mistake(
        "softmax-keepdims",
        "A row's maximum or sum comes out flat, of shape (m,), and numpy lines that up with the "
        "columns. keepdims=True keeps it a column.",
        [
            _softmax((", keepdims=True", "")),
            _softmax(("sum(axis=1, keepdims=True", "sum(axis=1")),
            _softmax(("max(axis=1, keepdims=True", "max(axis=1")),
        ],
    ),
]

_TRUE = "P[np.arange(len(y)), y]"
CROSS_ENTROPY = [
    Mistake(
        "entropy-sum",
        "That is the sum of the losses. The cost is their mean.",
        [f"return -np.log({_TRUE}).sum()"],
    ),
    Mistake(
        "entropy-sign",
        "The logarithm of a probability is negative, and a loss is not. The minus is missing.",
        [f"return np.log({_TRUE}).mean()"],
    ),
    Mistake(
        "entropy-all-cells",
        "The mean is taken over all m times k cells. There is one loss for each row.",
        [f"return -np.log({_TRUE}).sum() / P.size"],
    ),
    Mistake(
        "entropy-whole-columns",
        "P[:, y] takes whole columns, and so pairs every image with every label. "
        "Take one entry from each row.",
        ["return -np.log(P[:, y]).mean()", "return -np.log(P[:, y]).sum() / len(y)"],
    ),
    Mistake(
        "entropy-of-prediction",
        "That uses each row's largest probability. The loss uses the true class's, however small.",
        ["return -np.log(P.max(axis=1)).mean()"],
    ),
    Mistake(
        "entropy-softmax-twice",
        "P already holds probabilities. It does not go through the softmax again.",
        [f"P = softmax(P)\nreturn -np.log({_TRUE}).mean()"],
    ),
]


def _gradients(*changes: tuple[str, str]) -> str:
    source = """
Y = np.eye(P.shape[1])[y]
E = P - Y
return X.T @ E / len(X), E.sum(axis=0) / len(X)
"""
    return changed(source, *changes)


LAYER_GRADIENTS = [
    Mistake(
        "layer-no-mean",
        "It looks as if you summed over the examples, where the cost takes their mean.",
        [
            _gradients((" / len(X)", "")),
            _gradients(("E / len(X)", "E")),
            _gradients((") / len(X)", ")")),
        ],
    ),
    Mistake(
        "layer-sign",
        "The gradients point downhill. A larger score for the true class lowers the loss, "
        "so that slope is negative.",
        [_gradients(("P - Y", "Y - P"))],
    ),
    Mistake(
        "layer-raw-labels",
        "The label itself is subtracted, as if a 7 were more than a 3. "
        "A label only says which column is the true one.",
        [_gradients(("P - Y", "P - y[:, None]")), _gradients(("P - Y", "P - y"))],
    ),
    Mistake(
        "layer-true-class-only",
        "Only the true class's score gets a slope. The others are in the sum too: "
        "raising any of them raises the loss.",
        [_gradients(("P - Y", "(P - 1) * Y"))],
    ),
    Mistake(
        "layer-bias-axis",
        "Each class has its own bias, so db holds k numbers. Average over the examples, axis 0.",
        [_gradients(("axis=0", "")), _gradients(("axis=0", "axis=1"))],
    ),
    Mistake(
        "layer-transposed",
        "dW has the shape of W: a row for each pixel, and a column for each class.",
        [_gradients(("X.T @ E", "E.T @ X"))],
    ),
    Mistake(
        "layer-classes-from-labels",
        "The number of classes is taken from y, where some may not occur. P has a column for each.",
        [_gradients(("P.shape[1]", "y.max() + 1"))],
    ),
]


def _fit(*changes: tuple[str, str]) -> str:
    source = """
M = np.array([X[y == digit].mean(axis=0) for digit in range(10)])
W, b = M.T, -(M**2).sum(axis=1) / 2
return W, b
"""
    return changed(source, *changes)


FIT = [
    Mistake(
        "fit-transposed",
        "Each digit's weights are a column of W, so that X @ W has a column for each digit.",
        [_fit(("M.T", "M"))],
    ),
    Mistake(
        "fit-not-finite",
        "Look for a division by 0, since some pixels never vary, for the logarithm of 0, "
        "or for a rate so large that the weights overflow.",
        [_fit(("M.T", "(M / X.std(axis=0)).T"))],
    ),
    Mistake(
        "fit-untrained",
        "All ten digits get the same score, as they do at the start. Are the steps stored in "
        "the W and b that you return?",
        ["return np.zeros((64, 10)), np.zeros(10)"],
    ),
    Mistake(
        "fit-uphill",
        "The true digit tends to get the lowest score, and it is the highest that counts. "
        "A sign is the wrong way round.",
        [_fit(("return W, b", "return -W, -b"))],
    ),
]


def _confusion(*changes: tuple[str, str]) -> str:
    source = """
C = np.zeros((k, k))
for i, j in zip(y, predicted):
    C[i, j] += 1
return C
"""
    return changed(source, *changes)


CONFUSION = [
    Mistake(
        "confusion-transposed",
        "Rows and columns are swapped. The true class picks the row.",
        [_confusion(("[i, j]", "[j, i]"))],
    ),
    Mistake(
        "confusion-counts-once",
        "No cell gets past 1. Either a cell is set where it should grow, or += is used with "
        "whole arrays of indices, which counts a repeated pair only once.",
        [_confusion(("+=", "="))],
    ),
    Mistake(
        "confusion-errors-only",
        "The diagonal is empty. The images that were read right count too.",
        [_confusion(("+= 1", "+= i != j"))],
    ),
    Mistake(
        "confusion-shares",
        "Those are shares. Each cell holds a number of images.",
        [_confusion(("return C", "return C / len(y)"))],
    ),
]


def _errors(*changes: tuple[str, str]) -> str:
    source = """
wrong = np.flatnonzero(P.argmax(axis=1) != y)
return wrong[np.argsort(-P[wrong].max(axis=1))]
"""
    return changed(source, *changes)


WORST_ERRORS = [
    Mistake(
        "errors-unsorted",
        "Those are the right rows, still in their own order. Put the surest first.",
        [_errors(("[np.argsort(-P[wrong].max(axis=1))]", ""))],
    ),
    Mistake(
        "errors-least-sure-first",
        "The order is backwards: sorting puts the smallest first, and the surest has to lead.",
        [_errors(("-P", "P"))],
    ),
    Mistake(
        "errors-places",
        "Those are places in the list of errors. Return their row numbers in P.",
        [_errors(("return wrong[", "return ["), ("[np.argsort", "np.argsort"), ("))]", "))"))],
    ),
    Mistake(
        "errors-by-true-class",
        "They are sorted by the true class's probability. Use that of the predicted class.",
        [_errors(("-P[wrong].max(axis=1)", f"{sign}P[wrong, y[wrong]]")) for sign in "+-"],
    ),
    Mistake(
        "errors-wrong-rows",
        "Rows that were read right are among them. Keep those whose prediction differs from y.",
        [_errors(("!=", "==")), "return np.argsort(-P.max(axis=1))"],
    ),
]
