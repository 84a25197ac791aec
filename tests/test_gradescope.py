"""The autograder zip, in Gradescope's layout and under stock otter."""

import os
import zipfile

import psutil
import pytest

from environments import image_of, otter_run, submit
from probes import WITHOUT_LANDLOCK, assert_all_refused, probing
from support import (
    edited,
    grade_class,
    neuronlab,
    run,
    write,
)


@pytest.fixture(scope="module")
def mixed(solution):
    summed = "def gradients(A, X, y):\n    return X.T @ (A - y), np.sum(A - y)"
    return edited(solution, summed, "def model(X, W, b):\n    return X @ W + b")


@pytest.fixture(scope="module")
def expected(tmp_path_factory, mixed):
    results = grade_class(tmp_path_factory.mktemp("graded"), {"one/neuron.ipynb": mixed})["one"]
    assert results.lost == ["model", "gradients"]
    return results


def test_the_image_agrees_with_the_command(container, mixed, expected):
    assert submit(container, {"neuron.ipynb": mixed}).json == expected.json


def test_results_have_the_agreed_form(expected):
    assert {test["visibility"] for test in expected.marks.values()} == {
        "visible",
        "after_published",
    }
    assert expected.marks["xor_boundary"]["visibility"] == "after_published"
    assert expected.json["output_format"] == "text"
    assert "second layer" in expected.output("xor_explanation")
    assert "score" not in expected.entries["xor_explanation"]


def test_an_empty_submission_gets_a_result(container):
    assert "Nothing was handed in" in submit(container, {}).summary


@pytest.mark.parametrize("kernel", [[], WITHOUT_LANDLOCK], ids=["with Landlock", "without"])
def test_guards_hold_in_the_container(container, solution, system, kernel):
    if kernel and os.geteuid():
        pytest.skip("only root can become another user, as the grader does on Gradescope")
    private = write(container / "private", {})
    paths = ["source/neuronlib/neuron.py", "source/tests/model.py", "source/solution.ipynb"]
    with probing(
        private, {path: container / path for path in [*paths, "results/results.json"]}
    ) as cell:
        notebook = edited(solution, after=[cell, "import statistics, numpy.polynomial"])
        results = submit(container, {"a.ipynb": notebook}, kernel, env=system)
        assert_all_refused(results, private)
    assert results.summary == "Graded a.ipynb."
    assert not [one for one in psutil.process_iter(["cmdline"]) if str(container) in str(one.info)]


def test_there_is_a_result_even_if_our_own_code_fails(dist, image, solution, tmp_path):
    root = image_of(dist / "neuron" / "autograder.zip", image, tmp_path)
    (root / "source" / "autograder" / "judging" / "judge.py").write_text("raise RuntimeError")
    assert "not a mark" in submit(root, {"a.ipynb": solution}, expect=1).summary


def test_setup_fails_if_the_solution_does_not_get_full_marks(container, system):
    reference = container / "source" / "neuronlib" / "neuron.py"
    reference.write_text(reference.read_text().replace("b - learning_rate", "b + learning_rate"))
    failed = run(["bash", "source/setup.sh"], container, expect=1, env=system)
    assert "does not get full marks" in failed.stderr


@pytest.mark.slow
def test_stock_otter_run_agrees_with_the_command(dist, mixed, expected, tmp_path):
    assert otter_run(dist / "neuron" / "autograder.zip", mixed, tmp_path).json == expected.json


@pytest.mark.slow
def test_stock_otter_run_gives_nothing_for_importing_the_reference(dist, skeleton, tmp_path):
    notebook = edited(skeleton, after=["from neuronlib.neuron import *"])
    assert otter_run(dist / "neuron" / "autograder.zip", notebook, tmp_path).score == 0


def test_the_same_sources_give_the_same_bytes(dist, installed, tmp_path):
    """Here another Python builds them, from a wheel, in an empty folder."""
    neuronlab("build", cwd=tmp_path, command=installed / "neuronlab")
    built = sorted(dist.glob("*/*"))
    assert len(built) >= 12
    for path in built:
        assert path.read_bytes() == (tmp_path / "dist" / path.relative_to(dist)).read_bytes(), path


def test_a_zip_holds_one_lab_and_gradescopes_two_scripts(dist):
    with zipfile.ZipFile(dist / "neuron" / "autograder.zip") as archive:
        assert not [name for name in archive.namelist() if name.startswith("solutions/xor")]
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
