"""The perceptron lab: each question's cases, points, prerequisites and hints."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import RandomState

from labkit import Case, Cases, Lab, Part, Question, any_letter, right_letter
from labkit.checking.values import Array
from labkit.data import truth_table
from labkit.gates import three_weights
from neuronlib import perceptron
from solutions.cases import away_from_zero, each_size, features, labels

from . import mistakes

# (m, n). Many wrong answers look right when m = n, n = 2 or m = 1, and others only fail there.
PUBLIC_SIZES = [(4, 3), (3, 3), (5, 2)]
HIDDEN_SIZES = [(7, 4), (4, 4), (1, 3), (9, 1), (12, 5)]

Maker = Callable[[RandomState, int, int], Case]


def with_edge(usual: Maker, edge: Maker, sizes: list[tuple[int, int]]) -> Cases:
    """The usual cases, then one light case on an edge, so that a slip there costs little."""
    cases = each_size(usual, sizes)
    return lambda random: [*cases(random), replace(edge(random, *sizes[0]), weight=0.5)]


def whole(random: RandomState, *shape: int) -> Array:
    """Small whole numbers other than 0, as floats."""
    return random.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0], shape)


def weights(random: RandomState, n: int) -> Array:
    """Halves, and a bias on an odd quarter.

    With whole inputs and a rate in halves, z is then exact in binary and never 0, however long
    the training. So neither the order of a sum nor > for >= can change a prediction.
    """
    w = whole(random, n + 1) / 2
    w[0] += 0.25
    return w


def rate(random: RandomState) -> float:
    return float(random.choice([0.5, 1.5, 2]))


def sum_case(random: RandomState, m: int, n: int) -> Case:
    return Case((features(random, m, n), away_from_zero(random, n), away_from_zero(random, 1)[0]))


def step_case(random: RandomState, m: int, n: int) -> Case:
    """Two of the values lie close to theta, one on each side."""
    theta = float(random.choice([1.5, 2, 2.5])) * (-1) ** m
    offsets = np.append(whole(random, m + n)[2:], (-0.25, 0.25))
    return Case((theta + random.permutation(offsets), theta))


def step_tie(random: RandomState, m: int, n: int) -> Case:
    return Case((random.permutation(np.append(whole(random, m) / 4, 0)), 0.0))


def ones_case(random: RandomState, m: int, n: int) -> Case:
    return Case((features(random, m, n),))


def predict_case(random: RandomState, m: int, n: int) -> Case:
    """Examples on both sides of the line, one with z below 0.5, and a bias that matters."""
    while True:
        X, w = whole(random, m, n), weights(random, n)
        z = perceptron.with_ones(X) @ w
        if (z == 0.25).any() and (m == 1 or z.min() < 0) and ((z > 0) != (z > w[0])).any():
            return Case((X, w))


def predict_tie(random: RandomState, m: int, n: int) -> Case:
    while True:
        X, w = whole(random, m, n), whole(random, n + 1)
        if set(np.sign(perceptron.with_ones(X) @ w)) == {-1, 0, 1}:
            return Case((X, w))


def update_cases(sizes: list[int], right_label: int) -> Cases:
    """Mistakes of both kinds. Then a right prediction, light since doing nothing passes it."""

    def case(random: RandomState, n: int, label: int, prediction: int) -> Case:
        # Fractions in x catch an answer that keeps it in an array of whole numbers.
        args = whole(random, n) * 1.5, label, prediction, whole(random, n + 1) / 2, rate(random)
        return Case(args, weight=0.25 if label == prediction else 1)

    return lambda random: [
        *(case(random, n, index % 2, 1 - index % 2) for index, n in enumerate(sizes)),
        case(random, 2, right_label, right_label),
    ]


def epoch_case(random: RandomState, m: int, n: int) -> Case:
    """Several mistakes, which do not cancel out in the bias."""
    while True:
        X, y, w = whole(random, m, n), labels(random, m).ravel(), weights(random, n)
        args = X, y, w, rate(random)
        after, count = perceptron.train_epoch(*args)
        if after[0] != w[0] and (m == 1 or count > 1):
            return Case(args)


def epoch_tie(random: RandomState, m: int, n: int) -> Case:
    """From zero weights, the first example lies on the line."""
    return Case((whole(random, m, n), labels(random, m).ravel(), np.zeros(n + 1), rate(random)))


def train_case(random: RandomState, m: int, n: int) -> Case:
    """With many examples for each input, the epochs run out. With few, it settles before then."""
    cut_short = m >= n + 3
    while True:
        X, y, w = whole(random, m, n), labels(random, m).ravel(), weights(random, n)
        args = X, y, w, rate(random), int(random.randint(4, 8))
        after, history = perceptron.train(*args)
        settled_early = 3 <= len(history) < args[-1]
        if after[0] != w[0] and (history[-1] > 0 if cut_short else settled_early):
            return Case(args)


def train_tie(random: RandomState, m: int, n: int) -> Case:
    return Case((*(epoch_tie(random, m, n).args or ()), 6))


def xor_final_weights() -> Array:
    """They are the same after every epoch from the second on."""
    X, y = truth_table("XOR")
    return perceptron.train(X, y.ravel(), np.zeros(3), 1, 10)[0]


LAB = Lab(
    "The perceptron",
    [
        Question(
            "weighted_sum",
            points=2,
            asks="weighted_sum(X, w, b)",
            public=each_size(sum_case, PUBLIC_SIZES),
            hidden=each_size(sum_case, HIDDEN_SIZES),
            gives=[Part("z")],
            reference=perceptron.weighted_sum,
            mistakes=mistakes.WEIGHTED_SUM,
            hints=[
                "Each row of X gives one number: its inputs times their weights, added up, plus b.",
                "The matrix product, @, multiplies and adds for every row at once. The last size "
                "on its left has to match the first size on its right.",
            ],
        ),
        Question(
            "step",
            points=2,
            asks="step(z, theta=0)",
            public=with_edge(step_case, step_tie, PUBLIC_SIZES),
            hidden=with_edge(step_case, step_tie, HIDDEN_SIZES),
            gives=[Part("The output")],
            reference=perceptron.step,
            mistakes=mistakes.STEP,
            hints=[
                "z holds many numbers, and `if` can only look at one. You can do without it.",
                "Comparing an array with a number gives an array of True and False. "
                "Which comparison is also True when the two sides are equal?",
            ],
        ),
        Question(
            "with_ones",
            points=2,
            asks="with_ones(X)",
            public=each_size(ones_case, PUBLIC_SIZES),
            hidden=each_size(ones_case, HIDDEN_SIZES),
            gives=[Part("The result")],
            reference=perceptron.with_ones,
            mistakes=mistakes.WITH_ONES,
            hints=[
                "First make a column of ones with as many rows as X. X.shape is the pair (m, n).",
                "A column has shape (m, 1). Join it to X side by side, with the ones on the left.",
            ],
        ),
        Question(
            "predict",
            points=2,
            asks="predict(X, w)",
            public=with_edge(predict_case, predict_tie, PUBLIC_SIZES),
            hidden=with_edge(predict_case, predict_tie, HIDDEN_SIZES),
            gives=[Part("The prediction")],
            reference=perceptron.predict,
            needs=["weighted_sum", "step", "with_ones"],
            mistakes=mistakes.PREDICT,
            hints=[
                "w has one number more than a row of X. Which of your functions makes them fit?",
                "Three moves: add the constant input, take the matrix product with w, "
                "and pass that through your step, with a threshold of 0.",
            ],
        ),
        Question(
            "update",
            points=3,
            asks="update(x, label, prediction, w, learning_rate)",
            public=update_cases([2, 3, 2], right_label=0),
            hidden=update_cases([4, 1, 3, 5, 2], right_label=1),
            gives=[Part("w")],
            reference=perceptron.update,
            needs=["with_ones"],
            mistakes=mistakes.UPDATE,
            hints=[
                "Work out the error first. It is 1, 0 or -1, so the formula needs no `if`.",
                "x is one number shorter than w. The missing input is the constant 1, in front.",
                "Every weight gains the learning rate, times the error, times its own input.",
            ],
        ),
        Question(
            "train_epoch",
            points=4,
            asks="train_epoch(X, y, w, learning_rate)",
            public=with_edge(epoch_case, epoch_tie, [(6, 2), (3, 3), (4, 3)]),
            hidden=with_edge(epoch_case, epoch_tie, HIDDEN_SIZES),
            gives=[Part("w"), Part("mistakes", loose=True)],
            reference=perceptron.train_epoch,
            needs=["predict", "update"],
            mistakes=mistakes.TRAIN_EPOCH,
            hints=[
                "Start a counter at 0, then loop over the row numbers of X.",
                "Predict inside the loop, since w may have changed since the previous example.",
                "update returns the new weights. Store them in w, and return after the loop.",
            ],
        ),
        Question(
            "train",
            points=3,
            asks="train(X, y, w, learning_rate, max_epochs)",
            public=with_edge(train_case, train_tie, PUBLIC_SIZES),
            hidden=with_edge(train_case, train_tie, [(7, 4), (4, 4), (2, 3), (9, 1), (6, 5)]),
            gives=[Part("w"), Part("history", loose=True)],
            reference=perceptron.train,
            needs=["train_epoch"],
            mistakes=mistakes.TRAIN,
            hints=[
                "Start an empty list. Each turn of the loop calls your train_epoch once.",
                "Add the epoch's count to the list first, and then see whether it is 0. "
                "`break` leaves a loop early.",
            ],
        ),
        Question(
            "xor",
            points=2,
            asks="xor_final_weights, xor_reason",
            public=lambda _: [
                Case(name="xor_final_weights", rule=three_weights, weight=0),
                Case(name="xor_reason", expected="abcd", rule=any_letter, weight=0),
            ],
            hidden=lambda _: [
                Case(name="xor_final_weights", expected=xor_final_weights()),
                Case(name="xor_reason", expected="b", rule=right_letter),
            ],
            gives=[Part("xor_final_weights", loose=True)],
            needs=["train_epoch"],
            guessable=True,
            hints=[
                "An epoch of XOR is four steps. Note the weights after steps 4, 8, 12 and 16.",
                "Nothing in the rule is random. What follows if two epochs start the same way?",
            ],
        ),
    ],
)
