"""The mistakes that learners make in this lab. Students see the explanations, never the code."""

from labkit import Mistake, changed

_PRODUCT = "X[:, 0] * X[:, 1]"
ADD_PRODUCT = [
    Mistake(
        "feature-alone",
        "That is the new column alone. The neuron still needs x1 and x2 beside it.",
        [f"return {_PRODUCT}", "return X[:, :1] * X[:, 1:]"],
    ),
    Mistake(
        "feature-flat-column",
        "X has two dimensions and the product only one. "
        "Make the product a column, or join them with a function that accepts a flat array.",
        [f"return np.hstack([X, {_PRODUCT}])", f"return np.append(X, {_PRODUCT}, axis=1)"],
        like="same number of dimensions",
    ),
    Mistake(
        "feature-flattened",
        "Without an axis, np.append flattens everything into one long row.",
        [f"return np.append(X, {_PRODUCT})"],
    ),
    Mistake(
        "feature-rows",
        "X[0] and X[1] are the first two examples. A feature is a column, such as X[:, 0].",
        ["return np.column_stack([X, X[0] * X[1]])"],
    ),
    Mistake(
        "feature-first",
        "The product is the first column. It goes last, after x1 and x2.",
        [f"return np.column_stack([{_PRODUCT}, X])"],
    ),
    Mistake(
        "feature-sum",
        "The new column is x1 + x2. The neuron can already add its inputs: it needs their product.",
        ["return np.column_stack([X, X[:, 0] + X[:, 1]])"],
    ),
    Mistake(
        "feature-dot",
        "@ adds the products up over all the examples. Each example needs its own, so * is right.",
        ["return np.column_stack([X, np.full(len(X), X[:, 0] @ X[:, 1])])"],
    ),
]

# The rules in rules.py name the mistakes of the two questions that are answered by hand.
_TIE = "A z of exactly 0 counts as 1, and these weights need it to count as 0. Lower that bias."
_BIAS_LAST = "These would be right with the bias last. It comes first, as w0."
_BIAS_SIGN = "The bias is added, so a threshold that the inputs must reach is a negative bias."

PRODUCT_WEIGHTS = [
    Mistake(id, explanation, [f"product_weights = {weights}"])
    for id, explanation, weights in (
        (
            "product-too-weak",
            "The other three corners are right. Only at (1, 1) does w3 count, "
            "and there it has to outweigh the rest of z.",
            (-0.5, 1, 1, -1),
        ),
        (
            "product-unused",
            "With w3 = 0 the new feature does nothing, and the boundary is a straight line again.",
            (-0.5, 1, 1, 0),
        ),
        ("product-tie", _TIE, (0, 1, 1, -2)),
        (
            "product-inverted",
            "Every answer is the opposite of the right one, so all four signs are flipped.",
            (0.5, -1, -1, 2),
        ),
        ("product-bias-last", _BIAS_LAST, (1, 1, -2, -0.5)),
        ("product-bias-sign", _BIAS_SIGN, (0.5, 1, 1, -2)),
    )
]

_OR, _AND, _OUTPUT = (-0.5, 1, 1), (-1.5, 1, 1), (-0.5, 1, -1)
WIRING = [
    Mistake(id, explanation, [f"xor_wiring = {units}"])
    for id, explanation, units in (
        (
            "wiring-output",
            "Your hidden units will do. Change the output unit: its inputs are h1 and h2.",
            (_OR, _AND, _AND),
        ),
        (
            "wiring-hidden-clash",
            "The hidden units give the same pair at two corners of different classes, "
            "so no output unit can tell those apart. Change a hidden unit.",
            (_OR, _OR, _AND),
        ),
        (
            "wiring-hidden-copies",
            "Each hidden unit only repeats or flips one input, so the output unit faces "
            "the same problem as a lone neuron. Let them look at both inputs.",
            ((-0.5, 1, 0), (-0.5, 0, 1), _OR),
        ),
        ("wiring-tie", _TIE, (_OR, _AND, (0, 1, -1))),
        (
            "wiring-inverted",
            "Every answer is the opposite of the right one. The output unit's signs are flipped.",
            (_OR, _AND, (0.5, -1, 1)),
        ),
        ("wiring-bias-last", _BIAS_LAST, ((1, 1, -0.5), (1, 1, -1.5), (1, -1, -0.5))),
        ("wiring-bias-sign", _BIAS_SIGN, ((0.5, 1, 1), (1.5, 1, 1), (0.5, 1, -1))),
        (
            "wiring-output-first",
            "These would be right with the output unit first. It comes last.",
            (_OUTPUT, _OR, _AND),
        ),
    )
]


def _forward(*changes: tuple[str, str]) -> str:
    return changed("A1 = sigmoid(X @ W1 + b1)\nA2 = sigmoid(A1 @ W2 + b2)\nreturn A1, A2", *changes)


FORWARD = [
    Mistake(
        "forward-elementwise",
        "It looks as if you wrote * in a weighted sum, which multiplies element by element. "
        "Both layers need the matrix product, @.",
        [
            _forward(("@", "*")),
            _forward(("X @", "X *")),
            _forward(("A1 @", "A1 *")),
        ],
    ),
    Mistake(
        "forward-skips-hidden",
        "The output unit is given X. Its inputs are the hidden units' activations.",
        [_forward(("A1 @", "X @"))],
    ),
    Mistake(
        "forward-linear-hidden",
        "The hidden layer's weighted sums are passed on without the sigmoid. "
        "Two layers with nothing between them still draw one straight line.",
        [
            _forward(("sigmoid(X @ W1 + b1)", "X @ W1 + b1")),
            _forward(("A1 @", "(X @ W1 + b1) @")),
        ],
    ),
    Mistake(
        "forward-linear-output",
        "A2 is the output unit's weighted sum. It still has to go through the sigmoid.",
        [_forward(("sigmoid(A1 @ W2 + b2)", "A1 @ W2 + b2"))],
    ),
    Mistake(
        "forward-bias",
        "Each layer adds its own bias, before its sigmoid: b1 goes with W1, and b2 with W2.",
        [
            _forward((" + b1", "")),
            _forward((" + b2", "")),
            _forward((" + b1", ""), (" + b2", "")),
            _forward((" + b1)", ") + b1"), (" + b2)", ") + b2")),
            _forward(("+ b2", "+ b1")),
        ],
    ),
    Mistake(
        "forward-operand-order",
        "Each row is an example, so a layer's inputs go on the left of @, "
        "and nothing is transposed.",
        [
            _forward(("X @ W1", "W1 @ X"), ("A1 @ W2", "W2 @ A1")),
            _forward(("W1", "W1.T")),
        ],
    ),
    Mistake(
        "forward-output-only",
        "Return A1 as well as A2. Backpropagation will need both.",
        [_forward(("return A1, A2", "return A2"))],
    ),
]

_BACK, _SLOPE = "((A2 - y) @ W2.T)", "A1 * (1 - A1)"
HIDDEN_ERROR = [
    Mistake(
        "error-no-slope",
        "The error has come back through W2, but not yet through the hidden units' sigmoid. "
        "Multiply by its slope.",
        [f"return {_BACK}"],
    ),
    Mistake(
        "error-no-transpose",
        "W2 is not transposed. The errors are a column, so the weights have to be a row "
        "for each example to get h numbers.",
        [f"return ((A2 - y) {times} W2) * {_SLOPE}" for times in "@*"],
    ),
    Mistake(
        "error-sigmoid-twice",
        "A1 goes through the sigmoid a second time. It is already an activation, "
        "so the slope is made from A1 as it is.",
        [f"S = sigmoid(A1)\nreturn {_BACK} * S * (1 - S)"],
    ),
    Mistake(
        "error-output-slope",
        "The output's slope, A2(1 - A2), does not belong here: with the cross-entropy it has "
        "already cancelled out. Only the hidden units' slope remains.",
        [f"return {_BACK} * A2 * (1 - A2){rest}" for rest in ("", f" * {_SLOPE}")],
    ),
    Mistake(
        "error-wrong-slope",
        "The sigmoid's slope has two factors, A1 and 1 - A1, and the second needs its brackets.",
        [f"return {_BACK} * {slope}" for slope in ("A1", "(1 - A1)", "A1 * 1 - A1", "(1 - A1**2)")],
    ),
    Mistake(
        "error-no-weights",
        "Every hidden unit gets the whole error. Each one's share depends on its weight in W2.",
        [f"return (A2 - y) * {_SLOPE}"],
    ),
    Mistake(
        "error-sign",
        "The error is the output minus the label, in that order.",
        [f"return ((y - A2) @ W2.T) * {_SLOPE}"],
    ),
    Mistake(
        "error-early-mean",
        "E1 keeps each example's own error. The division by m comes in the next question.",
        [f"return {_BACK} * {_SLOPE} / len(y)"],
    ),
]


def _backward(*changes: tuple[str, str]) -> str:
    source = """
m, E1, E2 = len(X), hidden_error(A1, A2, y, W2), A2 - y
dW1, db1 = X.T @ E1 / m, E1.sum(axis=0) / m
dW2, db2 = A1.T @ E2 / m, E2.sum() / m
return dW1, db1, dW2, db2
"""
    return changed(source, *changes)


BACKWARD = [
    Mistake(
        "back-no-mean",
        "It looks as if you summed over the examples, where the cost takes their mean.",
        [
            _backward((" / m", "")),
            _backward(("E1 / m", "E1"), ("=0) / m", "=0)")),
            _backward(("E1 / m", "E1"), ("E2 / m", "E2")),
            _backward((") / m", ")")),
        ],
    ),
    Mistake(
        "back-bias-merged",
        "Each hidden unit has its own bias, so db1 holds h numbers. "
        "Without an axis, a sum or a mean merges them all.",
        [_backward(("axis=0", "")), _backward(("E1.sum(axis=0) / m", "E1.mean()"))],
    ),
    Mistake(
        "back-bias-axis",
        "db1 is taken across the hidden units. It should run over the examples, which are axis 0.",
        [_backward(("axis=0", "axis=1")), _backward(("E1.sum(axis=0) / m", "E1.mean(axis=1)"))],
    ),
    Mistake(
        "back-wrong-inputs",
        "Each layer's gradient uses that layer's own inputs: X for W1, and A1 for W2.",
        [_backward(("A1.T", "X.T")), _backward(("X.T", "A1.T")), _backward(("A1.T", "A2.T"))],
    ),
    Mistake(
        "back-wrong-error",
        "The hidden layer is given the output's error. It has its own, from hidden_error.",
        [_backward(("hidden_error(A1, A2, y, W2)", "A2 - y")), _backward(("@ E1", "@ E2"))],
    ),
    Mistake(
        "back-transposed",
        "A gradient has the shape of its weights, so the transposed inputs go on the left of @.",
        [
            _backward(("X.T @ E1", "E1.T @ X")),
            _backward(("X.T @ E1", "E1.T @ X"), ("A1.T @ E2", "E2.T @ A1")),
        ],
    ),
    Mistake(
        "back-sign",
        "The output layer's gradients point downhill. Its error is A2 minus y, in that order.",
        [_backward(("A2 - y", "y - A2"))],
    ),
    Mistake(
        "back-order",
        "Return the hidden layer's first, and each bias after its weights: dW1, db1, dW2, db2.",
        [
            _backward(("dW1, db1, dW2, db2", order))
            for order in ("dW2, db2, dW1, db1", "dW1, dW2, db1, db2")
        ],
    ),
]

_RECORD = "losses.append(cost(A2, y))"
_GRADIENTS = "dW1, db1, dW2, db2 = backward(X, A1, A2, y, W2)"
_STEP_1 = "W1, b1 = W1 - learning_rate * dW1, b1 - learning_rate * db1"
_STEP_2 = "W2, b2 = W2 - learning_rate * dW2, b2 - learning_rate * db2"
_RETURN = "return W1, b1, W2, b2, losses"


def _loop(*changes: tuple[str, str]) -> str:
    source = f"""
losses = []
for i in range(n_iter):
    A1, A2 = forward(X, W1, b1, W2, b2)
    {_RECORD}
    {_GRADIENTS}
    {_STEP_1}
    {_STEP_2}
{_RETURN}
"""
    return changed(source, *changes)


TRAINING = [
    Mistake(
        "train-one-layer",
        "Only one of the two layers learns. Each step has to move W1 and b1, and W2 and b2.",
        [_loop((step, "")) for step in (_STEP_1, _STEP_2)],
    ),
    Mistake(
        "train-bias-frozen",
        "A bias never moves. b1 and b2 take a step too, each by its own gradient.",
        [
            _loop((" - learning_rate * db1", "")),
            _loop((" - learning_rate * db2", "")),
            _loop((" - learning_rate * db1", ""), (" - learning_rate * db2", "")),
        ],
    ),
    Mistake(
        "train-uphill",
        "The steps go uphill, so the cost rises. Move against the gradients.",
        [_loop(("- learning_rate", "+ learning_rate"))],
    ),
    Mistake(
        "train-no-return",
        "It has to end by returning five things: W1, b1, W2, b2 and losses.",
        [_loop((_RETURN, end)) for end in ("print(W1)", "return losses", "return W1, b1, W2, b2")],
        like="^(none|value-count) ",
    ),
    Mistake(
        "train-stale-forward",
        "The activations are worked out once, before the loop. They change with every step.",
        [
            _loop(
                ("    A1, A2 = forward(X, W1, b1, W2, b2)\n", ""),
                ("losses = []", "losses, (A1, A2) = [], forward(X, W1, b1, W2, b2)"),
            )
        ],
    ),
    Mistake(
        "train-early-update",
        "W2 moves before the error has been sent back through it. "
        "Work out all four gradients first, and only then update.",
        [
            _loop(
                (_STEP_1, ""),
                (_STEP_2, f"{_STEP_2}; {_GRADIENTS}; {_STEP_1}"),
            )
        ],
    ),
    Mistake(
        "train-loss-after-step",
        "The weights are right, but each loss is recorded after its step. Record it before.",
        [
            _loop(
                (_RECORD, ""),
                (_STEP_2, f"{_STEP_2}; losses.append(cost(forward(X, W1, b1, W2, b2)[1], y))"),
            )
        ],
    ),
    Mistake(
        "train-loss-of-hidden",
        "The weights are right, but the cost is taken of A1. The network's answer is A2.",
        [_loop(("cost(A2", "cost(A1"))],
    ),
    Mistake(
        "train-step-count",
        "It takes the wrong number of steps. The loop runs n_iter times, "
        "and the return comes after it.",
        [
            _loop((_RETURN, f"    {_RETURN}")),
            _loop(("range(n_iter)", "range(1, n_iter)")),
            _loop(("range(n_iter)", "range(n_iter + 1)")),
        ],
    ),
]
