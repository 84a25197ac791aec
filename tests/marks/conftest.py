import shutil

import pytest

from classes import CANVAS, Course
from support import once


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.fixture
def canvas(course, shared):
    """Graded already: one has 3 points, and two has 2."""
    graded = once(shared / "canvas-class", lambda home: Course(home).grade(CANVAS))
    shutil.copytree(graded / "out", course.out)
    return course
