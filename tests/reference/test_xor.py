"""The xor lab's reference against independent oracles, and the claims that its lesson makes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import PolynomialFeatures

from labkit.data import noisy_gate, truth_table
from neuronlib import neuron, xor
from neuronlib.neuron import Array

Problem = tuple[Array, Array, list[Array]]  # X, y, and a network: W1, b1, W2 and b2


def random_network(n: int, h: int, seed: int) -> list[Array]:
    random = np.random.RandomState(seed)
    return [random.randn(*shape) for shape in ((n, h), (1, h), (h, 1), (1, 1))]


def zero_network(n: int, h: int) -> list[Array]:
    return [np.zeros_like(array) for array in random_network(n, h, 0)]


def problem(m: int, n: int, h: int, seed: int) -> Problem:
    random = np.random.RandomState(seed + 1)
    return random.randn(m, n), random.randint(2, size=(m, 1)), random_network(n, h, seed)


sizes = st.integers(1, 5)
problems = st.builds(problem, sizes, sizes, sizes, st.integers(0, 1000))


def accuracy(X: Array, y: Array, network: list[Array]) -> float:
    return np.mean((xor.forward(X, *network)[1] >= 0.5) == y)


def scikit_twin(X: Array, y: Array, network: list[Array], rate: float) -> MLPClassifier:
    """The same network, set up for plain batch descent."""
    W1, b1, W2, b2 = map(np.copy, network)
    twin = MLPClassifier(
        (len(W2),),
        activation="logistic",
        solver="sgd",
        alpha=0,
        batch_size=len(X),
        learning_rate_init=rate,
        momentum=0,
        shuffle=False,
    )
    twin.partial_fit(X, y.ravel(), classes=[0, 1])  # it has no weights until it has taken a step
    twin.coefs_, twin.intercepts_ = [W1, W2], [b1.ravel(), b2.ravel()]
    return twin


def test_the_added_feature_is_scikit_learns_interaction_term() -> None:
    X = np.random.RandomState(0).randn(7, 2)
    expected = PolynomialFeatures(interaction_only=True, include_bias=False).fit_transform(X)
    np.testing.assert_allclose(xor.add_product(X), expected)


def test_the_added_feature_lets_one_neuron_learn_xor() -> None:
    X, y = noisy_gate("XOR")
    W, b, _ = neuron.artificial_neuron(xor.add_product(X), y, 2, 1000)
    fresh, labels = noisy_gate("XOR", seed=1)
    assert (neuron.predict(xor.add_product(fresh), W, b) == labels).all()


@given(problems)
def test_forward_agrees_with_scikit_learn(problem: Problem) -> None:
    X, y, network = problem
    expected = scikit_twin(X, y, network, 0.1).predict_proba(X)[:, 1:]
    np.testing.assert_allclose(xor.forward(X, *network)[1], expected)


@given(problems)
def test_gradients_agree_with_finite_differences(problem: Problem) -> None:
    X, y, network = problem
    gradients = xor.backward(X, *xor.forward(X, *network), y, network[2])
    for parameter, gradient in zip(network, gradients, strict=True):
        assert gradient.shape == parameter.shape
        for index, value in np.ndenumerate(parameter.copy()):
            costs = []
            for nudge in (1e-5, -1e-5, 0):
                parameter[index] = value + nudge
                costs.append(neuron.cost(xor.forward(X, *network)[1], y))
            assert gradient[index] == pytest.approx((costs[0] - costs[1]) / 2e-5, abs=1e-7)


@given(problems)
def test_hidden_error_is_the_bias_gradient_of_each_example_alone(problem: Problem) -> None:
    X, y, network = problem
    A1, A2 = xor.forward(X, *network)
    for i, row in enumerate(xor.hidden_error(A1, A2, y, network[2])):
        db1 = xor.backward(X[[i]], A1[[i]], A2[[i]], y[[i]], network[2])[1]
        np.testing.assert_allclose(row, db1[0])


@pytest.mark.parametrize("size", [(7, 3, 5), (4, 4, 4), (6, 2, 1)])
def test_training_follows_scikit_learn_step_for_step(size: tuple[int, int, int]) -> None:
    X, y, start = problem(*size, seed=0)
    W1, b1, W2, b2, losses = xor.train_network(X, y, *start, 0.7, 10)
    twin = scikit_twin(X, y, start, 0.7)  # built afterwards, so that a changed start would show
    for loss in losses:
        assert loss == pytest.approx(log_loss(y, twin.predict_proba(X), labels=[0, 1]))
        twin.partial_fit(X, y.ravel())
    assert len(losses) == 10
    for ours, theirs in zip((W1, W2, b1[0], b2[0]), twin.coefs_ + twin.intercepts_, strict=True):
        np.testing.assert_allclose(ours, theirs)


@pytest.mark.parametrize(("units", "seed", "learns"), [(2, 0, True), (2, 1, False), (3, 1, False)])
def test_learning_xor_depends_on_the_start(units: int, seed: int, learns: bool) -> None:
    X, y = noisy_gate("XOR")
    *network, _ = xor.train_network(X, y, *random_network(2, units, seed), 2, 1000)
    assert (accuracy(X, y, network) == 1) == learns


@given(problems)
def test_hidden_units_that_start_at_zero_stay_alike(problem: Problem) -> None:
    X, y, network = problem
    W1, b1, W2, _, _ = xor.train_network(X, y, *zero_network(*network[0].shape), 0.5, 20)
    assert np.ptp(np.vstack([W1, b1, W2.T]), axis=1).max() < 1e-12


def test_a_zero_start_moves_on_noisy_xor_but_draws_one_line() -> None:
    X, y = noisy_gate("XOR")
    *network, losses = xor.train_network(X, y, *zero_network(2, 2), 2, 3000)
    assert all(abs(array).min() > 1 for array in network[:3])
    np.testing.assert_allclose(*network[0].T)
    assert losses[-1] > 0.4
    assert accuracy(X, y, network) < 0.8


def test_a_zero_start_never_moves_on_the_exact_corners() -> None:
    """Every gradient cancels there, which is why the lesson asks about the noisy examples."""
    *network, _ = xor.train_network(*truth_table("XOR"), *zero_network(2, 2), 2, 50)
    assert not any(array.any() for array in network)
