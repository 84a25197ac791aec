"""The mistakes that learners make in this lab. Students see the explanations, never the code."""

from labkit import Mistake, changed

WEIGHTED_SUM = [
    Mistake(
        "sum-elementwise",
        "It looks as if you wrote * between X and w, which multiplies but does not add up. "
        "The matrix product, @, does both.",
        ["return X * w + b"],
    ),
    Mistake(
        "sum-operand-order",
        "The order matters in a matrix product. Each row of X is an example, "
        "so X goes on the left, and nothing is transposed.",
        ["return w @ X + b", "return X.T @ w + b"],
    ),
    Mistake(
        "sum-wrong-axis",
        "It adds across the examples. Each row of X needs a sum of its own.",
        ["return np.sum(X * w) + b", "return np.sum(X * w, axis=0) + b"],
    ),
    Mistake("sum-no-bias", "The bias b is not in the sum.", ["return X @ w"]),
    Mistake("sum-bias-sign", "The bias is subtracted. It should be added.", ["return X @ w - b"]),
    Mistake(
        "sum-bias-repeated",
        "The bias goes in once for each input. Add it just once, after the products are summed.",
        ["return np.sum(X * w + b, axis=1)", "return X @ (w + b)"],
    ),
    Mistake(
        "sum-two-inputs",
        "It uses only the first two inputs. An example can have any number of them.",
        ["return X[:, 0] * w[0] + X[:, 1] * w[1] + b"],
    ),
]

STEP = [
    Mistake(
        "step-scalar-if",
        "`if` takes one number at a time, and z is a whole array. "
        "A comparison applied to an array answers for every element at once.",
        ["return 1 if z > 0 else 0", "if z >= theta:\n    return 1\nreturn 0"],
        like="^if-on-array ",
    ),
    Mistake(
        "step-threshold",
        "It is wrong only at the tie. A z of exactly theta gives 1, which > leaves out.",
        ["return z > theta", "return np.heaviside(z - theta, 0.5)"],
    ),
    Mistake(
        "step-threshold",
        "The edge of the step is at a fixed number. It should be at theta.",
        [f"return z {test}" for test in (">= 0.5", "> 0.5", ">= 0", "> 0")],
    ),
    Mistake(
        "step-heaviside-argument",
        "The second argument of np.heaviside is not a threshold: it is the output at exactly 0.",
        ["return np.heaviside(z, theta)"],
    ),
    Mistake(
        "step-inverted",
        "Every output is flipped. The neuron fires where z is large.",
        ["return z < theta", "return z <= theta"],
    ),
    Mistake(
        "step-minus-one",
        "Below the threshold it gives -1. Some books do that, but here the output is 0.",
        ["return np.where(z >= theta, 1, -1)", "return np.sign(z - theta)"],
    ),
    Mistake(
        "step-overwrites",
        "The second assignment also sees the values that the first has just written into z. "
        "Compare once, before anything is changed.",
        [
            "z[z >= theta] = 1\nz[z < theta] = 0\nreturn z",
            "z[z < theta] = 0\nz[z >= theta] = 1\nreturn z",
        ],
    ),
]

WITH_ONES = [
    Mistake(
        "ones-last",
        "The ones are in the last column. They go with w0, so they come first.",
        ["return np.hstack([X, np.ones((len(X), 1))])"],
    ),
    Mistake(
        "ones-as-row",
        "That adds a row, which is one more example. One more input is a column.",
        ["return np.vstack([np.ones(X.shape[1]), X])"],
    ),
    Mistake(
        "ones-do-not-fit",
        "The ones do not fit beside X. They need two dimensions, (m, 1), with m read from X.",
        [
            f"return np.hstack([np.ones({shape}), X])"
            for shape in ("len(X)", "(4, 1)", "(X.shape[1], 1)")
        ],
        like="same number of dimensions|except for the concatenation axis",
    ),
    Mistake(
        "ones-flattened",
        "Without an axis, np.insert and np.append flatten X. Every row needs a 1 of its own.",
        ["return np.insert(X, 0, 1)", "return np.append(np.ones((len(X), 1)), X)"],
    ),
    Mistake(
        "ones-are-zeros",
        "The new column holds zeros, so w0 would never count. The constant input is 1.",
        ["return np.hstack([np.zeros((len(X), 1)), X])"],
    ),
    Mistake(
        "ones-overwrite",
        "The ones have replaced the first input. Keep all of X, and add a column to it.",
        ["X[:, 0] = 1\nreturn X"],
    ),
]

PREDICT = [
    Mistake(
        "predict-no-ones",
        "w has one number more than a row of X, since w0 is the weight of the constant input. "
        "X needs its column of ones, and goes on the left of @.",
        ["return step(X @ w)"],
    ),
    Mistake(
        "predict-no-threshold",
        "These are the weighted sums. They still have to go through the step.",
        ["return with_ones(X) @ w"],
    ),
    Mistake(
        "predict-elementwise",
        "* multiplies but does not add up. The weighted sum needs the matrix product, @.",
        ["return step(with_ones(X) * w)"],
    ),
    Mistake(
        "step-scalar-if",
        "`if` takes one number at a time, and there is a z for each example. Use your step.",
        ["return 1 if with_ones(X) @ w > 0 else 0"],
        like="^if-on-array ",
    ),
    Mistake(
        "step-threshold",
        "It is wrong only on or near the line. The threshold is 0, and z = 0 gives 1.",
        [f"return with_ones(X) @ w {test}" for test in ("> 0", ">= 0.5", "> 0.5")],
    ),
    Mistake(
        "predict-no-bias",
        "The bias w0 has no effect. It is left out, or cancelled by a threshold of w0.",
        ["return step(X @ w[1:])"],
    ),
    Mistake(
        "predict-bias-as-threshold",
        "w0 is used as a threshold, so it pushes the wrong way. It is added to the sum.",
        ["return step(X @ w[1:], w[0])"],
    ),
    Mistake(
        "predict-bias-last",
        "It takes the last weight for the bias. The bias is the first, w[0].",
        ["return step(X @ w[:-1] + w[-1])"],
    ),
]

_MOVE = "learning_rate * (label - prediction)"
_ERROR_SIGN = "The weights move away from the right answer. The error is label minus prediction."
_BIAS_FROZEN = "w0 never changes. It learns as the other weights do, from its constant input 1."

UPDATE = [
    Mistake(
        "perceptron-error-sign",
        f"{_ERROR_SIGN} The change is added to w.",
        ["return w + learning_rate * (prediction - label) * np.append(1, x)"],
    ),
    Mistake("perceptron-bias-frozen", _BIAS_FROZEN, [f"w[1:] += {_MOVE} * x\nreturn w"]),
    Mistake(
        "rule-no-constant-input",
        "x is one number shorter than w. Put the constant input 1 in front of it.",
        [f"return w + {_MOVE} * x"],
    ),
    Mistake(
        "rule-bias-last",
        "The constant 1 is at the end of x. It goes with w0, so it comes first.",
        [f"return w + {_MOVE} * np.append(x, 1)"],
    ),
    Mistake(
        "rule-no-rate",
        "Every weight's change, the bias's too, is multiplied by the argument learning_rate.",
        [
            "return w + (label - prediction) * np.append(1, x)",
            "return w + 0.1 * (label - prediction) * np.append(1, x)",
            "return w + (label - prediction) * np.append(1, learning_rate * x)",
        ],
    ),
    Mistake(
        "rule-no-input",
        "All the weights move by the same amount. Each change is scaled by that weight's input.",
        [f"return w + {_MOVE}"],
    ),
    Mistake(
        "rule-one-direction",
        "It moves the right way for only one kind of mistake. The error can be 1 or -1.",
        [
            f"return w + learning_rate * {error} * np.append(1, x)"
            for error in ("abs(label - prediction)", "label")
        ],
    ),
    Mistake(
        "rule-change-only",
        "That is the change alone. Add it to the weights that were passed in.",
        [f"return {_MOVE} * np.append(1, x)"],
    ),
    Mistake(
        "rule-no-return",
        "It has to return w, even when the prediction was right and nothing changes.",
        [f"if label != prediction:\n    return w + {_MOVE} * np.append(1, x)"],
    ),
]

_PREDICT = "predict(X[i : i + 1], w)[0]"
_COUNT = "mistakes += int(prediction != y[i])"
_LEARN = "w = update(X[i], y[i], prediction, w, learning_rate)"
_EPOCH = f"""
mistakes = 0
for i in range(len(X)):
    prediction = {_PREDICT}
    {_COUNT}
    {_LEARN}
return w, mistakes
"""
_OWN_START = "It starts from zeros. Start from the w that is passed in."

TRAIN_EPOCH = [
    Mistake(
        "epoch-stale-predictions",
        "Every prediction comes from the starting weights. "
        "Predict inside the loop, with the weights as they are by then.",
        [changed(_EPOCH, (_PREDICT, "first[i]"), ("for i", "first = predict(X, w)\nfor i"))],
    ),
    Mistake(
        "epoch-update-dropped",
        "The weights never change. update returns the new ones: store them in w.",
        [changed(_EPOCH, ("w = update(X[i], y[i], prediction, w,", "update(X[i], 0, 0, w,"))],
    ),
    Mistake(
        "perceptron-error-sign",
        f"{_ERROR_SIGN} In the call to update, the label comes first.",
        [changed(_EPOCH, ("y[i], prediction", "prediction, y[i]"))],
    ),
    Mistake(
        "perceptron-bias-frozen",
        _BIAS_FROZEN,
        [changed(_EPOCH, (_LEARN, "w[1:] += learning_rate * (y[i] - prediction) * X[i]"))],
    ),
    Mistake(
        "step-threshold",
        "It goes wrong on or near the line. The threshold is 0, and z = 0 gives 1. "
        "Your predict already deals with that.",
        [changed(_EPOCH, (_PREDICT, f"w[0] + X[i] @ w[1:] {t}")) for t in ("> 0", ">= 0.5")],
    ),
    Mistake(
        "epoch-early-return",
        "It stops after the first example. The return belongs after the loop, not inside it.",
        [changed(_EPOCH, ("return", "    return"))],
    ),
    Mistake(
        "epoch-signed-count",
        "The weights are right, but errors of 1 and -1 cancel in the count. Each is one mistake.",
        [changed(_EPOCH, (_COUNT, f"mistakes += {s}(y[i] - prediction)")) for s in ("", "-")],
    ),
    Mistake(
        "epoch-counts-afterwards",
        "The weights are right, but the mistakes are counted after learning from them. "
        "Count each prediction as it is made, before its update.",
        [
            changed(_EPOCH, ("w, mistakes", "w, np.sum(predict(X, w) != y)")),
            changed(_EPOCH, (_COUNT, ""), (_LEARN, f"{_LEARN}; mistakes += {_PREDICT} != y[i]")),
        ],
    ),
    Mistake(
        "epoch-counts-other",
        "The weights are right, but the count is not the number of wrong predictions.",
        [
            changed(_EPOCH, ("!=", "==")),
            changed(_EPOCH, (_COUNT, "mistakes += 1")),
            changed(_EPOCH, ("mistakes +=", "mistakes =")),
            changed(_EPOCH, ("w, mistakes", "w, mistakes / len(X)")),
        ],
    ),
    Mistake(
        "epoch-flat-example",
        "predict takes a table, and X[i] is a flat row. X[i : i + 1] is a table of one row.",
        [changed(_EPOCH, (_PREDICT, "step(np.hstack([np.ones((len(X[i]), 1)), X[i]]) @ w)"))],
        like="same number of dimensions|except for the concatenation axis",
    ),
    Mistake("loop-own-start", _OWN_START, ["w = np.zeros(len(w))" + _EPOCH]),
]

_RECORD = "history.append(mistakes)"
_STOP = "if mistakes == 0: break"
_CALL = "w, mistakes = train_epoch(X, y, w, learning_rate)"
_TRAIN = f"""
history = []
for epoch in range(max_epochs):
    {_CALL}
    {_RECORD}
    {_STOP}
return w, history
"""

TRAIN = [
    Mistake(
        "train-never-stops",
        "The weights are right, but it carries on after an epoch without a mistake. Stop there.",
        [changed(_TRAIN, (_STOP, ""))],
    ),
    Mistake(
        "train-last-epoch-missing",
        "The weights are right, but history lacks the final 0. Record an epoch before stopping.",
        [changed(_TRAIN, (_RECORD, ""), (_STOP, f"{_STOP}\n    {_RECORD}"))],
    ),
    Mistake(
        "loop-missing",
        "It runs only one epoch. Leave the loop early only if there were no mistakes.",
        [changed(_TRAIN, ("return", "    return"))],
    ),
    Mistake(
        "loop-no-return",
        "It has to return w and history, also when the epochs run out.",
        [
            changed(_TRAIN, ("return w, history", ""), ("break", "return w, history")),
            changed(_TRAIN, ("return w, history", "return w")),
            changed(_TRAIN, ("return w, history", "print(w, history)")),
        ],
        like="^(none|value-count) ",
    ),
    Mistake(
        "train-epoch-twice",
        "train_epoch is called twice in each turn of the loop, so it trains twice. "
        "Call it once, and keep both of its results.",
        [changed(_TRAIN, (_CALL, f"{_CALL}; mistakes = train_epoch(X, y, w, learning_rate)[1]"))],
    ),
    Mistake(
        "train-last-count-only",
        "Only the last count is kept. Start the list before the loop, and add to it inside.",
        [changed(_TRAIN, (_RECORD, "history = [mistakes]"))],
    ),
    Mistake("loop-own-start", _OWN_START, ["w = np.zeros(len(w))" + _TRAIN]),
    Mistake(
        "step-threshold",
        "It goes wrong where z is exactly 0, which gives 1. Your train_epoch deals with that.",
        [
            changed(
                _TRAIN,
                (_CALL, _EPOCH.strip().replace("\n", "\n    ")),
                ("return w, mistakes", ""),
                (_PREDICT, "w[0] + X[i] @ w[1:] > 0"),
            )
        ],
    ),
]
