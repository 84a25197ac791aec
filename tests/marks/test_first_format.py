"""Results folders as release 0.1.0 wrote them."""

import shutil

import pytest

from classes import FIVE, THREE, Course, export
from support import ROOT, read_results


def opened(home, name):
    shutil.copytree(ROOT / "tests/released/0.1.0/results" / name, home / "out")
    return Course(home)


@pytest.mark.parametrize("name", ["canvas", "gradescope", "single"])
def test_report_keeps_every_result_and_every_row(tmp_path, name):
    def contents():
        sheets = [course.sheet(path.name) for path in sorted(course.out.glob("*.csv"))]
        return sheets, {folder: one.json for folder, one in read_results(course.out).items()}

    course = opened(tmp_path, name)
    before = contents()
    for _ in range(2):
        course.report()
        assert contents() == before


def test_grade_adds_to_a_canvas_class(tmp_path):
    course = opened(tmp_path, "canvas")
    course.mark("one_101,model,2,")
    course.grade({"one_101_9100_neuron.ipynb": FIVE, "new_104_9101_neuron.ipynb": THREE})
    assert course.totals() == {"one": 4, "twö": 0.45, "three": 0, "new": 3}
    assert "Lab 2" in course.sheet("canvas.csv")[0]


def test_grade_adds_to_an_export_with_a_group(tmp_path):
    course = opened(tmp_path, "gradescope")
    course.grade(export((9, 1, "two", FIVE)))
    assert course.totals() == {"Student One": 3, "two": 5, "Student Three": 0.45}


def test_grade_adds_to_a_single_submission_but_not_another_lab(tmp_path, dist):
    course = opened(tmp_path, "single")
    work = {"two.ipynb": (dist / "xor" / "solution.ipynb").read_bytes()}
    assert "holds another lab" in course.grade(work, lab="xor", expect=1)
    course.grade_file("two.ipynb", FIVE)
    assert course.totals() == {"one": 3, "two": 5}


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(",", ";").replace("0.45", "0,45").replace(";3;gr", ";29;gr"),
        lambda text: "\n".join(line for line in text.splitlines() if "twö" not in line),
        lambda text: "Student,Mark\none,29",
    ],
    ids=["semicolons and a typed mark", "a row deleted", "past reading"],
)
def test_an_edited_gradebook_is_kept_and_loses_nobody(tmp_path, edit):
    course = opened(tmp_path, "canvas")
    typed = edit((course.out / "gradebook.csv").read_text("utf-8-sig")).encode("cp1252")
    (course.out / "gradebook.csv").write_bytes(typed)
    assert "marks.csv" in course.report()
    assert course.files()["gradebook (edited 1).csv"] == typed
    assert course.totals() == {"one": 3, "twö": 0.45, "three": 0}
    assert len(course.sheet("canvas.csv")) == 4
