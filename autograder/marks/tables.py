"""Reads and writes a CSV file, as any spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.disk import to_text
from autograder.errors import Problem

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


@dataclass
class Table:
    rows: list[list[str]]
    lines: list[int]  # on which each row starts
    header: int  # the row that holds the columns' names
    separator: str = ","

    @property
    def columns(self) -> list[str]:
        return [name.strip().casefold() for name in self.rows[self.header]]

    def records(self) -> Iterable[tuple[int, dict[str, str]]]:
        """The position and the cells of each row below the header that is not empty."""
        columns = self.columns
        empty = dict.fromkeys(columns, "")
        for index in range(self.header + 1, len(self.rows)):
            if any(cells := [unguarded(cell).strip() for cell in self.rows[index]]):
                yield index, empty | dict(zip(columns, cells, strict=False))


def read_table(path: Path, wanted: Collection[str]) -> Table:
    """The separator is the one with which some row has the wanted columns."""
    text = to_text(path.read_bytes())
    for separator in ",;\t":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
        )
        rows, lines, fault = [], [1], ""
        try:
            for row in reader:
                rows.append(row)
                lines.append(reader.line_num + 1)
        except csv.Error as error:
            fault = f"line {lines[-1]}: {error}. Check its quotes, or save it again as CSV."
        for header in range(len(rows)):
            if set(wanted) <= set((table := Table(rows, lines, header, separator)).columns):
                if fault:
                    raise Problem(f"{path}, {fault}")
                return table
    raise Problem(f"{path} needs a row with the column names {', '.join(wanted)}.")


def to_csv(
    rows: Iterable[Sequence[str]], encoding: str = "utf-8-sig", separator: str = ","
) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def guarded(value: str | float) -> str:
    """Text that a spreadsheet would run as a formula gets a ' in front."""
    if not isinstance(value, str):
        return f"{value:.10g}"
    value = value.replace("\0", "")
    return f"'{value}" if _FORMULA.match(value) else value


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell
