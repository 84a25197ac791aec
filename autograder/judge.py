"""Grades one submission. Only this process holds the reference and the expected values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, islice

from autograder.labs import PreparedLab
from autograder.result import Mark, Result, mark
from autograder.sandbox import Sandbox
from autograder.session import Session
from autograder.submission import Submission
from autograder.worker.protocol import Examine, FindSlip, WireCase
from labkit.checking.attempt import store
from labkit.checking.check import Check, Facts, Outcome, Verdict
from labkit.checking.compare import passes, quirk
from labkit.checking.errors import locate
from labkit.checking.values import encode
from labkit.checking.verdict import assess, first_failure, wants_slip
from labkit.checking.wording import quote

MAX_NOTES = 10
MAX_WRITTEN = 5000
_MAX_PLANS = 8


@dataclass
class Trial:
    """How some of a question's cases went."""

    outcomes: list[Outcome]
    right: bool
    stand_ins: tuple[str, ...]  # the questions whose references were in place
    broken: tuple[str, ...] = ()  # the prerequisites known to be wrong at the time

    @property
    def stopped(self) -> bool:
        return bool(self.outcomes[0].stopped)

    @property
    def usable(self) -> bool:
        return not any(outcome.stopped or outcome.absent for outcome in self.outcomes)


@dataclass
class Progress:
    session: Session
    failed: dict[str, Trial] = field(default_factory=dict)
    quirky: set[str] = field(default_factory=set)  # right, yet able to trip up what calls them


class Judge:
    def __init__(self, lab: PreparedLab, sandbox: Sandbox) -> None:
        self._lab, self._sandbox = lab, sandbox
        self._checks = {check.id: check for check in lab.checks}
        self._public = {check.id: check.public() for check in lab.checks}
        self._wire = {
            (check.id, hidden): [
                WireCase(case.name, encode(case.args), encode(case.given))
                for case in check.cases
                if case.hidden == hidden
            ]
            for check in lab.checks
            for hidden in (False, True)
        }

    def grade(self, submission: Submission) -> Result:
        lab = self._lab
        session = Session(self._sandbox, submission, lab.names, lab.settings.limits)
        try:
            # All that is shown to the student is gathered before any hidden case is sent.
            progress, written = Progress(session), self._written(session)
            public = [self._first_look(progress, check) for check in lab.checks]
            progress = Progress(session)
            pairs = zip(lab.checks, public, strict=True)
            marks = [self._mark(progress, check, *look) for check, look in pairs]
        finally:
            session.close()
        notes = [*submission.notes, *_notes(session)]
        concerns = [*submission.concerns]
        if any(trial.stopped for trial in progress.failed.values()):
            concerns.append("An answer was stopped by a limit or a crash.")
        return Result(marks, submission.name, notes, written, concerns)

    def _written(self, session: Session) -> dict[str, str]:
        names = self._lab.declared.written
        outcomes = session.run_cases([WireCase(n, None, encode({})) for n in names], False, {})
        return {
            name: outcome.value.strip()[:MAX_WRITTEN] if isinstance(outcome.value, str) else ""
            for name, outcome in zip(names, outcomes, strict=True)
        }

    def _first_look(self, progress: Progress, check: Check) -> tuple[Trial, Facts]:
        trial = self._best_trial(progress, check, hidden=False)
        public = self._public[check.id]
        if trial.right:
            if quirk(check, check.cases[0], trial.outcomes[0]):
                progress.quirky.add(check.id)
            return trial, Facts()
        progress.failed[check.id] = trial
        if trial.stopped:
            return trial, Facts()
        index = first_failure(public, trial.outcomes) or 0
        case, error = check.cases[index], trial.outcomes[index].error
        undefined = re.match(r"NameError: name '(\w+)'", str(error))
        request = Examine(case.name, case.args is not None, undefined[1] if undefined else "")
        facts = progress.session.examine(request)
        if not trial.stand_ins and wants_slip(public, trial.outcomes, facts):
            search = FindSlip(store(replace(public, mistakes=[])))
            facts = replace(facts, slip=progress.session.examine(search).slip)
        return trial, facts

    def _mark(self, progress: Progress, check: Check, public: Trial, facts: Facts) -> Mark:
        if not public.right and public.broken != self._broken(progress, check):
            # A hidden case has since shown that a prerequisite is wrong.
            public = self._best_trial(progress, check, hidden=False)
        if public.stopped:
            count = len(self._wire[check.id, True])
            hidden = replace(public, outcomes=public.outcomes[:1] * count)
        else:
            hidden = self._best_trial(progress, check, hidden=True, first=public.stand_ins)
        if public.right and hidden.right:
            verdict = in_public = Verdict([[True] * check.slots(case) for case in check.cases])
        else:
            progress.failed[check.id] = public if hidden.right else hidden
            verdict = assess(check, public.outcomes + hidden.outcomes, facts)
            in_public = assess(self._public[check.id], public.outcomes, facts)
        at_fault = [need for need in hidden.stand_ins if need in progress.failed]
        replaced = [self._checks[need].names[0] for need in at_fault or hidden.stand_ins]
        return mark(check, self._lab.settings, verdict, in_public, replaced)

    def _best_trial(
        self, progress: Progress, check: Check, hidden: bool, first: tuple[str, ...] = ()
    ) -> Trial:
        """The first way of standing in for prerequisites that passes, or else the usual way."""
        broken = self._broken(progress, check)
        plans = list(islice(self._plans(progress, broken), _MAX_PLANS))
        everything = self._replaceable(check)
        if set(first) > set(broken):
            plans = [first]
        elif progress.quirky.intersection(everything):
            plans.append(tuple(n for n in everything if n in broken or n in progress.quirky))
        usual = self._trial(progress, check, hidden, plans[0])
        if usual.stopped:
            # A right but slow prerequisite, one that plots on each call, must not cost this one.
            if plans[0] != everything:
                usual = self._trial(progress, check, hidden, everything)
        elif not usual.right and usual.usable:
            for plan in plans[1:]:
                trial = self._trial(progress, check, hidden, plan)
                if trial.right or trial.stopped:
                    usual = trial if trial.right else usual
                    break
        return replace(usual, broken=broken)

    def _broken(self, progress: Progress, check: Check) -> tuple[str, ...]:
        """The prerequisites that failed, or that call one that did."""
        return tuple(
            need
            for need in self._replaceable(check)
            if progress.failed.keys() & {need, *self._checks[need].needs}
        )

    def _replaceable(self, check: Check) -> tuple[str, ...]:
        """The prerequisites that have a reference. A variable calls none."""
        return tuple(n for n in check.needs if check.parameters and self._lab.references(n))

    def _plans(self, progress: Progress, broken: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        """References for all that is broken, then for less and less of it.

        A student who swaps two parameters usually swaps them in the call as well. That call is
        right with their own function and wrong with ours.
        """
        keepable = [n for n in broken if n not in progress.failed or progress.failed[n].usable]
        for count in dict.fromkeys([0, len(keepable), *range(1, len(keepable))]):
            for kept in combinations(keepable, count):
                yield tuple(need for need in broken if need not in kept)

    def _trial(
        self, progress: Progress, check: Check, hidden: bool, plan: tuple[str, ...]
    ) -> Trial:
        references = {n: f for need in plan for n, f in self._lab.references(need).items()}
        outcomes = progress.session.run_cases(self._wire[check.id, hidden], hidden, references)
        cases = (case for case in check.cases if case.hidden == hidden)
        right = all(all(passes(check, *pair)) for pair in zip(cases, outcomes, strict=True))
        return Trial(outcomes, right, plan)


def _notes(session: Session) -> list[str]:
    failures = [
        f"{locate(error)} failed: {'  ->  '.join(quote(error))}" for error in session.setbacks
    ]
    notes = [note[:500] for note in (*session.stops, *failures)]
    more = [f"And {len(notes) - MAX_NOTES} more."] if len(notes) > MAX_NOTES else []
    return notes[:MAX_NOTES] + more
