"""The training lab's references, against the course's figures and independent oracles."""

import json
from collections.abc import Callable
from decimal import Decimal, localcontext
from functools import cache
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import OneHotEncoder

from labkit.data import noisy_gate, plants, truth_table
from neuronlib import neuron, training
from neuronlib.neuron import Array
from strategies import problems
from support import ROOT

Problem = tuple[Array, Array, Array, Array]


DATA_SETS = 200
# XOR's optimum is at zero weights, where the cost curves most and a fast rate would overshoot.
SCHEDULES = {"AND": (12, 300), "OR": (12, 300), "XOR": (4, 80)}


@pytest.mark.parametrize(
    ("train", "weight", "bias", "first_all_right"),
    [
        (training.train_sigmoid_twice, 0.412449, 0.236066, 6100),
        (neuron.artificial_neuron, 1.112899, 0.325759, 1931),
    ],
)
def test_figures_of_the_or_table(
    train: Callable[..., Any], weight: float, bias: float, first_all_right: int
) -> None:
    X, y = truth_table("OR")
    W, b, _ = train(X, y, 0.01, 1000)
    assert_allclose(np.append(W, b), [weight, weight, bias], rtol=0, atol=5e-7)
    assert training.accuracy(X, y, W, b) == 0.75
    assert training.accuracy(X, y, *train(X, y, 0.01, first_all_right - 1)[:2]) == 0.75
    assert training.accuracy(X, y, *train(X, y, 0.01, first_all_right)[:2]) == 1


def test_the_trainer_that_students_get_is_the_one_in_the_figures() -> None:
    notebook = ROOT / "assignments" / "training.ipynb"
    namespace: dict[str, Any] = {"np": np}
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if (source := "".join(cell["source"])).startswith("def "):
            exec(source, namespace)
    arguments = (*truth_table("OR"), 0.01, 1000)
    handed_out, expected = namespace["train"](*arguments), training.train_sigmoid_twice(*arguments)
    for pair in zip(handed_out, expected, strict=True):
        assert_allclose(*pair)


@cache
def fits(gate: str) -> tuple[Array, Array]:
    """(w0, w1, w2) and the test accuracy, for each data set."""
    weights, accuracies = [], []
    for seed in range(DATA_SETS):
        X, y = noisy_gate(gate, seed=seed)
        X_train, X_test, y_train, y_test = training.split(X, y, np.arange(500))
        W, b = training.train_l2(X_train, y_train, 1 / 400, *SCHEDULES[gate])
        weights.append(np.append(b, W))
        accuracies.append(training.accuracy(X_test, y_test, W, b))
    return np.array(weights), np.array(accuracies)


def assert_figure(sample: Array, mean: float, deviation: float | None = None) -> None:
    """The figures come from another 200 data sets, and are rounded to two decimals.

    So they may differ from ours by that rounding, plus three standard errors of a difference.
    """
    error_of_mean = sample.std() * np.sqrt(2 / DATA_SETS)
    assert sample.mean() == pytest.approx(mean, abs=0.005 + 3 * error_of_mean)
    if deviation is not None:
        assert sample.std() == pytest.approx(deviation, abs=0.005 + 3 * error_of_mean / np.sqrt(2))


@pytest.mark.parametrize(
    ("gate", "figures"),
    [
        ("AND", [(-8.05, 0.08), (5.11, 0.10), (5.12, 0.09)]),
        ("OR", [(-2.18, 0.10), (5.11, None), (5.10, None)]),
    ],
)
def test_figures_of_the_noisy_gates(gate: str, figures: list[tuple[float, float | None]]) -> None:
    weights, accuracies = fits(gate)
    for sample, figure in zip(weights.T, figures, strict=True):
        assert_figure(sample, *figure)
    assert (accuracies == 1).all()


def test_figures_of_noisy_xor() -> None:
    weights, accuracies = fits("XOR")
    for sample in weights.T:
        assert_figure(sample, 0)
        assert round(sample.std(), 1) == 0.2
    assert_figure(accuracies, 0.53)
    assert accuracies.min() <= 0.19 and accuracies.max() >= 0.84


@pytest.mark.parametrize("gate", SCHEDULES)
def test_l2_reaches_the_minimum_that_scikit_learn_finds(gate: str) -> None:
    for seed in range(0, DATA_SETS, 20):
        X, y = noisy_gate(gate, seed=seed)
        oracle = LogisticRegression(tol=1e-10).fit(X[:400], y[:400].ravel())
        assert_allclose(fits(gate)[0][seed], np.append(oracle.intercept_, oracle.coef_), atol=2e-3)


def test_stochastic_descent_is_that_of_scikit_learn() -> None:
    X, y = plants()
    rate = {"learning_rate": "constant", "eta0": 0.3}
    oracle = SGDClassifier("log_loss", penalty=None, shuffle=False, max_iter=4, tol=None, **rate)
    oracle.fit(X, y.ravel())
    W, b, losses = training.descend(X, y, 1, 0.3, 4)
    assert_allclose(np.append(b, W), np.append(oracle.intercept_, oracle.coef_))
    assert losses[-1] == pytest.approx(metrics.log_loss(y, oracle.predict_proba(X)))


@pytest.mark.parametrize("batch_size", [7, 25, 99])
def test_mini_batch_descent_is_that_of_scikit_learn(batch_size: int) -> None:
    X, y = plants()
    plain = {"solver": "sgd", "alpha": 0, "momentum": 0, "shuffle": False}
    oracle = MLPClassifier((), batch_size=batch_size, learning_rate_init=0.3, **plain)
    oracle.partial_fit(X, y.ravel(), classes=[0, 1])  # makes the weights, so that we can zero them
    oracle.coefs_[0][:] = oracle.intercepts_[0][:] = 0
    for _ in range(3):
        oracle.partial_fit(X, y.ravel())
    W, b, _ = training.descend(X, y, batch_size, 0.3, 3)
    assert_allclose(np.append(b, W), np.append(oracle.intercepts_, oracle.coefs_))


@given(problems(), st.integers(0, 3))
def test_one_batch_and_no_penalty_are_plain_descent(problem: Problem, spare: int) -> None:
    X, y, _, _ = problem
    W, b, losses = neuron.artificial_neuron(X, y, 0.4, 5)
    batch = training.descend(X, y, len(X) + spare, 0.4, 5)
    for found in (batch[:2], training.train_l2(X, y, 0, 0.4, 5)):
        assert_allclose(np.append(*found), np.append(W, b), atol=1e-12)
    assert_allclose(batch[2][:-1], losses[1:])


@given(problems())
def test_the_first_step_sees_every_output_at_one_half(problem: Problem) -> None:
    X, y, _, _ = problem
    W, b = training.first_step(X, y, 0.7)
    assert_allclose(W.ravel(), 0.7 * np.mean(X * (y - 0.5), axis=0), atol=1e-12)
    assert_allclose(b, [0.7 * (y.mean() - 0.5)], atol=1e-12)


@given(problems())
def test_squared_error_and_its_slopes(problem: Problem) -> None:
    X, y, W, b = problem

    def oracle(weights: Array) -> float:
        return metrics.mean_squared_error(y, neuron.model(X, weights[:-1, None], weights[-1:]))

    loss, dW, db = training.squared_error(neuron.model(X, W, b), X, y)
    assert loss == pytest.approx(oracle(np.append(W, b)))
    assert_allclose(np.append(dW, db), approx_fprime(np.append(W, b), oracle), atol=1e-6)


@pytest.mark.parametrize("z", [-1000, -745.2, -37, -1, 0, 1e-9, 2.5, 37, 710, 1000])
@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.filterwarnings("error")
def test_logit_cost_is_the_cross_entropy_in_exact_arithmetic(z: float, label: int) -> None:
    with localcontext() as context:
        context.prec = 500  # enough to tell the sigmoid of 1000 from 1
        A = 1 / (1 + Decimal(-z).exp())
        expected = float(-(A if label else 1 - A).ln())
    assert training.logit_cost(np.array([[z]]), np.array([[label]])) == pytest.approx(expected)


@given(problems())
def test_finite_differences_agree_with_the_formula(problem: Problem) -> None:
    X, y, W, b = problem
    dW, db = training.numerical_gradients(X, y, W, b, 1e-5)
    assert dW.shape == W.shape
    exact = neuron.gradients(neuron.model(X, W, b), X, y)
    assert_allclose(np.append(dW, db), np.append(*exact), atol=1e-8)


def test_the_bug_would_pass_a_test_by_finite_differences() -> None:
    X, y = plants()
    before, after = (np.append(*training.train_sigmoid_twice(X, y, 1, n)[:2]) for n in (5, 6))

    def wrong_loss(weights: Array) -> float:
        return training.logit_cost(neuron.model(X, weights[:-1, None], weights[-1:]), y)

    assert_allclose(before - after, approx_fprime(before, wrong_loss), atol=1e-6)


@given(st.integers(1, 60).flatmap(lambda m: st.permutations(range(m))))
def test_a_split_keeps_every_example_once_and_with_its_label(order: list[int]) -> None:
    rows = np.arange(len(order)).reshape(-1, 1)
    X_train, X_test, y_train, y_test = training.split(-rows, rows, np.array(order))
    assert len(X_train) == len(y_train) == int(0.8 * len(order))
    assert [*y_train.flat, *y_test.flat] == order
    assert [*(-X_train).flat, *(-X_test).flat] == order


@given(problems())
def test_accuracy_is_that_of_scikit_learn(problem: Problem) -> None:
    X, y, W, b = problem
    expected = metrics.accuracy_score(y, neuron.model(X, W, b) >= 0.5)
    assert training.accuracy(X, y, W, b) == pytest.approx(expected)


def test_the_precision_recall_curve_is_that_of_scikit_learn() -> None:
    X, y = plants()
    A = neuron.model(X, np.array([[-1.0], [1.0]]), np.zeros(1)).round(1)  # with many ties
    precisions, recalls, thresholds = metrics.precision_recall_curve(y, A)
    ours = [training.precision_recall(A, y, threshold) for threshold in (*thresholds, 2)]
    assert_allclose(ours, np.column_stack([precisions, recalls]))


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12), st.integers(5, 7))
def test_one_hot_is_that_of_scikit_learn(labels: list[int], n_classes: int) -> None:
    y = np.reshape(labels, (-1, 1))
    oracle = OneHotEncoder(categories=[list(range(n_classes))], sparse_output=False)
    assert_array_equal(training.one_hot(y, n_classes), oracle.fit_transform(y))
