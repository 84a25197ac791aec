"""Grades one submission. Only this process holds the reference and the expected values.

There are three phases, and each hands its records to the next:

1. The public cases. All text that the student will see is gathered here.
2. The hidden cases. From here on, the worker is believed only for values and line numbers.
3. The marks.
"""

from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.intake.notebooks import is_answered
from autograder.intake.submission import Submission
from autograder.intake.written import Finder
from autograder.judging.excerpts import excerpts
from autograder.judging.helpers import Mender
from autograder.judging.pieces import Pieces
from autograder.judging.result import Mark, Result, mark, visibility
from autograder.judging.stand_ins import Run, Runner, Standing, batch
from autograder.labs.handouts import PLOTS
from autograder.labs.lesson import CLOSING, lesson
from autograder.labs.prepare import PreparedLab
from autograder.sandbox import protocol
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import Session
from labkit.attempt import store
from labkit.checking.check import Absence, Check, Facts, Verdict
from labkit.checking.compare import quirk
from labkit.checking.values import as_array, encode
from labkit.checking.verdict import assess, first_failure, is_declared, is_traceable
from labkit.checking.wording import left_out_note

MAX_NOTES = 10
MAX_WRITTEN = 5000
MAX_STATES = 6
_NEVER_RAN = {
    "missing-import",
    "missing-file",
    "syntax-error",
    "misnamed",
    "overwritten",
    "in-text-cell",
}


class Seen(NamedTuple):
    """What the public cases show of an answer, in one state of the notebook."""

    state: protocol.State | None  # None is the notebook at its end
    public: Run
    facts: Facts


class Judged(NamedTuple):
    seen: Seen
    hidden: Run
    verdict: Verdict


class Judge:
    def __init__(self, lab: PreparedLab, launcher: Launcher) -> None:
        self._lab, self._launcher = lab, launcher
        self._pieces = Pieces(lab)
        self._public = {check.id: batch(check, hidden=False) for check in lab.checks}
        self._hidden = {check.id: batch(check, hidden=True) for check in lab.checks}
        self._in_public = cache(lambda id: lab.explaining(id).public())
        self._for_tracing = cache(lambda id: store(replace(self._in_public(id), mistakes=[])))
        cells = lesson(lab.master, lab.checks, lab.written, lab.dropped) if lab.written else []
        self._finder = Finder([*(c.source for c in cells if c.kind == "markdown"), CLOSING])

    def grade(self, submission: Submission) -> Result:
        lab = self._lab
        cells = [(cell.label, cell.source) for cell in submission.cells if cell.is_code]
        answers = {check.id: check.names for check in lab.checks}
        notebook = protocol.RunNotebook(cells, lab.terms, answers)
        # The lab's own files win, so an edited copy of its data changes nothing.
        files = submission.companions | {
            PurePosixPath(n): c for n, c in lab.handouts.items() if n != PLOTS
        }
        session = Session(self._launcher, lab.settings.limits, notebook, files)
        with closing(session):
            ran = session.start()
            written = self._written(session, submission)
            code = "\n".join(source for _, source in cells)
            mender = Mender(lab, self._pieces, session, ran.helpers, code)
            seen = self._public_phase(session, mender, submission, ran.states)
            judged = self._hidden_phase(session, mender, seen)
        marks = [self._mark(check, judged, submission) for check in lab.checks]
        notes = [left_out_note(error)[:500] for error in ran.left_out]
        if len(notes) > MAX_NOTES:
            notes[MAX_NOTES:] = [f"And {len(notes) - MAX_NOTES} more."]
        concerns = [*submission.concerns, *_concerns(marks, judged)]
        return Result(marks, submission.name, [*submission.notes, *notes], written, concerns)

    def _written(self, session: Session, submission: Submission) -> dict[str, str]:
        names = self._lab.declared.written_ids
        cases = [protocol.WireCase(name, None, encode({})) for name in names]
        pairs = zip(names, session.run_cases(cases, False, {}), strict=True)
        values = {name: _text(outcome.value) for name, outcome in pairs}
        answers = self._finder.answers(submission.cells, values)
        return {name: text[:MAX_WRITTEN] for name, text in answers.items()}

    def _public_phase(
        self, session: Session, mender: Mender, submission: Submission, states: list[protocol.State]
    ) -> dict[str, list[Seen]]:
        seen: dict[str, list[Seen]] = {}
        standings: dict[str, Standing] = {}
        for check in self._lab.checks:
            seen[check.id] = []
            for state in [None, *(one for one in states if one.question == check.id)][:MAX_STATES]:
                runner = Runner(self._lab, session, standings, state, mender.mends)
                run = runner.best(self._public[check.id])
                facts = (
                    Facts()
                    if run.right or run.stopped
                    else self._examine(session, submission, check, run, state)
                )
                seen[check.id].append(Seen(state, run, facts))
            standings[check.id] = _standing(check, seen[check.id][0].public)
            mender.note(self._public[check.id], seen[check.id][0].public)
            if check.guessable:
                # One try. The public cases test only the form, so choosing by them reveals nothing.
                well_formed = [one for one in seen[check.id] if one.public.right]
                seen[check.id] = (well_formed or seen[check.id])[:1]
        return seen

    def _examine(
        self,
        session: Session,
        submission: Submission,
        check: Check,
        run: Run,
        state: protocol.State | None,
    ) -> Facts:
        public = self._in_public(check.id)
        index = first_failure(public, run.outcomes) or 0
        case = check.cases[index]
        facts = session.examine(protocol.Examine(case.name, case.args is not None, state))
        if run.outcomes[index].absent in (Absence.MISSING, Absence.UNTOUCHED):
            texts = (cell for cell in submission.cells if not cell.is_code)
            label = next((cell.label for cell in texts if is_answered(cell.source, case.name)), "")
            return replace(facts, in_text_cell=label)
        verdict = assess(public, run.outcomes, facts)
        if not (run.plan.stand_ins or run.plan.mends) and is_traceable(public, verdict):
            request = protocol.TraceAnswer(
                self._for_tracing(check.id), is_declared(public, verdict), state
            )
            return replace(facts, trace=session.examine(request).trace)
        return facts

    def _hidden_phase(
        self, session: Session, mender: Mender, seen: dict[str, list[Seen]]
    ) -> dict[str, Judged]:
        judged, standings = {}, dict[str, Standing]()
        for check in self._lab.checks:
            tries = []
            for one in seen[check.id]:
                runner = Runner(self._lab, session, standings, one.state, mender.mends)
                tries.append(self._try(check, runner, one))
                if tries[-1].verdict.right:
                    break
            # Later answers call what the name holds at the end, whichever state earns the marks.
            standings[check.id] = _standing(check, tries[0].seen.public, tries[0].hidden)
            judged[check.id] = max(
                tries, key=lambda one: (one.verdict.right, check.earned(one.verdict.passed))
            )
        return judged

    def _try(self, check: Check, runner: Runner, seen: Seen) -> Judged:
        public = seen.public
        if not public.right and public.broken != runner.broken(check):
            # A hidden case has since shown that a prerequisite is wrong.
            public = runner.best(self._public[check.id])
        if public.stopped:
            hidden = replace(
                public, outcomes=public.outcomes[:1] * len(self._hidden[check.id].cases)
            )
        else:
            hidden = runner.best(self._hidden[check.id], public)
        if public.shortened and not hidden.right:
            public = runner.best(self._public[check.id], hidden)
        outcomes = public.outcomes + hidden.outcomes
        if public.right and hidden.right:
            verdict = Verdict([[True] * check.slots(case) for case in check.cases], outcomes)
        else:
            verdict = assess(self._lab.explaining(check.id), outcomes, seen.facts)
        return Judged(seen._replace(public=public), hidden, verdict)

    def _mark(self, check: Check, judged: dict[str, Judged], submission: Submission) -> Mark:
        (state, public, facts), hidden, verdict = judged[check.id]
        in_public = replace(verdict, outcomes=public.outcomes)
        if not verdict.right and visibility(check, self._lab.settings) != "visible":
            in_public = assess(self._in_public(check.id), public.outcomes, facts)
        notes = []
        if stand_ins := hidden.plan.stand_ins:
            at_fault = [id for id in stand_ins if not judged[id].verdict.right] or stand_ins
            names = ", ".join(self._lab.check(id).names[0] for id in at_fault)
            notes.append(
                f"Judged with a right {names} in place of yours, "
                "so that nothing there counts against you here."
            )
        for mend in hidden.plan.mends or public.plan.mends:
            notes.append(
                f"Judged with a right {mend.helper[:40]} in place of yours, "
                f"whose mistake counts only in {self._lab.check(mend.charged).names[0]}."
            )
        if state:
            where = f"in {state.cell[:80]}" if state.cell else "later on"
            notes.append(f"Judged as it stood before {state.changed[:40]} was changed {where}.")
        return mark(
            check,
            self._lab.settings,
            verdict,
            in_public,
            notes,
            excerpts(check, verdict, submission.cells),
        )


def _standing(check: Check, public: Run, hidden: Run | None = None) -> Standing:
    runs = [public, hidden or public]
    if not all(run.right for run in runs):
        return Standing.WRONG if all(run.usable for run in runs) else Standing.UNUSABLE
    if quirk(check, check.cases[0], public.outcomes[0]):
        return Standing.QUIRKY
    pairs = zip(check.cases, public.outcomes, strict=False)
    rounded = any(not case.rule and _is_rounded(one.value, case.expected) for case, one in pairs)
    return Standing.ROUNDED if rounded else Standing.RIGHT


def _is_rounded(value: object, expected: object) -> bool:
    """Whether a right value differs from the expected one in any digit."""
    if isinstance(value, tuple | list) and isinstance(expected, tuple):
        return any(map(_is_rounded, value, expected))
    got, wanted = as_array(value), as_array(expected)
    return (
        got is not None and wanted is not None and got.ravel().tolist() != wanted.ravel().tolist()
    )


def _concerns(marks: list[Mark], judged: dict[str, Judged]) -> list[str]:
    concerns = []
    if any(one.hidden.stopped for one in judged.values()):
        concerns.append("An answer was stopped by a limit or a crash.")
    if blocked := [mark.id for mark in marks if mark.mistake in _NEVER_RAN]:
        concerns.append(f"These answers could not be run, and may be right: {', '.join(blocked)}.")
    return concerns


def _text(value: object) -> str:
    """Sentences with commas between their quotes make a tuple."""
    if isinstance(value, tuple | list):
        return " ".join(map(_text, value))
    return value if isinstance(value, str) else ""
