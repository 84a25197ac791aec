"""The perceptron and its learning rule.

Unlike in the later labs, weights and labels are flat, since the rule takes one example at a time.
From `predict` on, w is (n + 1,), with the bias first.
"""

import numpy as np

from neuronlib.neuron import Array


def weighted_sum(X: Array, w: Array, b: float) -> Array:
    """z (m,), from X (m, n) and w (n,)."""
    return np.dot(X, w) + b


def step(z: Array, theta: float = 0) -> Array:
    """1 where z >= theta, and 0 elsewhere, in the shape of z."""
    return np.greater_equal(z, theta).astype(int)


def with_ones(X: Array) -> Array:
    """X (m, n) with a 1 in front of each row: (m, n + 1). A flat example (n,) gives (n + 1,)."""
    return np.insert(X, 0, 1, axis=-1)


def predict(X: Array, w: Array) -> Array:
    """The labels (m,) of X (m, n)."""
    return step(with_ones(X) @ w)


def update(x: Array, label: int, prediction: int, w: Array, learning_rate: float) -> Array:
    """w (n + 1,) after learning from the one example x (n,)."""
    # As floats, since numpy refuses to subtract one bool from another.
    error = np.subtract(label, prediction, dtype=float)
    return w + learning_rate * error * with_ones(x)


def train_epoch(X: Array, y: Array, w: Array, learning_rate: float) -> tuple[Array, int]:
    """w (n + 1,) after one pass through X (m, n) and y (m,), and the mistakes made on the way."""
    mistakes = 0
    for x, label in zip(X, y, strict=True):
        prediction = int(predict(x, w))
        mistakes += int(prediction != label)
        w = update(x, label, prediction, w, learning_rate)
    return w, mistakes


def train(
    X: Array, y: Array, w: Array, learning_rate: float, max_epochs: int
) -> tuple[Array, list[int]]:
    """w (n + 1,) and each epoch's mistakes, up to and including the first epoch with none."""
    history = []
    for _ in range(max_epochs):
        w, mistakes = train_epoch(X, y, w, learning_rate)
        history.append(mistakes)
        if not mistakes:
            break
    return w, history
