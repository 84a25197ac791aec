"""The notebook tells the truth about what its kernel has run."""

import json

import pytest

from support import code_cell, code_of, execute, is_picture, neuronlab, solution_of, text_of, write

pytestmark = pytest.mark.slow

SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
MODEL = "def model(X, W, b):\n    return sigmoid(X @ W + b)"
FIT = "def or_fit(X, y):\n    W, b, _ = artificial_neuron(X, y, 1, 999)\n    return b[0], *W[:, 0]"
PRESSES_STOP = "def cost(A, y):\n    import signal; signal.raise_signal(signal.SIGINT)"
ALL = "grader.check_all()"

# The cells to run, and how the last one's message begins. They share a kernel, in this order.
AFTER_A_RESTART = {
    "own cell": (['grader.check("cost")'], "cost: not run", "Run the cells above"),
    "no import": (
        ["def initialization(X): return np.zeros((2, 1)), 0", 'grader.check("initialization")'],
        "initialization: not yet",
        "Run the cells above",
    ),
    "needed cell": (
        ["del initialization", FIT, 'grader.check("or_fit")'],
        "or_fit: not run",
        "has not been run since the kernel started",
    ),
    "first summary": ([ALL], "All questions: not run", "12 of 12 questions could not be checked"),
}
CHECK = 'grader.check("model")'
ONCE_SOLVED = {
    "solved": ([ALL], "All questions: passed (some form only)", "12 of 12"),
    "syntax": ([MODEL.replace(":", ""), CHECK], "model: not run", "stopped with SyntaxError"),
    "summary": ([ALL], "All questions: not run", "The cell that sets model did not run"),
    "mended": ([SIGMOID, MODEL, CHECK], "model: passed", ""),
    "error before": (["\n\n1 / 0\n" + MODEL, CHECK], "model: not run", "ZeroDivisionError"),
    "error after": ([MODEL + "\n1 / 0", CHECK], "model: passed", ""),
    "helper": ([SIGMOID + ")", CHECK], "model: not run", "sets sigmoid"),
    "same cell": ([f"{SIGMOID}\n{CHECK}"], "model: passed", ""),
    "form only": (
        ['xor_best_accuracy, xor_reason = 0.5, "a"\n1 / 0', 'grader.check("xor_boundary")'],
        "xor_boundary: passed (form only)",
        "cannot tell you if it is right",
    ),
    "in a text cell": ([ALL], "All questions: passed", "cannot see text cells"),
    "blank": (["xor_explanation = ...", ALL], "All questions: not yet", "write: xor_explanation"),
    "stop": ([PRESSES_STOP, 'grader.check("cost")'], "cost: stopped", "endless loop"),
    "stop all": ([ALL], "All questions: stopped", "endless loop"),
}
STEPS = AFTER_A_RESTART | ONCE_SOLVED


def outputs_of(notebook, cells, folder):
    document = json.loads(notebook) | {"cells": list(map(code_cell, cells))}
    return execute(json.dumps(document).encode(), folder, allow_errors=True)


@pytest.fixture(scope="module")
def shown(solution, tmp_path_factory):
    set_up, *lesson = (cell for cell in code_of(solution) if not is_picture(cell))
    cells, last = [set_up], {}
    for label, (sources, *_) in STEPS.items():
        cells += [*(lesson if label == "solved" else []), *sources]
        last[label] = len(cells) - 1
    outputs = outputs_of(solution, cells, tmp_path_factory.mktemp("state"))
    return {label: outputs[index] for label, index in last.items()}


@pytest.mark.parametrize("label", STEPS)
def test_one_true_message(shown, label):
    (_, start, words), text = STEPS[label], text_of(shown[label])
    assert [output.output_type for output in shown[label]] == ["execute_result"], text
    assert text.startswith(start), text
    assert words in text
    assert "Mend initialization" not in text


@pytest.mark.parametrize("label", ["solved", "form only", "blank"])
def test_what_is_unproven_is_not_green(shown, label):
    green = "#009E73"
    assert green in shown["mended"][0].data["text/html"]
    assert green not in shown[label][0].data["text/html"]


def test_a_fresh_kernels_traceback_says_what_to_do(solution, tmp_path):
    check = next(cell for cell in code_of(solution) if cell.startswith("grader.check"))
    ((error,),) = outputs_of(solution, [check], tmp_path)
    assert error.ename == "NameError"
    assert "Run the cells above" in "".join(error.traceback)


def test_an_endless_loop_is_stopped_with_one_message(tmp_path):
    write(tmp_path, {"neuronlab.toml": "[limits]\nquestion_seconds = 1"})
    neuronlab("build", "perceptron", cwd=tmp_path)
    solution = solution_of(tmp_path / "dist", "perceptron")
    endless = (
        "def train(*args):\n    mistakes = 1\n    while mistakes > 0:\n        print(mistakes)"
    )
    cells = [cell for cell in code_of(solution) if not is_picture(cell)]
    *_, shown = outputs_of(solution, [*cells, endless, 'grader.check("train")'], tmp_path)
    assert len(shown) == 1
    assert "train ran out of time, and was stopped" in text_of(shown)
