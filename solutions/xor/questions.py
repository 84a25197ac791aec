"""The xor lab: each question's cases, points, prerequisites and hints."""

from numpy.random import RandomState

from labkit import Case, Lab, Part, Question, any_letter, right_letter
from neuronlib import xor
from neuronlib.neuron import Array
from solutions.cases import activations, away_from_zero, each_size, features, labels

from . import mistakes
from .rules import product_gate, wiring

# (m, n, h). Equal sizes let a wrong product through with wrong values, and unequal ones stop it.
PUBLIC_SIZES = [(4, 2, 3), (3, 3, 3), (5, 3, 2)]
HIDDEN_SIZES = [(7, 3, 5), (4, 4, 4), (1, 3, 2), (6, 1, 3), (8, 4, 1), (5, 2, 5), (7, 2, 2)]


def network(random: RandomState, n: int, h: int) -> list[Array]:
    """W1, b1, W2 and b2."""
    return [away_from_zero(random, *shape) for shape in ((n, h), (1, h), (h, 1), (1, 1))]


def product_case(random: RandomState, m: int, n: int) -> Case:
    return Case(((3 * away_from_zero(random, m, n)).round(1),))


def forward_case(random: RandomState, m: int, n: int, h: int) -> Case:
    return Case((features(random, m, n), *network(random, n, h)))


def after_forward(random: RandomState, m: int, h: int) -> tuple[Array, Array, Array, Array]:
    """A1, A2, y and W2."""
    A1 = activations(random, m * h).reshape(m, h)
    return A1, activations(random, m), labels(random, m), away_from_zero(random, h, 1)


def error_case(random: RandomState, m: int, n: int, h: int) -> Case:
    return Case(after_forward(random, m, h))


def backward_case(random: RandomState, m: int, n: int, h: int) -> Case:
    while True:
        args = (features(random, m, n), *after_forward(random, m, h))
        # A gradient of zero would hide a wrong factor or sign.
        if all(abs(gradient).max() > 0.01 for gradient in xor.backward(*args)):
            return Case(args)


def training_case(random: RandomState, m: int, n: int, h: int) -> Case:
    while True:
        X, y, rate = features(random, m, n), labels(random, m), random.randint(20, 45) / 100
        W1, b1, W2, b2 = network(random, n, h)
        before, after = xor.train_network(X, y, W1, b1, W2, b2, rate, 2)[4]
        # On a flat stretch, losses that are a step late would be within the tolerance.
        if before - after > 0.01:
            return Case((X, y, W1, b1, W2, b2, rate, random.randint(10, 14)))


LAB = Lab(
    "Beyond one line: XOR",
    [
        Question(
            "add_product",
            points=2,
            asks="add_product(X)",
            public=each_size(product_case, [(4, 2), (2, 2), (3, 2)]),
            hidden=each_size(product_case, [(7, 2), (2, 2), (1, 2), (12, 2)]),
            gives=[Part("The result")],
            reference=xor.add_product,
            mistakes=mistakes.ADD_PRODUCT,
            hints=[
                "A feature is a column of X. X[:, 0] is x1 for all the examples at once.",
                "Multiply the two columns element by element, then put the result beside X. "
                "Look up np.column_stack.",
            ],
        ),
        Question(
            "product_weights",
            points=2,
            asks="product_weights",
            public=lambda _: [Case(rule=product_gate)],
            hidden=lambda _: [Case(rule=product_gate)],
            mistakes=mistakes.PRODUCT_WEIGHTS,
            hints=[
                "Write z at each of the four corners. At how many of them does w3 count?",
                "Choose w0, w1 and w2 for the three corners where x1·x2 is 0. "
                "Then choose w3 to bring z below 0 at the last one.",
            ],
        ),
        Question(
            "xor_wiring",
            points=3,
            asks="xor_wiring",
            public=lambda _: [Case(rule=wiring)],
            hidden=lambda _: [Case(rule=wiring)],
            mistakes=mistakes.WIRING,
            hints=[
                'Say when XOR is 1, using only the words "and", "or" and "not".',
                'One way is "at least one input is on, but not both". Give each half of that '
                "to a hidden unit.",
                "Write down (h1, h2) at the four corners. The output unit is a gate on those "
                "pairs, and a negative weight lets an input say no.",
            ],
        ),
        Question(
            "forward",
            points=3,
            asks="forward(X, W1, b1, W2, b2)",
            public=each_size(forward_case, PUBLIC_SIZES),
            hidden=each_size(forward_case, HIDDEN_SIZES),
            gives=[Part("A1"), Part("A2")],
            reference=xor.forward,
            mistakes=mistakes.FORWARD,
            hints=[
                "Each layer does what a single neuron does: a weighted sum, then the sigmoid.",
                "(m, n) @ (n, h) gives (m, h). That result is to the output unit what X is to "
                "the hidden layer.",
            ],
        ),
        Question(
            "hidden_error",
            points=3,
            asks="hidden_error(A1, A2, y, W2)",
            public=each_size(error_case, PUBLIC_SIZES),
            hidden=each_size(error_case, HIDDEN_SIZES),
            gives=[Part("E1")],
            reference=xor.hidden_error,
            mistakes=mistakes.HIDDEN_ERROR,
            hints=[
                "Take three steps: the output's error, its share for each hidden unit, "
                "then the slope.",
                "The output's error is (m, 1) and W2 is (h, 1). Which product gives (m, h)?",
                "The shares, A1 and 1 - A1 are all (m, h). Multiply them element by element.",
            ],
        ),
        Question(
            "backward",
            points=4,
            asks="backward(X, A1, A2, y, W2)",
            public=each_size(backward_case, PUBLIC_SIZES),
            hidden=each_size(backward_case, HIDDEN_SIZES),
            gives=[Part("dW1"), Part("db1", loose=True), Part("dW2"), Part("db2", loose=True)],
            reference=xor.backward,
            needs=["hidden_error"],
            mistakes=mistakes.BACKWARD,
            hints=[
                "Get the two layers' errors first. You have a function for the hidden layer's.",
                "For weights: the layer's inputs, transposed, times its errors, divided by m.",
                "For biases: the mean of the errors down each column, which is along axis 0.",
            ],
        ),
        Question(
            "training",
            points=4,
            asks="train_network(X, y, W1, b1, W2, b2, learning_rate, n_iter)",
            public=each_size(training_case, PUBLIC_SIZES),
            hidden=each_size(training_case, HIDDEN_SIZES),
            gives=[
                Part("W1"),
                Part("b1", loose=True),
                Part("W2"),
                Part("b2", loose=True),
                Part("losses", loose=True, tolerance=1e-3),
            ],
            reference=xor.train_network,
            needs=["forward", "backward"],
            mistakes=mistakes.TRAINING,
            hints=[
                "It is the loop of the given artificial_neuron, with the start passed in.",
                "In the loop: forward, record the cost of A2, backward, then the new parameters.",
                "The given update moves one layer's weights and bias, so a step needs it twice.",
            ],
        ),
        Question(
            "zero_reason",
            points=2,
            asks="zero_reason",
            public=lambda _: [Case(expected="abcd", rule=any_letter, weight=0)],
            hidden=lambda _: [Case(expected="b", rule=right_letter)],
            guessable=True,
            hints=[
                "Each choice makes a claim that you can test with your own functions.",
                "Train from zeros for 1 step, then 10, then 1,000. Print all that comes back, "
                "and cross out the claims that it contradicts.",
            ],
        ),
    ],
)
