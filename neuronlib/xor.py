"""Two ways past a straight line: an added feature, and one hidden layer of h sigmoid units.

W1 is (n, h), b1 (1, h), W2 (h, 1) and b2 (1, 1). The biases are rows so that `b1 -= step` works
whether or not a student's gradient keeps its summed axis.
"""

import numpy as np

from neuronlib.neuron import Array, cost, gradients, model, update


def add_product(X: Array) -> Array:
    """X (m, 2) with x1·x2 as a third column."""
    return np.column_stack([X, X[:, 0] * X[:, 1]])


def forward(X: Array, W1: Array, b1: Array, W2: Array, b2: Array) -> tuple[Array, Array]:
    """The hidden activations A1 (m, h) and the output A2 (m, 1)."""
    A1 = model(X, W1, b1)
    return A1, model(A1, W2, b2)


def hidden_error(A1: Array, A2: Array, y: Array, W2: Array) -> Array:
    """E1 (m, h): the slope of each example's own loss in each hidden unit's weighted sum."""
    return ((A2 - y) @ W2.T) * A1 * (1 - A1)


def backward(
    X: Array, A1: Array, A2: Array, y: Array, W2: Array
) -> tuple[Array, Array, Array, Array]:
    """The cost's gradients dW1, db1, dW2 and db2, each in the shape of its parameter."""
    E1 = hidden_error(A1, A2, y, W2) / len(y)
    dW2, db2 = gradients(A2, A1, y)
    return X.T @ E1, E1.sum(axis=0, keepdims=True), dW2, np.full((1, 1), db2)


def train_network(
    X: Array,
    y: Array,
    W1: Array,
    b1: Array,
    W2: Array,
    b2: Array,
    learning_rate: float,
    n_iter: int,
) -> tuple[Array, Array, Array, Array, list[float]]:
    """W1, b1, W2 and b2 after n_iter steps from those given, and the cost before each step."""
    losses = []
    for _ in range(n_iter):
        A1, A2 = forward(X, W1, b1, W2, b2)
        losses.append(cost(A2, y))
        dW1, db1, dW2, db2 = backward(X, A1, A2, y, W2)
        W1, b1 = update(dW1, db1, W1, b1, learning_rate)
        W2, b2 = update(dW2, db2, W2, b2, learning_rate)
    return W1, b1, W2, b2, losses
