"""The `grader` of a notebook: checks and hints, one clean message at a time."""

import runpy
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import otter
from IPython.core.getipython import get_ipython
from IPython.utils.capture import capture_output

from labkit.attempt import SHARE_OF_LIMITS
from labkit.checking.check import Absence, Check, Verdict
from labkit.checking.wording import Feedback, feedback
from labkit.messages import RUN_ABOVE, Message, State, summary
from labkit.running.failed_cells import failed_cells
from labkit.running.history import stopwatch
from labkit.running.left_out import Namespace
from labkit.running.live import own_files

_STOPPED = Feedback("You stopped the check. If it seemed to hang, look for an endless loop.")


class Grader(otter.Notebook):
    def __init__(self, folder: Path) -> None:
        super().__init__(tests_dir=str(folder))
        checks = [runpy.run_path(str(path))["CHECK"].load() for path in folder.glob("*.py")]
        self._checks: dict[str, Check] = {c.id: c for c in sorted(checks, key=lambda c: c.number)}
        self._hints_shown: Counter[str] = Counter()
        stopwatch.watch(get_ipython())
        failed_cells.watch(get_ipython())

    def check(self, question: str, global_env: Namespace | None = None) -> Message:  # type: ignore[override]
        """Runs a question's public checks on your answer."""
        if question not in self._checks:
            return self._unknown(question)
        namespace = sys._getframe(1).f_globals if global_env is None else global_env
        try:
            return self._message(self._checks[question], namespace, {})
        except KeyboardInterrupt:
            return Message(question, State.STOPPED, _STOPPED)

    def check_all(self) -> Message:
        """Runs every question's public checks."""
        namespace, checks = sys._getframe(1).f_globals, list(self._checks.values())
        verdicts: dict[str, Verdict] = {}
        try:
            messages = [self._message(check, namespace, verdicts) for check in checks]
        except KeyboardInterrupt:
            return Message("All questions", State.STOPPED, _STOPPED)
        marked = {name for check in checks for name in check.names}
        written = (name for name in checks[0].lab.names if name not in marked)
        return summary(checks, messages, {name: _written(name, namespace) for name in written})

    def hint(self, question: str) -> Message:
        """Shows a hint. Run it again for a stronger one."""
        if question not in self._checks:
            return self._unknown(question)
        if not (hints := self._checks[question].hints):
            return Message(question, State.HINT, Feedback("This question has no hints."))
        count = self._hints_shown[question] = min(self._hints_shown[question] + 1, len(hints))
        more = "Run this again for a stronger hint." if count < len(hints) else "That is all."
        shown = tuple(f"{number}. {hint}" for number, hint in enumerate(hints[:count], 1))
        return Message(question, State.HINT, Feedback(more, shown), f"{count} of {len(hints)}")

    def _message(self, check: Check, namespace: Namespace, verdicts: dict[str, Verdict]) -> Message:
        if not_run := self._not_run(check.id, check, namespace, verdicts):
            return not_run
        verdict = self._verdict(check.id, namespace, verdicts)
        if not verdict.attempted:
            return Message(check.id, State.NOT_ATTEMPTED, feedback(check, verdict))
        # A guessable answer may have been read off a picture that a wrong function drew.
        for need in check.needs if check.guessable or not verdict.right else ():
            if not_run := self._not_run(check.id, self._checks[need], namespace, verdicts):
                return not_run
            if not self._verdict(need, namespace, verdicts).right:
                first = f"Mend {self._checks[need].names[0]} first"
                why = f'this question builds on it, and grader.check("{need}") does not pass yet.'
                return Message(check.id, State.NOT_YET, Feedback(f"{first}: {why}"), reason=first)
        if not verdict.right:
            headline, evidence = feedback(check, verdict)
            if self._may_lack_cells(check, verdict, namespace):
                evidence = (*evidence, f"Was the kernel restarted? {RUN_ABOVE}")
            return Message(check.id, State.NOT_YET, Feedback(headline, evidence), reason=headline)
        state = State.FORM_ONLY if check.form_only else State.PASSED
        return Message(check.id, state, feedback(check, verdict, _passed(check, namespace)))

    def _not_run(
        self, subject: str, check: Check, namespace: Namespace, verdicts: dict[str, Verdict]
    ) -> Message | None:
        """Why the kernel does not hold the answer to `check` that is on the page, if so."""
        if unset := failed_cells.behind(check.names, namespace):
            cause = f"The cell that sets {unset.name} did not run: it stopped with {unset.cause}."
            advice = "Mend that cell and run it, then run this check again."
            return Message(subject, State.NOT_RUN, Feedback(f"{cause} {advice}"), reason=cause)
        if all(name in namespace for name in check.names):
            return None
        verdict = self._verdict(check.id, namespace, verdicts)
        failure = verdict.failure
        if verdict.attempted or not failure or failure.outcome.absent is not Absence.MISSING:
            return None  # it is there under another name
        cause = f"The cell that sets {failure.case.name} has not been run since the kernel started"
        return Message(subject, State.NOT_RUN, Feedback(f"{cause}, or was deleted. {RUN_ABOVE}"))

    def _may_lack_cells(self, check: Check, verdict: Verdict, namespace: Namespace) -> bool:
        """Whether a name is unknown, and nothing shows that the cells above have been run."""
        error = verdict.failure and verdict.failure.outcome.error
        above = [one.names[0] for one in self._checks.values() if one.number < check.number]
        all_run = above and all(name in namespace for name in above)
        return bool(error and error.type == "NameError" and not all_run)

    def _verdict(self, id: str, namespace: Namespace, verdicts: dict[str, Verdict]) -> Verdict:
        """Otter runs the question's test file, which keeps the verdict that it reached."""
        if id not in verdicts:
            with _without_figures():
                first = super().check(id, namespace).test_case_results[0]
            verdict = first.test_case.body.test_func.__globals__["CHECK"].verdict
            if not verdict:
                raise RuntimeError(
                    f"The check itself failed. Tell your instructor.\n{first.message}"
                )
            verdicts[id] = verdict
        return verdicts[id]

    def _unknown(self, question: str) -> Message:
        typed = getattr(question, "__name__", str(question))
        ids = {name: c.id for c in self._checks.values() for name in (*c.names, c.id)}
        advice = [f'Did you mean "{ids[name]}"?' for name in get_close_matches(typed, ids, n=1)]
        body = " ".join([*advice, f"The questions are, in quotes: {', '.join(self._checks)}."])
        return Message(typed, State.UNKNOWN, Feedback(body))

    def _log_event(self, *args: Any, **keywords: Any) -> None:
        """Nothing reads otter's log, so none is left in the student's folder."""

    def _resolve_nb_path(self, nb_path: str | None, fail_silently: bool = False) -> None:
        """The checks do not depend on the notebook's file, whatever it is called."""


def _written(name: str, namespace: Namespace) -> State:
    """Only an answer that was given as a variable can be seen from here."""
    if name not in namespace:
        return State.IN_TEXT_CELL
    if failed_cells.behind([name], namespace):
        return State.NOT_RUN
    text = "" if namespace[name] is ... or namespace[name] is None else str(namespace[name])
    return State.WRITTEN if text.strip(". \t\n") else State.BLANK


def _passed(check: Check, namespace: Namespace) -> str:
    if check.form_only:
        return "Your answer has the right form. This public check cannot tell you if it is right."
    terms = check.lab
    files = own_files(namespace, terms.packages, terms.statement_seconds * SHARE_OF_LIMITS)
    also = f" Hand in {' and '.join(files)} along with the notebook." if files else ""
    return f"The public check passed. The grader also runs hidden cases.{also}"


@contextmanager
def _without_figures() -> Iterator[None]:
    """An answer that plots would otherwise do so once for each case."""
    before = set(plt.get_fignums())
    try:
        with capture_output():
            yield
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)
