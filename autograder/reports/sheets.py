"""The spreadsheets."""

import csv
import io
import re

import xlsxwriter

from autograder.judging.result import Status
from autograder.reports.overview import Overview

Table = list[list[str | float]]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def gradebook(overview: Overview) -> Table:
    ids = [question.id for question in overview.lab.questions]
    table: Table = [["name", "id", "email", *ids, "total", "status", "late", "submission", "note"]]
    for row in overview.rows:
        entry, result = row
        scores: list[str | float] = [*(mark.score for mark in result.marks), result.score]
        if result.status is Status.GRADER_ERROR:  # our failure must not pass for the student's zero
            scores = [""] * len(scores)
        about = [
            result.status.value,
            "late" if entry.late else "",
            entry.folder,
            " ".join(row.concerns),
        ]
        table += [[one.name, one.id, one.email, *scores, *about] for one in entry.students]
    return table


def canvas(overview: Overview, title: str) -> Table:
    table: Table = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
        ["Points Possible", "", "", "", "", overview.max_score],
    ]
    for entry, result in overview.rows:
        score = "" if result.status is Status.GRADER_ERROR else result.score
        table += [
            [one.name, one.id, "", "", "", score] for one in entry.students if entry.from_canvas
        ]
    return table


def written_answers(overview: Overview) -> Table:
    names = overview.lab.written_ids
    table: Table = [["name", "id", "email", "submission", *names]]
    for entry, result in overview.rows:
        answers = [result.written.get(name, "") for name in names]
        table += [[one.name, one.id, one.email, entry.folder, *answers] for one in entry.students]
    return table


def to_csv(table: Table, encoding: str = "utf-8-sig") -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in table)
    return text.getvalue().encode(encoding)


def to_xlsx(table: Table) -> bytes:
    """Unlike a CSV, this keeps an id's leading zeros, and opens alike in every country."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("gradebook")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(table[0]) - 1, 14)
        # Left alone, the library makes formulas and links of text that looks like them.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for number, row in enumerate(table):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def _cell(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:.10g}"
    value = value.replace("\0", "")
    return f"'{value}" if _FORMULA.match(value) else value
