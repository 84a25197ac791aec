"""One sigmoid neuron, trained by gradient descent on the cross-entropy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_TINY = np.finfo(float).tiny


def sigmoid(Z: Array) -> Array:
    """1 / (1 + e^-Z), in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, -Z))


def initialization(X: Array) -> tuple[Array, Array]:
    """W (n, 1) and b (1,). The cost is convex, so zero is as good a start as any."""
    return np.zeros((X.shape[1], 1)), np.zeros(1)


def model(X: Array, W: Array, b: Array) -> Array:
    """The activations A (m, 1)."""
    return sigmoid(X @ W + b)


def cost(A: Array, y: Array) -> float:
    """The mean cross-entropy of A (m, 1) against y (m, 1). Finite even where A is 0 or 1."""
    log_A, log_not_A = np.log(np.maximum(A, _TINY)), np.log(np.maximum(1 - A, _TINY))
    likelihoods = y * log_A + (1 - y) * log_not_A
    return -likelihoods.sum() / likelihoods.size


def gradients(A: Array, X: Array, y: Array) -> tuple[Array, float]:
    """The cost's gradients: dW (n, 1), and db, a number."""
    error = (A - y) / len(y)
    return X.T @ error, error.sum()


def update(
    dW: Array, db: Array | float, W: Array, b: Array, learning_rate: float
) -> tuple[Array, Array]:
    """W (n, 1) and b (1,) after one step downhill."""
    return W - learning_rate * dW, b - learning_rate * db


def predict(X: Array, W: Array, b: Array) -> Array:
    """The labels (m, 1): True where A >= 0.5, which is where Z >= 0."""
    return X @ W + b >= 0


def artificial_neuron(
    X: Array,
    y: Array,
    learning_rate: float = 0.1,
    n_iter: int = 100,
    *,
    start: tuple[Array, Array] | None = None,
) -> tuple[Array, Array, list[float]]:
    """W (n, 1) and b (1,) after n_iter steps, and the cost before each step."""
    W, b = start or initialization(X)
    losses = []
    for _ in range(n_iter):
        A = model(X, W, b)
        losses.append(cost(A, y))
        W, b = update(*gradients(A, X, y), W, b, learning_rate)
    return W, b, losses


def decision_boundary(x1: Array, W: Array, b: Array) -> Array:
    """The x2 at which Z = 0, for each x1. W is (2, 1)."""
    w1, w2 = np.ravel(W)
    return -(w1 * x1 + b) / w2
