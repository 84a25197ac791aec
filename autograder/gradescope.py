"""Grades the one submission in Gradescope's layout: python -m autograder.gradescope ROOT GUARD."""

import sys
from pathlib import Path

from autograder.intake.files import in_folder, write_whole
from autograder.judging.pool import Task, grade_all
from autograder.judging.result import to_gradescope
from autograder.labs.prepare import lab_names
from autograder.sandbox.worker.confinement import Guard
from autograder.settings import read_settings


def main(root: Path, guard: Guard) -> None:
    (lab,) = lab_names()  # a zip holds one lab
    task = Task(list(in_folder(root / "submission")))
    ((_, result),) = grade_all(lab, read_settings(root / "source"), guard, [task])
    write_whole(root / "results" / "results.json", to_gradescope(result))
    print(f"{lab}: {result.score:g} / {result.max_score:g} {result.cause}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Guard(sys.argv[2]))
