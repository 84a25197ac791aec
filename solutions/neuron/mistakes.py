"""The mistakes that learners make in this lab. Students see the explanations, never the code."""

from functools import partial

from labkit import Mistake, changed

INITIALIZATION = [
    Mistake(
        "init-from-data",
        "W and b are the neuron's own numbers, not pieces of the data. Only the size of X matters.",
        ["return X, np.zeros(1)", "return X[0], np.zeros(1)", "return X.sum(axis=0), np.zeros(1)"],
    ),
    Mistake(
        "init-hardcoded-size",
        "It always makes 2 weights. Data can have any number of features, so read that from X.",
        ["return np.ones((2, 1)), np.ones(1)"],
        by_shape=True,
    ),
    Mistake(
        "init-x-as-count",
        "A size has to be a whole number. X.shape holds the sizes of X; X itself holds the data.",
        ["return np.zeros((X[1], 1)), np.zeros(1)", "return np.zeros((X, 1)), np.zeros(1)"],
        like="^array-for-size |scalar index|out of bounds for axis 0 with size 1",
    ),
    Mistake(
        "init-flat-weights",
        "W has one dimension, and needs two: it is a column. "
        "A flat W makes A flat, and then A - y silently becomes a square table.",
        ["return np.zeros(X.shape[1]), np.zeros(1)"],
        like="^flattened W",
    ),
    Mistake(
        "init-bias-shape",
        "A neuron has one bias, however many features and examples there are.",
        [
            f"return np.zeros((X.shape[1], 1)), np.zeros({size})"
            for size in ("X.shape[1]", "X.shape[0]", "(X.shape[1], 1)", "(X.shape[0], 1)")
        ],
        by_shape=True,
    ),
    Mistake(
        "init-returns-shape",
        "W is the wanted shape itself. Make an array that has this shape.",
        ["return (X.shape[1], 1), np.zeros(1)", "return (X.shape[1], 1), (1,)"],
    ),
    Mistake(
        "init-rows-for-features",
        "It makes one weight for each example (a row of X). "
        "A neuron has one for each feature (a column).",
        ["return np.ones((X.shape[0], 1)), np.ones(1)"],
        by_shape=True,
    ),
]

MODEL = [
    Mistake(
        "model-elementwise",
        "It looks as if you wrote * between X and W, which multiplies element by element. "
        "The weighted sum needs the matrix product, @.",
        [f"return 1 / (1 + np.exp(-({z} + b)))" for z in ("X * W", "X * W.T")],
    ),
    Mistake(
        "model-exp-notation",
        "Python does not know that notation or that name. e to the power of x is np.exp(x).",
        [
            f"Z = X @ W + b\nreturn 1 / (1 + {power})"
            for power in ("e^-Z", "e**-Z", "np.e^(-Z)", "exp(-Z)", "np.expo(-Z)", "e⁻ᶻ")
        ],
        like=r"^caret-for-power|name '(e|exp)' is not|numpy' has no attribute '[eE]|U\+(207|1DB)",
    ),
    Mistake(
        "model-missing-parens",
        "Every value is above 1. Python divides before it adds, "
        "so the whole denominator needs brackets.",
        ["return 1 / 1 + np.exp(-(X @ W + b))"],
    ),
    Mistake(
        "model-exp-sign",
        "Your sigmoid falls where it should rise. Look at the sign in the exponent.",
        ["return 1 / (1 + np.exp(X @ W + b))"],
    ),
    Mistake(
        "model-operand-order",
        "The order matters in a matrix product. Here each row of X is an example, "
        "so X goes on the left, and nothing is transposed.",
        [f"return 1 / (1 + np.exp(-({z} + b)))" for z in ("W @ X", "W.T @ X", "X.T @ W")],
    ),
    Mistake(
        "model-no-sigmoid",
        "That is the weighted sum Z. It still has to go through the sigmoid.",
        ["return X @ W + b"],
    ),
    Mistake(
        "model-no-bias",
        "The bias b is not in the weighted sum. It has to be added before the sigmoid.",
        ["return 1 / (1 + np.exp(-(X @ W)))", "return 1 / (1 + np.exp(-(X @ W))) + b"],
    ),
    Mistake(
        "model-denominator-sign",
        "The denominator can reach 0, and A leaves the range from 0 to 1. Look at its sign.",
        ["return 1 / (1 - np.exp(-(X @ W + b)))"],
    ),
    Mistake(
        "model-bias-sign",
        "The bias pushes the wrong way. The minus in the exponent applies to all of Z, b included.",
        ["return 1 / (1 + np.exp(-X @ W + b))"],
    ),
]

_TERMS = "y * np.log(A) + (1 - y) * np.log(1 - A)"
COST = [
    Mistake(
        "loss-one-sign",
        "The minus reaches only one of the two terms. It belongs in front of their sum.",
        [
            "return np.mean(-y * np.log(A) + (1 - y) * np.log(1 - A))",
            "return np.mean(y * np.log(A) - (1 - y) * np.log(1 - A))",
        ],
    ),
    Mistake(
        "loss-swapped-args",
        "A and y have changed places. A comes first here, and only A goes inside a logarithm.",
        [
            f"def cost(y, A):\n    return -np.mean({_TERMS})",
            "y = np.clip(y, 1e-15, 1 - 1e-15)\n"
            "return -np.mean(A * np.log(y) + (1 - A) * np.log(1 - y))",
            "return -np.mean(A * np.log(y + 1e-15) + (1 - A) * np.log(1 - y + 1e-15))",
        ],
        like="^argument-order ",
    ),
    Mistake(
        "loss-no-mean",
        "It looks as if you summed over the examples, where the cost takes their mean.",
        [f"return -np.sum({_TERMS})"],
    ),
    Mistake(
        "loss-broadcast",
        "One of A and y has been flattened, so numpy pairs every activation with every label. "
        "Keep both as columns.",
        [
            f"{flat} = {flat}.ravel()\nreturn -{total}"
            for flat in "Ay"
            for total in (f"np.mean({_TERMS})", f"np.sum({_TERMS}) / len(A)")
        ],
    ),
    Mistake(
        "loss-no-minus",
        "The logarithm of a probability is negative, so the formula starts with a minus.",
        [f"return np.mean({_TERMS})"],
    ),
    Mistake(
        "loss-no-sum",
        "That is one loss for each example. The cost is a single number, their mean.",
        [f"return -({_TERMS})", f"return -({_TERMS}) / len(y)"],
    ),
    Mistake(
        "loss-squared-error",
        "That is the squared error. This question asks for the cross-entropy, with logarithms.",
        [f"return np.mean((A - y) ** 2){half}" for half in ("", " / 2")],
    ),
    Mistake(
        "loss-one-term",
        "Only the examples with y = 1 count. Those with y = 0 need a term of their own.",
        ["return -np.mean(y * np.log(A))"],
    ),
    Mistake(
        "loss-terms-crossed",
        "A logarithm has the wrong partner. y goes with A, and 1 - y goes with 1 - A.",
        [
            "return -np.mean((1 - y) * np.log(A) + y * np.log(1 - A))",
            "return -np.mean(y * np.log(A) + (1 - y) * np.log(A))",
            "return -np.mean(y * np.log(A) + y * np.log(1 - A))",
        ],
    ),
]

GRADIENTS = [
    Mistake(
        "grad-no-mean",
        "It looks as if you summed over the examples, where the cost takes their mean.",
        [
            "return X.T @ (A - y), np.sum(A - y)",
            "return X.T @ (A - y), np.mean(A - y)",
            "return X.T @ (A - y) / len(y), np.sum(A - y)",
        ],
    ),
    Mistake(
        "grad-sign",
        "These gradients point downhill, and update expects them to point uphill. "
        "Look at the order of A and y, and for a minus in front.",
        [
            "return X.T @ (y - A) / len(y), np.mean(y - A)",
            "return X.T @ (y - A) / len(y), np.mean(A - y)",
            "return X.T @ (A - y) / len(y), np.mean(y - A)",
        ],
    ),
    Mistake(
        "grad-arg-order",
        "The parameters are in another order than the question's. It is called as (A, X, y).",
        [
            f"def gradients({order}):\n    return X.T @ (A - y) / len(y), np.mean(A - y)"
            for order in ("X, A, y", "y, X, A")
        ],
        like="^argument-order ",
    ),
    Mistake(
        "grad-elementwise",
        "* keeps one row for each example. "
        "The matrix product, @, with X transposed, also adds them up.",
        [f"return X * (A - y){mean}, np.mean(A - y)" for mean in (" / len(y)", "")],
    ),
    Mistake(
        "grad-broadcast",
        "One of A and y has been flattened, so A - y has become a square table. "
        "Keep both as columns.",
        [
            f"error = {error}\nreturn X.T @ error / len(y), {db}"
            for error in ("A.ravel() - y", "A - y.ravel()")
            for db in ("np.sum(error) / len(y)", "np.mean(error)")
        ],
    ),
    Mistake(
        "grad-db-not-summed",
        "db still has one value for each example. There is one bias, so it has one gradient.",
        [f"return X.T @ (A - y) / len(y), (A - y){mean}" for mean in (" / len(y)", "")],
    ),
    Mistake(
        "grad-extra-derivative",
        "The error is also multiplied by A(1 - A). "
        "With the cross-entropy, that factor has already cancelled out.",
        ["error = (A - y) * A * (1 - A)\nreturn X.T @ error / len(y), np.mean(error)"],
    ),
]

UPDATE = [
    Mistake(
        "update-arg-order",
        "The parameters are in another order than the question's. "
        "It is called as (dW, db, W, b, learning_rate).",
        ["def update(W, b, dW, db, rate):\n    return W - rate * dW, b - rate * db"],
        like="^argument-order ",
    ),
    Mistake(
        "update-wrong-gradient",
        "Each parameter moves by its own gradient: W by dW, and b by db.",
        [
            f"return W - learning_rate * {first}, b - learning_rate * {second}"
            for first, second in (("db", "db"), ("dW", "dW"), ("db", "dW"))
        ],
    ),
    Mistake(
        "update-plus",
        "The step goes uphill, so the cost would rise. Move against the gradient.",
        [
            f"return W {first} learning_rate * dW, b {second} learning_rate * db"
            for first, second in ("++", "+-", "-+")
        ],
    ),
    Mistake(
        "update-incomplete",
        "Both W and b have to move, each by learning_rate times its gradient.",
        [
            "return W - dW, b - db",
            "return W - 0.1 * dW, b - 0.1 * db",
            "return W - 0.01 * dW, b - 0.01 * db",
            "return W - learning_rate * dW, b - db",
            "return W - dW, b - learning_rate * db",
            "return W - learning_rate * dW, b",
        ],
    ),
    Mistake(
        "update-rate-everywhere",
        "The learning rate scales the old value too. It should scale the gradient alone.",
        ["return learning_rate * (W - dW), learning_rate * (b - db)"],
    ),
    Mistake(
        "update-step-only",
        "That is the step alone. Take it from where W and b are now.",
        [f"return {sign}learning_rate * dW, {sign}learning_rate * db" for sign in ("-", "")],
    ),
]

PREDICT = [
    Mistake(
        "predict-no-threshold",
        "These are the activations. A prediction is a label, 0 or 1.",
        ["return model(X, W, b)"],
    ),
    Mistake(
        "predict-extra-output",
        "Return the labels alone, without the activations.",
        [f"A = model(X, W, b)\nreturn {pair}" for pair in ("A >= 0.5, A", "A, A >= 0.5")],
    ),
    Mistake(
        "predict-threshold-on-z",
        "It compares the weighted sum Z with 0.5. That threshold is for the activation A.",
        ["return X @ W + b >= 0.5"],
    ),
    Mistake(
        "predict-inverted",
        "Every label is flipped. Class 1 is where the activation is large.",
        ["return model(X, W, b) < 0.5", "return model(X, W, b) <= 0.5"],
    ),
    Mistake(
        "predict-tie",
        "It is wrong only where A is exactly 0.5, which counts as class 1. "
        "> leaves that out, and so does rounding.",
        ["return model(X, W, b) > 0.5"],
    ),
    Mistake(
        "predict-all-zeros",
        "Everything comes out as class 0. That happens when A is cut down to a whole number, "
        "or compared with 1.",
        ["return model(X, W, b).astype(int)"],
    ),
    Mistake(
        "predict-all-ones",
        "Everything comes out as class 1. That happens when A is compared with 0, "
        "or goes through the sigmoid a second time.",
        ["return model(X, W, b) >= 0"],
    ),
]


_LOOP = """
def artificial_neuron(X, y, learning_rate=0.1, n_iter=100):
    W, b = initialization(X)
    losses = []
    for i in range(n_iter):
        A = model(X, W, b)
        losses.append(cost(A, y))
        dW, db = gradients(A, X, y)
        W, b = update(dW, db, W, b, learning_rate)
    return W, b, losses
"""
_loop = partial(changed, _LOOP)
_RECORD = "losses.append(cost(A, y))"
TRAINING = [
    Mistake(
        "loop-no-return",
        "It has to end by returning W, b and losses. Printing or plotting them is not enough.",
        [_loop(("return W, b, losses", ending)) for ending in ("print(W)", "return losses")],
        like="^(none|value-count) ",
    ),
    Mistake(
        "loop-missing",
        "It never repeats. The steps belong in a loop that runs n_iter times, "
        "and the return comes after that loop.",
        [
            "W, b = initialization(X)\nreturn W, b, [cost(model(X, W, b), y)]",
            "W, b = initialization(X)\nreturn W, b, []",
            _loop(("    return", "        return")),
        ],
    ),
    Mistake(
        "loop-other-signature",
        "It is called as (X, y, learning_rate, n_iter), with no test set and no starting weights.",
        [
            _loop(("X, y, learning_rate=0.1, n_iter=100", "X, y, X_test, y_test, rate, n_iter")),
            _loop(("y, learning_rate", "y, W, b, learning_rate"), ("W, b = initialization(X)", "")),
            _loop(("y, learning_rate", "y, X_test, y_test, learning_rate")),
        ],
        like=r"^argument-(order|count) ",
    ),
    Mistake(
        "loop-loss-after-step",
        "The weights are right, but each loss is recorded after its step. Record it before.",
        [
            _loop(
                (_RECORD, ""),
                ("    return", "        losses.append(cost(model(X, W, b), y))\n    return"),
            )
        ],
    ),
]

BOUNDARY = [
    Mistake(
        "line-bias-sign",
        "A sign went missing. Both w1·x1 and b change sign when they cross the equals sign.",
        [f"return ({top}) / W[1]" for top in ("-W[0] * x1 + b", "W[0] * x1 + b", "W[0] * x1 - b")],
    ),
    Mistake(
        "line-weights-swapped",
        "w1 and w2 have changed places. w1 is W[0] and goes with x1.",
        ["return -(W[1] * x1 + b) / W[0]"],
    ),
    Mistake(
        "line-half-level",
        "That is the line where Z = 0.5. On the boundary it is A that is 0.5, so Z is 0.",
        ["return (0.5 - W[0] * x1 - b) / W[1]"],
    ),
    Mistake(
        "line-no-division",
        "That is w2·x2. One step remains to get x2 alone.",
        ["return -(W[0] * x1 + b)"],
    ),
]

_BIAS_LAST = "These would be right with the bias last. It comes first: (w0, w1, w2)."
_INVERTED = "Every answer is the opposite of the right one, so all three signs are flipped."


def gate(name: str, bias: float, other_bias: float) -> list[Mistake]:
    """For a gate that (bias, 1, 1) solves. Its rule, in labkit, names these."""
    return [
        Mistake("gate-bias-last", _BIAS_LAST, [f"{name} = (1, 1, {bias})"]),
        Mistake(
            "gate-tie",
            "That corner lies exactly on the line, and z = 0 counts as class 1. Move the line.",
            [f"{name} = ({bias + 0.5}, 1, 1)"],
        ),
        Mistake(
            "gate-bias-sign",
            "The bias is added, so a threshold that the inputs must reach is a negative bias.",
            [f"{name} = ({-bias}, 1, 1)"],
        ),
        Mistake("gate-inverted", _INVERTED, [f"{name} = ({-bias}, -1, -1)"]),
        Mistake(
            "gate-other",
            "These weights make the other gate. The bias sets how many inputs must be on.",
            [f"{name} = ({other_bias}, 1, 1)"],
        ),
    ]


_FIT = "W, b, losses = artificial_neuron(X, y, 0.5, {steps})\nreturn {triple}"
OR_FIT = [
    Mistake(
        "fit-too-short",
        "The line is on its way, but has not yet passed the corner (0, 0). Train for longer.",
        ["W, b, losses = artificial_neuron(X, y)\nreturn b[0], W[0, 0], W[1, 0]"],
    ),
    Mistake(
        "fit-no-bias",
        "w0 is 0. It should be the trained bias, b.",
        ["W, b, losses = artificial_neuron(X, y)\nreturn 0, W[0, 0], W[1, 0]"],
    ),
    Mistake("gate-bias-last", _BIAS_LAST, [_FIT.format(steps=500, triple="W[0], W[1], b")]),
    Mistake("gate-inverted", _INVERTED, [_FIT.format(steps=500, triple="-b, -W[0], -W[1]")]),
]
