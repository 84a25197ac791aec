"""The digits lab: each question's cases, points, prerequisites and hints."""

import numpy as np
from numpy.random import RandomState

from labkit import Case, Lab, Part, Question, Written
from labkit.checking.values import Array
from solutions.cases import activations, away_from_zero, each_size, features, labels, parameters

from . import mistakes
from .rules import reads_new_images

STEPS = (85, 91, 94)  # percentages of the held-back images; the master's prompt lists them too

# (m, k). Equal sizes let a wrong axis through with wrong values, and unequal ones stop it.
PUBLIC_SIZES = [(4, 3), (3, 3), (2, 4)]
HIDDEN_SIZES = [(7, 10), (5, 5), (1, 3), (9, 2), (12, 4)]


def load(file: str) -> tuple[Array, Array]:
    with np.load(file) as data:
        return data["images"].reshape(-1, 64) / 16, data["labels"]


HANDED_OUT, HELD_BACK = load("digits.npz"), load("held_back.npz")


def pixels(random: RandomState, m: int, n: int) -> Array:
    """Quarters, whose sums are exact: a constant column's deviation is exactly 0."""
    return random.randint(5, size=(m, n)) / 4


def probabilities(random: RandomState, m: int, k: int) -> Array:
    """Hundredths, in rows that add up to 1 and have a single largest entry."""
    while True:
        P = np.array([2 + random.multinomial(100 - 2 * k, p) for p in random.dirichlet([1] * k, m)])
        if np.sum(P - P.max(axis=1, keepdims=True) == 0) == m:
            return P / 100


def classes(random: RandomState, m: int, k: int) -> Array:
    """Never the last class, so that k cannot be read from the labels, unless there are only two."""
    return random.permutation(np.arange(m) + 1) % max(k - 1, 2)


def split_case(random: RandomState, m: int, n: int, n_train: int, n_val: int) -> Case:
    X = random.permutation(m * n).reshape(m, n) / 16
    return Case((X, random.permutation(max(m, 10))[:m] % 10, n_train, n_val))


def scale_case(random: RandomState, m: int, others: int, n: int, constant: int) -> Case:
    """`constant` pixels never vary in the training set, but do in the other."""
    while True:
        X_train, X_other = pixels(random, m, n), pixels(random, others, n)
        if X_train.std(axis=0).all():
            break
    for column, value in zip(random.permutation(n)[:constant], (0, 0.5), strict=False):
        X_train[:, column], X_other[0, column] = value, 0.75
    return Case((X_train, X_other))


def loss_case(random: RandomState, m: int) -> Case:
    return Case((activations(random, m), labels(random, m)))


def sigmoid_case(random: RandomState, m: int) -> Case:
    return Case(((3 * away_from_zero(random, m, 1)).round(1),))


def sum_case(random: RandomState, m: int, n: int) -> Case:
    return Case((features(random, m, n), *parameters(random, n)))


def pair_case(random: RandomState, m: int, n: int) -> Case:
    rate, steps = random.randint(30, 90) / 100, random.randint(4, 9)
    return Case((features(random, m, n), labels(random, m), rate, steps))


def softmax_case(random: RandomState, m: int, k: int, offset: int = 0) -> Case:
    """The rows lie `offset` above and below 0 in turn, so no one shift suits them all."""
    offsets = offset * (-1) ** np.arange(m).reshape(m, 1)
    return Case(((2 * away_from_zero(random, m, k) + offsets).round(1),))


def softmax_cases(random: RandomState, sizes: list[tuple[int, int]]) -> list[Case]:
    """Half the weight is on scores that overflow, some of them far apart within a row."""
    wide = random.permutation([1000.0, 999.0 - random.randint(3), -1000.0, -990.0]).reshape(1, 4)
    return [
        *(softmax_case(random, *size) for size in sizes),
        *(softmax_case(random, *size, random.randint(900, 990)) for size in sizes[:-1]),
        Case((wide,)),
    ]


def entropy_case(random: RandomState, m: int, k: int) -> Case:
    return Case((probabilities(random, m, k), classes(random, m, k)))


def gradients_case(random: RandomState, m: int, k: int, n: int) -> Case:
    return Case((probabilities(random, m, k), features(random, m, n), classes(random, m, k)))


def made_up_images(random: RandomState) -> list[Case]:
    """Ten random patterns, with a little noise and, like the real images, some blank pixels."""
    patterns, y = random.randint(2, size=(10, 64)), random.permutation(170) % 10
    X = np.abs(patterns[y] - random.randint(2, size=(170, 64)) / 4)
    X[:, :3] = 0
    return [Case((X[:150], y[:150]), (X[150:], y[150:], 70), reads_new_images)]


def real_images(random: RandomState) -> list[Case]:
    """A case for each step. The seed only reorders, so it cannot make the task any harder."""
    (X, y), (X_new, y_new) = HANDED_OUT, HELD_BACK
    rows, columns = random.permutation(len(X)), random.permutation(64)
    # Every digit gets another's label.
    cycle = random.permutation(10)
    renamed = np.roll(cycle, 1)[np.argsort(cycle)]
    args = X[rows][:, columns], renamed[y[rows]]
    return [Case(args, (X_new[:, columns], renamed[y_new], s), reads_new_images) for s in STEPS]


def confusion_case(random: RandomState, m: int, k: int) -> Case:
    while True:
        y, predicted = classes(random, m, k), random.randint(k, size=m)
        pairs = sorted(zip(y, predicted, strict=True))
        repeats, lopsided = len(set(pairs)) < m, pairs != sorted(zip(predicted, y, strict=True))
        if repeats and lopsided and 0 < np.mean(y == predicted) < 1:
            return Case((y, predicted, k))


def errors_case(random: RandomState, m: int, k: int, wrong: int) -> Case:
    """No two rows are equally sure, and three errors or more tell the wrong orders apart."""
    while True:
        P, rows = probabilities(random, m, k), random.permutation(m)[:wrong]
        y, sure = P.argmax(axis=1), P.max(axis=1)
        y[rows] = (y[rows] + random.randint(1, k, wrong)) % k
        rows = rows[np.argsort(-sure[rows])]
        ordered = [np.all(np.diff(key) >= 0) for key in (rows, -rows, P[rows, y[rows]])]
        if len(set(sure)) == m and (wrong < 3 or not any(ordered)):
            return Case((P, y))


LAB = Lab(
    "The neuron reads handwriting",
    [
        Question(
            "split",
            points=2,
            public=each_size(split_case, [(6, 2, 3, 2), (7, 1, 4, 1), (8, 3, 2, 3)]),
            hidden=each_size(
                split_case, [(20, 4, 12, 5), (3, 2, 1, 1), (9, 9, 5, 2), (11, 3, 2, 6)]
            ),
            gives=[
                Part(name) for name in ("X_train", "y_train", "X_val", "y_val", "X_test", "y_test")
            ],
            mistakes=mistakes.SPLIT,
            hints=[
                "X[2:5] is rows 2, 3 and 4. The same slice of y gives their labels.",
                "n_val is a number of rows, not a place. At which row does the test set start?",
            ],
        ),
        Question(
            "scale",
            points=3,
            public=each_size(scale_case, [(4, 2, 3, 0), (3, 3, 3, 1), (4, 2, 4, 2)]),
            hidden=each_size(scale_case, [(7, 4, 5, 0), (5, 5, 5, 1), (6, 1, 3, 1), (9, 3, 6, 2)]),
            gives=[Part("The scaled X_train"), Part("The scaled X_other")],
            mistakes=mistakes.SCALE,
            hints=[
                "A pixel is a column. You need n means and n deviations, all from X_train.",
                "mean and std take axis=0 to work down the columns.",
                "Before you divide, replace each deviation of 0 by 1. Look up np.where.",
            ],
        ),
        Question(
            "loss_slope",
            points=2,
            public=each_size(loss_case, [(3,), (4,), (2,)]),
            hidden=each_size(loss_case, [(7,), (1,), (5,), (12,)]),
            gives=[Part("The slope")],
            mistakes=mistakes.LOSS_SLOPE,
            hints=[
                "Take y = 1 and y = 0 apart. In each case, only one term of the loss is left. "
                "Does it rise or fall as a grows?",
                "The slope of log(u) is 1 / u, times the slope of u. For u = 1 - a, that is -1.",
                "With y = 1 the slope is -1 / a, and with y = 0 it is 1 / (1 - a). "
                "Weigh the first by y and the second by 1 - y.",
            ],
        ),
        Question(
            "sigmoid_slope",
            points=2,
            public=each_size(sigmoid_case, [(3,), (4,), (2,)]),
            hidden=each_size(sigmoid_case, [(7,), (1,), (5,), (12,)]),
            gives=[Part("The slope")],
            mistakes=mistakes.SIGMOID_SLOPE,
            hints=[
                "Write the sigmoid as 1 / u. What is u, and what is its slope as z grows?",
                "The slope of 1 / u is -1 / u², times the slope of u. "
                "The slope of e^(-z) is -e^(-z).",
                "That makes e^(-z) / (1 + e^(-z))². It is the product of a and 1 - a.",
            ],
        ),
        Question(
            "sum_slopes",
            points=2,
            public=each_size(sum_case, [(3, 2), (3, 3), (2, 4)]),
            hidden=each_size(sum_case, [(7, 3), (4, 4), (1, 3), (6, 1), (5, 4)]),
            gives=[Part("The table of slopes")],
            mistakes=mistakes.SUM_SLOPES,
            hints=[
                "Write out z for one example with two pixels. Add 1 to w1, and leave the rest. "
                "By how much does z grow? Now do the same with b.",
                "A weight's slope is the pixel that it multiplies, and the bias's slope is 1. "
                "np.column_stack puts columns side by side.",
            ],
        ),
        Question(
            "train_pair",
            points=4,
            public=each_size(pair_case, [(4, 2), (3, 3), (5, 3)]),
            hidden=each_size(pair_case, [(7, 3), (4, 4), (1, 3), (6, 1), (10, 6)]),
            gives=[Part("W"), Part("b", loose=True)],
            needs=["loss_slope", "sigmoid_slope", "sum_slopes"],
            mistakes=mistakes.TRAIN_PAIR,
            hints=[
                "In each step: the sums, the activations, the gradients, then the new W and b.",
                "Put the first factor over one denominator. The second factor then cancels it.",
                "What is left is a - y. So a weight's gradient is the mean of a - y times its "
                "pixel, and the bias's is the mean of a - y.",
            ],
        ),
        Question(
            "softmax",
            points=3,
            public=lambda random: softmax_cases(random, [(2, 3), (3, 3)]),
            hidden=lambda random: softmax_cases(random, HIDDEN_SIZES),
            gives=[Part("P")],
            mistakes=mistakes.SOFTMAX,
            hints=[
                "Take the same number off every score in a row. What happens to the top and the "
                "bottom of the fraction?",
                "Choose that number so that no exponent is above 0, and one is exactly 0.",
                "It is the row's own maximum. With axis=1 and keepdims=True, max and sum give "
                "a column of shape (m, 1), which lines up with the rows.",
            ],
        ),
        Question(
            "cross_entropy",
            points=2,
            public=each_size(entropy_case, PUBLIC_SIZES),
            hidden=each_size(entropy_case, HIDDEN_SIZES),
            gives=[Part("The cost", loose=True, tolerance=1e-3)],
            mistakes=mistakes.CROSS_ENTROPY,
            hints=[
                "Only one entry of each row counts. In row i, it is in column y[i].",
                "Two lists of indices pick entries in pairs: P[[0, 1], [2, 0]] is P[0, 2] and "
                "P[1, 0]. np.arange makes the row numbers.",
            ],
        ),
        Question(
            "layer_gradients",
            points=3,
            public=each_size(gradients_case, [(4, 3, 2), (3, 3, 3), (2, 4, 3)]),
            hidden=each_size(gradients_case, [(7, 10, 4), (5, 5, 5), (1, 3, 2), (9, 2, 1)]),
            gives=[Part("dW"), Part("db", loose=True)],
            mistakes=mistakes.LAYER_GRADIENTS,
            hints=[
                "Start with the loss's slope for each score, a table of shape (m, k). "
                "Every score is in the sum, but only the true class's is in the other term.",
                "That slope is the class's probability, less 1 if it is the true class. "
                "Compare it with a - y.",
                "Call that table E. Then dW is X transposed, times E, divided by m, "
                "and db is the mean of each column of E.",
            ],
        ),
        Question(
            "fit",
            points=8,
            public=made_up_images,
            hidden=real_images,
            gives=[Part("(W, b)")],
            needs=["scale", "train_pair", "softmax", "cross_entropy", "layer_gradients"],
            mistakes=mistakes.FIT,
            hints=[
                "One way is the loop of train_pair, with ten columns of weights, "
                "your softmax and your layer_gradients.",
                "Print the cross-entropy every 50 steps. If it still falls fast at the end, "
                "raise the rate or take more steps. If it jumps about, lower the rate.",
                "On pixels from 0 to 1, a rate of about 1 and some 500 steps are enough.",
            ],
        ),
        Question(
            "confusion",
            points=3,
            public=each_size(confusion_case, [(6, 3), (5, 2), (7, 4)]),
            hidden=each_size(confusion_case, [(40, 10), (4, 4), (9, 2), (15, 5), (10, 8)]),
            gives=[Part("The matrix")],
            mistakes=mistakes.CONFUSION,
            hints=[
                "Start from a table of zeros. Each image belongs in exactly one of its cells.",
                "Go through the images in a loop. The true class picks the row, the predicted "
                "class picks the column, and that cell grows by 1.",
            ],
        ),
        Question(
            "worst_errors",
            points=2,
            public=each_size(errors_case, [(5, 3, 3), (4, 4, 3), (3, 4, 1)]),
            hidden=each_size(errors_case, [(9, 10, 5), (5, 5, 4), (4, 3, 0), (8, 3, 3), (4, 6, 4)]),
            gives=[Part("The result")],
            mistakes=mistakes.WORST_ERRORS,
            hints=[
                "First find the rows that are wrong, then put them in order. "
                "Look up argmax and np.flatnonzero.",
                "np.argsort gives the places that would sort an array, smallest first. "
                "Those are places among the wrong rows, so use them to index the row numbers.",
            ],
        ),
    ],
    written=[
        Written(
            "pair_picture",
            points=2,
            rubric="1 for saying that the weights show where the two digits differ, such as the "
            "left side that an 8 closes, while shared strokes tell nothing. 1 for saying that a "
            "pixel that is always 0 has a gradient of 0, so its weight stays at its start.",
        ),
        Written(
            "honest_score",
            points=2,
            rubric="1 for saying that the best of many tries is partly luck on those very images, "
            "so new ones will probably score lower. 1 for measuring once, after choosing, on "
            "images that played no part in training or in the choice.",
        ),
    ],
)
