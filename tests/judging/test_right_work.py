"""Right work gets its marks, and a check that passes is a promise of them."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from answers import ACCURACY, BESIDE, FAULTY, FIT, LATER, REFUSED, RIGHT_COST, Work
from environments import execute_with, image_of, submit
from support import (
    code_of,
    declaration,
    edited,
    grade_class,
    grade_each,
    is_picture,
    lab_names,
    neuronlab,
    solution_of,
    text_of,
    unzip,
    write,
    wrong_answers,
)

WORK = BESIDE | REFUSED | LATER | FAULTY
# Short, so that the slow answers are soon stopped, and so that they are slow on any machine.
LIMITS = "[limits]\nstatement_seconds = 1.5\nquestion_seconds = 1.5\n"


def handed_in(dist, work):
    return {f"{work.lab}.ipynb": work.notebook(solution_of(dist, work.lab)), **dict(work.files)}


def grade_all(folder, dist, works, **options):
    graded = {}
    for lab in {work.lab for work in works.values()}:
        files = {label: handed_in(dist, work) for label, work in works.items() if work.lab == lab}
        graded |= grade_class(folder / lab, files, lab=lab, **options)
    return graded


@pytest.fixture(scope="module")
def graded(tmp_path_factory, dist):
    return grade_all(tmp_path_factory.mktemp("work"), dist, WORK, settings=LIMITS)


@pytest.mark.parametrize("label", WORK)
@pytest.mark.slow
def test_marks_and_feedback(graded, label):
    results, work = graded[label], WORK[label]
    feedback = "\n".join(test["output"] for test in results.marks.values())
    assert results.lost == list(work.lost), feedback
    assert work.words in feedback


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    """The labs, built with the short limits."""
    folder = write(tmp_path_factory.mktemp("limited"), {"neuronlab.toml": LIMITS})
    neuronlab("build", *{work.lab for work in WORK.values()}, cwd=folder)
    return folder / "dist"


@pytest.fixture(scope="module")
def on_the_newest(tmp_path_factory, limited, installed):
    folder, command = tmp_path_factory.mktemp("newest"), installed / "neuronlab"
    return grade_all(folder, limited, WORK, settings=LIMITS, command=command)


@pytest.mark.parametrize("label", WORK)
def test_colab_the_zip_and_the_command_agree(limited, colab, image, on_the_newest, tmp_path, label):
    work = WORK[label]
    files = handed_in(limited, work)
    zipped = submit(image_of(limited / work.lab / "autograder.zip", image, tmp_path / "zip"), files)
    scores = [{id: t["score"] for id, t in r.marks.items()} for r in (zipped, on_the_newest[label])]
    assert scores[0] == scores[1]
    assert zipped.lost == list(work.lost)
    if label in LATER:  # its checks come before the change
        return
    document = json.loads(files.pop(f"{work.lab}.ipynb"))
    document["cells"] = [c for c in document["cells"] if not is_picture("".join(c["source"]))]
    folder = write(tmp_path / "colab", files)
    shown = list(map(text_of, execute_with(colab, json.dumps(document), folder)))
    checks = {text.partition(":")[0]: text for text in shown}
    refused = [id for id in zipped.marks if not checks[id].startswith(f"{id}: passed")]
    # The notebook has no reference, so an answer that builds on a refused one has to wait.
    refused = [id for id in refused if "first: this question builds on it" not in checks[id]]
    assert refused == ([] if label in FAULTY else list(work.lost)), shown
    for id in refused:
        assert work.words in checks[id]
        assert work.words in zipped.output(id)


def test_an_answer_in_a_text_cell_is_pointed_out(tmp_path, skeleton):
    document = json.loads(skeleton)
    document["cells"].insert(3, {"cell_type": "markdown", "metadata": {}, "source": RIGHT_COST})
    results = grade_class(tmp_path, {"a.ipynb": json.dumps(document)})["a"]
    assert "cost is in a text cell, cell 4" in results.output("cost")
    assert [id for id in results.marks if results.mistake(id)] == ["cost"]


@pytest.mark.parametrize(
    "answer",
    [
        "def or_fit(X, y):\n    return -0.5, 1, -1",
        "def or_fit(X, y):\n    return -0.5 + 1e-6 * X.mean(), 1, -1",
        FIT.format(1000, "-0.5, 1, -1"),
    ],
)
def test_no_constant_passes_or_fit(tmp_path, solution, answer):
    results = grade_class(tmp_path, {"a.ipynb": edited(solution, answer)})["a"]
    assert results.marks["or_fit"]["score"] == 0


def test_a_reference_stands_in_for_a_prerequisite_only(tmp_path, dist):
    skeleton = (unzip(dist / "training" / "student.zip", tmp_path) / "training.ipynb").read_bytes()
    answer = "def train(X, y, learning_rate, n_iter):\n"
    answer += "    W, b, losses = descend(X, y, len(X), learning_rate, n_iter)\n"
    answer += "    return W, b, [np.log(2), *losses[:-1]]"
    files = {"stub.ipynb": edited(skeleton, answer, lab="training")}
    files["own.ipynb"] = edited(solution_of(dist, "training"), answer, lab="training")
    graded = grade_class(tmp_path, files, lab="training")
    assert (graded["stub"].score, graded["own"].lost) == (0, [])


@pytest.mark.slow
def test_a_wrong_function_that_is_only_printed_costs_nothing_more(tmp_path, dist):
    endless = "def decision_boundary(x1, W, b):\n    while True: pass"
    work = Work(
        (
            endless,
            FIT.format(1000, "b[0], W[0], W[1]").replace(
                "return", "print(decision_boundary(X, W, b)); return"
            ),
        )
    )
    graded = grade_all(tmp_path, dist, {"a": work, "b": Work()}, settings=LIMITS)
    assert graded["a"].lost == ["boundary"]


IMPORTS = f"""{ACCURACY}
import ipywidgets, pandas as pd, seaborn as sns, matplotlib.pyplot as plt, tqdm.auto
from IPython.display import clear_output"""
# Each is put into a function, where {v} is one of its parameters.
ASIDES = [
    "print({v}, np.shape({v}))",
    "print(np.atleast_2d({v})[:, 1], np.ravel({v})[4])",
    "print(accuracy_score({v}, {v}))",
    "score_ = accuracy_score({v}, {v})\nif score_ > 0.5:\n    print(f'{{score_:.2f}}')",
    "pd.DataFrame(np.atleast_2d({v})).describe().plot()",
    "figure_, axes_ = plt.subplots()\naxes_.plot(np.ravel({v}))\nplt.show()",
    "with sns.axes_style('dark'):\n    sns.heatmap(np.atleast_2d({v}))",
    "bar_ = ipywidgets.IntProgress()\nbar_.value += 1\ndisplay(bar_)",
    "display({v}, display_id=True).update('done')\nclear_output(wait=True)",
    "for _step in tqdm.auto.trange(2):\n    pass",
    "import scipy.stats as stats_\nsummary_ = stats_.describe({v})\nprint(summary_.mean)",
    'log_ = {{"v": {v}}}\nprint(f"{{log_["v"]}}")',
    'print(t"{{{v}}}")',
    "print([*row for row in [[{v}]]])",
]


def decorated(source, draw):
    """The functions in the source, with side statements drawn in before some of their lines."""
    lines, places = source.split("\n"), {}
    for function in ast.parse(source).body:
        if isinstance(function, ast.FunctionDef) and function.args.args:
            for node in ast.walk(function):
                text = lines[node.lineno - 1] if isinstance(node, ast.stmt) else ""
                starts_line = text and not text[: node.col_offset].strip()
                if starts_line and node is not function and not text.strip().startswith("elif"):
                    places[node.lineno - 1] = node.col_offset, function.args.args[0].arg
    for row in sorted(draw.sample(sorted(places), min(2, len(places))), reverse=True):
        depth, parameter = places[row]
        aside = draw.choice(ASIDES).format(v=parameter)
        lines[row:row] = [" " * depth + line for line in aside.split("\n")]
    return "\n".join(lines)


@pytest.mark.slow
@pytest.mark.parametrize("lab", lab_names())
@given(draw=st.randoms(use_true_random=True))
@settings(max_examples=2)
def test_side_statements_never_change_a_right_answers_marks(tmp_path_factory, dist, lab, draw):
    document, notebooks = json.loads(solution_of(dist, lab)), {}
    for number in range(8):
        cells = [
            cell | {"source": decorated("".join(cell["source"]), draw)}
            if cell["cell_type"] == "code" and "SOLUTION" in "".join(cell["source"])
            else cell
            for cell in document["cells"]
        ]
        notebook = json.dumps(document | {"cells": cells}).encode()
        assert code_of(notebook) != code_of(solution_of(dist, lab))
        notebooks[number] = edited(notebook, before=[IMPORTS], lab=lab)
    for results in grade_each(tmp_path_factory, notebooks, lab=lab).values():
        assert results.lost == [], [results.output(question) for question in results.lost]


@pytest.mark.slow
@pytest.mark.parametrize("lab", lab_names())
@given(draw=st.randoms(use_true_random=True))
@settings(max_examples=1)
def test_side_statements_never_earn_a_wrong_answer_marks(tmp_path_factory, dist, lab, draw):
    wrong = [
        source
        for question in declaration(lab).questions
        if question.is_function
        for source in wrong_answers(question)
    ]
    solution, notebooks = solution_of(dist, lab), {}
    for number, source in enumerate(draw.sample(wrong, 25)):
        notebooks[f"plain {number}"] = edited(solution, source, lab=lab)
        notebooks[f"decorated {number}"] = edited(
            solution, decorated(source, draw), before=[IMPORTS], lab=lab
        )
    graded = grade_each(tmp_path_factory, notebooks, lab=lab)
    for number in range(25):
        plain, other = graded[f"plain {number}"], graded[f"decorated {number}"]
        assert other.score <= plain.score
        assert other.lost == plain.lost != []
