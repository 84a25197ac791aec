"""Runs a check on a namespace in this process. The otter test files call this."""

import json
from dataclasses import asdict, replace
from typing import Any

from labkit.checking.calling import Namespace, outcomes_of
from labkit.checking.check import Case, Check, Error, Facts, KnownMistake, Outcome, Part, Verdict
from labkit.checking.inspection import examine
from labkit.checking.slips import find_slip
from labkit.checking.values import decode, encode
from labkit.checking.verdict import assess, first_failure, wants_slip

# Far finer than any tolerance, and coarse enough to be the same on every machine.
_DIGITS = 8
# A check in the notebook has to feel instant. The server searches for longer.
_SEARCH_SECONDS = 0.07


def attempt(check: Check, namespace: Namespace) -> Verdict:
    outcomes, facts = outcomes_of(namespace, check.cases, check.lab_names), Facts()
    if (index := first_failure(check, outcomes)) is not None:
        case = check.cases[index]
        facts = examine(namespace, case.name, check.lab_names, case.args is not None)
        if wants_slip(check, outcomes, facts):
            facts = replace(facts, slip=find_slip(check, namespace, _SEARCH_SECONDS))
    return assess(check, outcomes, facts)


class StoredCheck:
    """A check inside a test file. Otter loads the file afresh for each run of it."""

    def __init__(self, text: str, rules: Namespace) -> None:
        self._text, self._rules = text, rules
        self._verdict: Verdict | None = None

    def load(self) -> Check:
        data = json.loads(self._text)
        data = {key: tuple(item) if isinstance(item, list) else item for key, item in data.items()}
        data["parts"] = tuple(Part(**part) for part in data["parts"])
        data["cases"] = [
            Case(**decode(case) | {"rule": self._rules.get(case["dict"]["rule"])})
            for case in data["cases"]
        ]
        data["mistakes"] = [
            KnownMistake(**mistake | {"variants": _load_variants(mistake["variants"])})
            for mistake in data["mistakes"]
        ]
        return Check(**data)

    def require(self, namespace: Namespace, case: int, slot: int) -> None:
        """Fails with the one message that all cases together give."""
        self._verdict = self._verdict or attempt(self.load(), namespace)
        if not self._verdict.passed[case][slot]:
            raise AssertionError(f"{self._verdict.message}\n")  # otter strips a final quote


def store(check: Check) -> str:
    """The check as ASCII JSON, a line for each case and each mistake."""
    head = asdict(replace(check, cases=[], mistakes=[]))
    del head["cases"], head["mistakes"]
    cases = [
        encode(vars(case) | {"rule": case.rule.__name__ if case.rule else ""}, _DIGITS)
        for case in check.cases
    ]
    mistakes = [vars(one) | {"variants": _store_variants(one.variants)} for one in check.mistakes]
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in head.items()]
    for key, items in (("cases", cases), ("mistakes", mistakes)):
        lines.append(f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]")
    return "{\n" + ",\n".join(lines) + "\n}"


def _store_variants(variants: list[list[Outcome]]) -> list[list[Any]]:
    return [
        [{"raises": o.error.type} if o.error else {"gives": encode(o.value, _DIGITS)} for o in run]
        for run in variants
    ]


def _load_variants(variants: list[list[Any]]) -> list[list[Outcome]]:
    return [
        [
            Outcome(decode(o["gives"])) if "gives" in o else Outcome(None, Error(o["raises"]))
            for o in run
        ]
        for run in variants
    ]
