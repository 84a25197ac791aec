"""Grades the one submission in Gradescope's layout: python -m autograder.gradescope ROOT GUARD."""

import json
import sys
from pathlib import Path

from autograder.disk import write_whole
from autograder.intake.files import in_folder
from autograder.judging.pool import grade_all
from autograder.labs.folders import BUNDLED, QUESTIONS
from autograder.labs.prepare import prepare
from autograder.marks.attempts import Attempt
from autograder.marks.final import final
from autograder.marks.metadata import Document, read_metadata
from autograder.marks.records import Record, described
from autograder.reports.results_file import document, to_json
from autograder.sandbox.worker.confinement import Guard
from autograder.settings import FILE_NAME, read_settings


def main(root: Path, guard: Guard) -> None:
    (folder,) = (path.parent for path in (root / "source" / BUNDLED).glob(f"*/{QUESTIONS}"))
    settings, path = read_settings(root / "source" / FILE_NAME), root / "results" / "results.json"
    attempt = Attempt(read_metadata(root / "submission_metadata.json"), settings.of(folder.name))
    if refusal := attempt.refusal():
        _write(path, refusal)
        print(f"{folder.name}: over the limit on attempts, and not graded")
        return
    if path.exists():  # what run_autograder leaves in case we fail has to pass the attempts on
        _write(path, attempt.settled(json.loads(path.read_bytes())))
    lab = prepare(folder.resolve(), settings)
    ((_, (result, _)),) = grade_all(lab, guard, [list(in_folder(root / "submission"))])
    marked = final("", Record([], result), described(lab), {})
    _write(path, attempt.settled(document(marked)))
    print(f"{lab.name}: {marked.total:g} / {marked.max_score:g} {result.cause}")


def _write(path: Path, results: Document) -> None:
    write_whole(path, to_json(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Guard(sys.argv[2]))
