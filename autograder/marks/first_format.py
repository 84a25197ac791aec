"""Reads a results folder of release 0.1.0, whose results.json files hold no name and no id."""

import html
import json
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.errors import Problem
from autograder.intake.downloads import Student
from autograder.judging.result import Mark, Result, Status
from autograder.marks.records import Asked, LabRecord, Record
from autograder.marks.tables import read_table
from labkit.checking.wording import Feedback

_WRITTEN = " - for your instructor to read"


def read(folder: Path) -> tuple[LabRecord, dict[str, Record]] | None:
    paths = sorted(folder.glob("*/results.json"))
    if not paths:
        return None
    rows, canvas, canvas_title = defaultdict(list), {}, ""
    # Either may have been edited past reading. Then the pages still give the names.
    with suppress(OSError, Problem):
        for _, row in read_table(folder / "gradebook.csv", ["name", "submission"]).records():
            rows[row["submission"].lstrip("0")].append(row)
    with suppress(OSError, Problem):
        table = read_table(folder / "canvas.csv", ["student", "id"])
        canvas_title = table.rows[table.header][-1]
        for _, row in table.records():
            name = "_".join(filter(None, [row["student"], row["id"]]))
            canvas[name] = [Student(row["student"], row["id"])]
    records = {}
    for path in paths:
        try:
            result = _result(json.loads(path.read_bytes()))
        except (ValueError, KeyError, TypeError):
            raise Problem(f"{path} is not a result of neuronlab. Choose another folder.") from None
        name, own = path.parent.name, rows[path.parent.name.lstrip("0")]
        students = [Student(row["name"], row.get("id", ""), row.get("email", "")) for row in own]
        students = canvas.get(name) or students
        students = students or [Student(_on_page(path.parent, "<p><b>(.*?)</b>") or name)]
        on_canvas = name in canvas or (
            bool(canvas) and name == f"{students[0].name}_{students[0].id}"
        )
        notes = [own[0]["note"]] if own and own[0].get("note") else []
        records[name] = Record(
            students, result, any(row.get("late") for row in own), on_canvas, notes
        )
    title = _on_page(paths[0].parent, "<h1>(.*): ") or folder.name
    lab = LabRecord("", title, _questions(records), canvas_title=canvas_title)
    lab.is_class = len(records) > 1 or (folder / "gradebook.csv").exists()
    return lab, records


def _result(document: dict[str, Any]) -> Result:
    tests, status = document["tests"], Status(document["extra_data"]["status"])
    public = "".join(test["output"] for test in tests if test["name"] == "Public checks")
    marks = [_mark(test, public) for test in tests if "score" in test]
    written = {
        test["name"].removesuffix(_WRITTEN): test["output"].removeprefix("Not attempted.")
        for test in tests
        if test["name"].endswith(_WRITTEN)
    }
    if status is not Status.GRADED:
        return Result(marks, status=status, cause=document["output"])
    first, *notes = document["output"].split("\n")
    return Result(marks, first.removeprefix("Graded ").removesuffix("."), notes, written)


def _mark(test: dict[str, Any], public: str) -> Mark:
    id, _, title = test["name"].partition(" - ")
    said = re.search(rf"(?s)\n\n{re.escape(id)}: (.*?)(?=\n\n\w+: |$)", public)
    return Mark(
        id,
        title,
        test["score"],
        test["max_score"],
        test["status"] == "passed",
        not test["output"].startswith(("Not attempted.", "Not graded.")),
        _feedback(test["output"]),
        test["visibility"],
        test["extra_data"].get("mistake", ""),
        public_feedback=_feedback(said[1] if said else ""),
    )


def _feedback(text: str) -> Feedback:
    headline, *evidence = text.split("\n")
    return Feedback(headline, tuple(evidence))


def _questions(records: dict[str, Record]) -> list[Asked]:
    results = [record.result for record in records.values()]
    marked = {m.id: Asked(m.id, m.title, m.max_score) for one in results for m in one.marks}
    written = {id: Asked(id, id, 0, written=True) for one in results for id in one.written}
    return [*marked.values(), *written.values()]


def _on_page(submission: Path, pattern: str) -> str:
    page = submission / "feedback.html"
    found = re.search(pattern, page.read_text("utf-8")) if page.exists() else None
    return html.unescape(found[1]) if found else ""
