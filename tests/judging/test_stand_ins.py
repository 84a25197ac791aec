"""A reference that stands in: whose time it takes, and which data it finds."""

import json

import pytest

from support import code_cell, grade_class, write

pytestmark = pytest.mark.slow

BURN = """
import time

def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""
SOLUTIONS = [
    "def size(path):\n    return len(open(path).read())  # SOLUTION\n# such as made.txt",
    "def scaled(n):\n    return n * size('made.txt')  # SOLUTION",
]
QUESTIONS = f"""{BURN}
from labkit import Case, Lab, Question

def size(path):
    if path == "slow":
        return burn(2)
    return len(open(path).read())

LAB = Lab("Sizes", [
    Question("size", reference=size, public=lambda _: [Case(("made.txt",))],
        hidden=lambda _: [Case(("./made.txt",))]),
    Question("scaled", public=lambda random: [Case((random.randint(1, 999),))],
        hidden=lambda random: [Case((random.randint(1000, 9999),))]),
])
"""
FIRST_LINES = {
    "plain": "pass",
    "slow-reference": "size('slow')",
    "slow-answer": "size('made.txt'), burn(2)",
    "endless-calls": "while True: size('made.txt')",
}


def notebook(*sources):
    return json.dumps({"cells": list(map(code_cell, sources)), "metadata": {}, "nbformat": 4})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """`size` is not answered. A question has one second."""
    folder = tmp_path_factory.mktemp("sizes")
    script = "open('made.txt', 'w').write('12345')"
    lab = {"sizes.ipynb": notebook(*SOLUTIONS), "questions.py": QUESTIONS, "make_data.py": script}
    write(folder / "sizes", lab)
    answer = "def scaled(n):\n    {}\n    return n * size('made.txt')"
    files = {
        f"{label}.ipynb": notebook(BURN, answer.format(line)) for label, line in FIRST_LINES.items()
    }
    return grade_class(folder, files, lab="./sizes", settings="[limits]\nquestion_seconds = 1")


def test_it_finds_the_data_that_a_script_made(graded):
    assert graded["plain"].lost == ["size"]


def test_its_time_is_not_the_students(graded):
    assert graded["slow-reference"].lost == ["size"]


@pytest.mark.parametrize("label", ["slow-answer", "endless-calls"])
def test_calling_it_buys_no_time(graded, label):
    assert graded[label].lost == ["size", "scaled"]
    assert "ran out of time" in graded[label].output("scaled")
