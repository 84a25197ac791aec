"""The work of `neuronlab grade`: from paths to results and reports on disk."""

import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from autograder.disk import write_whole
from autograder.intake.downloads import Entry
from autograder.intake.students import read_roster
from autograder.judging.pool import Task, grade_all
from autograder.judging.result import Result, to_gradescope
from autograder.labs.prepare import PreparedLab
from autograder.reports import pages, sheets
from autograder.reports.overview import Graded, Overview
from autograder.sandbox.worker.confinement import Guard

REPORT = "index.html"
_CLASS_FILES = (REPORT, "gradebook.csv", "gradebook.xlsx", "canvas.csv", "written.csv")

tqdm.monitor_interval = 0  # its monitor is a thread, and the pool forks


def grade_paths(
    prepared: PreparedLab,
    paths: Sequence[Path],
    out: Path,
    guard: Guard,
    jobs: int | None = None,
    canvas_title: str | None = None,
    layout: str | None = None,
) -> tuple[Overview, bool]:
    """The results, and whether they are a class's."""
    name, lab = prepared.name, prepared.declared
    roster = read_roster(paths, out, name, lab.names, _CLASS_FILES, layout)
    for stray in roster.passed_over:
        tqdm.write(f"Passed over {stray}: it holds no answers.", sys.stderr)
    out.mkdir(parents=True, exist_ok=True)
    tasks = [
        Task(entry.files, partial(_write_result, out, lab.title, replace(entry, files=[])))
        for entry in roster.entries
    ]
    hide_bar = None if roster.is_class else True  # None: shown on a terminal only
    with closing(grade_all(prepared, guard, tasks, jobs)) as finishing:
        results = dict(tqdm(finishing, "Grading", len(tasks), leave=False, disable=hide_bar))
    rows = [Graded(entry, results[index]) for index, entry in enumerate(roster.entries)]
    overview = Overview(name, lab, rows)
    if roster.is_class:
        _write_class(overview, out, canvas_title or name)
    return overview, roster.is_class


def _write_result(out: Path, title: str, entry: Entry, result: Result) -> None:
    folder = out / entry.folder
    folder.mkdir(exist_ok=True)
    write_whole(folder / "results.json", to_gradescope(result))
    write_whole(folder / "feedback.html", pages.feedback(title, entry, result))


def _write_class(overview: Overview, out: Path, canvas_title: str) -> None:
    gradebook = sheets.gradebook(overview)
    files = {"gradebook.csv": sheets.to_csv(gradebook), "gradebook.xlsx": sheets.to_xlsx(gradebook)}
    if any(row.entry.from_canvas for row in overview.rows):
        files["canvas.csv"] = sheets.to_csv(sheets.canvas(overview, canvas_title), "utf-8")
    if overview.lab.written:
        files["written.csv"] = sheets.to_csv(sheets.written_answers(overview))
    files[REPORT] = pages.class_report(overview, list(files)).encode()
    for name, content in files.items():
        write_whole(out / name, content)
