import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from labkit.data import plants
from neuronlib import neuron
from strategies import problems


@given(st.floats(-1e300, 1e300))
def test_the_sigmoid_matches_scipy_and_never_overflows(z):
    with np.errstate(over="raise", invalid="raise"):
        assert neuron.sigmoid(np.array(z)) == pytest.approx(expit(z), rel=1e-12, abs=1e-300)


@given(problems())
def test_the_cost_matches_scikit_learn(problem):
    X, y, W, b = problem
    A = neuron.model(X, W, b)
    assert neuron.cost(A, y) == pytest.approx(log_loss(y, A, labels=[0, 1]))


def test_the_cost_is_finite_for_a_saturated_neuron():
    A = np.array([[0.0], [1.0]])
    assert neuron.cost(A, A) == 0
    assert 700 < neuron.cost(A, 1 - A) < np.inf


@given(problems())
def test_the_gradients_match_finite_differences(problem):
    X, y, W, b = problem

    def cost_at(weights):
        return neuron.cost(neuron.model(X, weights[1:, None], weights[:1]), y)

    dW, db = neuron.gradients(neuron.model(X, W, b), X, y)
    assert dW.shape == W.shape
    slopes = approx_fprime(np.append(b, W), cost_at, 1e-6)
    np.testing.assert_allclose(np.append(db, dW), slopes, atol=1e-4)


@given(problems())
def test_small_steps_never_raise_the_cost(problem):
    X, y, W, b = problem
    losses = neuron.artificial_neuron(X, y, 0.05, 20, start=(W, b))[2]
    assert len(losses) == 20
    assert losses[0] == neuron.cost(neuron.model(X, W, b), y)
    assert (np.diff(losses) <= 0).all()


@given(problems(n=2))
def test_the_neuron_is_undecided_on_its_boundary(problem):
    X, _, W, b = problem
    on_line = np.column_stack([X[:, 0], neuron.decision_boundary(X[:, 0], W, b)])
    np.testing.assert_allclose(neuron.model(on_line, W, b), 0.5)


def test_training_converges_to_scikit_learns_fit():
    X, y = plants()
    W, b, _ = neuron.artificial_neuron(X, y, 1.0, 10_000)
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(X, y.ravel())
    np.testing.assert_allclose(np.append(b, W), np.append(fit.intercept_, fit.coef_), atol=1e-3)
    assert (neuron.predict(X, W, b).ravel() == fit.predict(X)).all()
