"""The neuron lab: each question's cases, points, prerequisites and hints."""

from dataclasses import replace

import numpy as np
from numpy.random import RandomState

from labkit import Case, Lab, Part, Question, Written, any_letter, right_letter
from labkit.data import noisy_gate
from labkit.gates import corners_right, gate, three_weights
from neuronlib import neuron
from solutions.cases import activations, away_from_zero, each_size, features, labels, parameters

from . import mistakes
from .rules import a_fraction, separates

# (m, n). Many wrong answers look right when m = n, n = 2 or m = 1, and others only fail there.
PUBLIC_SIZES = [(4, 3), (3, 3), (5, 2)]
HIDDEN_SIZES = [(7, 4), (4, 4), (1, 3), (9, 1), (12, 5)]
# A right loop may plot two features, or print every n_iter // 10 steps.
TRAINING_SIZES = [(m, max(n, 2)) for m, n in HIDDEN_SIZES]


def initialization_case(random: RandomState, m: int, n: int) -> Case:
    return Case((features(random, m, n),))


def model_case(random: RandomState, m: int, n: int) -> Case:
    return Case((features(random, m, n), *parameters(random, n)))


def cost_case(random: RandomState, m: int, n: int) -> Case:
    return Case((activations(random, m), labels(random, m)))


def gradients_case(random: RandomState, m: int, n: int) -> Case:
    A, y = activations(random, m), labels(random, m)
    while abs(np.mean(A - y)) < 0.05:  # a db of zero would hide a wrong factor or sign
        A = activations(random, m)
    return Case((A, features(random, m, n), y))


def update_case(random: RandomState, m: int, n: int) -> Case:
    dW, db = (slope + np.sign(slope) for slope in parameters(random, n))  # never equal to W or b
    return Case((dW, db[0], *parameters(random, n), round(random.uniform(0.2, 0.8), 2)))


def predict_case(random: RandomState, m: int, n: int) -> Case:
    """Examples on both sides of the line, and one with Z between 0 and 0.5."""
    while True:
        X, (W, b) = features(random, m, n), parameters(random, n)
        Z = X @ W + b
        near = ((Z > 0) & (Z < 0.45)).any()
        sides = m == 1 or (Z.min() < 0 and Z.max() > 0.55)
        if near and sides and abs(Z).min() > 0.02:
            return Case((X, W, b))


def predict_public(random: RandomState) -> list[Case]:
    on_the_line = (np.array([[1.0, 1.0], [2.0, 0.0], [0.0, 2.0]]), np.array([[1.0], [-2.0]]))
    tie = Case((*on_the_line, np.array([1.0])))
    return [*(predict_case(random, m, n) for m, n in PUBLIC_SIZES), tie]


def training_case(random: RandomState, m: int, n: int) -> Case:
    X, y, start = features(random, m, n), labels(random, m), parameters(random, n)
    rate, steps = round(random.uniform(0.2, 0.6), 2), max(11, m + n + 4)
    expected = neuron.artificial_neuron(X, y, rate, steps, start=start)
    return Case((X, y, rate, steps), expected, given={"initialization": start})


def boundary_case(random: RandomState, m: int, n: int) -> Case:
    W = away_from_zero(random, 2, 1) * [[1], [0.5]] + [[0], [random.choice([-2, 2])]]
    return Case(((3 * away_from_zero(random, m)).round(1), W.round(1), away_from_zero(random, 1)))


def or_fit_case(random: RandomState, polarity: int) -> Case:
    """A polarity of -1 wires the second input backwards. No fixed weights fit both ways."""
    X, y = noisy_gate("OR", m=200, seed=random.randint(2**31))
    X = (X * (1, polarity)).round(2)
    start = {"initialization": neuron.initialization(X)}
    return Case((X[:100], y[:100]), (X[100:], y[100:]), separates, start)


def or_fit_public(random: RandomState) -> list[Case]:
    """Training is the slowest thing that the grader runs, so the hidden case alone has to."""
    trained = np.full((2, 1), 6.0), np.array([-3.0]), [0.1, 0.05]
    return [replace(or_fit_case(random, 1), weight=0, shortcut={"artificial_neuron": trained})]


def gate_question(name: str, bias: float, other_bias: float, hints: list[str]) -> Question:
    variable = f"{name.lower()}_weights"
    return Question(
        variable,
        f"{name} by hand",
        points=1,
        asks=variable,
        public=lambda _: [Case(expected=name, rule=gate)],
        hidden=lambda _: [Case(expected=name, rule=gate)],
        hints=hints,
        mistakes=mistakes.gate(variable, bias, other_bias),
    )


LAB = Lab(
    "The artificial neuron",
    [
        Question(
            "initialization",
            points=2,
            asks="initialization(X)",
            public=each_size(initialization_case, PUBLIC_SIZES),
            hidden=each_size(initialization_case, HIDDEN_SIZES),
            gives=[Part("W", any_values=True), Part("b", loose=True, any_values=True)],
            reference=neuron.initialization,
            mistakes=mistakes.INITIALIZATION,
            hints=[
                "The neuron needs one weight for each feature. Are those the rows or the columns?",
                "X.shape is the pair (m, n). np.random.randn takes the size of each axis.",
            ],
        ),
        Question(
            "model",
            points=3,
            asks="model(X, W, b)",
            public=each_size(model_case, PUBLIC_SIZES),
            hidden=each_size(model_case, HIDDEN_SIZES),
            gives=[Part("A")],
            reference=neuron.model,
            helpers={"sigmoid": neuron.sigmoid},
            mistakes=mistakes.MODEL,
            hints=[
                "Take two steps: the weighted sum Z, then the sigmoid of Z. No loop is needed.",
                "An (m, n) matrix times an (n, 1) column gives (m, 1). That product is @.",
                "A is 1 divided by the whole of: 1 plus e to the power of minus Z.",
            ],
        ),
        Question(
            "cost",
            points=3,
            asks="cost(A, y)",
            public=each_size(cost_case, PUBLIC_SIZES),
            hidden=each_size(cost_case, HIDDEN_SIZES),
            gives=[Part("The cost", loose=True, tolerance=1e-3)],
            reference=neuron.cost,
            mistakes=mistakes.COST,
            hints=[
                "Work out a column with one loss for each example. Then reduce it to one number.",
                "Multiplying by y and by 1 - y switches each term on or off. Here * is right.",
                "The cost is minus the mean of y·log(A) + (1 - y)·log(1 - A), with np.log for log.",
            ],
        ),
        Question(
            "gradients",
            points=4,
            asks="gradients(A, X, y)",
            public=each_size(gradients_case, PUBLIC_SIZES),
            hidden=each_size(gradients_case, HIDDEN_SIZES),
            gives=[Part("dW"), Part("db", loose=True)],
            reference=neuron.gradients,
            mistakes=mistakes.GRADIENTS,
            hints=[
                "Both gradients are built from the same column of errors, A - y.",
                "dW has the shape of W. Which product of (m, n) and (m, 1) gives (n, 1)?",
                "dW is X transposed times the errors, divided by m. db is the errors' mean.",
            ],
        ),
        Question(
            "update",
            points=2,
            asks="update(dW, db, W, b, learning_rate)",
            public=each_size(update_case, PUBLIC_SIZES),
            hidden=each_size(update_case, HIDDEN_SIZES),
            gives=[Part("W"), Part("b", loose=True)],
            reference=neuron.update,
            mistakes=mistakes.UPDATE,
            hints=[
                "A gradient points uphill, and you want the cost to fall.",
                "The new value is the old one, minus the learning rate times its own gradient.",
            ],
        ),
        Question(
            "predict",
            points=2,
            asks="predict(X, W, b)",
            public=predict_public,
            hidden=each_size(predict_case, HIDDEN_SIZES),
            gives=[Part("The prediction")],
            reference=neuron.predict,
            needs=["model"],
            mistakes=mistakes.PREDICT,
            hints=[
                "You already have a function that gives the activations.",
                "Comparing an array with a number gives an array of True and False, which count "
                "as 1 and 0. Exactly 0.5 is class 1.",
            ],
        ),
        Question(
            "training",
            points=5,
            asks="artificial_neuron(X, y, learning_rate=0.1, n_iter=100)",
            public=each_size(training_case, PUBLIC_SIZES),
            hidden=each_size(training_case, TRAINING_SIZES),
            gives=[Part("W"), Part("b", loose=True), Part("losses", loose=True, tolerance=1e-3)],
            reference=neuron.artificial_neuron,
            needs=["initialization", "model", "cost", "gradients", "update"],
            mistakes=mistakes.TRAINING,
            hints=[
                "No new maths is needed. Every line calls a function that you have written.",
                "Before the loop: get W and b, and start an empty list. After it: return.",
                "In the loop: activations, record their cost, gradients, then the new W and b.",
            ],
        ),
        Question(
            "boundary",
            points=2,
            asks="decision_boundary(x1, W, b)",
            public=each_size(boundary_case, PUBLIC_SIZES),
            hidden=each_size(boundary_case, HIDDEN_SIZES),
            gives=[Part("x2", loose=True)],
            reference=neuron.decision_boundary,
            mistakes=mistakes.BOUNDARY,
            hints=[
                "On paper, rearrange w1·x1 + w2·x2 + b = 0 until x2 stands alone.",
                "Move the other two terms across, then divide all of that side by w2.",
            ],
        ),
        gate_question(
            "AND",
            -1.5,
            -0.5,
            [
                "Write z at each of the four corners. Only the one at (1, 1) may be 0 or more.",
                "Give both inputs the same positive weight. "
                "The bias has to outweigh one of them, but not both.",
            ],
        ),
        gate_question(
            "OR",
            -0.5,
            -1.5,
            [
                "Only the corner (0, 0) may have z below 0. What is z there?",
                "The bias has to be negative, and each weight alone has to make up for it.",
            ],
        ),
        Question(
            "or_fit",
            points=2,
            asks="or_fit(X, y)",
            public=or_fit_public,
            hidden=lambda random: [or_fit_case(random, polarity=-1)],
            gives=[Part("(w0, w1, w2)")],
            needs=["predict", "training"],
            mistakes=mistakes.OR_FIT,
            hints=[
                "Call your artificial_neuron on the X and y that are passed in, with more steps.",
                "w0 is the one number in b. w1 and w2 are the two numbers in W.",
            ],
        ),
        Question(
            "xor_boundary",
            points=3,
            asks="xor_best_accuracy, xor_weights, xor_reason",
            public=lambda _: [
                Case(name="xor_best_accuracy", rule=a_fraction, weight=0),
                Case(name="xor_weights", rule=three_weights, weight=0),
                Case(name="xor_reason", expected="abcd", rule=any_letter, weight=0),
            ],
            hidden=lambda _: [
                Case(name="xor_best_accuracy", expected=0.75),
                Case(name="xor_weights", expected=("XOR", 3), rule=corners_right),
                Case(name="xor_reason", expected="c", rule=right_letter),
            ],
            gives=[Part("xor_best_accuracy", loose=True)],
            guessable=True,
            hints=[
                "Choose XOR in the explorer, and count the corners that you can get right at once.",
                "Draw the segment between the two corners of class 1, then the one between the two "
                "corners of class 0. What would a separating line have to do where they meet?",
            ],
        ),
    ],
    written=[
        Written(
            "xor_explanation",
            title="Why one neuron cannot learn XOR",
            rubric="Half for the cause: a neuron's boundary is one straight line, and no line "
            "separates XOR's crossing diagonals. Half for a remedy that works: a hidden layer, or "
            "a further input such as x1 * x2. More steps, more data or another learning rate "
            "earn nothing.",
        )
    ],
)
