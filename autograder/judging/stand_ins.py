"""Runs a question's cases, with references standing in for prerequisites that are wrong."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np

from autograder.judging.references import lent
from autograder.labs.prepare import PreparedLab
from autograder.sandbox.protocol import State, WireCase
from autograder.sandbox.session import Session
from labkit.checking.check import Case, Check, Outcome
from labkit.checking.compare import has_right_form, passes
from labkit.checking.values import encode

_MAX_PLANS = 8

Ids = tuple[str, ...]


class Standing(Enum):
    """How far later answers can rely on an answer."""

    RIGHT = auto()
    ROUNDED = auto()  # right, but not to the last digit, which can tip a comparison
    QUIRKY = auto()  # right, yet able to trip up what calls it
    WRONG = auto()
    UNUSABLE = auto()  # missing, or it had to be stopped


Standings = Mapping[str, Standing]


class Mend(NamedTuple):
    """A piece of the master's solution, in place of a helper of the student's."""

    helper: str
    charged: str  # the question that has paid for it
    piece: Callable[..., Any]
    order: tuple[int, ...]  # which of the helper's arguments the piece takes

    def call(self, *args: Any) -> Any:
        return self.piece(*(args[index] for index in self.order))


class Plan(NamedTuple):
    """The questions whose answers are replaced during a run."""

    stand_ins: Ids = ()  # by their references
    left_out: Ids = ()  # by nothing, since they are no prerequisites
    mends: tuple[Mend, ...] = ()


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

    def calls(self) -> list[int]:
        """For each case, the one whose call it judges: rules can share a slow one."""
        return [self.sent.index(self.sent[i]) if c.rule else i for i, c in enumerate(self.cases)]

    def progress(self, run: Run) -> tuple[bool, float, int, int]:
        """Orders runs by what they earn, then by the calls that ended, and that ran every line."""
        pairs = zip(self.cases, run.outcomes, strict=True)
        slots = [(case.weight, passes(self.check, case, outcome)) for case, outcome in pairs]
        earned = sum(weight * sum(passed) / len(passed) for weight, passed in slots)
        ended = [one for one in run.outcomes if one.returned]
        return run.right, earned, len(ended), sum(not one.left_out for one in ended)

    def is_well_formed(self, run: Run) -> bool:
        pairs = zip(self.cases, run.outcomes, strict=True)
        return all(one.returned and has_right_form(self.check, case, one) for case, one in pairs)


def batch(check: Check, hidden: bool) -> Batch:
    cases = [case for case in check.cases if case.hidden == hidden]
    sent = [_wire(case, case.given) for case in cases]
    short = [_wire(case, case.given | case.shortcut) for case in cases]
    return Batch(check, hidden, cases, sent, short if any(c.shortcut for c in cases) else [])


def _wire(case: Case, given: dict[str, Any]) -> WireCase:
    return WireCase(case.name, encode(case.args, binary=True), encode(given, binary=True))


@dataclass(frozen=True)
class Runner:
    """Runs an answer in one state of the notebook, given what is known of the others."""

    lab: PreparedLab
    session: Session
    standings: Standings
    state: State | None = None
    mends: Callable[[Check], tuple[Mend, ...]] = lambda _: ()

    def best(self, batch: Batch, earlier: Run | None = None) -> Run:
        """The run that does best, with the student's helpers or with right ones.

        `earlier` is of the public cases.
        """
        if earlier and earlier.plan.mends:
            return self._best(batch, earlier, earlier.plan.mends)
        run = self._best(batch, earlier, ())
        if run.usable and not run.right and (mends := self.mends(batch.check)):
            return max(self._best(batch, earlier, mends), run, key=batch.progress)
        return run

    def _best(self, batch: Batch, earlier: Run | None, mends: tuple[Mend, ...]) -> Run:
        """The first plan that passes, or else the first of those that get furthest."""
        check = batch.check
        broken = self.broken(check)
        settled = earlier and (set(earlier.plan.stand_ins) > set(broken) or earlier.plan.left_out)
        first = earlier.plan._replace(mends=()) if earlier and settled else Plan(broken)

        def run_with(plan: Plan, cases: Batch = batch) -> Run:
            return replace(self.run(cases, plan._replace(mends=mends)), broken=broken)

        if batch.shortened and not earlier:
            short = run_with(first, batch._replace(sent=batch.shortened))
            if short.right:
                outcomes = [replace(outcome, left_out=()) for outcome in short.outcomes]
                return replace(short, outcomes=outcomes, shortened=True)
        best = run_with(first)
        if best.stopped and first != (everything := self._cautious(check, *Standing)):
            # A right but slow prerequisite must not cost this one.
            return run_with(everything)
        if best.right or not best.usable:
            return best
        others = [*islice(self._plans(broken), _MAX_PLANS), self._cautious(check, Standing.QUIRKY)]
        plans = [first] if settled else list(dict.fromkeys(others))
        for plan in plans[1:]:
            run = run_with(plan)
            best = max(best, run, key=batch.progress)
            if run.right or run.stopped:
                break
        exact = self._cautious(check, Standing.QUIRKY, Standing.ROUNDED)
        # Rounding never explains an error or a wrong shape, which a lenient reference may hide.
        if not best.right and exact not in plans and batch.is_well_formed(best):
            run = run_with(exact)
            return run if run.right else best
        return best

    def _cautious(self, check: Check, *doubtful: Standing) -> Plan:
        """References for the broken prerequisites, and for those of these standings too."""
        replaced = {*self.broken(check), *self._standing(*doubtful)}.intersection(check.needs)
        # An answer may call more than it needs, as a loop that prints its accuracy does.
        unneeded = self._wrong().difference(check.needs)
        return Plan(self._functions(check, replaced), self._functions(check, unneeded))

    def broken(self, check: Check) -> Ids:
        """The prerequisites that failed, or that call one that did."""
        wrong = self._wrong()
        failed = [need for need in check.needs if wrong & {need, *self.lab.check(need).needs}]
        return self._functions(check, failed)

    def _wrong(self) -> set[str]:
        return self._standing(Standing.WRONG, Standing.UNUSABLE)

    def _standing(self, *kinds: Standing) -> set[str]:
        return {id for id, standing in self.standings.items() if standing in kinds}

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

    def run(self, batch: Batch, plan: Plan) -> Run:
        references = {
            name: lent(self.lab, function)
            for id in plan.stand_ins
            for name, function in self.lab.references(id).items()
        }
        helpers = {mend.helper: lent(self.lab, mend.call) for mend in plan.mends}
        np.random.seed(0)  # a stand-in may draw numbers
        left_out = tuple(self.lab.check(id).names[0] for id in plan.left_out)
        calls = batch.calls()
        sent = {index: batch.sent[index] for index in calls}
        ran = self.session.run_cases(
            list(sent.values()),
            batch.hidden,
            references | helpers,
            left_out,
            self.state,
            tuple(helpers),
        )
        by_call = dict(zip(sent, ran, strict=True))
        outcomes = [by_call[index] for index in calls]
        pairs = zip(batch.cases, outcomes, strict=True)
        return Run(outcomes, all(all(passes(batch.check, *pair)) for pair in pairs), plan)
