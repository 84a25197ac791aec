"""Refuses a master that would hand out an answer, or a task that nobody grades."""

import ast
import re
from collections.abc import Collection

from autograder.answer_cells import LABEL
from autograder.errors import Problem
from autograder.labs.lesson import CHECK_CALL
from autograder.labs.master import Cell, Master, is_withheld
from labkit.checking.declare import Lab
from labkit.running.names import bound

_OTTER_BLOCK = re.compile(
    r"(?im)^\s*#+ ?(BEGIN (QUESTION|TESTS)|ASSIGNMENT CONFIG)|^BEGIN QUESTION"
)
_DECLARE = 'Declare it in questions.py, as in Question("{}", points=1), or take it out.'


def refuse_otter_blocks(master: Master) -> None:
    for cell in master.cells:
        text_solution = cell.kind != "code" and re.search(
            r"BEGIN SOLUTION|\*\*SOLUTION", cell.source
        )
        if found := _OTTER_BLOCK.search(cell.source) or text_solution:
            raise Problem(
                f"{master.path}, cell {cell.number}: otter's `{found[0].strip()}` is not graded "
                "here. Take out those cells, keep the SOLUTION markers in the code, and declare "
                'each question in questions.py, as in Question("name", points=1).'
            )


def proofread(master: Master, lab: Lab) -> None:
    """`lab` still has the questions that the settings drop."""
    ids = [question.id for question in lab.questions]
    names = [name for question in lab.questions for name in question.names]
    helpers = [name for question in lab.questions for name in question.helpers]
    graded = master.reached(names).union(helpers)
    for cell in master.cells:
        place = f"{master.path}, cell {cell.number}"
        for id in CHECK_CALL.findall(cell.source) if cell.kind == "code" else ():
            if id not in ids:
                raise Problem(
                    f"{place}: it checks {id}, which is no question. {_DECLARE.format(id)}"
                )
        if cell.kind == "code" and (name := _ungraded(cell, graded)):
            raise Problem(f"{place}: nothing grades {name}. {_DECLARE.format(name)}")
    _proofread_written(master, lab.written_ids)
    for name in names:
        cell, statement = master.definition(name)
        if not is_withheld(statement, cell):
            raise Problem(
                f"{master.path}, cell {cell.number}: {name} has no SOLUTION marker, so students "
                "would get it. Put it between # BEGIN SOLUTION and # END SOLUTION."
            )


def _proofread_written(master: Master, ids: Collection[str]) -> None:
    for index, cell in enumerate(master.cells):
        place, above = f"{master.path}, cell {cell.number}", master.cells[:index]
        if not cell.written:
            if label := LABEL.search(cell.source):
                raise Problem(
                    f"{place}: students would get the model answer of {label[1]}. "
                    "Begin a text cell of its own with that label."
                )
        elif cell.written not in ids:
            raise Problem(
                f"{place}: nobody reads {cell.written}. Declare it in questions.py, as in "
                f'Lab(..., written=[Written("{cell.written}", points=1)]), or take it out.'
            )
        elif any(other.written == cell.written for other in above):
            raise Problem(f"{place}: {cell.written} has a cell already. Give each answer one.")
        elif not above or above[-1].kind != "markdown" or above[-1].written:
            raise Problem(f"{place}: {cell.written} has no prompt. Put a text cell just above it.")


def _ungraded(cell: Cell, graded: Collection[str]) -> str:
    """Something that students would be asked to write, and that no answer needs."""
    asked = [one for one in cell.statements if is_withheld(one, cell) or _is_stub(one)]
    names = sorted(set().union(*map(bound, asked)))
    if asked and not any(name in graded for name in names):
        return names[0] if names else "its solution"
    functions = [one.name for one in asked if isinstance(one, ast.FunctionDef)]
    marked = [one for one in asked if "# SOLUTION" in _lines(one, cell)]
    return next((n for n in [*functions, *set().union(*map(bound, marked))] if n not in graded), "")


def _is_stub(statement: ast.stmt) -> bool:
    last = statement.body[-1] if isinstance(statement, ast.FunctionDef) else statement
    return getattr(getattr(last, "value", None), "value", None) is ...


def _lines(statement: ast.stmt, cell: Cell) -> str:
    return "\n".join(cell.source.split("\n")[statement.lineno - 1 : statement.end_lineno])
