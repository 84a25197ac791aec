"""Any wrong answer is traced to its line, with a cause that is true."""

# A row of the table reads best on one line.
# ruff: noqa: E501

import pytest

from support import edited, execute, grade_each, neuronlab, text_of, unzip, write

LOOP = """def artificial_neuron(X, y, learning_rate=0.1, n_iter=100):
    W, b = initialization(X)
    losses = []
    for i in range(n_iter):
        A = model(X, W, b)
        losses.append(cost(A, y))
        dW, db = gradients(A, X, y)
        W, b = update(dW, db, W, b, learning_rate)
    return W, b, losses"""
MODEL, COST = "def model(X, W, b):\n    ", "def cost(A, y):\n    "
GRADIENTS, UPDATE = (
    "def gradients(A, X, y):\n    ",
    "def update(dW, db, W, b, learning_rate):\n    ",
)


def loop(old, new):
    assert old in LOOP
    return LOOP.replace(old, new)


# The question, the answer, what the message says in this order, and what it must not say.
TRACED = {
    "capital": ("update", UPDATE + "return W - learning_rate * dw, b - learning_rate * db", ["`dw` is not `dW`"], "global"),
    "brackets": ("cost", COST + "return -np.mean(y*np.log(A) + 1-y * np.log(1-A))", ["`1 - y` needs brackets"], "inside the logarithm"),
    "size": ("gradients", GRADIENTS + "m = y.shape[1]\n    return X.T @ (A - y) / m, np.sum(A - y) / m", ["line 2", "`y.shape[1]` is the wrong size"], "summed"),
    "exchanged": ("update", UPDATE + "b = b - learning_rate * db\n    W = dW - learning_rate * W\n    return W, b", ["line 3", "W = dW - learning_rate * W"], "another order"),
    "not called": ("training", loop("cost(A, y))", "cost)"), ["line 6", "`cost` is named but never called"], "should be a list of 11"),
    "add": ("training", loop("append", "add"), ["line 6", "append"], "np.array"),
    "star": ("gradients", GRADIENTS + "m = len(y)\n    dW = 1/m * X.T * (A-y)\n    return dW, np.mean(A - y)", ["line 3", "matrix product, @"], "signs and operators"),
    "small w": ("training", loop("W, b = update", "w, b = update"), ["line 8", "`w` is not `W`"], "global"),
    "b stays": ("training", loop("W, b = update(dW, db, W, b, learning_rate)", "W = W - learning_rate * dW"), ["`b` is the same in every round"], "line 8"),
    "stale": ("training", loop("[]\n    for i in range(n_iter):\n        A = model(X, W, b)", "[]\n    A = model(X, W, b)\n    for i in range(n_iter):"), ["line 4", "outside the loop"], "line 8"),
    "rate drifts": ("training", loop("    return", "        learning_rate *= 0.9\n    return"), ["line 9"], "line 8"),
    "outer list": ("training", "losses = []\n" + loop("    losses = []\n", ""), ["`losses` is made outside the function"], "global variable"),
    "two in a line": ("cost", COST + "return np.sum(-y * np.log(A) + (1 - y) * np.log(1 - A))", ["needs brackets", "Once that is mended", "sum where a mean"], "wrong function"),
    "two lines": ("model", MODEL + "Z = X @ W - b\n    A = 1 / (2 + np.exp(-Z))\n    return A", ["line 2: A sign is wrong", "line 3: The number 2"], "line 4"),
    "two values": ("gradients", GRADIENTS + "dW = X.T @ (A + y) / len(y)\n    db = np.max(A - y)\n    return dW, db", ["line 2: A sign is wrong"], "line 4"),
    "no edit mends it": ("model", MODEL + "s = X @ W + b\n    out = np.tanh(s) ** 2\n    return out", ["Your s is right", "goes wrong in line 3", "out = np.tanh(s) ** 2"], "line 2"),
    "right after it": ("model", MODEL + "s = np.cbrt(X @ W) + b\n    t = np.tanh(s / 2)\n    return (1 + t) / 2", ["line 2"], "line 3"),
    "in a helper": ("model", "def squash(z):\n    return 1 / (3 + np.exp(-z))\n" + MODEL + "return squash(X @ W + b)", ["line 2 of squash"], "line 4"),
    "no star": ("cost", COST + "return -np.mean(y * np.log(A) + (1 - y)(np.log(1 - A)))", ["line 2", "a * is missing"], "brackets round it"),
    "append assigned": ("training", loop("losses.append", "losses = losses.append"), ["do not assign its result"], "stays as it was"),
    "endless if edited": ("cost", COST + "i, total = 0, 0\n    while i < len(y):\n        total += y[i] * np.log(A[i]) + (1 - y[i]) * np.log(1 - A[i])\n        i += 1\n    return np.cbrt(total) + 5", ["wrong value"], "ran out of time"),
}  # fmt: skip


def assert_told(message, label):
    _, _, said, unsaid = TRACED[label]
    assert unsaid not in message
    for words in said:
        assert words in message
        message = message.partition(words)[2]


@pytest.fixture(scope="module")
def graded(tmp_path_factory, solution):
    notebooks = {label: edited(solution, answer) for label, (_, answer, *_) in TRACED.items()}
    return grade_each(tmp_path_factory, notebooks)


@pytest.mark.parametrize("label", TRACED)
@pytest.mark.slow
def test_on_the_grader(graded, label):
    question = TRACED[label][0]
    assert graded[label].lost == [question]
    assert_told(graded[label].output(question), label)


@pytest.mark.slow
def test_in_the_notebook(dist, solution, tmp_path):
    labels = ["capital", "size", "no edit mends it", "in a helper", "small w"]
    cells = []
    for question, answer, *_ in map(TRACED.get, labels):
        name = answer.rpartition("def ")[2].partition("(")[0]
        cells += [f"kept = {name}", answer, f'grader.check("{question}")', f"{name} = kept"]
    shown = execute(edited(solution, after=cells), unzip(dist / "neuron/student.zip", tmp_path))
    for label, outputs in zip(labels, shown[-len(cells) + 2 :: 4], strict=True):
        assert_told(text_of(outputs), label)


def test_in_a_lab_that_declares_nothing(tmp_path):
    neuronlab("new", "rain", cwd=tmp_path)
    answers = """import numpy as np
def mean_rain(t):
    towns = t.groupby("town")["rain_mm"]
    return towns.sum()
def standardized(c):
    gaps = c - c.mean()
    spread = np.ptp(c) / 3
    return gaps / spread"""
    write(tmp_path, {"a.py": answers})
    shown = " ".join(
        neuronlab("grade", "./rain", "a.py", "--out", "o", cwd=tmp_path).stdout.split()
    )
    assert "line 4: It takes a sum where a mean belongs" in shown
    assert "Your gaps is right. It goes wrong in line 7" in shown
