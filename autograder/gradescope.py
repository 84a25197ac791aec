"""Grades the one submission in Gradescope's layout: python -m autograder.gradescope ROOT GUARD."""

import sys
from pathlib import Path

from autograder.files import in_folder, write_whole
from autograder.labs import lab_names
from autograder.pool import Task, grade_all
from autograder.result import to_gradescope
from autograder.settings import read_settings
from autograder.worker.confinement import Guard


def main(root: Path, guard: Guard) -> None:
    (lab,) = lab_names()  # a zip holds one lab
    task = Task(list(in_folder(root / "submission")))
    ((_, result),) = grade_all(lab, read_settings(root / "source"), guard, [task])
    write_whole(root / "results" / "results.json", to_gradescope(result))
    print(f"{lab}: {result.score:g} / {result.max_score:g} {result.cause}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Guard(sys.argv[2]))
