"""Puts a verdict into words. Hidden values are kept out here, and in `describing`."""

from collections.abc import Sequence
from textwrap import indent
from typing import NamedTuple

from labkit.checking.advice import ADVICE
from labkit.checking.calling import MAX_LEFT_OUT, MAX_PRINTED
from labkit.checking.check import Absence, Case, Check, Diagnosis, Facts, Finding, Outcome, Verdict
from labkit.checking.compare import objection
from labkit.checking.describing import describe_call, describe_difference
from labkit.checking.errors import locate
from labkit.running.left_out import STOPPED, Error


class Feedback(NamedTuple):
    headline: str  # what was seen, and its likely cause
    evidence: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.evidence])


def feedback(check: Check, verdict: Verdict, if_right: str = "") -> Feedback:
    if not verdict.failure:
        habit = [f"Take care: your function {verdict.habit}."] if verdict.habit else []
        return Feedback(if_right, (*habit, *_left_out(verdict.outcomes)))
    case, outcome, _, diagnosis = verdict.failure
    if outcome.absent and not diagnosis.id:
        return Feedback(_blank(case, outcome.absent))
    if not verdict.attempted:
        return Feedback(diagnosis.cause)
    headline, evidence = _explain(check, *verdict.failure)
    return Feedback(headline, (*evidence, *_left_out(verdict.outcomes)))


def _blank(case: Case, absence: Absence) -> str:
    if absence is Absence.MISSING:
        return f"Nothing is named {case.name}: its cell was deleted, or has not been run."
    return f"Replace the ... in {case.name} with your answer, and run that cell."


def _explain(
    check: Check, case: Case, outcome: Outcome, facts: Facts, diagnosis: Diagnosis
) -> Feedback:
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
        seen, evidence = describe_difference(check, case, outcome, secret)
    if case.args is not None and not outcome.stopped:
        call, inset = describe_call(check, case, secret), [f"  {line}" for line in evidence]
        evidence = [*inset, f"It was called as {call}"] if outcome.error else [call, *inset]
    if outcome.printed.strip() and not secret:
        more = " ..." if len(outcome.printed) > MAX_PRINTED else ""
        evidence += ["It printed:", indent(outcome.printed[:MAX_PRINTED].rstrip() + more, "  ")]
    findings = [one for one in facts.trace.findings[:3] if one.kind in ADVICE]
    if diagnosis.cause:  # beside a cause, only a line that is certain is worth giving
        findings = [one for one in findings if one.kind != "among"]
    quoted = dict.fromkeys(f"{_place(one)}:  {one.code}" for one in findings)
    if outcome.error and len(findings) == 1 and findings[0].code == outcome.error.code:
        quoted = {}
    cause = " ".join(
        filter(None, [diagnosis.cause, _traced(findings, facts.trace.right, diagnosis)])
    )
    return _join(diagnosis.seen or seen, cause, [*quoted, *evidence])


def _traced(findings: list[Finding], right: tuple[str, ...], diagnosis: Diagnosis) -> str:
    if not findings:
        return ""
    first = findings[0]
    before = f"Your {_listed(right[:4])} {'are' if right[1:] else 'is'} right. " if right else ""
    if first.kind == "among":
        return f"{before}It goes wrong between {_place(first)} and line {first.words[0]}."
    if first.kind == "first-wrong" or diagnosis.id != first.kind:
        return f"{before}It goes wrong in {_place(first)}." if first.kind != "never-moves" else ""
    told = dict.fromkeys(f"{_place(one)}: {advice_on(one)}" for one in findings)
    return f"{before}Look at {' Once that is mended, look at '.join(told)}"


def advice_on(finding: Finding) -> str:
    return ADVICE[finding.kind].format(*finding.words, "", "")


def _place(finding: Finding) -> str:
    return f"line {finding.line}" + (f" of {finding.inside}" if finding.inside else "")


def _listed(words: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _left_out(outcomes: list[Outcome]) -> tuple[str, ...]:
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


def _join(seen: str, cause: str, evidence: list[str]) -> Feedback:
    return Feedback(f"{seen} {cause}".strip(), tuple(evidence))


def _absent(case: Case, outcome: Outcome, facts: Facts) -> str:
    if facts.in_text_cell:
        return f"{case.name} is in a text cell, {facts.in_text_cell}, where nothing is run."
    if outcome.absent is Absence.OVERWRITTEN:
        where = facts.assigned_in or "one of your cells"
        return f"{case.name} is no longer a function: `{case.name} = ...` in {where} overwrote it."
    if outcome.absent is Absence.UNTOUCHED and facts.assigned_in:
        return f"You answered {case.name}, but a later ... in {facts.assigned_in} replaced it."
    return f"You defined {facts.lookalike}, but the check looks for {case.name}."
