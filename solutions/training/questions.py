"""The training lab: each question's cases, points, prerequisites and hints."""

from dataclasses import replace

import numpy as np
from numpy.random import RandomState

from labkit import Case, Lab, Part, Question
from labkit.checking.values import Array
from neuronlib import neuron, training
from solutions.cases import activations, away_from_zero, each_size, features, labels, parameters

from . import mistakes

# (m, n). Many wrong answers look right when m = n, n = 2 or m = 1, and others only fail there.
PUBLIC_SIZES = [(4, 3), (3, 3), (5, 2)]
HIDDEN_SIZES = [(7, 4), (4, 4), (1, 3), (9, 1), (12, 5)]

# The weight of a case that is there for one edge, so that a slip on it costs little.
EDGE = 0.5

WEIGHTS = [Part("W"), Part("b", loose=True)]
LOSSES = Part("losses", loose=True, tolerance=1e-4)


def fraction(random: RandomState) -> float:
    """A rate, a strength or a nudge. It is never a usual value, such as 0.1 or 0.5."""
    return round(random.uniform(0.55, 0.9), 2)


def examples(random: RandomState, m: int, n: int) -> tuple[Array, Array]:
    """X and y on which W leaves zero, and then moves b. Otherwise wrong answers look right."""
    while True:
        X, y = features(random, m, n), labels(random, m)
        if abs(X.sum(axis=0) @ X.T @ (y - 0.5)).item() > 0.05:
            return X, y


def first_step_case(random: RandomState, m: int, n: int) -> Case:
    return Case((*examples(random, m, n), fraction(random)))


def squared_error_case(random: RandomState, m: int, n: int) -> Case:
    while True:
        A, X, y = activations(random, m), features(random, m, n), labels(random, m)
        if abs(training.squared_error(A, X, y)[2]) > 0.02:  # zero would hide a factor or a sign
            return Case((A, X, y))


def logit_case(random: RandomState, m: int, extremes: list[tuple[float, int]]) -> Case:
    """Ordinary logits, of which the first are replaced by the (z, y) in `extremes`."""
    Z, y = (3 * away_from_zero(random, m, 1)).round(1), labels(random, m)
    for row, (z, label) in enumerate(extremes):
        Z[row], y[row] = z, label
    return Case((Z, y))


def logit_public(random: RandomState) -> list[Case]:
    return [
        logit_case(random, 3, []),
        logit_case(random, 4, [(1000, 0)]),
        logit_case(random, 3, [(-1000, 1)]),
        logit_case(random, 5, [(1000, 1), (-1000, 0)]),
    ]


def logit_hidden(random: RandomState) -> list[Case]:
    """Large logits are what the question is about, so most cases have some."""
    large = random.uniform(750, 1000)
    return [
        logit_case(random, 7, [(0, 1)]),
        logit_case(random, 1, [(large, 0)]),
        logit_case(random, 6, [(-large, 1), (random.uniform(40, 60), 0)]),
        logit_case(random, 9, [(1000, 1), (-1000, 0)]),
        logit_case(random, 12, [(1000, 0), (-1000, 1), (large, 1), (-large, 0)]),
    ]


def numerical_case(random: RandomState, m: int, n: int) -> Case:
    """h is large, since with a small one the exact gradient would pass without any nudging."""
    X, y = features(random, m, n), labels(random, m)
    return Case((X, y, *parameters(random, n), fraction(random)))


def descent_cases(random: RandomState, sizes: list[tuple[int, int, int]]) -> list[Case]:
    """One case for each (m, n, batch_size)."""
    return [
        Case(
            (*examples(random, m, n), size, fraction(random), 10 + n % 3),
            weight=EDGE if m % size or m == size else 1,
        )
        for m, n, size in sizes
    ]


def train_case(random: RandomState, m: int, n: int) -> Case:
    return Case((*examples(random, m, n), fraction(random), n + 9))


def split_case(random: RandomState, m: int, n: int) -> Case:
    """Every example has a label of its own, so that no wrong row looks right."""
    order = random.permutation(m)
    while order[-1] == m - 1:
        order = random.permutation(m)
    y = random.permutation(m).reshape(m, 1)
    return Case((features(random, m, n), y, order), weight=EDGE if m % 5 else 1)


def accuracy_case(random: RandomState, m: int, n: int) -> Case:
    """A third of the labels are wrong. One right example has Z between 0 and 0.5."""
    while True:
        X, (W, b) = features(random, m, n), parameters(random, n)
        Z = X @ W + b
        if 0 < Z[0, 0] < 0.45 and abs(Z).min() > 0.02 and (m == 1 or Z.min() < 0):
            wrong = np.arange(m).reshape(m, 1) % 3 == 2
            return Case((X, ((Z > 0) ^ wrong).astype(int), W, b))


def l2_case(random: RandomState, m: int, n: int) -> Case:
    strength = round(random.uniform(0.15, 0.45), 2)
    return Case((*examples(random, m, n), strength, fraction(random), n + 9))


def threshold_case(random: RandomState, m: int) -> Case:
    """Precision and recall differ, lie inside (0, 1), and are not those of the threshold 0.5."""
    while True:
        A, y = activations(random, m), labels(random, m)
        threshold = round(random.uniform(0.2, 0.8), 2) + 0.005  # A has two decimals: no tie
        scores = training.precision_recall(A, y, threshold)
        if len({0, 1, *scores}) == 4 and scores[1] != training.precision_recall(A, y, 0.5)[1]:
            return Case((A, y, round(threshold, 3)))


def threshold_cases(random: RandomState, sizes: list[int]) -> list[Case]:
    """Ordinary cases, then one with a tie and one with nothing flagged."""
    A, y = activations(random, sizes[0]), labels(random, sizes[0])
    edges = [Case((A, y, float(np.sort(A[y == 1])[1]))), Case((A, y, 0.95))]
    return [threshold_case(random, m) for m in sizes] + [replace(c, weight=EDGE) for c in edges]


def one_hot_cases(random: RandomState, sizes: list[tuple[int, int]]) -> list[Case]:
    """One case for each (m, k). With fewer examples than classes, the last class is absent."""
    cases = []
    for m, k in sizes:
        y = np.roll(np.arange(m) % k, 1) if m == k else random.permutation(np.arange(m) % k)
        cases.append(Case((y.reshape(m, 1), k), weight=EDGE if m < k else 1))
    return cases


LAB = Lab(
    "Training a neuron",
    [
        Question(
            "first_step",
            points=2,
            asks="first_step(X, y, learning_rate)",
            public=each_size(first_step_case, PUBLIC_SIZES),
            hidden=each_size(first_step_case, HIDDEN_SIZES),
            gives=WEIGHTS,
            reference=training.first_step,
            mistakes=mistakes.FIRST_STEP,
            hints=[
                "Make W and b first. np.zeros takes a shape, and X.shape[1] is n.",
                "Three of the given functions do the rest: activations, gradients, then the step.",
            ],
        ),
        Question(
            "squared_error",
            points=3,
            asks="squared_error(A, X, y)",
            public=each_size(squared_error_case, PUBLIC_SIZES),
            hidden=each_size(squared_error_case, HIDDEN_SIZES),
            gives=[Part("loss", loose=True), Part("dW"), Part("db", loose=True)],
            reference=training.squared_error,
            mistakes=mistakes.SQUARED_ERROR,
            hints=[
                "Square each error first, and take the mean afterwards. A power is ** in Python.",
                "dZ is a column with one entry for each example, so its factors are joined by *.",
                "dZ already holds the 1/m. dW is X transposed times dZ, and db is the sum of dZ.",
            ],
        ),
        Question(
            "logit_cost",
            points=3,
            asks="logit_cost(Z, y)",
            public=logit_public,
            hidden=logit_hidden,
            gives=[Part("The cost", loose=True)],
            reference=training.logit_cost,
            mistakes=mistakes.LOGIT_COST,
            hints=[
                "Never work out A. Only the term log(1 + e^z) can overflow, and only for large z.",
                "Where z is positive, use the form with e^-z. Elsewhere use the form with e^z. "
                "Both exponents are then minus the absolute value of z.",
                "log(1 + e^z) is the larger of z and 0, plus log(1 + e^-|z|). "
                "np.maximum compares entry by entry. Or look up np.logaddexp.",
            ],
        ),
        Question(
            "gradient_check",
            points=3,
            asks="numerical_gradients(X, y, W, b, h)",
            public=each_size(numerical_case, PUBLIC_SIZES),
            hidden=each_size(numerical_case, HIDDEN_SIZES),
            gives=[Part("dW"), Part("db", loose=True)],
            reference=training.numerical_gradients,
            needs=["logit_cost"],
            mistakes=mistakes.GRADIENT_CHECK,
            hints=[
                "Begin with db: the cost at b + h, the cost at b - h, and one division.",
                "For dW, loop over the weights. Each gets its own two costs, with all the other "
                "weights as they were passed in.",
                "Make a column of zeros like W, with h in row j. Add it to W for one cost, "
                "and subtract it for the other.",
            ],
        ),
        Question(
            "descent",
            points=5,
            asks="descend(X, y, batch_size, learning_rate, n_epochs)",
            public=lambda random: descent_cases(
                random, [(6, 2, 2), (3, 3, 1), (5, 2, 3), (4, 3, 4)]
            ),
            hidden=lambda random: descent_cases(
                random,
                [(12, 5, 4), (4, 4, 1), (9, 1, 3), (8, 3, 2), (7, 4, 7), (11, 3, 4), (1, 3, 5)],
            ),
            gives=[*WEIGHTS, LOSSES],
            reference=training.descend,
            needs=["logit_cost"],
            mistakes=mistakes.DESCENT,
            hints=[
                "You need two loops: one over the epochs, and inside it one over the batches.",
                "range(0, m, batch_size) gives the row at which each batch starts. "
                "A slice that runs past the end of an array just stops there.",
                "Cut the same rows out of X and y, and take one step on those alone. "
                "The loss is recorded after the inner loop, from all of X and y.",
            ],
        ),
        Question(
            "bug_hunt",
            points=3,
            asks="train(X, y, learning_rate, n_iter)",
            public=each_size(train_case, PUBLIC_SIZES),
            hidden=each_size(train_case, HIDDEN_SIZES),
            gives=[*WEIGHTS, LOSSES],
            reference=neuron.artificial_neuron,
            needs=["logit_cost"],
            mistakes=mistakes.BUG_HUNT,
            hints=[
                "Read what loss_and_slope says that it takes. What does train pass to it?",
                "Follow one number from X to the loss, and count the sigmoids on its way.",
                "When a step leaves the way forward, its factor has to leave the chain rule too.",
            ],
        ),
        Question(
            "split",
            points=2,
            asks="split(X, y, order)",
            public=each_size(split_case, [(5, 2), (10, 3), (6, 2)]),
            hidden=each_size(split_case, [(15, 4), (5, 5), (20, 1), (25, 3), (12, 3)]),
            gives=[Part(name) for name in ("X_train", "X_test", "y_train", "y_test")],
            reference=training.split,
            mistakes=mistakes.SPLIT,
            hints=[
                "An array of row numbers works as an index: X[[2, 0]] is row 2, then row 0.",
                "Cut order in two, and use each piece on both X and y. int() rounds down.",
            ],
        ),
        Question(
            "accuracy",
            points=1,
            asks="accuracy(X, y, W, b)",
            public=each_size(accuracy_case, PUBLIC_SIZES),
            hidden=each_size(accuracy_case, [(7, 4), (4, 4), (1, 3), (8, 3), (13, 5)]),
            gives=[Part("The accuracy", loose=True)],
            reference=training.accuracy,
            mistakes=mistakes.ACCURACY,
            hints=[
                "One of the given functions returns the labels that the neuron predicts.",
                "== compares two columns entry by entry. True counts as 1 in a mean.",
            ],
        ),
        Question(
            "l2",
            points=3,
            asks="train_l2(X, y, strength, learning_rate, n_iter)",
            public=each_size(l2_case, PUBLIC_SIZES),
            hidden=each_size(l2_case, HIDDEN_SIZES),
            gives=WEIGHTS,
            reference=training.train_l2,
            mistakes=mistakes.L2,
            hints=[
                "Make W and b once. Then loop over activations, gradients and update.",
                "gradients gives the cross-entropy's part of dW. Add the penalty's part before "
                "the update, and leave db alone.",
            ],
        ),
        Question(
            "precision_recall",
            points=3,
            asks="precision_recall(A, y, threshold)",
            public=lambda random: threshold_cases(random, [5, 6, 7]),
            hidden=lambda random: threshold_cases(random, [8, 11, 14, 20]),
            gives=[Part("precision", loose=True), Part("recall", loose=True)],
            reference=training.precision_recall,
            mistakes=mistakes.PRECISION_RECALL,
            hints=[
                "Count three things: the flagged examples, those with y = 1, and the hits.",
                "& combines two columns of True and False, and np.sum counts the True. "
                "Put each comparison in brackets.",
                "Both fractions have the same top. Before dividing, see if nothing is flagged.",
            ],
        ),
        Question(
            "one_hot",
            points=2,
            asks="one_hot(y, n_classes)",
            public=lambda random: one_hot_cases(random, [(4, 3), (3, 3), (5, 2), (3, 4)]),
            hidden=lambda random: one_hot_cases(random, [(7, 4), (4, 4), (9, 2), (12, 5), (1, 3)]),
            gives=[Part("Y")],
            reference=training.one_hot,
            mistakes=mistakes.ONE_HOT,
            hints=[
                "Start from a table of zeros, with a row for each example.",
                "In row i, set the one column whose number is the label y[i, 0].",
            ],
        ),
    ],
)
