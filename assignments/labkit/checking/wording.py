"""Writes the message about one failed case. Hidden values are kept out here, and only here."""

from textwrap import indent
from typing import Any

import numpy as np

from labkit.checking.calling import MAX_LEFT_OUT, MAX_PRINTED
from labkit.checking.check import Case, Check, Facts, Outcome
from labkit.checking.compare import numbers_of, objection, right_parts, split
from labkit.checking.errors import locate
from labkit.checking.patterns import Diagnosis
from labkit.checking.values import describe, show
from labkit.running.left_out import STOPPED, Error

NOT_ATTEMPTED = "Not attempted."


def not_attempted(case: Case, outcome: Outcome, begun: bool) -> str:
    if outcome.absent == "missing":
        reason = f"Nothing is named {case.name}: its cell was deleted, or has not been run."
    else:
        reason = f"Replace the ... in {case.name} with your answer, and run that cell."
    return reason if begun else f"{NOT_ATTEMPTED} {reason}"


def explain(check: Check, case: Case, outcome: Outcome, facts: Facts, diagnosis: Diagnosis) -> str:
    """What was seen and its likely cause, then the evidence."""
    secret = case.hidden or outcome.secret
    if (error := outcome.error) and error.package:
        seen = f"{case.name} gets its value from {error.package}, which the grader does not have."
        return _join(seen, diagnosis.cause, [*filter(None, [error.code])])
    if error and error.earlier:
        seen = f"{case.name} depends on code that the grader cannot run, in {locate(error)}."
        return _join(seen, diagnosis.cause, quote(error, secret))
    if outcome.absent:
        return _join(_absent(case, outcome, facts), diagnosis.cause, [])
    if outcome.stopped:
        seen, evidence = f"{case.name} {outcome.stopped}, and was stopped.", []
    elif outcome.error:
        where = f" in {locate(outcome.error)}" if outcome.error.line else ""
        seen, evidence = f"{case.name} stopped with an error{where}.", quote(outcome.error, secret)
    elif wrong := objection(case, outcome.value):
        seen, evidence = wrong.seen, [] if secret else wrong.detail.splitlines()
    else:
        seen, evidence = _difference(check, case, outcome, secret)
    if case.args is not None and not outcome.stopped:
        call, inset = _call(check, case, secret), [f"  {line}" for line in evidence]
        evidence = [*inset, f"It was called as {call}"] if outcome.error else [call, *inset]
    if outcome.printed.strip() and not secret:
        more = " ..." if len(outcome.printed) > MAX_PRINTED else ""
        evidence += ["It printed:", indent(outcome.printed[:MAX_PRINTED].rstrip() + more, "  ")]
    return _join(diagnosis.seen or seen, diagnosis.cause, evidence)


def write_it_with(packages: tuple[str, ...]) -> str:
    return (
        f"This lab asks for {' and '.join(packages)}: work the value out with that. Other packages "
        "may print and plot. If it is a file of your own, hand that in too."
    )


def left_out(outcomes: list[Outcome]) -> tuple[str, ...]:
    """A note on each line that was left out in any of the calls."""
    notes: dict[tuple[str, int], str] = {}
    for outcome in outcomes:
        for error in outcome.left_out:
            notes.setdefault((error.file, error.line), left_out_note(error, outcome.secret))
    return tuple(notes.values())[:MAX_LEFT_OUT]


def left_out_note(error: Error, secret: bool = False) -> str:
    if error.type == STOPPED and not secret:
        return f"{locate(error)} {error.text}, and was left out: {error.code}"
    cause = (
        f"the grader does not have {error.package}" if error.package else quote(error, secret)[-1]
    )
    return (
        f"Left out {locate(error) or 'a line'}: {'  ->  '.join(filter(None, [error.code, cause]))}"
    )


def quote(error: Error, secret: bool = False) -> list[str]:
    """The student's line, and under it the error."""
    return [*filter(None, [error.code]), error.type if secret else str(error)]


def wrong_part(check: Check, case: Case, outcome: Outcome) -> int:
    """The first part that is wrong."""
    if case.rule or not outcome.returned:
        return 0
    return [*right_parts(check, case, outcome.value), False].index(False) % len(check.parts)


def has_right_form(check: Check, case: Case, outcome: Outcome) -> bool:
    """Whether every part has the right type and shape."""
    values, expected = split(check, outcome.value), split(check, case.expected)
    if case.rule or values is None or expected is None:
        return bool(case.rule)
    return all(
        np.shape(got) == np.shape(numbers_of(part, wanted))  # type: ignore[arg-type]
        if (got := numbers_of(part, value)) is not None
        else False
        for part, value, wanted in zip(check.parts, values, expected, strict=True)
    )


def _join(seen: str, cause: str, evidence: list[str]) -> str:
    return "\n".join([f"{seen} {cause}".strip(), *evidence])


def _absent(case: Case, outcome: Outcome, facts: Facts) -> str:
    if facts.in_text_cell:
        return f"{case.name} is in a text cell, {facts.in_text_cell}, where nothing is run."
    if outcome.absent == "overwritten":
        where = facts.assigned_in or "one of your cells"
        return f"{case.name} is no longer a function: `{case.name} = ...` in {where} overwrote it."
    if outcome.absent == "untouched" and facts.assigned_in:
        return f"You answered {case.name}, but a later ... in {facts.assigned_in} replaced it."
    return f"You defined {facts.lookalike}, but the check looks for {case.name}."


def _difference(check: Check, case: Case, outcome: Outcome, secret: bool) -> tuple[str, list[str]]:
    values = split(check, outcome.value)
    if values is None or outcome.value is None:
        names = ", ".join(part.name for part in check.parts)
        got = describe(outcome.value, secret)
        return f"{case.name} gives {got}, but it should give {names}.", []
    index = wrong_part(check, case, outcome)
    part, value = check.parts[index], values[index]
    expected = (split(check, case.expected) or [])[index]
    got_numbers, wanted = numbers_of(part, value), numbers_of(part, expected)
    if got_numbers is None or wanted is None or got_numbers.shape != wanted.shape:
        got = describe(value, secret)
        return f"{part.name} is {got}, but it should be {describe(expected)}.", []
    if not np.isfinite(got_numbers).all():
        seen = f"{part.name} holds nan or inf."
    elif wanted.size == 1:
        seen = f"{part.name} has the wrong value."
    else:
        seen = f"{part.name} has the right shape, but wrong values."
    if secret or part.any_values:
        return seen, []
    return seen, [f"yours     {show(value)}", f"expected  {show(expected)}"]


def _call(check: Check, case: Case, secret: bool) -> str:
    """The call, with the arguments that are small enough to work through by hand."""
    named = list(zip(check.parameters, case.args or (), strict=False))
    call = f"{case.name}({', '.join(name for name, _ in named)})"
    arrays = [(name, value) for name, value in named if np.ndim(value)]
    if arrays:
        name, largest = max(arrays, key=lambda pair: np.size(pair[1]))
        call += f" with {name} of shape {np.shape(largest)}"
    if secret:
        return f"{call}, on a hidden case" if case.hidden else call
    return "\n".join([call, *(f"  {name} = {show(value)}" for name, value in _small(named))])


def _small(named: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """All the arguments if all are short, or else only the plain numbers."""
    if all(np.size(value) <= 12 for _, value in named):
        return named
    return [(name, value) for name, value in named if not np.ndim(value)]
