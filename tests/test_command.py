"""The command line: its messages, its settings, and its ways of being installed."""

import re
import shutil
import sys

import pytest

from support import COMMAND, ROOT, edited, grade_class, neuronlab, run, write


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        ("grade neuron gone.ipynb --out out", 2, "'gone.ipynb' does not exist"),
        ("grade nueron a.ipynb --out out", 1, "Unknown lab 'nueron'. Did you mean 'neuron'?"),
        ("build relu", 1, "Choose from: digits, neuron,"),
        ("verify Neuron", 1, "Did you mean 'neuron'?"),
        ("grade neuron a.ipynb --out out", 0, "a.ipynb is cut off or damaged"),
        ("grade neuron a.ipynb --out a.ipynb/out", 1, "Not a directory"),
        ("grade neuron . --out .", 1, "Choose another folder"),
        ("grade neuron submissions.zip --out out", 1, "Download it again"),
        ("grade neuron empty --out out", 1, "nothing to grade"),
    ],
)
def test_one_clear_message(tmp_path, arguments, code, words):
    write(tmp_path, {"a.ipynb": '{"cells": [', "empty": {}, "submissions.zip": "PK"})
    done = neuronlab(*arguments.split(), cwd=tmp_path, expect=code)
    assert words in done.stdout + done.stderr


def test_help_loads_neither_numpy_nor_otter(tmp_path):
    done = run([sys.executable, "-X", "importtime", COMMAND, "grade", "--help"], tmp_path)
    assert "Examples:" in done.stdout
    assert "click" in done.stderr
    assert not re.search(r"\| +(numpy|otter)\b", done.stderr)


def test_a_students_text_cannot_drive_the_terminal(tmp_path, solution):
    write(tmp_path, {"a.ipynb": edited(solution, after=["raise ValueError('\\x1b]0;title\\x07')"])})
    shown = neuronlab(
        "grade", "neuron", "a.ipynb", "--out", "out", cwd=tmp_path, command=COMMAND
    ).stdout
    assert "ValueError" in shown
    assert "\x1b" not in shown


def test_verify_refuses_a_stale_zip(dist, tmp_path):
    shutil.copytree(dist / "neuron", tmp_path / "dist" / "neuron")
    write(tmp_path, {"neuronlab.toml": "seed = 1"})
    assert "neuronlab build" in neuronlab("verify", "neuron", cwd=tmp_path, expect=1).stdout


def test_settings_change_points_and_what_students_see(tmp_path, solution):
    settings = 'hidden_results = "after_due_date"\n[points.neuron]\nmodel = 10\ncost = 0.333'
    notebook = edited(solution, "def model(X, W, b):\n    return X @ W + b")
    results = grade_class(tmp_path, {"a.ipynb": notebook}, settings=settings.encode("utf-16"))["a"]
    assert (results.score, results.marks["model"]["max_score"]) == (24.33, 10)
    assert results.marks["model"]["visibility"] == "after_due_date"
    assert results.marks["xor_boundary"]["visibility"] == "after_published"
    assert "still has to go through the sigmoid" in results.output("Public")


def test_the_documented_settings_are_the_defaults(dist, tmp_path):
    example, _ = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.S)
    neuronlab("build", "neuron", cwd=write(tmp_path, {"neuronlab.toml": example}))
    built = "neuron/autograder.zip"
    assert (tmp_path / "dist" / built).read_bytes() == (dist / built).read_bytes()


@pytest.mark.parametrize(
    "settings, words",
    [
        ("sead = 1", "'sead'. Did you mean 'seed'?"),
        ("[limits]\nmemory = 1", "'limits.memory'. Did you mean 'limits.memory_mb'?"),
        ("[limits]\nmemory_mb = 1", "limits.memory_mb"),
        ("[points.neuron]\nmodle = 1", "Did you mean 'points.neuron.model'?"),
        ("[points.nuron]\nmodel = 1", "Did you mean 'points.neuron'?"),
        ("[points]\nmodel = 1", "points.model needs its lab"),
        ("[points.neuron]\nmodel = nan", "points.neuron.model must be a number"),
        ('hidden_results = "later"', "hidden_results`. Choose from: visible"),
        ('[points.neuron]\nhidden_results = "hidden"', "Move it above the first heading"),
        ("[points.neuron]\nartificial_neuron = 1", "Choose from: initialization, model"),
        ("hidden_results = visible", "Text goes in straight quotes"),
        ("seed = ", "neuronlab.toml: Invalid value"),
    ],
)
def test_a_typo_in_the_settings_is_named(tmp_path, settings, words):
    write(tmp_path, {"neuronlab.toml": settings})
    assert words in neuronlab("build", cwd=tmp_path, expect=1).stderr


def test_the_demo_works_from_a_wheel(installed, tmp_path):
    shown = neuronlab("demo", cwd=tmp_path, command=installed / "neuronlab").stdout
    assert "It looks as if you summed" in shown
    assert shown.endswith(f"{tmp_path}/dist/demo/results/index.html\n")


@pytest.fixture
def tools(tmp_path_factory, checkout, install_neuronlab):
    """The bin folder of an environment that has neuronlab from a git URL."""
    return install_neuronlab(tmp_path_factory.mktemp("from-git"), f"git+{checkout.as_uri()}", "pip")


def test_demo_and_build_work_from_a_git_url(tools, tmp_path):
    assert "40 submissions" in neuronlab("demo", cwd=tmp_path, command=tools / "neuronlab").stdout
    neuronlab("build", "xor", cwd=tmp_path, command=tools / "neuronlab")
    assert {path.name for path in tmp_path.glob("dist/xor/*")} == {
        "autograder.zip", "student.zip", "solution.ipynb", "xor.ipynb"
    }  # fmt: skip


def test_the_lab_on_the_first_releases_authoring_page_still_grades(tools, checkout, tmp_path):
    clone = tmp_path / "clone"
    run(["git", "clone", checkout, clone], tmp_path)
    run([tools / "pip", "install", "--force-reinstall", "--no-deps", "."], clone)
    page = (ROOT / "tests" / "released" / "0.1.0" / "authoring.md").read_text("utf-8")
    reference, questions, *cells, commands = re.findall(r"```\w*\n(.*?)```", page, re.S)
    master = edited(
        b'{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}', after=cells
    )
    write(clone, {"neuronlib/relu.py": reference})
    write(clone / "solutions" / "relu", {"questions.py": questions, "relu.ipynb": master})
    shown = [run([tools / "neuronlab", *line.split()[1:]], clone) for line in commands.splitlines()]
    assert "solution  2/2" in shown[-1].stdout
    assert (clone / "assignments" / "checks" / "relu" / "relu.py").exists()

    # Now the author slips: first a mistake that is none, then a forgotten marker.
    write(clone, {"solutions/relu/questions.py": questions.replace("np.abs(Z)", "Z * (Z > 0)")})
    command = {"cwd": clone, "command": tools / "neuronlab", "expect": 1}
    assert (
        "relu-abs is not caught" in neuronlab("verify", "relu", "--out", "dist/2", **command).stdout
    )
    write(clone, {"solutions/relu/relu.ipynb": master.replace(b"SOLUTION", b"ANSWER")})
    assert "no SOLUTION marker" in neuronlab("build", "relu", **command).stderr
