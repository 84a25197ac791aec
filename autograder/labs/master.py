"""A lab's master notebook: the lesson with its answers, which are the reference by default."""

import ast
import io
import json
import random
import re
from collections.abc import Collection, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from autograder.answer_cells import LABEL, answer_cell
from autograder.disk import to_text
from autograder.errors import Problem
from autograder.labs.time_limit import TooSlow, time_limit
from labkit.running import names
from labkit.running.guard import Guard, record_error
from labkit.running.guarded import compiled
from labkit.running.left_out import GUARD, UNSEEN, Error, Namespace
from labkit.running.parsing import parse, remember

HEADING = re.compile(r"(#{1,6}) +(?:\d+[.)] +)?(.*?)(?: +\([\d.]+ points?\))? *(?=\n|$)")
SOLUTION = re.compile(r"(?ms)^[ \t]*# ?BEGIN SOLUTION.*?# ?END SOLUTION|^[^\n]*# ?SOLUTION\b")

_BEFORE_HEADING = re.compile(r"(?ms)^```.*?^```|^(?=#{1,6} )")


@dataclass(frozen=True)
class Cell:
    """A text cell is cut before each heading, so that a question's section is whole cells."""

    kind: str
    source: str
    number: int = 0  # in the master. Pieces of one cell share it
    statements: list[ast.stmt] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)
    written: str = ""  # the id of the written answer that is typed here
    model_answer: str = ""  # kept out of `source`, so that nothing hands it out

    @property
    def sets(self) -> set[str]:
        return set().union(*map(names.bound, self.statements))

    @property
    def reads(self) -> set[str]:
        return set().union(*map(free_names, self.statements))

    @cached_property
    def is_answer(self) -> bool:
        return bool(self.written or (self.kind == "code" and SOLUTION.search(self.source)))

    @cached_property
    def heading(self) -> re.Match[str] | None:
        return HEADING.match(self.source) if self.kind == "markdown" else None


class Master:
    def __init__(self, folder: Path) -> None:
        self.path = _path_in(folder)
        try:
            saved = json.loads(to_text(self.path.read_bytes()))["cells"]
            self.cells = [piece for pair in enumerate(saved, 1) for piece in _pieces(*pair)]
        except (ValueError, KeyError, TypeError):
            raise Problem(f"{self.path} is not a notebook. Save it again from Jupyter.") from None
        self._written = {cell.written: cell for cell in reversed(self.cells) if cell.written}
        # The last of each name. One in a solution wins, since a stub may come before or after.
        self._definitions = {
            name: (cell, statement)
            for cell in sorted(self.cells, key=lambda cell: cell.is_answer)
            for statement in cell.statements
            for name in names.bound(statement)
        }

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if cell.kind == "code")

    def functions(self) -> list[str]:
        """The names of those that no solution touches."""
        bare = (one for c in self.cells for one in c.statements if not is_withheld(one, c))
        return [one.name for one in bare if isinstance(one, ast.FunctionDef)]

    def definition(self, name: str) -> tuple[Cell, ast.stmt]:
        if name not in self._definitions:
            raise Problem(f"{self.path.name} does not define {name}. Add it, or mend `asks`.")
        return self._definitions[name]

    def answer(self, name: str) -> Cell:
        """The cell in which students give it, in words or in code."""
        return self._written.get(name) or self.definition(name)[0]

    def uses(self, answers: Collection[str], others: Collection[str]) -> set[str]:
        """Which of the other answers these need, directly or through the master's helpers."""
        return self.reached(answers, others).intersection(others).difference(answers)

    def reached(self, answers: Collection[str], ends: Collection[str] = ()) -> set[str]:
        """These, and all of the master's that they need. What `ends` need is not followed."""
        reached = list(answers)
        for name in reached:
            if name in answers or name not in ends:
                read = free_names(self.definition(name)[1]).difference(reached)
                reached += read & self._definitions.keys()
        return set(reached)

    def run(self, packages: Collection[str]) -> Namespace:
        """As the grader runs a submission: the same seeds, and no pictures."""
        guard = Guard(packages)
        namespace: Namespace = {GUARD: guard, "__name__": "__main__"}
        namespace |= dict.fromkeys(("display", "get_ipython", "grader"), UNSEEN)
        np.random.seed(0)
        random.seed(0)
        for cell in self.cells:
            statements = [one for one in cell.statements if "open_lab" not in names.read(one)]
            label = remember(f"{self.path.name} cell {cell.number}", cell.source)
            try:
                with redirect_stdout(io.StringIO()), time_limit():
                    exec(compiled(statements, label), namespace)
                failures = guard.take_notes()
            except (Exception, TooSlow) as raised:
                failures = [record_error(raised)]
            if failures:
                line = f", line {failures[0].line}" if failures[0].line else ""
                raise Problem(f"{self.path}, cell {cell.number}{line}: {failure(failures[0])}")
        return namespace


def failure(error: Error) -> str:
    if error.package:
        return f'it imports {error.package}. List it, as in Lab(..., packages=["pandas"]).'
    text = " ".join(str(error).split()).rstrip(".")
    return f"{text}. Mend that, so that the master runs from the top."


def is_withheld(statement: ast.stmt, cell: Cell) -> bool:
    """Whether a solution's markers cover any of its lines."""
    for found in SOLUTION.finditer(cell.source):
        first, last = (cell.source.count("\n", 0, at) + 1 for at in found.span())
        if first <= (statement.end_lineno or 0) and statement.lineno <= last:
            return True
    return False


def free_names(statement: ast.stmt) -> set[str]:
    """The names that it reads from the notebook."""
    own: set[str] = set()
    if isinstance(statement, ast.FunctionDef):
        own = {node.arg for node in ast.walk(statement.args) if isinstance(node, ast.arg)}
        own = own.union(*map(names.bound, statement.body))
    return set(names.read(statement)) - own


def _path_in(folder: Path) -> Path:
    notebooks = sorted(folder.glob("*.ipynb"))
    named = folder / f"{folder.name}.ipynb"
    if named not in notebooks and len(notebooks) != 1:
        raise Problem(f"{folder} needs one master notebook. Call it {named.name}.")
    return named if named in notebooks else notebooks[0]


def _pieces(number: int, saved: dict[str, Any]) -> Iterator[Cell]:
    kind, source = saved["cell_type"], "".join(saved["source"]).replace("\r\n", "\n")
    if kind == "markdown" and (label := LABEL.match(text := source.strip())):
        model = text[label.end() :].strip()
        yield Cell(kind, answer_cell(label[1]), number, written=label[1], model_answer=model)
        return
    cuts = [m.start() for m in _BEFORE_HEADING.finditer(source) if kind == "markdown" and not m[0]]
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        if piece := source[start:end].strip("\n").rstrip():
            statements = parse(source, f"cell {number}") if kind == "code" else []
            text = source if kind == "code" else piece
            yield Cell(kind, text, number, statements, saved.get("attachments") or {})
