"""Ways to train one neuron, and to tell whether the training worked."""

import numpy as np

from neuronlib.neuron import Array, gradients, initialization, model, predict, sigmoid, update


def first_step(X: Array, y: Array, learning_rate: float) -> tuple[Array, Array]:
    """W (n, 1) and b (1,) after one step from zero."""
    return _step(X, y, *initialization(X), learning_rate)


def squared_error(A: Array, X: Array, y: Array) -> tuple[float, Array, float]:
    """The mean squared error, and its gradients dW (n, 1) and db."""
    dZ = 2 * (A - y) * A * (1 - A) / len(y)
    return np.mean((A - y) ** 2), X.T @ dZ, dZ.sum()


def logit_cost(Z: Array, y: Array) -> float:
    """The mean cross-entropy of the logits Z (m, 1), in a form that cannot overflow."""
    return np.mean(np.logaddexp(0, Z) - y * Z)


def numerical_gradients(X: Array, y: Array, W: Array, b: Array, h: float) -> tuple[Array, float]:
    """dW (n, 1) and db of the cross-entropy, by central differences."""
    Z = X @ W + b

    def slope(nudge: Array | float) -> float:
        return (logit_cost(Z + nudge, y) - logit_cost(Z - nudge, y)) / (2 * h)

    # Adding h to a weight adds h times its feature to Z.
    return np.array([[slope(h * X[:, [j]])] for j in range(len(W))]), slope(h)


def descend(
    X: Array, y: Array, batch_size: int, learning_rate: float, n_epochs: int
) -> tuple[Array, Array, list[float]]:
    """W (n, 1) and b (1,) from zero, with the batches in order, and the cost after each epoch."""
    W, b = initialization(X)
    losses = []
    for _ in range(n_epochs):
        for start in range(0, len(X), batch_size):
            batch = slice(start, start + batch_size)
            W, b = _step(X[batch], y[batch], W, b, learning_rate)
        losses.append(logit_cost(X @ W + b, y))
    return W, b, losses


def train_sigmoid_twice(
    X: Array, y: Array, learning_rate: float, n_iter: int
) -> tuple[Array, Array, list[float]]:
    """The bug hunt's trainer. Mended, it is `neuron.artificial_neuron`."""
    W, b = initialization(X)
    losses = []
    for _ in range(n_iter):
        A = model(X, W, b)
        losses.append(logit_cost(A, y))
        # The true gradient of the wrong loss, as automatic differentiation would give it.
        dZ = (sigmoid(A) - y) * A * (1 - A) / len(y)
        W, b = update(X.T @ dZ, dZ.sum(), W, b, learning_rate)
    return W, b, losses


def split(X: Array, y: Array, order: Array) -> tuple[Array, Array, Array, Array]:
    """X_train, X_test, y_train, y_test. The first 80% of `order`, rounded down, train."""
    train, test = np.split(order, [len(order) * 4 // 5])
    return X[train], X[test], y[train], y[test]


def accuracy(X: Array, y: Array, W: Array, b: Array) -> float:
    """The fraction of the examples that are labelled right."""
    return float(np.mean(predict(X, W, b) == y))


def train_l2(
    X: Array, y: Array, strength: float, learning_rate: float, n_iter: int
) -> tuple[Array, Array]:
    """W (n, 1) and b (1,) from zero, for the mean cross-entropy + strength / 2 * sum(W ** 2).

    A strength of 1 / m has the same minimum as scikit-learn's default.
    """
    W, b = initialization(X)
    for _ in range(n_iter):
        dW, db = gradients(model(X, W, b), X, y)
        W, b = update(dW + strength * W, db, W, b, learning_rate)
    return W, b


def precision_recall(A: Array, y: Array, threshold: float) -> tuple[float, float]:
    """Of flagging where A (m, 1) >= threshold. With nothing flagged, the precision is 1."""
    flagged = threshold <= A
    hits = y[flagged].sum()
    return hits / flagged.sum() if flagged.any() else 1.0, hits / y.sum()


def one_hot(y: Array, n_classes: int) -> Array:
    """Y (m, n_classes): each row is 1 in the column of its label in y (m, 1), and 0 elsewhere."""
    return (y == np.arange(n_classes)).astype(int)


def _step(X: Array, y: Array, W: Array, b: Array, learning_rate: float) -> tuple[Array, Array]:
    return update(*gradients(model(X, W, b), X, y), W, b, learning_rate)
