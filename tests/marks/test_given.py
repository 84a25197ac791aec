"""marks.csv."""

import json
import random

import pytest

from autograder.marks.folder import ResultsFolder
from classes import CANVAS, FIVE, MODEL, THREE, TWO, UPDATE, WRONG_MODEL, export, notebook
from support import text_cell, with_explanation


def test_a_mark_survives_regrading_and_its_file_is_never_changed(canvas):
    canvas.mark("one_101,model,1.5,Too close to the slides", "two_102,update,,Neat")
    typed = canvas.files()["marks.csv"]
    for run in (canvas.report, lambda: canvas.grade(CANVAS)):
        run()
        assert canvas.totals() == {"one": 1.5, "two": 2}
        assert "Too close to the slides" in canvas.page("one_101")
        assert "Neat" in canvas.returned()["two_102_9002_neuron.ipynb"]
        assert canvas.files()["marks.csv"] == typed


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("submission;question;points;comment\r\none_101;model;1,5;très bien\r\n;;;\r\n", "cp1252"),
        ('Submission,Question,Points,Comment\n\nONE_101,Model,"1,50",très bien', "utf-8-sig"),
        (
            "by\tcomment\tpoints\tquestion\tsubmission\nme\ttrès bien\t1.5E0\tmodel\tone_101",
            "utf-16",
        ),
        ("Lab 2,,\nsubmission, question, points, comment\none_101 ,model,1.5,très bien", "utf-8"),
    ],
)
def test_it_is_read_as_a_spreadsheet_saves_it(canvas, text, encoding):
    (canvas.out / "marks.csv").write_bytes(text.encode(encoding))
    canvas.report()
    assert canvas.totals() == {"one": 1.5, "two": 2}
    assert "très bien" in canvas.page("one_101")


@pytest.mark.parametrize(
    "row, message",
    [
        ("three_103,model,1,", "Unknown submission 'three_103'"),
        ("two_102,modle,1,", "Did you mean 'model'?"),
        ("two_102,model,3.5,", "too many points"),
        ("two_102,model,-1,", "not a number of points"),
        ("two_102,model,1,5,good", "too many cells"),
        ("one_101,model,2,", "line 2 already marks"),
        ('two_102,model,1,"good\ntwo_102,cost,1,', "quote"),
    ],
)
def test_a_slip_gets_its_line_and_changes_nothing(canvas, row, message):
    canvas.mark("one_101,model,1,", "", row)
    before = canvas.files()
    for said in (canvas.report(expect=1), canvas.grade_file("two_102.ipynb", FIVE, expect=1)):
        assert "marks.csv, line 4" in said and message in said
    assert canvas.files() == before


@pytest.mark.slow
def test_a_mark_belongs_to_the_answer_that_was_seen(canvas):
    canvas.grade_file("one_101.ipynb", notebook(WRONG_MODEL, UPDATE))
    canvas.mark("one_101,model,1,Nearly", "one_101,update,0.5,")
    for _ in range(2):
        canvas.grade_file("one_101.ipynb", notebook("x = 1", MODEL, UPDATE))
        assert canvas.totals()["one"] == 3.5
        assert "model has changed since a person marked it" in canvas.row("one")["note"]
        assert "Nearly" not in canvas.page("one_101")
    canvas.mark("one_101,model,1,Seen again", "one_101,update,0.5,")
    canvas.report()
    assert (canvas.totals()["one"], canvas.row("one")["note"]) == (1.5, "")


@pytest.mark.parametrize("download", [CANVAS, export((1, 1, "a b", THREE), (2, 3, "c", TWO))])
def test_every_output_has_the_final_marks(course, download):
    course.grade(download)
    folders, chance = {row["submission"] for row in course.sheet("gradebook.csv")}, random.Random(7)
    for _ in range(15):
        rate, day = chance.choice([0, 7.5, 33, 100]), chance.randint(1, 3)
        course.set(f"[labs.neuron]\nlate_percent_per_day={rate}\ndue=2027-02-0{day}T00:00:00Z")
        course.mark(
            *(
                f"{folder},{question},{chance.uniform(0, 2):.3f},"
                for folder in sorted(folders)
                for question in chance.sample(["model", "cost", "update", "or_fit"], 2)
            )
        )
        course.report()
        stored = ResultsFolder.read(course.out)
        finals = stored.finals(stored.marks())
        assert course.totals() == {s.name: one.total for one in finals for s in one.record.students}


@pytest.mark.slow
def test_a_written_answer_counts_once_marked_and_is_asked_again_when_rewritten(course, skeleton):
    def hand_in(text):
        answer = text_cell(f"**Your answer (xor_explanation):**\n\n{text}")
        course.grade({"one_101_9001_neuron.ipynb": with_explanation(skeleton, answer)})

    course.set("[points.neuron]\nxor_explanation = 4")
    hand_in("No line separates them.")
    assert "not marked yet" in course.row("one")["note"]
    course.mark("one_101,xor_explanation,3,Why not?")
    hand_in("No line separates them.")
    assert course.totals() == {"one": 3}
    cells = json.loads(course.returned()["one_101_9001_neuron.ipynb"])["cells"]
    answer, note = (
        n for n, cell in enumerate(cells) if "No line separates them." in cell["source"]
    )
    assert note == answer + 1 and "3 / 4" in cells[note]["source"]
    hand_in("It is too hard.")
    assert course.totals() == {"one": 0}
    assert "has changed since" in course.row("one")["note"]
