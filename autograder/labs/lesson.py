"""Lays out the notebook that students get: its headings, its checks, and what is dropped."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.labs.master import Cell, Master
from autograder.wording import counted
from labkit.checking.check import Check
from labkit.checking.declare import Written

CLOSING = "## Before you hand in"
CHECK_CALL = re.compile(r"""\bgrader\.check\(["'](.*?)["']\)""")


class Section(NamedTuple):
    """Positions among the master's cells."""

    start: int
    answered: int  # its last answer
    end: int
    heading: re.Match[str] | None


def section(master: Master, answers: Collection[str]) -> Section:
    """From a question's own heading, or else its prompt, up to the next heading or prompt."""
    cells = master.cells
    numbers = {master.answer(name).number for name in answers}
    own = [n for n, cell in enumerate(cells) if cell.number in numbers]
    others = [n for n, cell in enumerate(cells) if n not in own and cell.is_answer]
    after = max((n for n in others if n < own[0]), default=-1)
    headed = [n for n in range(after + 1, own[0]) if cells[n].heading]
    # The heading with one # is the lab's.
    heading = cells[headed[-1]].heading if headed else None
    heading = heading if heading and heading[1] != "#" else None
    start = headed[-1] if heading else _prompt(cells, own[0])
    ends = [n for n in range(own[-1] + 1, len(cells)) if cells[n].heading]
    ends += (_prompt(cells, n) for n in others if n > own[-1])
    return Section(start, own[-1], min(ends, default=len(cells)), heading)


def lesson(
    master: Master,
    checks: Sequence[Check],
    written: Sequence[Written],
    dropped: dict[str, tuple[str, ...]],
) -> list[Cell]:
    """`dropped` gives the names of the answers of each question that is dropped."""
    slots, checked = [[cell] for cell in master.cells], CHECK_CALL.findall(master.code)
    asked: list[tuple[Section, Check | Written]] = [(section(master, c.names), c) for c in checks]
    in_words = ((section(master, [one.id]), one) for one in written)
    # With neither a heading nor points, a written answer is part of the question above it.
    asked += ((place, one) for place, one in in_words if place.heading or one.points)
    asked.sort(key=lambda pair: pair[0].start)
    for number, ((start, answered, _, heading), one) in enumerate(asked, 1):
        points = f"({counted(one.points, 'point')})"
        title = f"{number}. {heading[2] if heading else one.title} {points}"
        if heading:
            text = f"{heading[1]} {title}{heading.string[heading.end() :]}"
            slots[start][0] = replace(master.cells[start], source=text)
        else:
            slots[start].insert(0, Cell("markdown", f"### {title}"))
        if isinstance(one, Check) and one.id not in checked:
            slots[answered].append(Cell("code", f'grader.check("{one.id}")'))
    for number in _dropped_cells(master, dropped):
        slots[number] = []
    return _rejoined([cell for slot in slots for cell in slot])


def _dropped_cells(master: Master, dropped: dict[str, tuple[str, ...]]) -> set[int]:
    """Their sections, and the cells elsewhere that show their results. What others need stays."""
    cells, gone = master.cells, {name for answers in dropped.values() for name in answers}
    sections = [section(master, answers) for answers in dropped.values()]
    doomed = {number for one in sections for number in range(one.start, one.end)}
    for number, cell in enumerate(cells):
        checks_one = set(CHECK_CALL.findall(cell.source)) & set(dropped)
        if not cell.is_answer and (checks_one or cell.reads & gone):
            doomed.add(number)
            gone |= cell.sets
    needed: set[str] = set()
    for number, cell in reversed(list(enumerate(cells))):
        if number not in doomed or (cell.sets & needed and not cell.sets & gone):
            doomed.discard(number)
            needed |= cell.reads
    return doomed


def _prompt(cells: list[Cell], answer: int) -> int:
    """The text just above an answer, unless that opens the lab."""
    above = cells[answer - 1]
    is_title = above.heading and above.heading[1] == "#"
    is_text = above.kind == "markdown" and not above.written
    return answer - 1 if answer and is_text and not is_title else answer


def _rejoined(cells: list[Cell]) -> list[Cell]:
    whole: list[Cell] = []
    for cell in cells:
        if whole and cell.number and cell.number == whole[-1].number:
            whole[-1] = replace(whole[-1], source=f"{whole[-1].source}\n\n{cell.source}")
        else:
            whole.append(cell)
    return whole
