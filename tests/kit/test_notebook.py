"""What a student sees in a real kernel."""

import os
import shutil

import pytest
from nbclient.exceptions import CellExecutionError

from support import edited, execute, run, text_of, unzip, write

pytestmark = pytest.mark.slow

WRONG_MODEL = "def model(X, W, b):\n    return 1 / (1 + np.exp(-(X * W + b)))"
SUMMED = "def gradients(A, X, y):\n    return X.T @ (A - y), np.sum(A - y)"
STEPS = {
    "slip": "def decision_boundary(x1, W, b):\n    x2 = -(W[0] * x1 + b) * W[1]\n    return x2\n"
    'grader.check("boundary")',
    "list": 'def predict(X, W, b): return list(model(X, W, b) >= 0.5)\ngrader.check("predict")',
    "in place": "def cost(A, y): A[y == 0] = 1 - A[y == 0]; return -np.log(A).mean()\n"
    'grader.check("cost")',
    "inside": 'e = 1\ndef outer(): e / 0\ndef cost(A, y): outer()\ngrader.check("cost")',
    "quote": 'def cost(A, y): return {}["key"]\ngrader.check("cost")',
    "function name": 'grader.hint("artificial_neuron")',
    "named": SUMMED + '\ngrader.check("gradients")',
    "error": WRONG_MODEL + '\ngrader.check("model")',
    "mend first": 'grader.check("predict")',
    "picture": "plots.activations(model)",
    "hint": 'grader.hint("model")',
    "last hint": 'for _ in range(5): hint = grader.hint("model")\nhint',
    "typo": 'grader.check("modle")',
    "gate": 'and_weights = (-0.5, 1, 2)\ngrader.check("and_weights")',
    "guess": 'xor_best_accuracy, xor_reason = 0.5, "a"\ngrader.check("xor_boundary")',
    "html": 'def cost(A, y): raise ValueError("<img src=x>")\ngrader.check("cost")',
    "overwritten": "update = 3\ngrader.check_all()",
}


@pytest.fixture(scope="module")
def shown(dist, solution, tmp_path_factory):
    folder = unzip(dist / "neuron" / "student.zip", tmp_path_factory.mktemp("kit"))
    outputs = execute(edited(solution, after=STEPS.values()), folder)
    return dict(zip(STEPS, outputs[-len(STEPS) :], strict=True))


@pytest.mark.parametrize(
    "step, words",
    [
        ("slip", "Look at line 2: One of its operators is not the right one"),
        ("list", "Take care: your function returns a list"),
        ("in place", "Take care: your function changes its argument A in place"),
        ("inside", "line 2, inside outer"),
        ("quote", "KeyError: 'key'"),
        ("function name", 'Did you mean "training"?'),
        ("named", "dW is 4 times too large, and X has 4 rows. It looks as if you summed"),
        ("named", "expected  [[0.3405], [0.1445], [0.283]]"),
        ("error", "in line 2. It looks as if you wrote * between X and W"),
        ("mend first", "Mend model first"),
        ("picture", 'waiting for grader.check("model") to pass'),
        ("hint", "hint 1 of 3"),
        ("last hint", "hint 3 of 3"),
        ("typo", 'Did you mean "model"?'),
        ("gate", "At the corner (0, 1) the neuron answers 1, but AND is 0"),
        ("gate", "z = 1.5"),
        ("guess", "cannot tell you if it is right"),
        ("overwritten", "update is no longer a function"),
    ],
)
def test_one_clean_message(shown, step, words):
    assert len(shown[step]) == 1
    assert words in text_of(shown[step])
    assert "Traceback" not in text_of(shown[step])


def test_html_in_an_error_stays_text(shown):
    assert "&lt;img src=x&gt;" in shown["html"][0]["data"]["text/html"]


def test_the_committed_notebook_names_a_missing_check_folder(dist, skeleton, tmp_path):
    shutil.rmtree(unzip(dist / "neuron" / "student.zip", tmp_path) / "checks")
    with pytest.raises(CellExecutionError, match="checks/neuron is missing"):
        execute(skeleton, tmp_path)


@pytest.mark.parametrize("version", ["3.10", "3.15"])
def test_the_zip_needs_only_its_own_requirements(dist, solution, environment, tmp_path, version):
    """Renamed, in a folder with an awkward name, and under a locale that is not UTF-8."""
    folder = unzip(dist / "neuron" / "student.zip", tmp_path / "my labs (2)")
    (folder / "neuron.ipynb").unlink()
    write(folder, {"Copy of neuron.ipynb": edited(solution, "# naïve\n" + SUMMED)})
    requirements = (folder / "requirements.txt").read_text("utf-8")
    tools = environment(tmp_path / "venv", requirements, version=version)
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    variables = ascii_only | {"PATH": f"{tools}:{os.defpath}", "HOME": str(tmp_path)}
    convert = ["nbconvert", "--execute", "--to", "markdown", "Copy of neuron.ipynb"]
    run([tools / "jupyter", *convert], folder, env=variables)
    page = (folder / "Copy of neuron.md").read_text("utf-8")
    assert "It looks as if you summed" in page
    assert "10 of 12 questions pass" in page
