"""Pictures draw for every answer that passes, and say nothing false."""

import ast
import json
import re
import runpy
from base64 import b64decode
from functools import cache
from types import SimpleNamespace

import ipywidgets
import matplotlib.text
import numpy as np
import pytest

from answers import BESIDE, FAULTY, Work, swap
from environments import execute_with
from labkit.data import noisy_gate
from labkit.plots import answers, style
from labkit.plots.explorer import Explorer, slider
from neuronlib.xor import train_network
from support import (
    ROOT,
    checks_of,
    code_of,
    edited,
    is_picture,
    lab_names,
    solution_of,
    text_of,
    unzip,
    write,
)

RIGHT = runpy.run_path(str(ROOT / "tests/judging/test_right_answers.py"))["RIGHT"]
PASSING = {label: Work((code,)) for label, code in RIGHT.items()} | BESIDE | FAULTY
# These need IPython, or Colab's newer Python or older numpy.
ON_COLAB = [
    label
    for label, work in PASSING.items()
    if work.files or label.startswith(("float-of", "nested-quotes", "backslash", "type-alias"))
]
LEARNING = "plots.explore_learning(predict, train_epoch)"
WIDGET = "application/vnd.jupyter.widget-view+json"


class Notebook:
    """A lab's cells, run in this process, with what its pictures show."""

    def __init__(self, folder, capsys, patch):
        self.folder, self.capsys = folder, capsys
        self.controls, self.texts, self.axes, self.png, self.note = {}, [], [], None, ""
        draw_text = matplotlib.text.Text.draw

        def record(text, renderer):
            self.texts.append(text.get_text())
            self.axes = text.figure.axes
            draw_text(text, renderer)

        patch.setattr(matplotlib.text.Text, "draw", record)
        patch.setattr("IPython.display.display", self._display)

    def open(self, notebook, lab):
        cells = code_of(notebook)
        self.pictures = [line for cell in cells for line in cell.splitlines() if is_picture(line)]
        source = re.sub(r"(?m)^(plots\.|grader\.|.* as plots$).*", "", "\n".join(cells[1:]))
        file = write(self.folder, {"cells.py": source}) / "cells.py"
        self.names = {"__file__": str(file), "display": lambda *_, **__: None}
        for statement in ast.parse(source).body:
            try:
                exec(compile(ast.Module([statement], []), file, "exec"), self.names)
            except ImportError:
                assert isinstance(statement, ast.Import | ast.ImportFrom)
        self.names["plots"] = SimpleNamespace(**plots_of(lab))
        self.names["grader"] = SimpleNamespace(_checks={c.id: c.public() for c in checks_of(lab)})
        return self

    def run(self, source):
        made, self.png, self.note, self.texts = [], None, "", []
        self.capsys.readouterr()
        np.random.seed(0)
        ipywidgets.Widget.on_widget_constructed(made.append)
        try:
            exec(source, self.names)
        finally:
            ipywidgets.Widget.on_widget_constructed(None)
        self.controls = {w.description: w for w in made if hasattr(w, "value")} or self.controls
        self.note += "".join(self.capsys.readouterr()).strip()
        return self

    def move(self, **values):
        for name, value in values.items():
            if self.controls[name].value != value:
                self.png, self.texts = None, []
                self.controls[name].value = value
        return self

    def _display(self, shown, **options):
        if not isinstance(shown, dict):
            self.png = shown.data
        elif "image/png" in shown:
            self.png = b64decode(shown["image/png"])
        elif "text/html" in shown:
            self.note = shown["text/plain"]


@cache
def plots_of(lab):
    return runpy.run_path(str(ROOT / "solutions" / lab / "plots.py"))


@pytest.fixture
def opened(dist, tmp_path_factory, capsys, monkeypatch):
    notebook = Notebook(None, capsys, monkeypatch)

    def open(lab, *answers, after=(), work=None):
        notebook.folder, solved = tmp_path_factory.mktemp("cells"), solution_of(dist, lab)
        monkeypatch.chdir(unzip(dist / lab / "student.zip", notebook.folder))  # for the lab's data
        cells = work.notebook(solved) if work else edited(solved, *answers, after=after, lab=lab)
        return notebook.open(cells, lab)

    return open


def affected(notebook, solved, lab):
    """The pictures of the answers that differ from the solution's, and of those that call them."""
    changed = "\n".join(set(code_of(notebook)) - set(code_of(solved)))
    names = set(re.findall(r"(?m)^(?:def )?(\w+)", changed))
    ids = {check.id for check in checks_of(lab) if names.intersection(check.names)}
    names = {n for c in checks_of(lab) if ids & {c.id, *c.needs} for n in c.names}
    return lambda picture: names.intersection(re.findall(r"\w+", picture))


@pytest.mark.parametrize("label", [label for label in PASSING if label not in ON_COLAB])
@pytest.mark.slow
def test_every_passing_answer_draws(dist, opened, label):
    work = PASSING[label]
    solved = solution_of(dist, work.lab)
    notebook = opened(work.lab, work=work)
    pictures = list(filter(affected(work.notebook(solved), solved, work.lab), notebook.pictures))
    assert pictures or label == "xor"  # no picture shows those answers
    for picture in pictures:
        notebook.controls = {}
        assert notebook.run(picture).png and not notebook.note, (picture, notebook.note)
        for name, control in notebook.controls.items():
            notebook.move(**{name: control.min + control.step} if hasattr(control, "min") else {})
            assert not notebook.note, (picture, name)


# Each answer stays plain for the notebook's own calls, so that all of them can be awkward at once.
AWKWARD = """
import sys
from itertools import cycle
def awkward_{name}(*args, own={name}, **keywords):
    result = own(*args, **keywords)
    if sys._getframe(1).f_globals is globals():
        return result
    print("called")
    several = {several} or isinstance(result, tuple)  # a rule may judge a tuple as one part
    values = [np.array(value) for value in (result if several else [result])]
    for arg in args:
        if isinstance(arg, np.ndarray):
            arg[...] = 0
    values = [({loose}) if loose else ({strict}) for v, loose in zip(values, cycle({looseness}))]
    return values if several else values[0]
{name} = awkward_{name}
"""
FORMS = {
    "lists": ("v.ravel().tolist()", "v.tolist()"),
    "columns": ("v.reshape(-1, 1) * 1.0", "v * 1.0"),
    "squeezed": ("v.squeeze().tolist()", "v"),
}


@pytest.mark.parametrize("lab", lab_names())
@pytest.mark.slow
def test_awkward_types_give_the_same_pictures(opened, lab):
    plain = opened(lab)
    expected = {picture: plain.run(picture).png for picture in plain.pictures}
    for form, (loose, strict) in FORMS.items():
        cells = [
            AWKWARD.format(
                name=check.names[0],
                several=len(check.parts) > 1,
                looseness=[part.loose for part in check.parts],
                loose=loose,
                strict=strict,
            )
            if check.parameters
            else f"{check.names[0]} = (lambda v: {'v[..., None]' if form == 'columns' else strict})"
            f"(np.array({check.names[0]}))"
            for check in checks_of(lab)
            if not check.guessable
        ]
        notebook = opened(lab, after=cells)
        for picture, png in expected.items():
            assert notebook.run(picture).png and not notebook.note, (form, picture, notebook.note)
            assert notebook.png == png, (form, picture)


def test_a_wrong_answer_is_drawn_with_a_warning(opened):
    notebook = opened(
        "training", work=swap("training", "return np.mean(predict", "return 100 * np.mean(predict")
    )
    for picture in filter(lambda picture: "accuracy" in picture, notebook.pictures):
        assert notebook.run(picture).png
        assert (
            notebook.note == 'This picture may be wrong: grader.check("accuracy") has not passed.'
        )


def test_an_answer_that_raises_names_its_check(opened):
    notebook = opened("neuron", "def model(X, W, b):\n    return X * W + b")
    assert not notebook.run("plots.activations(model)").png
    assert notebook.note == 'This picture is waiting for grader.check("model") to pass.'


def test_a_given_function_that_was_overwritten_shows_no_traceback(opened):
    notebook = opened("xor").run("cost = 0.5\nplots.trained_on_xor(artificial_neuron, model)")
    assert "Run the cells above again" in notebook.note


@pytest.mark.parametrize(
    "loop, words",
    [
        ("while True:", 'grader.check("step") to pass. Your code ran out of time'),
        ("while len(z) > 100:", "Look for an endless or a slow loop in step"),
    ],
)
@pytest.mark.slow
def test_an_endless_loop_is_stopped_with_one_message(opened, monkeypatch, loop, words):
    monkeypatch.setattr(answers, "SECONDS", 1)
    code = f"def step(z, theta=0):\n    {loop}\n        pass\n    return (z >= theta) * 1"
    notebook = opened("perceptron", code).run("plots.steps(step)")
    assert words in notebook.note and "\n" not in notebook.note and not notebook.png


def test_an_explorer_notices_a_mended_helper_and_nothing_else(opened):
    notebook = opened("perceptron").run(LEARNING)
    assert notebook.run("def train(): return 1").move(step=5).png
    assert not notebook.run("def update(x, label, prediction, w, rate): return w").move(step=6).png
    assert notebook.note == "You have changed update. Run this cell again to see the effect."


def test_the_perceptrons_verdict_compares_prediction_and_label(opened):
    notebook = opened("perceptron", work=swap("perceptron", "w = update(X[i]", "update(X[i]"))
    assert (
        "Epoch 1, (0, 0): wrong, but w did not change" in notebook.run(LEARNING).move(step=1).texts
    )
    assert "Epoch 1, (1, 1): right, no change" in notebook.move(step=4).texts
    assert (
        "Epoch 1, (0, 0): wrong, so it learns"
        in opened("perceptron").run(LEARNING).move(step=1).texts
    )


@pytest.mark.parametrize("gate", ["AND", "OR", "XOR"])
def test_the_perceptrons_line_stays_in_view(opened, gate):
    notebook = opened("perceptron").run(LEARNING).move(gate=gate)
    for step in range(25):
        title = next(text for text in notebook.move(step=step).texts if text.startswith("Step"))
        w0, w1, w2 = ast.literal_eval(re.search(r"\(.*\)", title)[0])
        plane = notebook.axes[0]
        z = [w0 + w1 * x1 + w2 * x2 for x1 in plane.get_xlim() for x2 in plane.get_ylim()]
        assert min(z) < 0 < max(z) or title.endswith("no line")


@pytest.mark.parametrize(
    "weights, share, corners",
    [((-0.6, 0.3, 0.3), 100, 4), ((-0.8, 0.1, 0.7), 100, 4), ((-1, 0, 0), 75, 3)],
)
def test_the_gates_figures_agree_without_noise(opened, weights, share, corners):
    notebook = opened("neuron").run("plots.explore_gates()")
    notebook.move(**dict(zip(["w0", "w1", "w2"], weights, strict=True)), noise=0)
    assert {f"Noisy AND: {share}% right", f"{corners} of 4 corners right"} <= set(notebook.texts)


def test_percentages_are_rounded_down(opened):
    assert style.percent_right(np.arange(500) > 0, np.ones(500)) == "99.8% right"
    assert [style.percent(share) for share in (0.99999, 0.29, 1)] == ["99.9%", "29%", "100%"]
    notebook = opened("training").run("plots.explore_threshold(precision_recall, model)")
    titles = {text for n in range(1, 25) for text in notebook.move(threshold=n / 50).texts}
    assert any(title.endswith("recall 98.6%") for title in titles)  # 148 of 150


def test_the_strength_is_chosen_without_the_test_set(opened):
    texts = opened("training").run("plots.explore_l2(train_l2, accuracy, split, model)").texts
    assert {text.split()[0] for text in texts if "% right" in text} == {"Training", "Validation"}


def test_start_1_stalls_for_as_long_as_the_text_says(dist):
    losses = train_network(*noisy_gate("XOR"), *plots_of("xor")["_start"](2, 1), 2.0, 3500)[4]
    assert losses[3000] > 0.45 and losses[-1] < 0.05
    assert b"needs about 3,500 steps" in solution_of(dist, "xor")


def test_the_digits_pictures_agree_on_the_errors(opened):
    notebook = opened("digits")
    with np.load("digits.npz") as data:
        X, y = data["images"].reshape(-1, 64) / 16, data["labels"]
    W, b = notebook.names["fit"](X[:1000], y[:1000])
    read = np.argmax(X @ W + b, axis=1)
    wrong = [index for index in range(1000, 1300) if read[index] != y[index]]
    assert wrong
    score = f"On 300 new images: {style.percent(1 - len(wrong) / 300)} right"
    assert score in notebook.run("plots.ten_weights(fit)").texts
    assert score in notebook.run("plots.confusion_matrix(fit, confusion)").texts
    notebook.run("plots.misread(fit)")
    assert [(axes.get_xlabel(), axes.get_title()) for axes in notebook.axes] == [
        (f"image {index}", f"{y[index]} read as {read[index]}") for index in wrong
    ]
    notebook.run("plots.explore_digit(fit, softmax)")
    for index in wrong:
        assert f"Your model reads {read[index]}: wrong" in notebook.move(image=index).texts


def test_misread_copes_with_no_errors_and_with_hundreds(opened):
    notebook = opened("digits")
    always_0 = "plots.misread(lambda X, y: (np.zeros((64, 10)), np.zeros(10)))"
    with np.load("digits.npz") as data:
        images, labels = data["images"], data["labels"]
    wrong = np.count_nonzero(labels[1000:])
    title = f"Your model misreads {wrong} of 300 new images. Here are the first 24"
    assert title in notebook.run(always_0).texts and len(notebook.axes) == 24
    np.savez("digits.npz", images=images, labels=0 * labels)
    assert "Your model misreads none of 300 new images" in notebook.run(always_0).texts


def test_the_pixels_that_never_vary_are_marked(opened):
    notebook = opened("digits")
    images = np.random.RandomState(0).randint(0, 17, (20, 8, 8)).astype(np.uint8)
    images[:, 2, 5], images[:, 7, 0] = 0, 16
    notebook.names["made_up"] = images
    assert "never varies: 2 of the 64 pixels" in notebook.run("plots.pixel_spread(made_up)").texts
    assert notebook.axes[1].lines[0].get_xydata().tolist() == [[5, 2], [0, 7]]


def test_a_digit_moves_as_its_controls_say_and_does_not_wrap():
    shifted, dot = plots_of("digits")["_shifted"], np.arange(64) == 8 * 2 + 5
    assert np.argwhere(shifted(dot, 2, 1).reshape(8, 8)).tolist() == [[1, 7]]
    assert not shifted(dot, 3, 0).any() and not shifted(dot, 0, 3).any()


def test_a_frame_leaves_nothing_behind(opened):
    @style.picture
    def digits():
        figure, (image, bars) = style.panels("", "")
        bars.set(xlim=(-1, 10), ylim=(0, 1))

        def frame(pixel):
            image.imshow(np.arange(64).reshape(8, 8) == pixel)
            bars.bar(range(10), np.arange(10) == pixel % 10)
            bars.set_title(f"Pixel {pixel}")

        return Explorer(figure, frame, pixel=slider(0, 0, 63))

    notebook = opened("neuron")
    notebook.names["digits"] = digits
    first = notebook.run("digits()").png
    assert notebook.move(pixel=17).png != first
    assert notebook.move(pixel=0).png == first


MOVED = """
import ipywidgets
made = []
ipywidgets.Widget.on_widget_constructed(made.append)
{}
control = [one for one in made if isinstance(one, ipywidgets.ValueWidget)][-1]
control.value = control.min + 2 * control.step if hasattr(control, "min") else control.options[0]
"""


@pytest.mark.parametrize("lab", lab_names())
def test_explorers_move_on_colab_and_the_notebook_keeps_the_last_frame(dist, colab, tmp_path, lab):
    solved = solution_of(dist, lab)
    cells = [cell for cell in code_of(solved) if re.match(r"plots\.(explore|training)", cell)]
    notebook = edited(solved, after=[MOVED.format(cell) for cell in cells], lab=lab)
    outputs = execute_with(colab, notebook, unzip(dist / lab / "student.zip", tmp_path))
    shown = dict(zip(code_of(notebook), outputs, strict=True))
    for picture in filter(is_picture, shown):
        assert "image/png" in shown[picture][-1].get("data", {}), text_of(shown[picture])
    for cell, (note, controls, picture) in zip(cells, outputs[-len(cells) :], strict=True):
        assert not note.data["text/plain"] and WIDGET in controls.data
        assert picture.data["image/png"] != shown[cell][-1].data["image/png"]


@pytest.mark.parametrize("label", ON_COLAB)
def test_every_passing_answer_draws_on_colab(dist, solution, colab, tmp_path, label):
    notebook = PASSING[label].notebook(solution)
    wanted, document = affected(notebook, solution, "neuron"), json.loads(notebook)
    cells = [("".join(cell["source"]), cell) for cell in document["cells"]]
    document["cells"] = [cell for text, cell in cells if wanted(text) or not is_picture(text)]
    notebook, folder = json.dumps(document), unzip(dist / "neuron" / "student.zip", tmp_path)
    outputs = execute_with(colab, notebook, write(folder, dict(PASSING[label].files)))
    pictures = [
        shown for cell, shown in zip(code_of(notebook), outputs, strict=True) if is_picture(cell)
    ]
    assert pictures
    for shown in pictures:
        assert "image/png" in shown[-1].get("data", {}), text_of(shown)
        assert "This picture" not in text_of(shown)
