"""Picks the cells that show an answer to a person, with the lines at fault."""

from autograder.intake.notebooks import Cell, definitions
from autograder.judging.result import Code
from labkit.checking.check import Check, Verdict

MAX_CHARACTERS = 8000


def excerpts(check: Check, verdict: Verdict, cells: list[Cell]) -> tuple[Code, ...]:
    """The answer's own cell comes first."""
    faults: dict[Cell, set[int]] = {}
    for name in check.names:
        if cell := _defining(name, cells):
            faults.setdefault(cell, set())
    if failure := verdict.failure:
        for finding in failure.facts.trace.findings:
            if cell := _defining(finding.inside or failure.case.name, cells):
                faults.setdefault(cell, set()).add(finding.line)
        error = failure.outcome.error
        for cell in cells if error and not failure.facts.trace.findings else ():
            if error and cell.label == error.file:
                faults.setdefault(cell, set()).add(error.line)
    return tuple(Code(c.label, c.source[:MAX_CHARACTERS], tuple(sorted(faults[c]))) for c in faults)


def _defining(name: str, cells: list[Cell]) -> Cell | None:
    """The last cell that sets the name at its top level, or else at all."""
    naming = [cell for cell in reversed(cells) if cell.is_code and name in cell.source]
    starts = (f"\ndef {name}", f"\n{name}")
    top = [cell for cell in naming if any(start in f"\n{cell.source}" for start in starts)]
    return next((cell for cell in top + naming if definitions(cell.source, name)), None)
