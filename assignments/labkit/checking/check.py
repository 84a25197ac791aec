"""The records that a check is made of, and the records of what an answer did."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, NamedTuple

from labkit.running.left_out import Error

PUBLIC_SHARE = 0.25


@dataclass(frozen=True)
class Part:
    """One of the values that an answer gives."""

    name: str
    loose: bool = False  # axes of length 1 do not matter: 0.5, [0.5] and [[0.5]] all pass
    any_values: bool = False  # only the shape matters, and that the numbers are finite
    tolerance: float = 1e-5


@dataclass(frozen=True)
class Case:
    """One call of a function, or one look at a variable (then `args` is None)."""

    args: tuple[Any, ...] | None = None
    expected: Any = None  # left out, it is what the reference returns
    rule: Callable[[Any, "Case"], None] | None = None  # for a question with many right answers
    given: dict[str, Any] = field(default_factory=dict)  # functions replaced by a fixed result
    weight: float = 1
    name: str = ""  # left out, it is the question's first name
    hidden: bool = False
    # Like `given`, but only to save the grader time: an answer that fails with it is run without.
    shortcut: dict[str, Any] = field(default_factory=dict)


class Wrong(Exception):
    """Raised by a rule. `detail` may quote values: it is shown for public cases only."""

    def __init__(self, seen: str, mistake: str = "", detail: str = "") -> None:
        super().__init__(seen)
        self.seen, self.mistake, self.detail = seen, mistake, detail


class Absence(Enum):
    """Why there is nothing to check under a name."""

    MISSING = "missing"
    UNTOUCHED = "untouched"
    OVERWRITTEN = "overwritten"  # a function's name holds something else


@dataclass(frozen=True)
class Outcome:
    """What an answer did on one case."""

    value: Any = None
    error: Error | None = None
    absent: Absence | None = None
    stopped: str = ""  # why the grader ended it, such as "ran out of time"
    printed: str = ""
    skipped_given: bool = False
    changed: tuple[int, ...] = ()  # the positions of the arguments that it changed in place
    left_out: tuple[Error, ...] = ()  # the statements that failed, or used what was left out
    secret: bool = False  # the code had held a hidden case, so nothing that it wrote is shown

    @property
    def returned(self) -> bool:
        return not (self.error or self.absent or self.stopped)


@dataclass(frozen=True)
class Quantity:
    """A value that the solution passes through, on each of the first public cases."""

    names: list[str]  # that the solution gives it, in lower case
    values: list[Any]
    moves: bool = False  # it is where something starts that changes from round to round


@dataclass(frozen=True)
class Finding:
    kind: str  # a key of `advice.ADVICE`
    line: int
    code: str
    inside: str = ""  # the helper that the line is in
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trace:
    findings: tuple[Finding, ...] = ()
    right: tuple[str, ...] = ()  # the variables that are right up to there


@dataclass(frozen=True)
class Facts:
    """What is known of an answer's source."""

    lookalike: str = ""
    parameters: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    borrowed: tuple[str, ...] = ()  # data that it reads from the notebook
    assigned_in: str = ""
    in_text_cell: str = ""  # the text cell that holds the answer, which is therefore never run
    trace: Trace = Trace()

    def ignored(self, check: "Check") -> str:
        """The first argument that the check passes and the answer never reads."""
        passed = self.parameters[: len(check.parameters)]
        return next((name for name in passed if name in self.unused), "")


@dataclass(frozen=True)
class KnownMistake:
    """A declared mistake, with the outcomes of its wrong code but never the code."""

    id: str
    explanation: str
    like: str
    by_shape: bool
    untouched: bool
    variants: list[list[Outcome]]
    by_size: bool = False  # a wrong size is what mends its own code


@dataclass(frozen=True)
class Terms:
    """What holds for all of a lab's questions, in the notebook as on the grader."""

    names: tuple[str, ...]  # of all its answers
    packages: tuple[str, ...]  # as they are imported
    question_seconds: float
    statement_seconds: float
    handed_out: tuple[str, ...] = ()  # the functions that come with the notebook


@dataclass(frozen=True)
class Check:
    """One question, ready to be run. Its public cases come first."""

    id: str
    number: int
    title: str
    points: float
    names: tuple[str, ...]
    parameters: tuple[str, ...]
    parts: tuple[Part, ...]
    cases: list[Case]
    mistakes: list[KnownMistake]
    needs: tuple[str, ...]
    hints: tuple[str, ...]
    guessable: bool
    lab: Terms
    quantities: list[Quantity] = field(default_factory=list)

    @property
    def form_only(self) -> bool:
        """Whether the public cases say nothing of its being right."""
        weighed = any(case.weight for case in self.cases if not case.hidden)
        return self.guessable or not (weighed or self.parameters)

    def public(self) -> "Check":
        cases = [case for case in self.cases if not case.hidden]
        mistakes = [
            replace(mistake, variants=[variant[: len(cases)] for variant in mistake.variants])
            for mistake in self.mistakes
        ]
        return replace(self, cases=cases, mistakes=mistakes)

    def shares(self) -> list[float]:
        """The fraction of the question's points that each case carries."""
        weights = {
            hidden: sum(case.weight for case in self.cases if case.hidden == hidden)
            for hidden in (False, True)
        }
        public = PUBLIC_SHARE if weights[False] else 0
        return [
            case.weight / (weights[case.hidden] or 1) * (1 - public if case.hidden else public)
            for case in self.cases
        ]

    def earned(self, passed: list[list[bool]]) -> float:
        pairs = zip(self.shares(), passed, strict=False)
        return sum(share * sum(slots) / len(slots) for share, slots in pairs)

    def slots(self, case: Case) -> int:
        """Into how many equal marks a case is split: one for each value that is compared."""
        return 1 if case.rule or self.parts[0].any_values else len(self.parts)


class Diagnosis(NamedTuple):
    id: str = ""
    cause: str = ""
    seen: str = ""  # a sharper account than "the values are wrong"


class Failure(NamedTuple):
    """The one failed case that the feedback is about."""

    case: Case
    outcome: Outcome
    facts: Facts
    diagnosis: Diagnosis


@dataclass(frozen=True)
class Verdict:
    """All that was found. `wording` alone turns it into sentences."""

    passed: list[list[bool]]  # for each case, for each of its slots
    outcomes: list[Outcome]
    failure: Failure | None = None
    attempted: bool = True
    habit: str = ""  # of a right answer: something that its callers may trip on

    @property
    def right(self) -> bool:
        return not self.failure

    @property
    def mistake(self) -> str:
        return self.failure.diagnosis.id if self.failure and self.attempted else ""
