"""The `grader` of a notebook: checks and hints, one clean message at a time."""

import html
import runpy
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from pathlib import Path
from textwrap import indent
from typing import Any

import matplotlib.pyplot as plt
import otter
from IPython.core.getipython import get_ipython
from IPython.utils.capture import capture_output

from labkit.attempt import SHARE_OF_LIMITS
from labkit.checking.check import Check, Verdict
from labkit.checking.wording import Feedback, feedback
from labkit.running.history import stopwatch
from labkit.running.left_out import Namespace
from labkit.running.live import own_files


class State(Enum):
    """With the colour of its box."""

    PASSED = "passed", "#009E73"
    NOT_YET = "not yet", "#D55E00"
    NOT_ATTEMPTED = "not attempted", "#999999"
    HINT = "hint", "#0072B2"
    UNKNOWN = "no such question", "#0072B2"

    def __init__(self, words: str, colour: str) -> None:
        self.words, self.colour = words, colour


@dataclass(frozen=True, repr=False)
class Message:
    """What a cell shows: a coloured box in a notebook, plain text anywhere else."""

    subject: str
    state: State
    body: Feedback
    detail: str = ""  # follows the state

    @property
    def _title(self) -> str:
        return f"{self.subject}: {self.state.words} {self.detail}".strip()

    def __repr__(self) -> str:
        return f"{self._title}\n{indent(str(self.body), '  ')}"

    def _repr_html_(self) -> str:
        lines = html.escape("\n".join(self.body.evidence))
        evidence = (
            f'<pre style="margin:.4em 0 0;white-space:pre-wrap">{lines}</pre>' if lines else ""
        )
        return (
            '<div class="neuronlab-message tex2jax_ignore mathjax_ignore" style="padding:.4em .8em;'
            f'border-left:5px solid {self.state.colour}"><b>{html.escape(self._title)}</b><br>'
            f"{html.escape(self.body.headline)}{evidence}</div>"
        )


class Grader(otter.Notebook):
    def __init__(self, folder: Path) -> None:
        super().__init__(tests_dir=str(folder))
        checks = [runpy.run_path(str(path))["CHECK"].load() for path in folder.glob("*.py")]
        self._checks: dict[str, Check] = {c.id: c for c in sorted(checks, key=lambda c: c.number)}
        self._hints_shown: Counter[str] = Counter()
        stopwatch.watch(get_ipython())

    def check(self, question: str, global_env: Namespace | None = None) -> Message:  # type: ignore[override]
        """Runs a question's public checks on your answer."""
        if question not in self._checks:
            return self._unknown(question)
        namespace = sys._getframe(1).f_globals if global_env is None else global_env
        return self._message(self._checks[question], namespace, {})

    def check_all(self) -> Message:
        """Runs every question's public checks."""
        namespace = sys._getframe(1).f_globals
        verdicts: dict[str, Verdict] = {}
        messages = [self._message(check, namespace, verdicts) for check in self._checks.values()]
        passed = sum(message.state is State.PASSED for message in messages)
        lines, width = [], max(map(len, self._checks))
        for check, message in zip(self._checks.values(), messages, strict=True):
            line = f"{check.id:{width}}  {check.points:>3g} pt  {message.state.words}"
            lines.append(
                f"{line}: {message.body.headline}" if message.state is State.NOT_YET else line
            )
        states = {message.state for message in messages}
        state = states.pop() if len(states) == 1 else State.NOT_YET
        headline = f"{passed} of {len(messages)} questions pass their public checks."
        return Message("All questions", state, Feedback(headline, tuple(lines)))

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
        verdict = self._verdict(check.id, namespace, verdicts)
        if not verdict.attempted:
            return Message(check.id, State.NOT_ATTEMPTED, feedback(check, verdict))
        # A guessable answer may have been read off a picture that a wrong function drew.
        for need in check.needs if check.guessable or not verdict.right else ():
            if not self._verdict(need, namespace, verdicts).right:
                first = f"Mend {self._checks[need].names[0]} first: this question builds on it"
                reason = f'{first}, and grader.check("{need}") does not pass yet.'
                return Message(check.id, State.NOT_YET, Feedback(reason))
        if not verdict.right:
            return Message(check.id, State.NOT_YET, feedback(check, verdict))
        return Message(check.id, State.PASSED, feedback(check, verdict, _passed(check, namespace)))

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
