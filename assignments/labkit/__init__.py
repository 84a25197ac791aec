"""What a lab's notebook needs, and the one import of a lab's author."""

from __future__ import annotations

import importlib
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from labkit.checking.check import Case, Part, Wrong
from labkit.checking.declare import Cases, Lab, Mistake, Question, changed
from labkit.checking.rules import any_letter, right_letter

if TYPE_CHECKING:
    from labkit.grader import Grader

__all__ = [
    "Case", "Cases", "Lab", "Mistake", "Part", "Question", "Wrong",
    "any_letter", "changed", "open_lab", "right_letter",
]  # fmt: skip

HOME = Path(__file__).resolve().parent.parent


def open_lab(lab: str) -> Grader:
    """The checker for one lab. Stops with a plain message if a part of the kit is missing."""
    checks = HOME / "checks" / lab
    if not checks.is_dir():
        raise SystemExit(
            f"The folder checks/{lab} is missing. It comes in the student.zip of the {lab} lab: "
            "put that zip beside this notebook (on Colab, upload it) and run this cell again."
        )
    if not find_spec("otter"):
        _install_otter()
    from labkit.grader import Grader

    return Grader(checks)


def _install_otter() -> None:
    # A Colab machine is thrown away afterwards. On their own, students choose what is installed.
    if "google.colab" not in sys.modules:
        raise SystemExit(
            "The package otter-grader is missing. Run  %pip install -r requirements.txt  "
            "in a new cell, then run this cell again."
        )
    print("Installing the checker. This takes about a minute.")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "otter-grader==7.0.0"]
    installed = subprocess.run(pip, capture_output=True, text=True)
    if installed.returncode:
        raise SystemExit(f"otter-grader could not be installed:\n{installed.stderr}")
    importlib.invalidate_caches()
