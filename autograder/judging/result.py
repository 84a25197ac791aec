"""A submission as it was judged."""

from dataclasses import dataclass, field
from enum import Enum

from autograder.settings import Settings, Visibility
from labkit.checking.advice import ADVICE
from labkit.checking.check import Check, Verdict
from labkit.checking.wording import Feedback, advice_on, feedback

MAX_MESSAGE = 2500


class Status(Enum):
    GRADED = "graded"
    UNREADABLE = "unreadable"
    GRADER_ERROR = "grader error"


@dataclass(frozen=True)
class Code:
    """A cell that holds an answer, or a helper that is at fault in one."""

    cell: str
    source: str
    at_fault: tuple[int, ...] = ()  # its lines, from 1


@dataclass(frozen=True)
class Mark:
    id: str
    title: str
    score: float
    max_score: float
    right: bool
    attempted: bool
    feedback: Feedback
    visibility: Visibility
    mistake: str = ""
    cause: str = ""  # the part of the feedback that all who make this mistake share
    public_feedback: Feedback = Feedback("")
    public_mistake: str = ""
    code: tuple[Code, ...] = ()


@dataclass(frozen=True)
class Result:
    marks: list[Mark]
    file: str = ""
    notes: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    concerns: list[str] = field(default_factory=list)  # why a person should look at it
    status: Status = Status.GRADED
    cause: str = ""


def mark(
    check: Check,
    settings: Settings,
    verdict: Verdict,
    in_public: Verdict,
    notes: list[str],
    code: tuple[Code, ...],
) -> Mark:
    earned = round(check.points * check.earned(verdict.passed), 2)
    passed = "Has the right form." if check.form_only else "Passed."
    return Mark(
        check.id,
        check.title,
        check.points if verdict.right else earned,
        check.points,
        verdict.right,
        verdict.attempted,
        _worded(check, verdict, "Right, on the hidden cases too.", notes),
        visibility(check, settings),
        verdict.mistake,
        _cause(verdict),
        _worded(check, in_public, passed, []),
        in_public.mistake,
        code,
    )


def _cause(verdict: Verdict) -> str:
    if not verdict.failure:
        return ""
    traced = (advice_on(one) for one in verdict.failure.facts.trace.findings if one.kind in ADVICE)
    return verdict.failure.diagnosis.cause or next(traced, "")


def _worded(check: Check, verdict: Verdict, if_right: str, notes: list[str]) -> Feedback:
    headline, evidence = feedback(check, verdict, if_right)
    if not verdict.attempted:
        return Feedback(f"Not attempted. {headline}")
    lines = "\n".join(evidence)[:MAX_MESSAGE].splitlines()
    return Feedback(headline[:MAX_MESSAGE], (*lines, *notes))


def without_marks(checks: list[Check], status: Status, cause: str) -> Result:
    marks = [
        Mark(c.id, c.title, 0, c.points, False, False, Feedback("Not graded."), "visible")
        for c in checks
    ]
    return Result(marks, concerns=[cause], status=status, cause=cause)


def visibility(check: Check, settings: Settings) -> Visibility:
    """A guessable answer is never shown sooner than the others."""
    order = ("visible", "after_due_date", "after_published", "hidden")
    if check.guessable:
        return max(settings.hidden_results, settings.guessable_results, key=order.index)
    return settings.hidden_results


def summary(result: Result) -> str:
    """What concerns the whole submission."""
    if result.cause:
        return result.cause
    return "\n".join([f"Graded {result.file}.", *result.notes])
