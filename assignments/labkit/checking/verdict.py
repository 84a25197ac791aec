"""From an answer's outcomes to its marks and its diagnosis."""

import re
from dataclasses import replace

import numpy as np

from labkit.checking import compare
from labkit.checking.advice import MISLEADING, SLIPS, VAGUE
from labkit.checking.check import (
    Absence,
    Check,
    Diagnosis,
    Facts,
    Failure,
    KnownMistake,
    Outcome,
    Verdict,
)
from labkit.checking.errors import TOO_SLOW, family, is_own
from labkit.checking.patterns import recognise
from labkit.running.left_out import OUT_OF_TIME, Error

NOTHING = Diagnosis()
CONSTANT = Diagnosis(
    "constant-answer", "It gives the same value for any input. Work it out from the arguments."
)


def assess(check: Check, outcomes: list[Outcome], facts: Facts) -> Verdict:
    """`facts` are about the answer of `first_failure`, and are only read if there is one."""
    passed = [compare.passes(check, *pair) for pair in zip(check.cases, outcomes, strict=True)]
    failed = [index for index, slots in enumerate(passed) if not all(slots)]
    if not failed:
        return Verdict(passed, outcomes)
    if crashed := _as_crashed(outcomes):
        return assess(check, crashed, facts)
    shown = min(failed, key=lambda index: _priority(check, outcomes, index))
    case, outcome = check.cases[shown], outcomes[shown]
    with np.errstate(all="ignore"):
        constant = compare.constant_parts(check, outcomes)
        diagnosis, known = _diagnose(check, outcomes, facts, failed, shown, all(constant))
    # A constant that happens to be right on some case earns nothing there.
    passed = [[ok and not lucky for ok, lucky in zip(s, constant, strict=False)] for s in passed]
    # Nor does a function earn anything if it fails a public case that carries no marks itself.
    if check.parameters and any(
        not (check.cases[i].hidden or check.cases[i].weight) for i in failed
    ):
        passed = [[False] * len(slots) for slots in passed]
    if known:
        diagnosis = diagnosis._replace(id=known.id, cause=known.explanation)
    blank = outcome.absent and all(other.absent == outcome.absent for other in outcomes)
    attempted = not (known.untouched if known else blank and not diagnosis.id)
    return Verdict(passed, outcomes, Failure(case, outcome, facts, diagnosis), attempted)


def _as_crashed(outcomes: list[Outcome]) -> list[Outcome]:
    """A line that fails in every call, and not only on the grader, is part of a wrong answer."""
    errors = [next(filter(is_own, outcome.left_out), None) for outcome in outcomes]
    if not all(errors) or len({error.line for error in errors if error}) > 1:
        return []
    pairs = zip(outcomes, errors, strict=True)
    return [replace(outcome, value=None, error=error, left_out=()) for outcome, error in pairs]


def is_traceable(check: Check, verdict: Verdict) -> bool:
    """Whether there is a line to find: a function ran, and its source does not give the cause."""
    if not (verdict.failure and verdict.attempted and check.parameters) or check.cases[0].rule:
        return False
    _, outcome, facts, _ = verdict.failure
    return not any(one.stopped for one in verdict.outcomes) and not _from_source(
        check, outcome, facts
    )


def is_declared(check: Check, verdict: Verdict) -> bool:
    return any(mistake.id == verdict.mistake for mistake in check.mistakes)


def first_failure(check: Check, outcomes: list[Outcome]) -> int | None:
    """The case that the message will be about."""
    pairs = enumerate(zip(check.cases, outcomes, strict=True))
    failed = [index for index, pair in pairs if not all(compare.passes(check, *pair))]
    return min(failed, key=lambda index: _priority(check, outcomes, index), default=None)


def _priority(check: Check, outcomes: list[Outcome], index: int) -> tuple[bool, bool, bool]:
    """A case whose values may be shown, then an error, then a wrong type or shape."""
    case, outcome = check.cases[index], outcomes[index]
    return case.hidden, outcome.returned, compare.has_right_form(check, case, outcome)


def _diagnose(
    check: Check,
    outcomes: list[Outcome],
    facts: Facts,
    failed: list[int],
    shown: int,
    constant: bool,
) -> tuple[Diagnosis, KnownMistake | None]:
    """The general diagnosis, and the declared mistake if this is one."""
    errors = [outcomes[index].error for index in failed]
    certain = _from_source(check, outcomes[shown], facts)
    general = certain or _from_outcomes(check, outcomes, failed, shown, errors)
    slip = next((one.kind for one in facts.trace.findings if one.kind in SLIPS), "")
    for mistake in check.mistakes if not certain else ():
        # Behaviour shows only the effect. The source has to agree on the cause.
        if compare.shows(check, mistake, outcomes) and (mistake.by_size or slip not in MISLEADING):
            return general or NOTHING, mistake
    if not general and outcomes[shown].returned:
        general = CONSTANT if constant else _from_habits(check, outcomes[shown], facts)
    general = general or NOTHING
    part = compare.wrong_part(check, check.cases[shown], outcomes[shown])
    signs = [f"{general.id} {check.parts[part].name} {error or ''}" for error in errors]
    for mistake in check.mistakes:
        if mistake.id == general.id or (
            mistake.like and all(re.search(mistake.like, sign) for sign in signs)
        ):
            return general, mistake
    for finding in facts.trace.findings[:1]:
        weak = ("first-wrong", "among", *(VAGUE if outcomes[shown].error else ()))
        if finding.kind not in weak or not general.id:
            # What was found in the source outweighs what the values suggest.
            return Diagnosis(finding.kind, "", general.seen), None
    return general, None


def _from_source(check: Check, outcome: Outcome, facts: Facts) -> Diagnosis | None:
    """Causes that the code itself shows, whatever it returned."""
    if (error := outcome.error) and error.package:
        return Diagnosis("missing-import", _write_it_with(check.lab.packages))
    if error and error.earlier:
        return Diagnosis(family(error).id, family(error).cause)
    if outcome.stopped == OUT_OF_TIME:
        return Diagnosis(TOO_SLOW.id, TOO_SLOW.cause)
    if facts.in_text_cell:
        return Diagnosis("in-text-cell", "Make that a code cell, and run it.")
    if outcome.absent is Absence.OVERWRITTEN:
        return Diagnosis("overwritten", "Give that variable another name, and run all again.")
    if outcome.absent is Absence.UNTOUCHED and facts.assigned_in:
        return Diagnosis("overwritten", "Delete that leftover, and run all again.")
    if outcome.absent and facts.lookalike:
        return Diagnosis("misnamed", "The spelling and the capitals have to match.")
    if outcome.absent or outcome.stopped:
        return NOTHING
    if signature := _from_signature(check, outcome, facts):
        return signature
    if facts.borrowed and (unused := facts.ignored(check)):
        return _borrowing(facts, f"and never uses its own argument {unused}")
    return None


def _from_signature(check: Check, outcome: Outcome, facts: Facts) -> Diagnosis | None:
    mine, asked = (
        [name.lower() for name in names] for names in (facts.parameters, check.parameters)
    )
    shifted = mine[: len(asked)] != asked and set(asked) <= set(mine)
    listed = ", ".join(check.parameters)
    if shifted and len(mine) == len(asked):
        return Diagnosis("argument-order", f"Its parameters should be in this order: {listed}.")
    error = outcome.error
    if shifted or (error and not error.line and family(error).id == "wrong-arguments"):
        return Diagnosis("argument-count", f"Its parameters should be just these: {listed}.")
    return None


def _from_outcomes(
    check: Check, outcomes: list[Outcome], failed: list[int], shown: int, errors: list[Error | None]
) -> Diagnosis | None:
    case, outcome = check.cases[shown], outcomes[shown]
    if outcome.error:
        known = family(outcome.error)
        agreed = all(error and family(error) == known for error in errors)
        return Diagnosis(known.id if agreed else "", known.cause)
    if not all(other.returned for other in outcomes):
        return None
    if case.rule and outcome.value is not None:
        objections = [compare.objection(check.cases[i], outcomes[i].value) for i in failed]
        named = {wrong.mistake if wrong else "" for wrong in objections}
        return Diagnosis(named.pop(), "") if len(named) == 1 and "" not in named else None
    if case.args is None:
        return None
    part = compare.wrong_part(check, case, outcome)
    return recognise(check, [other.value for other in outcomes], shown, part)


def _from_habits(check: Check, outcome: Outcome, facts: Facts) -> Diagnosis | None:
    """Likely causes of wrong values that follow no pattern."""
    if outcome.skipped_given and not check.cases[0].rule:
        given = next(iter(check.cases[0].given), "")
        cause = f"It never calls {given}, through which the check fixes the starting point."
        return Diagnosis("own-start", cause)
    if unused := facts.ignored(check):
        return Diagnosis("argument-ignored", f"It never uses the {unused} that is passed in.")
    return _borrowing(facts, "where it should work from its arguments") if facts.borrowed else None


def _borrowing(facts: Facts, rest: str) -> Diagnosis:
    return Diagnosis(
        "global-name",
        f"It reads {facts.borrowed[0]} from outside the function, a global variable, {rest}. "
        "The checks pass in other data than the notebook holds.",
    )


def _write_it_with(packages: tuple[str, ...]) -> str:
    return (
        f"This lab asks for {' and '.join(packages)}: work the value out with that. Other packages "
        "may print and plot. If it is a file of your own, hand that in too."
    )
