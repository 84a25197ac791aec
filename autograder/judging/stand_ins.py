"""Runs a question's cases, with references standing in for prerequisites that are wrong."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import combinations, islice
from typing import NamedTuple

from autograder.judging.references import lent
from autograder.labs.prepare import PreparedLab
from autograder.sandbox.protocol import State, WireCase
from autograder.sandbox.session import Session
from labkit.checking.check import Case, Check, Outcome
from labkit.checking.compare import passes
from labkit.checking.values import encode

_MAX_PLANS = 8

Ids = tuple[str, ...]


class Standing(Enum):
    """How far later answers can rely on an answer."""

    RIGHT = auto()
    QUIRKY = auto()  # right, yet able to trip up what calls it
    WRONG = auto()
    UNUSABLE = auto()  # missing, or it had to be stopped


Standings = Mapping[str, Standing]


class Plan(NamedTuple):
    """The questions whose answers are replaced during a run."""

    stand_ins: Ids = ()  # by their references
    left_out: Ids = ()  # by nothing, since they are no prerequisites


@dataclass(frozen=True)
class Run:
    """How a question's public cases went, or its hidden ones."""

    outcomes: list[Outcome]
    right: bool
    plan: Plan
    broken: Ids = ()  # the prerequisites known to be wrong at the time
    shortened: bool = False  # by the cases' shortcuts

    @property
    def stopped(self) -> bool:
        return any(outcome.stopped for outcome in self.outcomes)

    @property
    def usable(self) -> bool:
        return not any(outcome.stopped or outcome.absent for outcome in self.outcomes)


class Batch(NamedTuple):
    """A question's public or hidden cases, ready to be sent."""

    check: Check
    hidden: bool
    cases: list[Case]
    sent: list[WireCase]
    shortened: list[WireCase]


def batch(check: Check, hidden: bool) -> Batch:
    cases = [case for case in check.cases if case.hidden == hidden]
    sent = [WireCase(case.name, encode(case.args), encode(case.given)) for case in cases]
    short = [WireCase(c.name, encode(c.args), encode(c.given | c.shortcut)) for c in cases]
    return Batch(check, hidden, cases, sent, short if any(c.shortcut for c in cases) else [])


@dataclass(frozen=True)
class Runner:
    """Runs an answer in one state of the notebook, given what is known of the others."""

    lab: PreparedLab
    session: Session
    standings: Standings
    state: State | None = None

    def best(self, batch: Batch, earlier: Run | None = None) -> Run:
        """The first plan that passes, or else the usual one. `earlier` is of the public cases."""
        check = batch.check
        broken, wrong = self.broken(check), self._wrong()
        quirky = (id for id, standing in self.standings.items() if standing is Standing.QUIRKY)
        # An answer may call more than it needs, as a loop that prints its accuracy does.
        unneeded = self._functions(check, wrong.difference(check.needs))
        cautious = Plan(self._functions(check, {*broken, *quirky} & {*check.needs}), unneeded)
        plans = list(dict.fromkeys([*islice(self._plans(broken), _MAX_PLANS), cautious]))
        if earlier and (set(earlier.plan.stand_ins) > set(broken) or earlier.plan.left_out):
            plans = [earlier.plan]
        if batch.shortened and not earlier:
            short = self._run(batch, batch.shortened, plans[0])
            if short.right:
                outcomes = [replace(outcome, left_out=()) for outcome in short.outcomes]
                return replace(short, outcomes=outcomes, broken=broken, shortened=True)
        best = self._run(batch, batch.sent, plans[0])
        everything = Plan(self._functions(check, check.needs), unneeded)
        if best.stopped and plans[0] != everything:
            # A right but slow prerequisite must not cost this one.
            best = self._run(batch, batch.sent, everything)
        elif best.usable and not best.right:
            for plan in plans[1:]:
                run = self._run(batch, batch.sent, plan)
                if run.right or run.stopped:
                    best = run if run.right else best
                    break
        return replace(best, broken=broken)

    def broken(self, check: Check) -> Ids:
        """The prerequisites that failed, or that call one that did."""
        wrong, needs = self._wrong(), self._functions(check, check.needs)
        return tuple(need for need in needs if wrong & {need, *self.lab.check(need).needs})

    def _wrong(self) -> set[str]:
        failures = Standing.WRONG, Standing.UNUSABLE
        return {id for id, standing in self.standings.items() if standing in failures}

    def _functions(self, check: Check, ids: Collection[str]) -> Ids:
        """Those of the questions that this answer could call, in the lab's order."""
        others = (one.id for one in self.lab.checks if one.id in ids and one is not check)
        return tuple(id for id in others if check.parameters and self.lab.references(id))

    def _plans(self, broken: Ids) -> Iterator[Plan]:
        """References for all that is broken, then for less and less of it.

        A student who swaps two parameters usually swaps them in the call as well. That call is
        right with their own function and wrong with ours.
        """
        keepable = [id for id in broken if self.standings.get(id) is not Standing.UNUSABLE]
        for count in dict.fromkeys([0, len(keepable), *range(1, len(keepable))]):
            for kept in combinations(keepable, count):
                yield Plan(tuple(need for need in broken if need not in kept))

    def _run(self, batch: Batch, sent: list[WireCase], plan: Plan) -> Run:
        references = {
            name: lent(self.lab, function)
            for id in plan.stand_ins
            for name, function in self.lab.references(id).items()
        }
        left_out = tuple(self.lab.check(id).names[0] for id in plan.left_out)
        outcomes = self.session.run_cases(sent, batch.hidden, references, left_out, self.state)
        pairs = zip(batch.cases, outcomes, strict=True)
        return Run(outcomes, all(all(passes(batch.check, *pair)) for pair in pairs), plan)
