"""However a right answer is written, it gets full marks."""

import pytest

from support import FULL, edited, grade_each

INITIALIZATIONS = {
    "rand": "np.random.rand(n, 1), np.random.rand(1)",
    "zeros": "np.zeros((n, 1)), np.zeros(1)",
    "small-seeded": "0.01 * np.random.default_rng(1).normal(size=(n, 1)), np.array([0.01])",
    "integers": "np.ones((n, 1), int), np.zeros(1, int)",
    "plain-bias": "np.random.default_rng().normal(size=(n, 1)), 0",
    "list": "[np.random.randn(n, 1), np.random.randn(1)]",
}
MODELS = {
    "dot": "1 / (1 + np.exp(-(X.dot(W) + b)))",
    "matmul": "1 / (1 + np.e ** -(np.matmul(X, W) + b))",
    "clipped": "1 / (1 + np.exp(-np.clip(X @ W + b, -10, 10)))",
    "tanh": "0.5 + 0.5 * np.tanh((X @ W + b) / 2)",
    "single-precision": "(1 / (1 + np.exp(-X @ W - b))).astype(np.float32)",
}
COSTS = {
    "epsilon": "-np.mean(y * np.log(A + 1e-5) + (1 - y) * np.log(1 - A + 1e-5))",
    "clip": "float(-np.log(np.clip(np.where(y == 1, A, 1 - A), 1e-3, 1)).mean())",
    "shape-1": "-sum(y * np.log(A) + (1 - y) * np.log(1 - A)) / len(y)",
    "shape-1-1": "-(y.T @ np.log(A) + (1 - y).T @ np.log(1 - A)) / len(y)",
}
PREDICTIONS = {
    "int": "(model(X, W, b) >= 0.5).astype(int)",
    "float": "np.where(model(X, W, b) < 0.5, 0.0, 1.0)",
    "from-z": "X @ W + b >= 0",
    "lists": "[[int(a >= 0.5)] for a in model(X, W, b).ravel()]",
}
RIGHT = {
    **{
        f"initialization-{label}": f"def initialization(X):\n    n = X.shape[1]\n    return {code}"
        for label, code in INITIALIZATIONS.items()
    },
    **{f"model-{k}": f"def model(X, W, b):\n    return {code}" for k, code in MODELS.items()},
    **{f"cost-{k}": f"def cost(A, y):\n    return {code}" for k, code in COSTS.items()},
    **{f"predict-{k}": f"def predict(X, W, b):\n    return {c}" for k, c in PREDICTIONS.items()},
    "own-sigmoid": """
        def sigmoid(z):
            return 1 / (1 + np.exp(-z))
        def model(inputs: np.ndarray, w: np.ndarray, bias: float, verbose=True) -> np.ndarray:
            if verbose:
                print(inputs.shape)
            return sigmoid(inputs @ w + bias)
        """,
    "db-of-shape-1": """
        def gradients(A, X, y):
            return (X * (A - y)).mean(axis=0).reshape(-1, 1), (A - y).mean(axis=0)
        """,
    "in-place-update": """
        def update(dW, db, W, b, learning_rate=0.1):
            W -= learning_rate * dW
            b -= learning_rate * db
            return W, b
        """,
    "inline-loop": """
        import matplotlib.pyplot as plt
        from tqdm import tqdm
        def artificial_neuron(X, y, lr=0.1, epochs=100, plot=True):
            W, b = initialization(X)
            losses = np.zeros(epochs)
            for i in tqdm(range(epochs)):
                A = 1 / (1 + np.exp(-X @ W - b))
                losses[i] = -np.mean(y * np.log(A + 1e-9) + (1 - y) * np.log(1 - A + 1e-9))
                W -= lr * X.T @ (A - y) / len(y)
                b -= lr * np.mean(A - y)
                if i % (epochs // 10) == 0:
                    print(losses[i])
            if plot:
                plt.scatter(X[:, 0], X[:, 1])
                plt.show()
            return W, b, losses
        def or_fit(X, y):
            W, b, _ = artificial_neuron(X, y, epochs=1000)
            return np.append(b, W)
        """,
    "default-rate-fit": """
        def or_fit(X, y):
            W, b, _ = artificial_neuron(X, y, n_iter=1000)
            return b, W[0], W[1]
        """,
    "long-fit": """
        def or_fit(X, y):
            W, b, _ = artificial_neuron(X, y, 1.0, 20_000)
            return [b.item(), *W.ravel()]
        """,
    "line-by-loop": """
        def decision_boundary(x1, W, b):
            return [-(W[0, 0] * x + b[0]) / W[1, 0] for x in x1]
        """,
    "gates-on-the-line": "and_weights = [-0.8, 0.1, 0.7]\nor_weights = np.array([-1, 1, 1])",
    "xor": 'xor_best_accuracy = 3 / 4\nxor_weights = (1.5, -1, -1)\nxor_reason = "(C)"',
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, solution):
    return grade_each(tmp_path_factory, {k: edited(solution, code) for k, code in RIGHT.items()})


@pytest.mark.parametrize("label", RIGHT)
def test_full_marks(graded, label):
    results = graded[label]
    assert results.score == FULL, [results.output(question) for question in results.lost]
