"""One wrong helper is charged once, whatever it is called, and earns nothing by a trick."""

import json

import pytest

from support import code_cell, edited, grade_class, grade_each, neuronlab, solution_of

SQUASH = "def squash(Z):\n    return 1 / (1 + np.exp(Z))\n"
WEIGHTED = "def weighted(b, data, W):\n    return data @ W - b\n"
MODEL = "def model(X, W, b):\n    return "
PREDICT = "def predict(X, W, b):\n    return "
LOOP = """def artificial_neuron(X, y, learning_rate=0.1, n_iter=100):
    W, b = initialization(X)
    losses = []
    for _ in range(n_iter):
        A = model(X, W, b)
        losses.append(cost(A, y))
        W, b = update(*gradients(A, X, y), W, b, learning_rate)
    return W, b, losses"""
UPDATE = """def update(A, X, y, W, b, learning_rate):
    dW, db = gradients(A, X, y)
    return W - learning_rate * dW, b - learning_rate * db"""


def using(weighted):
    A = f"1 / (1 + np.exp(-{weighted}(b, X, W)))"
    return MODEL + A, f"{PREDICT}{weighted}(b, X, W) >= 0", LOOP.replace("model(X, W, b)", A)


def changed(notebook, old, new):
    assert old.encode() in notebook
    return notebook.replace(old.encode(), new.encode())


@pytest.fixture(scope="module")
def graded(tmp_path_factory, solution, skeleton):
    squashed = MODEL + "squash(X @ W + b)", PREDICT + "squash(X @ W + b) >= 0.5"
    no_return = LOOP.replace("*gradients(A, X, y)", "A, X, y").replace("return W, b, losses", "")
    notebooks = {
        "squash": edited(solution, *squashed, before=[SQUASH]),
        "weighted": edited(solution, *using("weighted"), before=[WEIGHTED]),
        "second-mistake": edited(
            solution,
            squashed[0],
            squashed[1].replace(">=", "<"),
            before=[SQUASH.replace("1 /", "3 /")],
        ),
        "right-helper": edited(
            solution,
            *(one.replace("+ b", "- b") for one in squashed),
            before=[SQUASH.replace("p(Z", "p(-Z")],
        ),
        "no-return": edited(solution, UPDATE, no_return),
        "star": edited(skeleton, before=["from mytools import *"]),
        "1e-9": edited(solution, MODEL + "1 / (1 + np.exp(-X @ W - b) + 1e-9)"),
        "1e-15": edited(solution, MODEL + "1 / (1 + np.exp(-X @ W - b) + 1e-15)"),
    }
    return grade_each(tmp_path_factory, notebooks)


@pytest.mark.parametrize("helper", ["squash", "weighted"])
def test_a_wrong_helper_is_charged_once(graded, helper):
    assert graded[helper].lost == ["model"]
    assert f"a right {helper} in place of yours" in graded[helper].output("predict")
    assert "in place of yours" not in graded[helper].output("model")


@pytest.mark.parametrize("label", ["second-mistake", "right-helper"])
def test_a_mistake_outside_the_helper_is_charged(graded, label):
    assert graded[label].lost == ["model", "predict"]


def test_a_helper_in_a_module(tmp_path, solution):
    imports = {"weighted": "from helpers import *", "helpers.weighted": "import helpers"}
    files = {
        label: {
            "neuron.ipynb": edited(solution, *using(name), before=[line]),
            "helpers.py": WEIGHTED,
        }
        for label, (name, line) in zip(["ann", "bob"], imports.items(), strict=True)
    }
    assert [one.lost for one in grade_class(tmp_path, files).values()] == [["model"]] * 2


def test_a_loop_is_told_of_its_own_fault_and_not_of_the_stand_in(graded):
    assert graded["no-return"].mistake("training") == "loop-no-return"
    assert "ValueError" not in graded["no-return"].output("training")


def test_a_failed_star_import_is_no_attempt(graded):
    assert graded["star"].output("and_weights").startswith("Not attempted")


@pytest.mark.parametrize("label", ["1e-9", "1e-15"])
def test_rounding_in_a_prerequisite_does_not_cost_a_tie(graded, label):
    assert graded[label].lost == []


def test_the_training_lab(tmp_path_factory, dist):
    solution = solution_of(dist, "training")
    start = changed(solution, "np.zeros((X.shape[1], 1)), np.zeros(1)", "zeros_for(X)")
    zeros_for = "def zeros_for(X):\n    return np.ones((X.shape[1], 1)), np.zeros(1)"
    sigmoid = "def sigmoid(Z):\n    return 1 / (1 + np.exp(Z))"
    idle = [
        "def first_step(X, y, learning_rate):\n    return idle(X, y, learning_rate)",
        "def descend(X, y, size, rate, n):\n    return idle(X, y, rate, size, n)",
        "def train(X, y, rate, n):\n    return idle(X, y, rate, len(X), n)",
        "def train_l2(X, y, strength, rate, n):\n    return idle(X, y, rate)",
    ]
    nothing = "def idle(X, y, rate, size=0, n=0):\n    return 0"
    notebooks = {
        "start": edited(start, before=[zeros_for], lab="training"),
        "edited": changed(solution, "1 / (1 + np.exp(-Z))", "1 / (1 + np.exp(Z))"),
        "redefined": edited(solution, after=[sigmoid], lab="training"),
        "idle": edited(solution, *idle, before=[nothing], lab="training"),
    }
    graded = grade_each(tmp_path_factory, notebooks, lab="training")
    assert graded["start"].lost == ["first_step"]
    assert graded["edited"].lost == ["descent"]  # the first to see a Z other than 0
    assert graded["redefined"].lost == []
    questions = ["first_step", "descent", "bug_hunt", "l2"]
    assert [graded["idle"].marks[id]["score"] for id in questions] == [0] * 4


def test_the_xor_lab(tmp_path, dist):
    layers = "A1 = layer(X, W1, b1); A2 = layer(A1, W2, b2)"
    notebook = edited(
        changed(solution_of(dist, "xor"), "A1, A2 = forward(X, W1, b1, W2, b2)", layers),
        f"def forward(X, W1, b1, W2, b2):\n    {layers}\n    return A1, A2",
        before=["def layer(inputs, weights, bias):\n    return sigmoid(inputs @ weights)"],
        lab="xor",
    )
    assert grade_class(tmp_path, {"a.ipynb": notebook}, lab="xor")["a"].lost == ["forward"]


def test_a_lab_of_ones_own(tmp_path):
    neuronlab("new", "rain", cwd=tmp_path)
    master, questions = tmp_path / "rain" / "rain.ipynb", tmp_path / "rain" / "questions.py"
    document = json.loads(master.read_text())
    for answer in (
        "def spread(t):\n    return np.abs(t - t.mean()).max()  # SOLUTION",
        "def scores(t):\n    return (t - t.mean()) / t.std()  # SOLUTION",
    ):
        heading = {"cell_type": "markdown", "metadata": {}, "source": "## More"}
        document["cells"][-2:-2] = [heading, code_cell(answer)]
    master.write_text(json.dumps(document))
    public = "public=lambda random: [Case((random.rand(n),)) for n in (3, 5)]"
    more = "".join(f'Question("{id}", points=1, {public}), ' for id in ("spread", "scores"))
    questions.write_bytes(changed(questions.read_bytes(), 'Question("wet', more + 'Question("wet'))
    start = "import numpy as np\ndef spread(t): return abs(centred(t)).max()\n"
    files = {
        "shared.py": start + "def centred(t): return t - np.median(t)\n"
        "def standardized(t): return centred(t) / t.std()",
        "whole.py": "def idle(t): return t\n"
        "def standardized(t): return idle(t)\ndef scores(t): return idle(t)",
    }
    graded = grade_class(tmp_path, files, lab="./rain")
    assert "standardized" in graded["shared"].lost
    assert "spread" not in graded["shared"].lost
    assert graded["whole"].marks["scores"]["score"] == 0
