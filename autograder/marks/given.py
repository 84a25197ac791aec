"""marks.csv: the marks and comments that people gave. It belongs to the instructor."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from autograder.disk import locked, write_whole
from autograder.errors import Problem, unknown
from autograder.intake.downloads import folded
from autograder.marks.records import LabRecord
from autograder.marks.tables import Table, guarded, read_table, to_csv

FILE_NAME = "marks.csv"
COLUMNS = ["submission", "question", "points", "comment"]


class Given(NamedTuple):
    points: float | None  # None leaves the mark as it is
    comment: str = ""


NOT_GIVEN = Given(None)
Marks = dict[str, dict[str, Given]]  # by submission, then by question


def read_marks(folder: Path, lab: LabRecord, submissions: Collection[str]) -> Marks:
    marks: Marks = {}
    for _, submission, question, given in _rows(folder, _table(folder), lab, submissions):
        marks.setdefault(submission, {})[question] = given
    return marks


def save_marks(folder: Path, lab: LabRecord, submissions: Collection[str], new: Marks) -> None:
    """Changes or adds these rows. Every other row and column stays as it was typed."""
    with locked(folder / f".{FILE_NAME}.lock"):
        table = _table(folder)
        places = defaultdict(list)
        for index, submission, question, _ in _rows(folder, table, lab, submissions):
            places[submission, question].append(index)
        if "comment" not in table.columns:
            table.rows[table.header].append("comment")
        for submission, marks in new.items():
            for question, (points, comment) in marks.items():
                number = "" if points is None else guarded(points)
                number = number.replace(".", ",") if table.separator == ";" else number
                cells = guarded(submission), question, number, guarded(comment)
                if not places[submission, question]:
                    places[submission, question].append(len(table.rows))
                    table.rows.append([])
                for row in (table.rows[index] for index in places[submission, question]):
                    row += [""] * (len(table.columns) - len(row))
                    for column, cell in zip(COLUMNS, cells, strict=True):
                        row[table.columns.index(column)] = cell
        write_whole(folder / FILE_NAME, to_csv(table.rows, separator=table.separator))


def parse_points(text: str, most: float) -> float | None:
    if not text.strip():
        return None
    if not re.fullmatch(r"\s*(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\s*", text):
        raise Problem(f"{text!r} is not a number of points. Write one from 0 to {most:g}.")
    if (points := round(float(text.replace(",", ".")), 2)) > most:
        raise Problem(f"{text.strip()} is too many points. The most is {most:g}.")
    return points


def _table(folder: Path) -> Table:
    path = folder / FILE_NAME
    if path.exists() and path.stat().st_size:
        return read_table(path, COLUMNS[:3])
    for other in folder.glob("[Mm][Aa][Rr][Kk][Ss].*"):
        if other != path and other.is_file():
            raise Problem(f"{other} is not read. Save it as a CSV file called {FILE_NAME}.")
    return Table([[*COLUMNS]], [1], 0)


def _rows(
    folder: Path, table: Table, lab: LabRecord, submissions: Collection[str]
) -> Iterator[tuple[int, str, str, Given]]:
    points = {question.id: question.points for question in lab.questions}
    folders, questions = _Names(submissions), _Names([*points, *lab.rules.drop])
    seen: dict[tuple[str, str], tuple[int, Given]] = {}
    width = len(table.columns)
    for index, cells in table.records():
        line = table.lines[index]
        try:
            if any(cell.strip() for cell in table.rows[index][width:]):
                raise Problem(
                    f"it has too many cells. Put quotes round one with a {table.separator!r} in it."
                )
            key = folders.find("submission", cells), questions.find("question", cells)
            if key[1] not in points:
                continue  # dropped, and its marks count again if it comes back
            given = Given(parse_points(cells["points"], points[key[1]]), cells.get("comment", ""))
            if seen.setdefault(key, (line, given))[1] != given:
                raise Problem(f"line {seen[key][0]} already marks {key[1]} of {key[0]}. Keep one.")
        except Problem as problem:
            raise Problem(
                f"{folder / FILE_NAME}, line {line}: {problem} Nothing was changed."
            ) from None
        yield index, *key, given


class _Names:
    """A spreadsheet changes capitals, and drops the zeros in front of a number."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = set(names)

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        alike = defaultdict(list)
        for name in sorted(self._names):
            alike[self._key(name)].append(name)
        return alike

    def find(self, column: str, cells: dict[str, str]) -> str:
        typed = cells[column]
        found = [typed] if typed in self._names else self._alike[self._key(typed)]
        if len(found) != 1:
            raise unknown(column, typed, found or sorted(self._names))
        return found[0]

    @staticmethod
    def _key(name: str) -> str:
        name = folded(name).strip()
        return name.lstrip("0") if name.isdigit() else name
