"""Grades the one submission in Gradescope's layout: python -m autograder.gradescope ROOT GUARD."""

import sys
from pathlib import Path

from autograder.disk import write_whole
from autograder.intake.files import in_folder
from autograder.judging.pool import grade_all
from autograder.labs.folders import BUNDLED, QUESTIONS
from autograder.labs.prepare import prepare
from autograder.marks.final import final
from autograder.marks.records import Record, described
from autograder.reports.results_file import document, to_json
from autograder.sandbox.worker.confinement import Guard
from autograder.settings import FILE_NAME, read_settings


def main(root: Path, guard: Guard) -> None:
    (folder,) = (path.parent for path in (root / "source" / BUNDLED).glob(f"*/{QUESTIONS}"))
    lab = prepare(folder.resolve(), read_settings(root / "source" / FILE_NAME))
    ((_, result),) = grade_all(lab, guard, [list(in_folder(root / "submission"))])
    marked = final("", Record([], result), described(lab), {})
    write_whole(root / "results" / "results.json", to_json(document(marked)))
    print(f"{lab.name}: {marked.total:g} / {marked.max_score:g} {result.cause}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Guard(sys.argv[2]))
