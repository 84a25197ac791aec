"""What goes back to students."""

import json

import nbformat
import pytest
from bs4 import BeautifulSoup

from classes import FIVE, MODEL, WRONG_MODEL, notebook
from support import edited


def test_canvas_gets_valid_notebooks_with_feedback_under_each_answer(course, solution):
    markup = "<img src=x onerror=alert(1)>\n\n# $x$ `y` \\(z\\)"
    raising = f"def cost(A, y):\n    raise ValueError({markup.replace(chr(10), ' ')!r})"
    old_format = {"worksheets": [{"cells": [{"cell_type": "code", "input": WRONG_MODEL}]}]}
    download = {
        "one_101_9001_neuron.ipynb": edited(solution, raising),
        "twö_LATE_102_9002_my lab (1).ipynb": notebook(MODEL, f"xor_explanation = {markup!r}"),
        "old_103_9003_neuron.ipynb": json.dumps(old_format),
        "cut_104_9004_neuron.ipynb": FIVE[:50],
    }
    course.grade(download)
    returned = course.returned()
    assert returned.keys() == download.keys()
    for text in returned.values():
        nbformat.validate(json.loads(text))
    whole, short, _, cut = (
        [c["source"] for c in json.loads(returned[n])["cells"]] for n in download
    )

    def under(sources, start):
        (index,) = (
            n for n, source in enumerate(sources) if start in source and "<div" not in source
        )
        assert not set("\n$`\\") & set(sources[index + 1])
        note = BeautifulSoup(sources[index + 1].replace("<br>", "\n"), "html.parser")
        assert not note.img
        return note.get_text()

    assert "3 / 3" in under(whole, "def model(")
    assert "<img src=x" in under(whole, "def cost(")
    assert markup in under(short, "xor_explanation =")
    assert "cut off or damaged" in cut[0]
    assert b"# BEGIN KIT" in solution
    assert len(returned["one_101_9001_neuron.ipynb"]) < len(solution) / 3
    assert "\n" * 10 not in "".join(whole)


@pytest.mark.parametrize("key", ["hidden_results", "guessable_results"])
def test_a_hidden_mark_cannot_be_told_from_what_is_returned(course, solution, key):
    def shown():
        return course.page("one_101"), course.returned()

    course.set(f'{key} = "hidden"')
    course.grade({"one_101_9001_neuron.ipynb": solution})
    tests = json.loads(course.files()["one_101/results.json"])["tests"]
    hidden = [test["name"].split()[0] for test in tests if test.get("visibility") == "hidden"]
    before = shown()
    assert hidden and "/ 30" not in str(before)
    course.mark(*(f"one_101,{question},0,All wrong" for question in hidden))
    course.report()
    assert float(course.row("one")["total"]) < 30
    assert shown() == before
