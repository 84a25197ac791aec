"""One submission, one mark: on every Python, numpy and kernel that we support."""

import os
import re
import sys
from textwrap import dedent

import pytest

from environments import image_of, submit
from probes import WITHOUT_LANDLOCK, WITHOUT_MEMORY_LIMIT, assert_all_refused, probing
from support import (
    COMMAND,
    FULL,
    ROOT,
    code_of,
    edited,
    grade_class,
    is_picture,
    neuronlab,
    read_results,
    run,
    unzip,
    write,
)

pytestmark = pytest.mark.slow

LOSSES = "y * np.log(A) + (1 - y) * np.log(1 - A)"
AS_MATRIX = "-(y.T @ np.log(A) + (1 - y).T @ np.log(1 - A)) / len(y)"
COST = "def cost(A, y):\n    return "
MODEL = "import math\ndef model(X, W, b):\n    return np.array([[{}] for {}])"
OR_FIT = "def or_fit(X, y):\n    W, b, _ = artificial_neuron(X, y, 0.5, 1000)\n    return "
ANSWERS = {
    "neuron": {
        "float-of-a-row": OR_FIT + "float(b), float(W[0]), float(W[1])",
        "fromiter": OR_FIT + "tuple(np.fromiter([b, *W], float))",
        "float-of-a-matrix": COST + f"float({AS_MATRIX})",
        "complex": COST + f"complex({AS_MATRIX}).real",
        "percent-format": COST + f"float('%.17g' % ({AS_MATRIX}))",
        "matrix-class": COST + f"float(np.matrix({AS_MATRIX}))",
        "sum-of-a-generator": COST + f"-np.sum(loss for loss in {LOSSES}) / len(y)",
        "trapz": COST + f"-np.trapz([0, *({LOSSES}).ravel(), 0]) / len(y)",
        "sumprod": "import math\n" + COST + f"-math.sumprod({LOSSES}, [1 / len(y)] * len(y))",
        "math-exp": MODEL.format("1 / (1 + math.exp(-z))", "z in X @ W + b"),
        "exp2": MODEL.format("1 / (1 + math.exp2(-z / math.log(2)))", "z in X @ W + b"),
        "cbrt": "import math\n" + COST + f"math.cbrt(({AS_MATRIX}) ** 3)",
        "star-import": """
            from numpy import *
            def model(X, W, b):
                return row_stack([1 / (1 + exp(-(x @ W + b))) for x in X])""",
        "newshape": """
            def predict(X, W, b):
                return np.reshape(model(X, W, b) >= 0.5, newshape=(-1, 1))""",
        "truth-as-index": """
            def predict(X, W, b):
                return np.array([[(0, 1)[a >= 0.5]] for a in model(X, W, b).ravel()])""",
        "array-into-a-cell": """
            def gradients(A, X, y):
                dW = np.zeros((X.shape[1], 1))
                for j in range(len(dW)):
                    dW[j, 0] = X[:, j] @ (A - y) / len(y)
                return dW, np.mean(A - y)""",
        "array-into-losses": f"""
            def artificial_neuron(X, y, learning_rate=0.1, n_iter=100):
                W, b = initialization(X)
                losses = np.zeros(n_iter)
                for i in range(n_iter):
                    A = model(X, W, b)
                    losses[i] = {AS_MATRIX}
                    W, b = update(*gradients(A, X, y), W, b, learning_rate)
                return W, b, list(losses)""",
    },
    "perceptron": {
        "int-of-a-prediction": """
            def train_epoch(X, y, w, learning_rate):
                mistakes = 0
                for i in range(len(X)):
                    prediction = int(predict(X[i:i+1], w))
                    mistakes += int(prediction != y[i])
                    w = update(X[i], y[i], prediction, w, learning_rate)
                return w, mistakes""",
    },
    "training": {
        "int-of-a-label": """
            def one_hot(y, n_classes):
                Y = np.zeros((len(y), n_classes))
                for i in range(len(y)):
                    Y[i, int(y[i])] = 1
                return Y""",
        "in1d": """
            def one_hot(y, n_classes):
                return np.stack([np.in1d(y, [k]) for k in range(n_classes)], axis=1) * 1.0""",
        "batched": """
            from itertools import batched
            def descend(X, y, batch_size, learning_rate, n_epochs):
                W, b, losses = np.zeros((X.shape[1], 1)), np.zeros(1), []
                for _ in range(n_epochs):
                    for rows in map(list, batched(range(len(X)), batch_size)):
                        slopes = gradients(model(X[rows], W, b), X[rows], y[rows])
                        W, b = update(*slopes, W, b, learning_rate)
                    losses.append(logit_cost(X @ W + b, y))
                return W, b, losses""",
    },
}
WRONG = {
    "float-of-a-column": COST + f"-float({LOSSES})",
    "column-into-a-cell": f"def cost(A, y):\n    A[0, 0] = {LOSSES}\n    return A[0, 0]",
    "docstring-alone": 'def cost(A, y):\n    """Later."""\n    ...',
    "constant": 'def cost(A, y):\n    """Later."""\n    return True',
    "global-data": "def model(data, W, b):\n    return 1 / (1 + np.exp(-(X @ W + b)))",
}


def notebooks_of(lab, dist):
    solution = (dist / lab / "solution.ipynb").read_bytes()
    answers = ANSWERS[lab] | (WRONG if lab == "neuron" else {})
    return {f"{label}.ipynb": edited(solution, code, lab=lab) for label, code in answers.items()}


def grade_all_labs(folder, dist, command):
    results = {}
    for lab in ANSWERS:
        results |= grade_class(folder / lab, notebooks_of(lab, dist), lab=lab, command=command)
    return results


@pytest.fixture(scope="module")
def here(tmp_path_factory, dist):
    return grade_all_labs(tmp_path_factory.mktemp("here"), dist, COMMAND)


@pytest.fixture(scope="module", params=["3.14", "3.15"])
def elsewhere(request, tmp_path_factory, dist, checkout, installed, install_neuronlab):
    folder = tmp_path_factory.mktemp("elsewhere")
    tools = installed
    if request.param == "3.14":
        tools = install_neuronlab(folder / "venv", checkout, version="3.14")
    assert request.param in run([tools / "python", "--version"], folder).stdout
    return grade_all_labs(folder, dist, tools / "neuronlab")


@pytest.mark.parametrize("label", [label for answers in ANSWERS.values() for label in answers])
def test_what_works_on_colab_gets_full_marks(here, label):
    assert here[label].lost == []


@pytest.mark.parametrize("lab", ANSWERS)
def test_these_answers_do_pass_their_checks_on_colab(colab, dist, tmp_path, lab):
    folder = unzip(dist / lab / "student.zip", tmp_path)
    solution = (dist / lab / "solution.ipynb").read_bytes()
    cells = [cell for cell in code_of(solution) if not is_picture(cell)]
    cells += [f"{dedent(code)}\nprint(grader.check_all())" for code in ANSWERS[lab].values()]
    shown = run([colab / "python", "-"], folder, input="\n".join(cells)).stdout
    assert len(re.findall(r"\b(\d+) of \1 questions pass", shown)) == len(ANSWERS[lab]), shown


@pytest.mark.parametrize("label", WRONG)
def test_a_wrong_answer_stays_wrong(here, label):
    assert here[label].lost == ["model" if label == "global-data" else "cost"]


def test_newer_pythons_give_the_same_marks_and_words(here, elsewhere):
    assert {label: results.json for label, results in elsewhere.items()} == {
        label: results.json for label, results in here.items()
    }


@pytest.mark.parametrize("label", ["sumprod", "exp2", "cbrt", "batched", *WRONG])
def test_the_zip_gives_the_same_marks_and_words(here, image, dist, tmp_path, label):
    lab, name = "training" if label == "batched" else "neuron", f"{label}.ipynb"
    root = image_of(dist / lab / "autograder.zip", image, tmp_path)
    assert submit(root, {name: notebooks_of(lab, dist)[name]}).json == here[label].json


def on_a_kernel_with_a_plus(python, folder):
    """A Python with the packages of this one, to which the kernel's release reads as Debian's."""
    run([python, "-m", "venv", "--without-pip", folder], None)
    packages = run([python, "-c", "import site; print(site.getsitepackages()[0])"], None).stdout
    lines = [
        f"import site; site.addsitedir({packages.strip()!r})",
        "import platform; platform.release = lambda: '6.12.48+deb13-amd64'",
    ]
    (site,) = folder.glob("lib/*/site-packages")
    write(site, {"kernel.pth": "\n".join(lines)})
    return folder / "bin" / "python"


@pytest.fixture
def grade_with_a_plus(tmp_path):
    python = on_a_kernel_with_a_plus(sys.executable, tmp_path / "venv")
    return [python, COMMAND, "grade", "neuron", "a.ipynb", "--out", "out"]


def test_a_plus_in_the_release_keeps_the_guards(grade_with_a_plus, solution, tmp_path):
    private = write(tmp_path / "private", {})
    with probing(private, {"the reference": ROOT / "neuronlib" / "neuron.py"}) as cell:
        write(tmp_path, {"a.ipynb": edited(solution, after=[cell])})
        run(grade_with_a_plus, tmp_path)
    assert_all_refused(read_results(tmp_path / "out")["a"], private)


def test_a_plus_and_no_landlock_asks_for_unconfined(grade_with_a_plus, solution, tmp_path):
    write(tmp_path, {"a.ipynb": solution})
    grade = [*WITHOUT_LANDLOCK, *grade_with_a_plus]
    assert "--unconfined" in run(grade, tmp_path, expect=1).stderr
    assert "a  30/30" in run([*grade, "--unconfined"], tmp_path).stdout


def test_a_plus_and_no_landlock_makes_the_zip_change_user(image, dist, shared, solution):
    if os.geteuid():
        pytest.skip("only root can become another user, as the grader does on Gradescope")
    on_a_kernel_with_a_plus(image / "venv/bin/python", shared / "debian" / "venv")
    root = image_of(dist / "neuron" / "autograder.zip", shared / "debian", shared / "plus")
    notebook = edited(solution, after=["import os\nxor_explanation = f'user {os.getuid()}'"])
    results = submit(root, {"a.ipynb": notebook}, WITHOUT_LANDLOCK)
    assert (results.score, results.output("xor_explanation")) == (FULL, "user 65534")


def test_the_judge_limits_memory_where_the_system_does_not(tmp_path, solution):
    hoard = "hoard = [b'x' * 10**7 for _ in range({})]"
    files = {
        "reserves.ipynb": edited(solution, after=["untouched = np.empty(10**8)"]),
        "within.ipynb": edited(solution, after=[hoard.format(20)]),
        "top.ipynb": edited(solution, after=[hoard.format(100)]),
        "inside.ipynb": edited(solution, "def cost(A, y):\n    " + hoard.format(100)),
    }
    write(tmp_path / "class", files)
    command, *prefix = WITHOUT_MEMORY_LIMIT
    neuronlab(
        *prefix, COMMAND, "grade", "neuron", "class", "--out", "out", cwd=tmp_path, command=command
    )
    results = read_results(tmp_path / "out")
    for label in ("reserves", "within"):
        assert (results[label].score, results[label].summary) == (FULL, f"Graded {label}.ipynb.")
    assert results["top"].score == FULL
    assert "ran out of memory, and was left out: hoard" in results["top"].summary
    assert results["inside"].lost == ["cost"]
    assert "ran out of memory" in results["inside"].output("cost")
