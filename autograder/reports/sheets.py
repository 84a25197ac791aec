"""The spreadsheets."""

import io
from datetime import datetime

import xlsxwriter

from autograder.marks import tables
from autograder.marks.final import Final
from autograder.marks.records import LabRecord

Table = list[list[str | float]]


def gradebook(lab: LabRecord, finals: list[Final]) -> Table:
    scored = [
        n for n, question in enumerate(lab.questions) if question.points or not question.written
    ]
    penalty = ["penalty"] if lab.rules.late_percent_per_day else []
    ids = [lab.questions[n].id for n in scored]
    table: Table = [
        ["name", "id", "email", *ids, *penalty, "total", "status", "late", "submission", "note"]
    ]
    for final in finals:
        points = [final.marks[n].score for n in scored]
        points += [*(final.penalty.points(final.raw) for _ in penalty), final.total]
        scores = ["" if one is None or not final.has_total else one for one in points]
        late = "late" if final.record.late or final.penalty.days else ""
        waiting = [
            f"{m.question.id} is not marked yet."
            for m in final.marks
            if m.waits and not m.ask_again
        ]
        about = [final.result.status.value, late, final.folder, " ".join(final.concerns + waiting)]
        table += [[one.name, one.id, one.email, *scores, *about] for one in final.record.students]
    return table


def canvas(lab: LabRecord, finals: list[Final]) -> Table:
    """A blank would clear an earlier grade, so whoever has no total has no row."""
    table: Table = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", lab.canvas_title or lab.name],
        ["Points Possible", "", "", "", "", finals[0].max_score],
    ]
    for final in (one for one in finals if one.record.from_canvas and one.has_total):
        table += [[one.name, one.id, "", "", "", final.total] for one in final.record.students]
    return table


def written_answers(lab: LabRecord, finals: list[Final]) -> Table:
    names = [question.id for question in lab.questions if question.written]
    table: Table = [["name", "id", "email", "submission", *names]]
    for final in finals:
        answers = [mark.text for mark in final.marks if mark.question.written]
        table += [[s.name, s.id, s.email, final.folder, *answers] for s in final.record.students]
    return table


def to_csv(table: Table, encoding: str = "utf-8-sig") -> bytes:
    return tables.to_csv(([tables.guarded(value) for value in row] for row in table), encoding)


def to_xlsx(table: Table) -> bytes:
    """Unlike a CSV, this keeps an id's leading zeros, and opens alike in every country."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # same marks, same bytes
        sheet = workbook.add_worksheet("gradebook")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(table[0]) - 1, 14)
        # Left alone, the library makes formulas and links of text that looks like them.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for number, row in enumerate(table):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()
