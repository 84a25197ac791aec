"""A kill, and two runs at once."""

import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest

from classes import FIVE, THREE, TWO, Course, export
from support import COMMAND, write

pytestmark = pytest.mark.slow

# The command, killed just before it puts its nth file in place.
KILLED = """
import itertools, os, signal, sys
from autograder.cli import main
writes, last = itertools.count(1), int(sys.argv.pop(1))
def watch(event, args):
    if event == "os.rename" and str(args[1]).startswith("out") and next(writes) == last:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
main()
"""


@pytest.mark.parametrize(
    "first, second, before, after",
    [
        (
            {"one_101_9001_neuron.ipynb": THREE, "two_102_9002_neuron.ipynb": THREE},
            {"two_102_9003_neuron.ipynb": TWO},
            {"one": 3, "two": 3},
            {"one": 3, "two": 2},
        ),
        (
            export((1, 1, "ann bo", THREE)),
            export((2, 2, "bo", TWO)),
            {"ann": 3, "bo": 3},
            {"ann": 3, "bo": 2},
        ),
    ],
    ids=["canvas", "a group splits"],
)
def test_a_kill_before_any_write_loses_nothing(tmp_path, first, second, before, after):
    start = Course(tmp_path / "start")
    start.grade(first)
    arguments = ["grade", "neuron", str(write(tmp_path / "late", second)), "--out", "out"]
    for moment in itertools.count(1):
        course = Course(shutil.copytree(start.home, tmp_path / str(moment)))
        command = [sys.executable, "-c", KILLED, str(moment), *arguments]
        if not (code := subprocess.run(command, cwd=course.home, capture_output=True).returncode):
            break
        assert code == -signal.SIGKILL
        course.report()
        totals = course.totals()
        assert totals in (before, after)
        if returned := course.returned():
            assert ("def update" in [*returned.values()][-1]) == (totals == after)
        if totals == before:
            course.run(*arguments)
        assert course.totals() == after
        assert not list(course.out.glob("*edited*"))
    assert moment > 10


def test_runs_at_once_keep_each_others_students(course):
    downloads = [course.download({f"s{n}_10{n}_900{n}_neuron.ipynb": FIVE}) for n in (1, 2, 3)]
    runs = [
        subprocess.Popen([COMMAND, "grade", "neuron", path, "--out", "out"], cwd=course.home)
        for path in downloads
    ]
    assert [run.wait() for run in runs] == [os.EX_OK] * 3
    assert course.totals() == {"s1": 5, "s2": 5, "s3": 5}
    assert not list(course.out.glob("*edited*"))
