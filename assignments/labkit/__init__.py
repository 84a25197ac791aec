"""What a lab's notebook needs, and the one import of a lab's author."""

from __future__ import annotations

from typing import TYPE_CHECKING

from labkit.checking.check import Case, Part, Wrong
from labkit.checking.declare import Cases, Lab, Mistake, Question, Written, changed
from labkit.checking.rules import any_letter, right_letter
from labkit.importing import import_otter
from labkit.starting import HOME, require

if TYPE_CHECKING:
    from labkit.grader import Grader

__all__ = [
    "HOME", "Case", "Cases", "Lab", "Mistake", "Part", "Question", "Written", "Wrong",
    "any_letter", "changed", "open_lab", "right_letter",
]  # fmt: skip


def open_lab(lab: str) -> Grader:
    """The checker for one lab. Stops with a plain message if a part of the kit is missing."""
    checks = HOME / "checks" / lab
    if not checks.is_dir():
        raise SystemExit(
            f"The folder checks/{lab} is missing. Unpack the student.zip of the {lab} lab "
            "beside this notebook, and run this cell again."
        )
    require({})
    import_otter()
    from labkit.grader import Grader

    return Grader(checks)
