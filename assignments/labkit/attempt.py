"""Runs a check on a namespace in this process. The otter test files call this."""

import json
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from labkit.checking.calling import outcomes_of
from labkit.checking.check import (
    Case,
    Check,
    Facts,
    KnownMistake,
    Outcome,
    Part,
    Quantity,
    Terms,
    Verdict,
)
from labkit.checking.compare import quirk
from labkit.checking.inspection import examine
from labkit.checking.values import decode, encode
from labkit.checking.verdict import assess, first_failure, is_declared, is_traceable
from labkit.checking.wording import feedback
from labkit.running.deadline import OutOfTime, deadline
from labkit.running.left_out import OUT_OF_TIME, Error, Namespace
from labkit.running.live import as_graded
from labkit.tracing.tracer import trace

# Far finer than any tolerance, and coarse enough to be the same on every machine.
_DIGITS = 8
# A check in the notebook has to feel instant. The server searches for longer.
_SEARCH_SECONDS = 0.16
# The grader runs more cases, and its machine may be the slower one.
SHARE_OF_LIMITS = 0.5


def attempt(check: Check, namespace: Namespace) -> Verdict:
    terms, facts = check.lab, Facts()
    with as_graded(namespace, terms.packages, terms.statement_seconds * SHARE_OF_LIMITS):
        try:
            with deadline(terms.question_seconds * SHARE_OF_LIMITS):
                outcomes = outcomes_of(namespace, check.cases, terms.names)
        except OutOfTime:
            outcomes = [Outcome(stopped=OUT_OF_TIME)] * len(check.cases)
        if (index := first_failure(check, outcomes)) is not None:
            case = check.cases[index]
            facts = examine(namespace, case.name, terms.names, case.args is not None)
        verdict = assess(check, outcomes, facts)
        if is_traceable(check, verdict):
            found = trace(check.public(), namespace, _SEARCH_SECONDS, is_declared(check, verdict))
            verdict = assess(check, outcomes, replace(facts, trace=found))
        habit = _habit(check, namespace, outcomes[0]) if verdict.right else ""
    return replace(verdict, habit=habit)


def _habit(check: Check, namespace: Namespace, outcome: Outcome) -> str:
    """Something in a function that passes which the hidden cases or its callers may trip on."""
    if not check.parameters:
        return ""
    if unused := examine(namespace, check.names[0], check.lab.names, True).ignored(check):
        return f"never uses its argument {unused}"
    return "" if check.cases[0].rule else quirk(check, check.cases[0], outcome)


class StoredCheck:
    """A check inside a test file. Otter loads the file afresh for each run of it."""

    def __init__(self, text: str, rules: Namespace) -> None:
        self._text, self._rules = text, rules
        self.verdict: Verdict | None = None

    @cached_property
    def _check(self) -> Check:
        return self.load()

    def load(self) -> Check:
        data = _tupled(json.loads(self._text))
        data["lab"] = Terms(**_tupled(data["lab"]))
        data["parts"] = tuple(Part(**part) for part in data["parts"])
        data["cases"] = [
            Case(**decode(case) | {"rule": self._rules.get(case["dict"]["rule"])})
            for case in data["cases"]
        ]
        data["mistakes"] = [
            KnownMistake(**mistake | {"variants": _load_variants(mistake["variants"])})
            for mistake in data["mistakes"]
        ]
        data["quantities"] = [Quantity(**decode(one)) for one in data["quantities"]]
        return Check(**data)

    def require(self, namespace: Namespace, case: int, slot: int) -> None:
        """Fails with the one message that all cases together give."""
        self.verdict = self.verdict or attempt(self._check, namespace)
        if not self.verdict.passed[case][slot]:
            # Without the newline, otter would strip a final quote.
            raise AssertionError(f"{feedback(self._check, self.verdict)}\n")


def _tupled(data: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(item) if isinstance(item, list) else item for key, item in data.items()}


def store(check: Check) -> str:
    """The check as ASCII JSON, a line for each case, mistake and quantity."""
    head = asdict(replace(check, cases=[], mistakes=[], quantities=[]))
    del head["cases"], head["mistakes"], head["quantities"]
    quantities = [encode(vars(one), _DIGITS) for one in check.quantities]
    cases = [
        encode(
            vars(case) | {"rule": case.rule.__name__ if case.rule else "", "shortcut": {}}, _DIGITS
        )
        for case in check.cases
    ]
    mistakes = [vars(one) | {"variants": _store_variants(one.variants)} for one in check.mistakes]
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in head.items()]
    for key, items in (("cases", cases), ("mistakes", mistakes), ("quantities", quantities)):
        lines.append(f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]")
    return "{\n" + ",\n".join(lines) + "\n}"


def _store_variants(variants: list[list[Outcome]]) -> list[list[Any]]:
    return [
        [
            {"raises": [o.error.type, o.error.text]}
            if o.error
            else {"gives": encode(o.value, _DIGITS)}
            for o in run
        ]
        for run in variants
    ]


def _load_variants(variants: list[list[Any]]) -> list[list[Outcome]]:
    return [
        [
            Outcome(decode(o["gives"])) if "gives" in o else Outcome(None, Error(*o["raises"]))
            for o in run
        ]
        for run in variants
    ]
