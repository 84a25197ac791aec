"""Writes every sheet and page of a results folder, from its final marks."""

import hashlib
from collections.abc import Collection
from itertools import count
from pathlib import Path

from autograder.disk import write_whole
from autograder.marks.final import Final
from autograder.marks.folder import LAB, ResultsFolder
from autograder.marks.given import FILE_NAME as MARKS
from autograder.reports import pages, returning, sheets
from autograder.reports.overview import Overview
from autograder.reports.results_file import document, to_json

REPORT = "index.html"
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
    if their results are unchanged. Without it, all are written anew.
    """
    lab, finals = folder.lab, folder.finals()
    for final in finals:
        if final.folder not in (current or ()):
            publish_one(folder, final, always=current is None)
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
        for name, content in files.items():
            if copy := _set_aside(folder.path / name, {lab.sheets.get(name), _digest(content)}):
                notices.append(
                    f"{name} may have been edited, so it is kept as {copy.name}. "
                    f"Marks count only if they are in {MARKS}."
                )
            write_whole(folder.path / name, content)
            lab.sheets = lab.sheets | {name: _digest(content)}
        offered = [*files, *returning.write_zip(folder.path, finals)]
        write_whole(folder.path / REPORT, pages.class_report(overview, offered))
    folder.save()
    return overview, notices


def publish_one(folder: ResultsFolder, final: Final, always: bool = True) -> None:
    """results.json comes last, so that it vouches for the others."""
    path, results = folder.path / final.folder, to_json(document(final)).encode()
    if (
        always
        or not (path / "results.json").exists()
        or (path / "results.json").read_bytes() != results
    ):
        write_whole(path / "feedback.html", pages.feedback(folder.lab.title, final))
        returning.annotate(path, final)
        write_whole(path / "results.json", results)


def _set_aside(path: Path, ours: set[str | None]) -> Path | None:
    if not path.exists() or _digest(path.read_bytes()) in ours:
        return None
    copies = (path.with_stem(f"{path.stem} (edited {number})") for number in count(1))
    return path.replace(next(copy for copy in copies if not copy.exists()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
