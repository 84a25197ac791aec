"""Runs one submission's questions, with references standing in for what is already wrong."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice

from autograder.labs.prepare import PreparedLab
from autograder.sandbox.protocol import WireCase
from autograder.sandbox.session import Session
from labkit.checking.check import Check, Outcome
from labkit.checking.compare import passes, quirk
from labkit.checking.values import encode

_MAX_PLANS = 8

Plan = tuple[str, ...]  # the questions whose references are in place
WireCases = dict[tuple[str, bool], list[WireCase]]  # by question, and by whether they are hidden


@dataclass(frozen=True)
class Trial:
    """How a question's public cases went, or its hidden ones."""

    outcomes: list[Outcome]
    right: bool
    stand_ins: Plan = ()
    broken: Plan = ()  # the prerequisites known to be wrong at the time

    @property
    def stopped(self) -> bool:
        return any(outcome.stopped for outcome in self.outcomes)

    @property
    def usable(self) -> bool:
        return not any(outcome.stopped or outcome.absent for outcome in self.outcomes)


def wire_cases(lab: PreparedLab) -> WireCases:
    return {
        (check.id, hidden): [
            WireCase(case.name, encode(case.args), encode(case.given))
            for case in check.cases
            if case.hidden == hidden
        ]
        for check in lab.checks
        for hidden in (False, True)
    }


class Trials:
    def __init__(self, lab: PreparedLab, cases: WireCases, session: Session) -> None:
        self._lab, self._cases, self.session = lab, cases, session
        self._needs = {check.id: check.needs for check in lab.checks}
        self._quirky: set[str] = set()  # right, yet able to trip up what calls them
        self.failed: dict[str, Trial] = {}

    def best(self, check: Check, hidden: bool, first: Plan = ()) -> Trial:
        """The first plan that passes, or else the usual one. `first` suited the public cases."""
        broken = self.broken(check)
        # An answer may call more than it needs, as a loop that prints its accuracy does.
        doubtful = {*self.failed, *self._quirky.intersection(check.needs)}
        suspect = self._replaceable(check, {*broken, *doubtful})
        everything = self._replaceable(check, {*suspect, *check.needs})
        plans = list(dict.fromkeys([*islice(self._plans(broken), _MAX_PLANS), suspect]))
        if set(first) > set(broken):
            plans = [first]
        best = self._run(check, hidden, plans[0])
        if best.stopped and plans[0] != everything:
            # A right but slow prerequisite, one that plots on each call, must not cost this one.
            best = self._run(check, hidden, everything)
        elif best.usable and not best.right:
            for plan in plans[1:]:
                trial = self._run(check, hidden, plan)
                if trial.right or trial.stopped:
                    best = trial if trial.right else best
                    break
        if not best.right:
            self.failed[check.id] = best
        elif not hidden and quirk(check, check.cases[0], best.outcomes[0]):
            self._quirky.add(check.id)
        return replace(best, broken=broken)

    def broken(self, check: Check) -> Plan:
        """The prerequisites that failed, or that call one that did."""
        needs = self._replaceable(check, check.needs)
        return tuple(need for need in needs if self.failed.keys() & {need, *self._needs[need]})

    def _replaceable(self, check: Check, questions: Collection[str]) -> Plan:
        """Those that the answer could call, and that have a reference."""
        others = (id for id in self._needs if id in questions and id != check.id)
        return tuple(id for id in others if check.parameters and self._lab.references(id))

    def _plans(self, broken: Plan) -> Iterator[Plan]:
        """References for all that is broken, then for less and less of it.

        A student who swaps two parameters usually swaps them in the call as well. That call is
        right with their own function and wrong with ours.
        """
        keepable = [need for need in broken if need not in self.failed or self.failed[need].usable]
        for count in dict.fromkeys([0, len(keepable), *range(1, len(keepable))]):
            for kept in combinations(keepable, count):
                yield tuple(need for need in broken if need not in kept)

    def _run(self, check: Check, hidden: bool, plan: Plan) -> Trial:
        references = {n: f for need in plan for n, f in self._lab.references(need).items()}
        outcomes = self.session.run_cases(self._cases[check.id, hidden], hidden, references)
        cases = (case for case in check.cases if case.hidden == hidden)
        right = all(all(passes(check, *pair)) for pair in zip(cases, outcomes, strict=True))
        return Trial(outcomes, right, plan)
