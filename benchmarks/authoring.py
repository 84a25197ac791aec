"""Wall time of `new`, `build` and `verify`: python -m benchmarks.authoring [LAB]..."""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import NEURONLAB, Command, seconds

_ANSWER = """\
def score_{n}(X, w):
    # BEGIN SOLUTION
    z = {z} + {n}
    return z - np.mean(z) / 2
    # END SOLUTION"""
_QUESTIONS = """\
from labkit import Case, Lab, Mistake, Question


def cases(random):
    return [Case((random.randn(rows, 3), random.randn(3))) for rows in (4, 7)]


def question(n, z):
    wrong = {{"sum": "z - np.sum(z) / 2", "sign": "z + np.mean(z) / 2", "whole": "z - np.mean(z)"}}
    mistakes = [
        Mistake(id, "Read the formula again.", [f"z = {{z}} + {{n}}\\nreturn {{result}}"])
        for id, result in wrong.items()
    ]
    return Question(f"score_{{n}}", points=1, public=cases, mistakes=mistakes)


LAB = Lab("Scores", [question(n, z) for n, z in enumerate({starts})])
"""


def write_questions(folder: Path, count: int) -> None:
    """A lab whose questions have three mistakes each, and build on one another in runs of five."""
    starts = [f"score_{n - 1}(X, w)" if n % 5 else "X @ w" for n in range(count)]
    cells = [("markdown", "# Scores"), ("code", "import numpy as np")]
    for n, z in enumerate(starts):
        cells += ("markdown", f"## Score {n}"), ("code", _ANSWER.format(n=n, z=z))
    master = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    folder.mkdir()
    (folder / f"{folder.name}.ipynb").write_text(json.dumps(master))
    (folder / "questions.py").write_text(_QUESTIONS.format(starts=starts))


def write_rows(folder: Path, count: int) -> None:
    """The example lab, with this many readings."""
    seconds([NEURONLAB, "new", folder], folder.parent)
    random, path = np.random.RandomState(0), folder / "weather.csv"
    readings = pd.read_csv(path).sample(count, replace=True, random_state=random)
    readings["celsius"] += random.randn(count)
    readings.to_csv(path, index=False, float_format="%.2f")


COPIED = {"example": [], "neuron": ["--from", "neuron"], "digits": ["--from", "digits"]}
GENERATED = {
    "questions_10": (write_questions, 10),
    "questions_100": (write_questions, 100),
    "rows_2400": (write_rows, 2400),
    "rows_240000": (write_rows, 240_000),
}


def measure(lab: str, home: Path) -> str:
    """Each command is run once, with an empty cache at first."""
    os.environ["XDG_CACHE_HOME"] = str(home / "cache")
    commands: list[Command] = [[NEURONLAB, name, f"./{lab}"] for name in ("build", "verify")]
    if lab in COPIED:
        commands.insert(0, [NEURONLAB, "new", lab, *COPIED[lab]])
    else:
        write, count = GENERATED[lab]
        write(home / lab, count)
    return ", ".join(f"{command[1]} {seconds(command, home):.2f} s" for command in commands)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for lab in sys.argv[1:] or [*COPIED, *GENERATED]:
        with tempfile.TemporaryDirectory() as home:
            print(f"{lab:15}{measure(lab, Path(home))}", flush=True)
