"""The reference perceptron, against scikit-learn, plain Python and what theory promises."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.linear_model import Perceptron

from labkit.data import truth_table
from neuronlib import perceptron

whole = st.integers(-4, 4).map(float)
rates = st.sampled_from([0.25, 0.5, 1.0, 2.0])


@st.composite
def problems(draw):
    """X, y and w in small whole numbers, so that sums are exact and ties are common."""
    m, n = draw(st.integers(1, 8)), draw(st.integers(1, 4))
    X = draw(arrays(float, (m, n), elements=whole, fill=st.nothing()))
    y = draw(arrays(int, m, elements=st.integers(0, 1), fill=st.nothing()))
    return X, y, draw(arrays(float, n + 1, elements=whole, fill=st.nothing()))


def train_gate(gate, epochs):
    X, y = truth_table(gate)
    return perceptron.train(X, y.ravel(), np.zeros(3), 1, epochs)


@pytest.mark.parametrize("seed", range(8))
def test_training_matches_scikit_learn(seed):
    # scikit-learn takes every tie for a mistake. Random reals have no ties.
    random = np.random.RandomState(seed)
    n, rate = seed % 4 + 1, random.uniform(0.1, 2)
    X, y, start = random.randn(9, n), random.permutation(9) % 2, random.randn(n + 1)
    w, _ = perceptron.train(X, y, start, rate, 6)
    oracle = Perceptron(eta0=rate, max_iter=6, tol=None, shuffle=False)
    oracle.fit(X, y, coef_init=start[1:], intercept_init=start[:1])
    np.testing.assert_allclose(w, np.append(oracle.intercept_, oracle.coef_))
    fresh = random.randn(30, n)
    z = perceptron.weighted_sum(fresh, w[1:], w[0])
    np.testing.assert_allclose(z, oracle.decision_function(fresh))
    np.testing.assert_array_equal(perceptron.predict(fresh, w), oracle.predict(fresh))


@given(arrays(float, 6, elements=whole), whole)
def test_step_is_heaviside_with_the_tie_at_one(z, theta):
    np.testing.assert_array_equal(perceptron.step(z, theta), np.heaviside(z - theta, 1))


@given(problems())
def test_the_bias_is_minus_a_threshold(problem):
    X, _, w = problem
    fires = [sum(a * b for a, b in zip(x, w[1:], strict=True)) >= -w[0] for x in X]
    assert perceptron.predict(X, w).tolist() == fires


@given(problems(), rates, st.booleans(), st.booleans())
def test_an_update_moves_z_towards_the_label(problem, rate, label, prediction):
    (x, *_), _, w = problem
    change = perceptron.update(x, np.bool_(label), np.bool_(prediction), w, rate) - w
    assert change[0] + change[1:] @ x == (label - prediction) * rate * (1 + x @ x)


@given(problems(), rates)
def test_an_epoch_counts_the_examples_that_changed_the_weights(problem, rate):
    X, y, w = problem
    path = [perceptron.train_epoch(X[:i], y[:i], w, rate)[0] for i in range(len(X) + 1)]
    assert perceptron.train_epoch(X, y, w, rate)[1] == np.diff(path, axis=0).any(axis=1).sum()


@given(problems(), rates)
def test_from_zero_the_rate_only_scales_the_weights(problem, rate):
    X, y, w = problem
    scaled, history = perceptron.train(X, y, 0 * w, rate, 5)
    plain, plain_history = perceptron.train(X, y, 0 * w, 1, 5)
    assert history == plain_history
    np.testing.assert_array_equal(scaled, rate * plain)


@given(problems())
def test_separable_examples_are_learned_within_novikoffs_bound(problem):
    X, _, teacher = problem
    teacher[0] += 0.5  # keeps every example off the boundary
    z = X @ teacher[1:] + teacher[0]
    bound = (1 + (X**2).sum(axis=1).max()) * (teacher @ teacher) / abs(z).min() ** 2
    w, history = perceptron.train(X, (z > 0).astype(int), 0 * teacher, 1, int(bound) + 1)
    assert sum(history) <= bound
    assert history.index(0) == len(history) - 1
    np.testing.assert_array_equal(perceptron.predict(X, w), z > 0)


def test_training_leaves_its_arguments_alone():
    X, y = truth_table("AND")
    arguments = X, y.ravel(), np.zeros(3)
    for array in arguments:
        array.flags.writeable = False
    perceptron.train(*arguments, 1, 3)


def test_the_two_points_are_separated_as_on_paper():
    X = np.array([[10.0, -8.0], [10.0, 5.0]])
    w, history = perceptron.train(X, np.array([0, 1]), np.zeros(3), 1, 20)
    assert (w.tolist(), history) == ([0, 0, 13], [2, 0])


@pytest.mark.parametrize("gate", ["AND", "OR"])
def test_a_separable_gate_is_learned(gate):
    X, y = truth_table(gate)
    w, history = train_gate(gate, 20)
    assert history[-1] == 0
    np.testing.assert_array_equal(perceptron.predict(X, w), y.ravel())


@pytest.mark.parametrize("epochs", [2, 3, 50])
def test_xor_repeats_one_epoch_for_ever(epochs):
    w, history = train_gate("XOR", epochs)
    assert (w.tolist(), history) == ([0, -1, 0], [3, 3] + [4] * (epochs - 2))
