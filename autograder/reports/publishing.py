"""Writes every sheet and page of a results folder, from its final marks."""

import hashlib
import json
from collections.abc import Collection
from itertools import count
from pathlib import Path

from autograder.disk import write_whole
from autograder.marks.final import Final
from autograder.marks.folder import LAB, RESULTS, ResultsFolder
from autograder.marks.given import FILE_NAME as MARKS
from autograder.reports import pages, returning, sheets
from autograder.reports.overview import Overview
from autograder.reports.results_file import document, to_json

REPORT, FEEDBACK = "index.html", "feedback.html"
# No submission's folder may take one of these names.
OWN_FILES = (
    REPORT,
    LAB,
    MARKS,
    returning.ZIP,
    "gradebook.csv",
    "gradebook.xlsx",
    "canvas.csv",
    "written.csv",
)


def publish(
    folder: ResultsFolder, current: Collection[str] | None = None
) -> tuple[Overview, list[str]]:
    """The class's results, and what its instructor should be told.

    The pages of the `current` submissions are written already, and those of the others are kept
    if their results are unchanged. Without it, all are made anew.
    """
    lab, finals = folder.lab, folder.finals(folder.marks())
    for final in finals:
        if final.folder not in (current or ()):
            publish_one(folder, final, trusting=current is not None)
    for name in (name for name, record in folder.records.items() if not record.students):
        for page in (FEEDBACK, returning.ANNOTATED, RESULTS):  # all its students have moved on
            (folder.path / name / page).unlink(missing_ok=True)
    overview, notices = Overview(lab, finals), []
    if lab.is_class and finals:
        gradebook = sheets.gradebook(lab, finals)
        files = {
            "gradebook.csv": sheets.to_csv(gradebook),
            "gradebook.xlsx": sheets.to_xlsx(gradebook),
        }
        if any(final.record.from_canvas for final in finals):
            files["canvas.csv"] = sheets.to_csv(sheets.canvas(lab, finals), "utf-8")
        if any(question.written for question in lab.questions):
            files["written.csv"] = sheets.to_csv(sheets.written_answers(lab, finals))
        notices = _write_sheets(folder, files)
        offered = [*files, *returning.write_zip(folder.path, finals)]
        write_whole(folder.path / REPORT, pages.class_report(overview, offered))
    return overview, notices


def publish_one(folder: ResultsFolder, final: Final, trusting: bool = False) -> None:
    """results.json goes first and comes back last, so that one may trust it for the others."""
    path, results = folder.path / final.folder, document(final)
    is_current = _stored(path / RESULTS) == results
    if is_current and trusting:
        return
    files = {FEEDBACK: pages.feedback(folder.lab.title, final)}
    if final.record.download_name:
        files[returning.ANNOTATED] = returning.annotated(folder.cells(final.folder), final)
    # Replacing a file waits for the disk, and reading it does not.
    changed = {name: text for name, text in files.items() if not _holds(path / name, text)}
    if changed or not is_current:
        (path / RESULTS).unlink(missing_ok=True)
        for name, text in (changed | {RESULTS: to_json(results)}).items():
            write_whole(path / name, text)


def _stored(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes() == text.encode()


def _write_sheets(folder: ResultsFolder, files: dict[str, bytes]) -> list[str]:
    """Until a sheet is in place, its old and its new digest are both known as ours."""
    lab, notices = folder.lab, []
    new = {name: [_digest(content)] for name, content in files.items()}
    lab.sheets = {name: lab.sheets.get(name, []) + new.get(name, []) for name in lab.sheets | new}
    folder.save()
    for name, ours in lab.sheets.items():
        if copy := _set_aside(folder.path / name, ours):
            notices.append(
                f"{name} may have been edited, so it is kept as {copy.name}. "
                f"Marks count only if they are in {MARKS}."
            )
        if name in files:
            write_whole(folder.path / name, files[name])
        else:
            (folder.path / name).unlink(missing_ok=True)
    lab.sheets = new
    folder.save()
    return notices


def _set_aside(path: Path, ours: list[str]) -> Path | None:
    if not path.exists() or _digest(path.read_bytes()) in ours:
        return None
    copies = (path.with_stem(f"{path.stem} (edited {number})") for number in count(1))
    return path.replace(next(copy for copy in copies if not copy.exists()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
