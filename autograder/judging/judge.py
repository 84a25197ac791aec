"""Grades one submission. Only this process holds the reference and the expected values."""

from dataclasses import replace
from typing import NamedTuple

from autograder.intake.submission import Submission
from autograder.judging.result import Mark, Result, mark
from autograder.judging.stand_ins import Trial, Trials, wire_cases
from autograder.labs.prepare import PreparedLab
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.protocol import Examine, FindSlip, WireCase
from autograder.sandbox.session import Session
from labkit.checking.attempt import store
from labkit.checking.check import Check, Facts, Verdict
from labkit.checking.errors import locate, undefined_name
from labkit.checking.values import encode
from labkit.checking.verdict import assess, first_failure, wants_slip
from labkit.checking.wording import quote

MAX_NOTES = 10
MAX_WRITTEN = 5000
_NEVER_RAN = {"missing-import", "missing-file", "syntax-error", "misnamed", "overwritten"}


class Look(NamedTuple):
    """What may be shown to the student. It comes from a worker that has held no hidden case."""

    public: Trial
    facts: Facts = Facts()


class Judge:
    def __init__(self, lab: PreparedLab, launcher: Launcher) -> None:
        self._lab, self._launcher = lab, launcher
        self._checks = {check.id: check for check in lab.checks}
        self._public = {check.id: check.public() for check in lab.checks}
        self._cases = wire_cases(lab)

    def grade(self, submission: Submission) -> Result:
        lab = self._lab
        session = Session(self._launcher, submission, lab)
        trials = Trials(lab, self._cases, session)
        try:
            written, marks = self._written(session), self._marks(trials)
        finally:
            session.close()
        concerns = [*submission.concerns]
        if any(trial.stopped for trial in trials.failed.values()):
            concerns.append("An answer was stopped by a limit or a crash.")
        if blocked := [mark.id for mark in marks if mark.mistake in _NEVER_RAN]:
            concerns.append(
                f"These answers could not be run, and may be right: {', '.join(blocked)}."
            )
        notes = [*submission.notes, *_notes(session)]
        return Result(marks, submission.name, notes, written, concerns)

    def _written(self, session: Session) -> dict[str, str]:
        names = self._lab.declared.written
        outcomes = session.run_cases([WireCase(n, None, encode({})) for n in names], False, {})
        pairs = zip(names, outcomes, strict=True)
        return {name: _text(outcome.value).strip()[:MAX_WRITTEN] for name, outcome in pairs}

    def _marks(self, trials: Trials) -> list[Mark]:
        checks = self._lab.checks
        # A public call that carries no marks is made only if there is a failure to explain.
        looks = {
            check.id: self._look(trials, check)
            for check in checks
            if not check.parameters or any(case.weight for case in self._public[check.id].cases)
        }
        trials.failed.clear()
        marks = {}
        for check in checks:
            if check.id in looks:
                marks[check.id] = self._mark(trials, check, looks[check.id])
            elif (hidden := trials.best(check, hidden=True)).right:
                marks[check.id] = self._record(trials, check, hidden)
        for check in checks:
            if check.id not in marks:
                trials.session.forget_secrets()
                marks[check.id] = self._mark(trials, check, self._look(trials, check))
        return [marks[check.id] for check in checks]

    def _look(self, trials: Trials, check: Check) -> Look:
        trial, public = trials.best(check, hidden=False), self._public[check.id]
        if trial.right or trial.stopped:
            return Look(trial)
        index = first_failure(public, trial.outcomes) or 0
        case, error = check.cases[index], trial.outcomes[index].error
        request = Examine(case.name, case.args is not None, undefined_name(error))
        facts = trials.session.examine(request)
        if not trial.stand_ins and wants_slip(public, trial.outcomes, facts):
            search = FindSlip(store(replace(public, mistakes=[])))
            facts = replace(facts, slip=trials.session.examine(search).slip)
        return Look(trial, facts)

    def _mark(self, trials: Trials, check: Check, look: Look) -> Mark:
        public, facts = look
        if not public.right and public.broken != trials.broken(check):
            # A hidden case has since shown that a prerequisite is wrong.
            public = trials.best(check, hidden=False)
        if public.stopped:
            count = len(self._cases[check.id, True])
            hidden = replace(public, outcomes=public.outcomes[:1] * count)
        else:
            hidden = trials.best(check, hidden=True, first=public.stand_ins)
        if public.right and hidden.right:
            return self._record(trials, check, hidden)
        trials.failed[check.id] = public if hidden.right else hidden
        verdict = assess(check, public.outcomes + hidden.outcomes, facts)
        in_public = assess(self._public[check.id], public.outcomes, facts)
        return self._record(trials, check, hidden, verdict, in_public)

    def _record(self, trials: Trials, check: Check, hidden: Trial, *verdicts: Verdict) -> Mark:
        """`verdicts` are on all cases and on the public ones. Without them, all is right."""
        right = Verdict([[True] * check.slots(case) for case in check.cases])
        verdict, in_public = verdicts or (right, right)
        at_fault = [need for need in hidden.stand_ins if need in trials.failed]
        replaced = [self._checks[need].names[0] for need in at_fault or hidden.stand_ins]
        return mark(check, self._lab.settings, verdict, in_public, replaced)


def _text(value: object) -> str:
    """Sentences with commas between their quotes make a tuple."""
    if isinstance(value, tuple | list):
        return " ".join(map(_text, value))
    return value if isinstance(value, str) else ""


def _notes(session: Session) -> list[str]:
    failures = [
        f"{locate(error)} failed: {'  ->  '.join(quote(error))}" for error in session.setbacks
    ]
    notes = [note[:500] for note in (*session.stops, *failures)]
    more = [f"And {len(notes) - MAX_NOTES} more."] if len(notes) > MAX_NOTES else []
    return notes[:MAX_NOTES] + more
