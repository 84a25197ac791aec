"""A results folder keeps each student's latest work."""

import sys

import openpyxl
import pytest

from classes import CANVAS, FIVE, THREE, TWO, export

pytestmark = pytest.mark.slow

DEADLINE = "[labs.neuron]\nlate_percent_per_day = 10\ndue = 2027-02-01T23:59:00Z\n"


def test_edited_sheets_are_kept_and_untouched_ones_leave_no_copy(canvas):
    canvas.grade_file("two_102_9003_neuron.ipynb", FIVE)
    canvas.report()
    assert not list(canvas.out.glob("*edited*"))
    for name in ("gradebook.csv", "canvas.csv", "written.csv"):
        with (canvas.out / name).open("a") as sheet:
            sheet.write("typed,29\n")
    workbook = openpyxl.load_workbook(canvas.out / "gradebook.xlsx")
    workbook.active["D2"] = 2
    workbook.save(canvas.out / "gradebook.xlsx")
    before, said = canvas.files(), canvas.grade(CANVAS)
    for name in ("gradebook.csv", "gradebook.xlsx", "canvas.csv", "written.csv"):
        copy = name.replace(".", " (edited 1).")
        assert canvas.files()[copy] == before[name]
        assert f"kept as {copy}. Marks count only if they are in marks.csv" in said
    assert "edited" not in canvas.report()
    assert canvas.totals() == {"one": 3, "two": 5}


@pytest.mark.parametrize(
    "hand_in",
    [
        lambda c: c.grade_file("two_LATE_102_9100_neuron.ipynb", FIVE),
        lambda c: c.grade({"two_LATE_102_9100_neuron.ipynb": FIVE}),
        lambda c: c.grade_file("two_102.ipynb", FIVE),
        lambda c: c.grade({"two_102/neuron.ipynb": FIVE}),
        lambda c: c.grade_file("neuron.ipynb", FIVE, "--student", "102"),
    ],
    ids=["canvas file", "canvas folder", "file named as folder", "folder", "--student"],
)
def test_one_late_file_changes_one_row_and_outlasts_the_first_download(canvas, hand_in):
    before = {name: one for name, one in canvas.files().items() if name.startswith("one_101")}
    hand_in(canvas)
    assert canvas.totals() == {"one": 3, "two": 5}
    assert before.items() <= canvas.files().items()
    assert ["def model" in text for text in canvas.returned().values()] == [True, True]
    assert "later work: two_102" in canvas.grade(CANVAS)
    assert canvas.totals() == {"one": 3, "two": 5}


def test_a_file_of_nobodys_says_how_to_name_its_student(canvas):
    assert "pass --student" in canvas.grade_file("late.ipynb", FIVE)
    assert canvas.totals() == {"one": 3, "two": 2, "late": 5}


@pytest.mark.parametrize("typed", ["Zoë O'Neil <104>", " Zoë O'Neil< 104 > "])
def test_a_student_who_was_missing_gets_a_row_that_a_download_replaces(canvas, typed):
    canvas.grade_file("late.ipynb", FIVE, "--student", typed)
    assert canvas.totals() == {"one": 3, "two": 2, "Zoë O'Neil": 5}
    canvas.grade({"oneilzoe_104_9100_neuron.ipynb": TWO})
    assert canvas.totals() == {"one": 3, "two": 2, "oneilzoe": 2}


def test_a_named_student_has_one_row_inside_the_folder(course):
    course.grade(export((1, 1, "ann", TWO)))
    course.grade_file("a.ipynb", FIVE, "--student", "Ann Again <ANN@example.edu>")
    course.grade_file("b.ipynb", THREE, "--student", "../bo <bo@example.edu>")
    assert {(row["name"], row["email"], row["total"]) for row in course.sheet("gradebook.csv")} == {
        ("ann", "ann@example.edu", "5"),
        ("../bo", "bo@example.edu", "3"),
    }
    assert not list(course.home.glob("bo*"))


def test_a_penalty_that_cannot_be_charged_is_pointed_out(course):
    course.set("[labs.neuron]\nlate_percent_per_day = 10")
    assert "until you set labs.neuron.due" in course.grade(export((1, 2, "ann", FIVE)))
    course.set(DEADLINE)
    assert "No late penalty" not in course.report()
    assert "No late penalty is charged for 2 submissions" in course.grade(CANVAS)


def test_another_lab_or_an_unknown_student_changes_nothing(canvas, dist):
    before = canvas.files()
    work = {"one_101_9005_xor.ipynb": (dist / "xor" / "solution.ipynb").read_bytes()}
    assert "holds another lab, neuron" in canvas.grade(work, lab="xor", expect=1)
    assert "Unknown student" in canvas.grade_file("a.ipynb", FIVE, "--student", "7", expect=1)
    assert canvas.files() == before


@pytest.mark.parametrize("order", ["first, second", "second, first", "together"])
@pytest.mark.parametrize(
    "first, second, totals",
    [
        (CANVAS, {"one_101_9100_neuron-1.ipynb": TWO}, {"one": 2, "two": 2}),
        (
            export((1, 1, "ann bo", THREE), (2, 1, "cy", THREE), (3, 1, "di", FIVE)),
            export((4, 2, "ann cy di", TWO)),
            {"ann": 2, "bo": 3, "cy": 2, "di": 2},
        ),
        (export((1, 1, "ann bo", THREE)), export((2, 2, "ann", TWO)), {"ann": 2, "bo": 3}),
    ],
    ids=["canvas", "groups join", "a group splits"],
)
def test_the_later_work_counts_in_any_order(course, order, first, second, totals):
    first, second = course.download(first), course.download(second)
    runs = {"first, second": [[first], [second]], "second, first": [[second], [first]]}
    for paths in runs.get(order, [[second, first]]):
        course.run("grade", "neuron", *paths, "--out", "out")
    assert course.totals() == totals
    course.report()
    assert course.totals() == totals


@pytest.mark.skipif(sys.platform != "linux", reason="only a forked judge inherits the fault")
def test_a_grader_error_is_no_mark_and_wipes_none(canvas, monkeypatch):
    work = {"one_101_9100_neuron.ipynb": FIVE, "new_103_9101_neuron.ipynb": FIVE}
    canvas.mark("one_101,model,1,")
    with monkeypatch.context() as patch:
        patch.setattr("autograder.judging.judge.Judge.grade", lambda *_: 1 / 0)
        assert "2 of the submissions could not be graded" in canvas.grade(work, expect=1)
    assert canvas.totals() == {"one": 1, "two": 2, "new": None}
    assert [row["ID"] for row in canvas.sheet("canvas.csv")] == ["", "101", "102"]
    assert "the earlier mark stays" in canvas.row("one")["note"]
    canvas.grade(work)
    assert canvas.totals() == {"one": 3, "two": 2, "new": 5}
    assert canvas.row("one")["note"] == ""


def test_report_mends_damaged_pages_and_leaves_the_others_alone(canvas):
    def written_at():
        return {path: path.stat().st_mtime_ns for path in (canvas.out / "two_102").iterdir()}

    files, times = canvas.files(), written_at()
    for name in ("feedback.html", "feedback.ipynb", "results.json"):
        (canvas.out / "one_101" / name).write_text("damaged")
        canvas.report()
        assert canvas.files()[f"one_101/{name}"] == files[f"one_101/{name}"]
    assert written_at() == times


def test_a_class_of_one_is_worded_as_one(course):
    course.set(DEADLINE)
    assert "neuron: 1 submission\n" in course.grade(export((1, 2, "ann", FIVE)))
    assert "1 student in 1 submission," in (course.out / "index.html").read_text("utf-8")
    assert "1 day late" in course.page("submission_1")


def test_a_damaged_file_in_place_of_graded_work_is_pointed_out(canvas):
    canvas.grade_file("one_101_9100_neuron.ipynb", "{")
    assert "replaces work that had been graded" in canvas.row("one")["note"]
    assert b"def model" in canvas.files()["one_101/earlier-1.json"]


def test_penalties_and_extensions_follow_the_settings(course):
    course.set(DEADLINE)
    work = [(1, 1, "ann"), (2, 2, "bo"), (3, 4, "cy di"), (4, 20, "ed")]
    course.grade(export(*((*one, FIVE) for one in work)))
    assert course.totals() == {"ann": 5, "bo": 4.5, "cy": 3.5, "di": 3.5, "ed": 0}
    assert (course.row("bo")["penalty"], course.row("bo")["late"]) == ("0.5", "late")
    assert "3 days late" in course.page("submission_3")
    extensions = '"Bo@example.edu" = 2027-02-03T00:00:00Z\nDI1 = 2027-02-04T03:00:00-08:00'
    course.set(f"{DEADLINE}[labs.neuron.extensions]\n{extensions}")
    course.report()
    assert course.totals() == {"ann": 5, "bo": 5, "cy": 4.5, "di": 4.5, "ed": 0}
    (course.home / "neuronlab.toml").unlink()
    course.report()
    assert course.totals()["cy"] == 4.5
    course.set("")
    course.report()
    assert set(course.totals().values()) == {5}


def test_a_file_without_a_time_is_said_to_have_no_penalty(course):
    course.set(DEADLINE)
    course.grade(export((1, 3, "ann", FIVE)))
    course.grade_file("neuron.ipynb", FIVE, "--student", "ann@example.edu")
    assert course.totals() == {"ann": 5}
    assert "no late penalty" in course.row("ann")["note"]


def test_new_points_and_a_dropped_question_count_for_the_whole_class(canvas):
    canvas.mark("two_102,boundary,1,")
    canvas.set('[points.neuron]\nmodel = 6\n[labs.neuron]\ndrop = ["boundary"]')
    assert "once you `grade`" in canvas.report()
    assert canvas.totals() == {"one": 3, "two": 3}
    assert "whole class" in canvas.grade_file("new_103_9100_neuron.ipynb", FIVE)
    assert canvas.totals() == {"one": 6, "two": 2, "new": 8}
    assert "(boundary)" not in canvas.page("one_101")
    canvas.set("")
    canvas.grade_file("one_101_9001_neuron.ipynb", THREE)
    assert canvas.totals() == {"one": 3, "two": 3, "new": None}
    assert "Grade this again" in canvas.row("new")["note"]
