"""A whole class: the downloads that instructors bring, and the sheets that they get."""

import csv

import openpyxl
import pytest

from support import (
    FULL,
    edited,
    grade_class,
    neuronlab,
    write,
    zip_of,
)

pytestmark = pytest.mark.slow

METADATA = """\
---
submission_1:
  :submitters:
  - :name: Student, "One"
    :sid: '0012345'
    :email: one@example.edu
  - :name: 学生 Δύο
    :sid: 0017
    :email: two@example.edu
  :created_at: 2026-03-02 17:45:10.123456000 Z
  :history: []
...
submission_2:
  :submitters:
  - :name: =HYPERLINK("x")
    :sid:
  :unknown: !ruby/object:Thing {a: 1}
submission_3:
  :submitters:
  - :name: <b>Three</b>
"""


def table(path, encoding="utf-8-sig"):
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file))


def grade_download(folder, files, zipped, *options):
    write(folder, {"download.zip": zip_of(files)} if zipped else {"download": files})
    download = "download.zip" if zipped else "download"
    neuronlab("grade", "neuron", download, "--out", "out", *options, cwd=folder)
    return table(folder / "out" / "gradebook.csv")


@pytest.mark.parametrize("zipped", [True, False])
def test_a_gradescope_export(tmp_path, solution, skeleton, zipped):
    files = {
        "submission_metadata.yml": METADATA.replace("\n", "\r\n"),
        "submission_1/neuron.ipynb": solution,
        "submission_2/essay.pdf": "%PDF",
        "submission_4/neuron.ipynb": skeleton,
    }
    rows = grade_download(tmp_path, {f"assignment_7_export/{k}": files[k] for k in files}, zipped)
    assert [(r["name"], r["id"], r["email"], r["total"], r["status"]) for r in rows] == [
        ('Student, "One"', "0012345", "one@example.edu", "30", "graded"),
        ("学生 Δύο", "0017", "two@example.edu", "30", "graded"),
        ('\'=HYPERLINK("x")', "", "", "0", "unreadable"),
        ("<b>Three</b>", "", "", "0", "unreadable"),
        ("submission_4", "", "", "0", "graded"),
    ]
    assert rows[0]["gradients"] == "4"
    assert "essay.pdf" in rows[2]["note"]
    assert "does not say whose" in rows[4]["note"]
    out = tmp_path / "out"
    assert (out / "gradebook.csv").read_bytes().startswith(b"\xef\xbb\xbfname,")
    assert "second layer" in table(out / "written.csv")[1]["xor_explanation"]
    assert not (out / "canvas.csv").exists()
    sheet = openpyxl.load_workbook(out / "gradebook.xlsx").active
    assert (sheet["B2"].value, sheet["E2"].value) == ("0012345", 3)
    assert (sheet["A4"].value, sheet["A4"].data_type) == ('=HYPERLINK("x")', "s")


@pytest.mark.parametrize("zipped", [True, False])
def test_a_canvas_download(tmp_path, solution, skeleton, zipped):
    with_helper = edited(solution, "from helpers import HALF\nor_weights = (-HALF, 1, 1)")
    files = {
        "one_student_LATE_41_880_neuron_2_3 (1).ipynb": with_helper,
        "one_student_LATE_41_881_helpers-1.py": "HALF = 0.5",
        "namesake_42_882_neuron.ipynb": solution,
        "namesake_43_883_neuron.ipynb": skeleton,
        "müllerzoë_44_884_work.zip": zip_of({"neuron.ipynb": solution}),
        "typist_45_text.html": "<p>See attached</p>",
        "anon_X7k2_885_neuron.ipynb": solution,
        "stray.ipynb": solution,
    }
    rows = grade_download(tmp_path, files, zipped, "--title", "Lab 2, neuron (991)")
    assert [(row["name"], row["id"], row["late"], row["total"]) for row in rows] == [
        ("anon_X7k2", "", "", "30"),
        ("müllerzoë", "44", "", "30"),
        ("namesake", "42", "", "30"),
        ("namesake", "43", "", "0"),
        ("one_student", "41", "late", "30"),
        ("stray", "", "", "30"),
        ("typist", "45", "", "0"),
    ]
    lines = (tmp_path / "out" / "canvas.csv").read_text("utf-8").splitlines()
    assert lines[0] == 'Student,ID,SIS User ID,SIS Login ID,Section,"Lab 2, neuron (991)"'
    assert lines[1] == "Points Possible,,,,,30"
    assert lines[4:] == [
        "namesake,42,,,,30",
        "namesake,43,,,,0",
        "one_student,41,,,,30",
        "typist,45,,,,0",
    ]


@pytest.mark.parametrize("zipped", [True, False])
def test_a_plain_class_loses_and_merges_nobody(tmp_path, solution, skeleton, zipped):
    files = {
        "a.ipynb": solution,
        "A/neuron.ipynb": skeleton,
        "a-2.ipynb": solution,
        "b_2027_01_lab.ipynb": solution,
        "c_2027_01_lab.ipynb": skeleton,
        "index.html.ipynb": solution,
        "=1+1.ipynb": solution,
    }
    rows = grade_download(tmp_path, files, zipped)
    assert {row["submission"]: row["total"] for row in rows} == {
        "'=1+1": "30",
        "A": "0",
        "a-3": "30",
        "a-2": "30",
        "b_2027_01_lab": "30",
        "c_2027_01_lab": "0",
        "index.html-2": "30",
    }
    assert len(list(tmp_path.glob("out/*/feedback.html"))) == len(files)


def test_numbers_that_all_share_are_not_canvas_ids(tmp_path, solution):
    files = {f"{name}_101_2_lab.ipynb": solution for name in "ab"}
    assert sorted(grade_class(tmp_path, files)) == ["a_101_2_lab", "b_101_2_lab"]


def test_a_class_inside_a_class_is_opened_and_our_own_files_are_nobody(tmp_path, solution):
    export = {"submission_metadata.yml": METADATA, "submission_1/neuron.ipynb": solution}
    files = {
        "assignment_7_export": export,
        "section.zip": zip_of({f"neuron_2027000{n}.ipynb": solution for n in range(3)}),
        "canvas": {f"{name}_{id}_900_n.ipynb": solution for id, name in enumerate("ab", 41)},
        "one": dict.fromkeys(["neuron.ipynb", "lab2_v2.ipynb", "final.ipynb"], solution),
        "emailed.ipynb": solution,
        "neuronlab.toml": "",
        "earlier": {"gradebook.xlsx": "", "index.html": ""},
        "recent/lab.json": "{}",
    }
    assert sorted(grade_class(tmp_path, files, "--layout", "sections")) == [
        *("a_41", "b_42", "emailed", "neuron_20270000", "neuron_20270001", "neuron_20270002"),
        *("one", "submission_1", "submission_2", "submission_3"),
    ]


def test_a_notebook_with_its_helper_is_one_student(tmp_path, solution):
    notebook = edited(solution, "from helpers import HALF\nor_weights = (-HALF, 1, 1)")
    graded = grade_class(tmp_path, {"neuron.ipynb": notebook, "helpers.py": "HALF = 0.5"})
    assert {name: results.score for name, results in graded.items()} == {"class": FULL}


def test_a_rerun_regrades_and_deletes_nothing(tmp_path, solution, skeleton):
    write(tmp_path, {"class/a.ipynb": skeleton})
    grade = ["grade", "neuron", "class", "--out", "class/results"]
    neuronlab(*grade, cwd=tmp_path)
    write(tmp_path / "class", {"a.ipynb": solution, "results/a/mine.txt": "keep"})
    neuronlab(*grade, cwd=tmp_path)
    assert [row["total"] for row in table(tmp_path / "class/results/gradebook.csv")] == ["30"]
    assert (tmp_path / "class/results/a/mine.txt").read_text() == "keep"
