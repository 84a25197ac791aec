"""Answers as learners write them: each is a change to a lab's solution, by lab and by label."""

# A row of the tables reads best on one line.
# ruff: noqa: E501

import json
from textwrap import indent
from typing import NamedTuple

from support import edited

LOOP = """def artificial_neuron(X, y, learning_rate=0.1, n_iter=100):
    W, b = initialization(X)
    losses = []
{before}
    for i in {steps}:
        A = model(X, W, b)
        losses.append(cost(A, y))
        dW, db = gradients(A, X, y)
        W, b = update(dW, db, W, b, learning_rate)
{inside}
{after}
    return W, b, losses"""
MODEL = "def model(X, W, b):\n    {}"
COST = "def cost(A, y):\n    {}"
RIGHT_COST = COST.format("return -np.mean(y * np.log(A) + (1 - y) * np.log(1 - A))")
FIT = "def or_fit(X, y):\n    W, b, losses = artificial_neuron(X, y, 0.5, {})\n    return {}"
ACCURACY = "from sklearn.metrics import accuracy_score"


class Work(NamedTuple):
    answers: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()  # the questions that lose marks
    words: str = ""  # in the feedback
    lab: str = "neuron"
    swaps: tuple[tuple[str, str], ...] = ()  # text of the solution, and what takes its place
    after: tuple[str, ...] = ()  # later cells
    files: tuple[tuple[str, str], ...] = ()  # handed in with it

    def notebook(self, solution):
        notebook = edited(solution, *self.answers, after=self.after, lab=self.lab)
        for old, new in self.swaps:
            old, new = (json.dumps(text)[1:-1].encode() for text in (old, new))
            assert notebook.count(old) == 1, old
            notebook = notebook.replace(old, new)
        return notebook


def loop(top="", inside="", before="", after="", steps="range(n_iter)", **rest):
    parts = {
        "before": indent(before, " " * 4),
        "inside": indent(inside, " " * 8),
        "after": indent(after, " " * 4),
    }
    return Work((f"{top}\n{LOOP.format(steps=steps, **parts)}",), **rest)


def swap(lab, old, new, **rest):
    return Work(lab=lab, swaps=((old, new),), **rest)


def notebook_of(*cells):
    code = [
        {
            "cell_type": "code",
            "source": cell,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        }
        for cell in cells
    ]
    return json.dumps({"cells": code, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


SQUASH = "def squash(Z):\n    print(accuracy_score([1], [1]))\n    return 1 / (1 + np.exp(-Z))"
PYPLOT = "import matplotlib.pyplot as plt"
SCATTER = f"{PYPLOT}; plt.scatter(X[:, 0], X[:, 1]); "

BESIDE = {
    "accuracy": loop(ACCURACY, "print(accuracy_score(y, predict(X, W, b)))", words="the grader does not have sklearn"),
    "imported-inside": loop(before=ACCURACY, after="print(accuracy_score(y, A >= 0.5))", words="Left out"),
    "star-import": loop("from sklearn.metrics import *", after="print(accuracy_score(y, A >= 0.5))"),
    "kept-in-a-list": loop(f"{ACCURACY}\n{PYPLOT}", "scores.append(100 * accuracy_score(y, A >= 0.5))", "scores = []", "plt.plot(scores); print(f'{max(scores):.1f}')"),
    "kept-with-the-losses": loop(ACCURACY, "log['right'].append(accuracy_score(y, A >= 0.5))", "log = {'loss': losses, 'right': []}", "losses = log['loss']"),
    "best-so-far": loop(ACCURACY, "score = accuracy_score(y, A >= 0.5)\nif score > best:\n    best = score", "best = 0"),
    "asserted": loop("from sklearn.metrics import log_loss", after="assert abs(log_loss(y, A, labels=[0, 1]) - losses[-1]) < 1e-6"),
    "pandas-plot": loop("import pandas as pd", after="pd.Series(losses).plot()"),
    "widget": loop("import ipywidgets", "bar.value += 1", "bar = ipywidgets.IntProgress(max=n_iter)\ndisplay(bar)"),
    "display-handle": loop(inside="handle.update(i)", before='handle = display("x", display_id=True)'),
    "tqdm-auto": loop("import tqdm.auto", steps="tqdm.auto.tqdm(range(n_iter))"),
    "tqdm-trange": loop("from tqdm.autonotebook import trange", steps="trange(n_iter)"),
    "other-bar": loop("from rich.progress import track", steps="track(range(n_iter), description='Training')"),
    "under-with": Work(("import ipywidgets\n" + MODEL.format("with ipywidgets.Output():\n        A = 1 / (1 + np.exp(-X @ W - b))\n    return A"),)),
    "log-file": Work((MODEL.format("with open('/no/such/folder/log.txt', 'w') as log:\n        A = 1 / (1 + np.exp(-X @ W - b))\n        log.write('done')\n    return A"),)),
    "inside-own-try": Work((MODEL.format("try:\n        print(X[:, 1])\n        return 1 / (1 + np.exp(-X @ W - b))\n    except KeyboardInterrupt:\n        pass"),)),
    "own-fallback": Work(("def second(X):\n    column = X[:, 99]\n    return column\n" + MODEL.format("try:\n        one = second(X)\n    except IndexError:\n        one = 1\n    return one / (1 + np.exp(-X @ W - b))"),)),
    "nested-quotes": loop(inside='d = {"l": losses[-1]}; print(f"{d["l"]:.3f}")'),
    "nested-quotes-in-a-header": loop("from tqdm import tqdm", before='d = {"l": 1}', steps='tqdm(range(n_iter), desc=f"{d["l"]}")'),
    "backslash-in-braces": loop(after="print(f\"{'\\n'.join(map(str, losses))}\")"),
    "type-alias": loop(before="type Losses = list[float]"),
    "scatter-descend": swap("training", "    for _ in range(n_epochs):", f"    {SCATTER}plt.show()\n    for _ in range(n_epochs):"),
    "scatter-network": swap("xor", "return W1, b1, W2, b2, losses", f"{SCATTER}return W1, b1, W2, b2, losses"),
    "print-weights": swap("training", "W, b = update(dW + strength * W, db, W, b, learning_rate)", "W, b = update(dW + strength * W, db, W, b, learning_rate); print(W[0], W[1])", words="IndexError"),
    "trained-variable": Work((loop(ACCURACY, "print(accuracy_score(y, A >= 0.5))").answers[0], "from labkit.data import noisy_gate\nW, b, _ = artificial_neuron(*noisy_gate('OR'), 2.0, 150)\nor_weights = (b[0], W[0, 0], W[1, 0])")),
    "pylab": Work(("from pylab import exp, dot, plot\n" + MODEL.format("plot(X)\n    return 1 / (1 + exp(-(dot(X, W) + b)))"),)),
    "run-notebook": Work(("%run helpers.ipynb\n" + MODEL.format("return squash(X @ W + b)"),), files=(("helpers.ipynb", notebook_of(f"import numpy as np\n{ACCURACY}", SQUASH)),)),
    "run-script": Work(("%run helpers.py\n" + MODEL.format("return squash(X @ W + b)"),), files=(("helpers.py", f"import numpy as np\n{ACCURACY}\n{SQUASH}"),)),
    "own-module": Work(("import helpers\n" + MODEL.format("return helpers.squash(X @ W + b)"),), files=(("helpers.py", f"import numpy as np\n{ACCURACY}\n{SQUASH}"),)),
    "float-of-arrays": Work((FIT.format(1000, "float(b), float(W[0]), float(W[1])"),)),
    "float-of-a-product": Work((COST.format("return float(-(y.T @ np.log(A) + (1 - y).T @ np.log(1 - A)) / len(y))"),)),
}  # fmt: skip

EXPIT = "from scipy.special import expit"
FROM = "gets its value from {}, which the grader does not have. This lab asks for numpy"
SLOW = "It is too slow for the grader."
# The check refuses these, in the grader's own words.
REFUSED = {
    "expit": Work((f"{EXPIT}\n" + MODEL.format("return expit(X @ W + b)"),), ("model",), FROM.format("scipy")),
    "expit-inside": Work((MODEL.format(f"{EXPIT}\n    return expit(X @ W + b)"),), ("model",), FROM.format("scipy")),
    "expit-renamed": Work(("import scipy.special\nsquash = scipy.special.expit\n" + MODEL.format("return squash(X @ W + b)"),), ("model",), FROM.format("scipy")),
    "expit-by-star": Work(("from scipy.special import *\n" + MODEL.format("return expit(X @ W + b)"),), ("model",), FROM.format("scipy")),
    "expit-twice": Work((f"{EXPIT}\n" + MODEL.format("A = 1 / (1 + np.exp(-X @ W - b))\n    A = expit(A)\n    return A"),), ("model",), FROM.format("scipy")),
    "expit-in-a-module": Work(("from helpers import squash\n" + MODEL.format("return squash(X @ W + b)"),), ("model",), FROM.format("scipy"), files=(("helpers.py", f"{EXPIT}\ndef squash(Z):\n    return expit(Z)"),)),
    "log-loss": Work(("from sklearn.metrics import log_loss\n" + COST.format("return log_loss(y, A, labels=[0, 1])"),), ("cost",), FROM.format("sklearn")),
    "stops-early": loop(ACCURACY, "if accuracy_score(y, A >= 0.5) > 1:\n    break", lost=("training",), words=FROM.format("sklearn")),
    "get-dummies": swap("training", "    return Y\n", "    import pandas as pd\n    return pd.get_dummies(pd.Categorical(y.ravel(), range(n_classes))).to_numpy()\n", lost=("one_hot",), words=FROM.format("pandas")),
    "fitted-variable": Work(("from sklearn.linear_model import LogisticRegression\nfrom labkit.data import noisy_gate\ndef fit(X, y):\n    found = LogisticRegression().fit(X, y.ravel())\n    return (*found.intercept_, *found.coef_[0])\nor_weights = fit(*noisy_gate('OR'))",), ("or_weights",), FROM.format("sklearn")),
    "generic-function": swap("neuron", "def model(X, W, b):", "def model[T](X: T, W: T, b: T):", lost=("model",), words="Python could not read that line"),
    "long-fit": Work((FIT.format(500_000, "b[0], W[0, 0], W[1, 0]"),), ("or_fit",), SLOW, swaps=(("plots.fitted_or(or_fit)", ""),)),
    "long-run": Work(("from labkit.data import noisy_gate\nW, b, _ = artificial_neuron(*noisy_gate('OR'), 0.5, 300_000)\nor_weights = (b[0], W[0, 0], W[1, 0])",), ("or_weights",), SLOW),
}  # fmt: skip

TANH = "def sigmoid(Z):\n    return np.tanh(Z)"
LATER = {
    "cost-reused": Work(after=("A = model(X, np.ones((2, 1)), 0)\ncost = cost(A, y)",), words="before cost was changed in cell 66"),
    "cost-reused-midway": swap("neuron", "plots.cost_of_one_example(cost)", "cost = cost(np.full(y.shape, 0.5), y)"),
    "model-replaced": Work(after=("def model(X, W, b):\n    return X @ W + b",), words="before model was changed"),
    "model-from-sklearn": Work(after=("from sklearn.linear_model import LogisticRegression\nmodel = LogisticRegression()",)),
    "numpy-replaced": Work(after=("np = len(X)",)),
    "weights-replaced": Work(after=("and_weights = (0, 0, 0)",)),
    "weights-changed-in-place": Work(("and_weights = [-1.5, 1, 1]",), after=("and_weights[0] = 5",)),
    "checked-again": Work(after=("def update(dW, db, W, b, learning_rate):\n    return W, b", 'grader.check("update")')),
    "given-replaced": Work(lab="training", after=(TANH,), words="before sigmoid was changed"),
    "given-replaced-midway": swap("training", "plots.or_from_zero(first_step, model)", TANH),
    "given-becomes-a-number": swap("xor", "plots.layers(forward)", "cost = update = 0.5"),
    "guess-reused": Work(after=("xor_weights = None",)),
    "guess-changed": Work(('xor_reason = "a"',), after=('xor_reason = "c"',)),
    "guess-gets-one-try": Work(lost=("xor_boundary",), after=('xor_reason = "a"',)),
    "guess-gets-one-check": Work(('xor_reason = "c"',), ("xor_boundary",), after=('xor_reason = "a"\ngrader.check("xor_boundary")', "xor_reason = 3")),
}  # fmt: skip

# The public cases cannot tell these from right answers. A hidden one can.
FAULTY = {
    "fixed-fit": Work(("def or_fit(X, y):\n    return -0.5, 1, 1",), ("or_fit",)),
    "three-features-at-most": Work((MODEL.format("return 1 / (1 + np.exp(-X[:, :3] @ W[:3] - b))"),), ("model",)),
}  # fmt: skip
