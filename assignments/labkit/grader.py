"""The `grader` of a notebook: checks and hints, one clean message at a time."""

import html
import runpy
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from textwrap import indent
from typing import Any

import matplotlib.pyplot as plt
import otter
from IPython.utils.capture import capture_output

from labkit.checking.calling import Namespace, outcomes_of
from labkit.checking.check import Check
from labkit.checking.compare import quirk
from labkit.checking.inspection import examine
from labkit.checking.wording import NOT_ATTEMPTED

_COLOURS = {"passed": "#009E73", "not yet": "#D55E00", "not attempted": "#999999"}
_HINT_COLOUR = "#0072B2"


@dataclass(frozen=True, repr=False)
class Message:
    """What a cell shows: a coloured box in a notebook, plain text anywhere else."""

    subject: str
    state: str
    body: str

    def __repr__(self) -> str:
        return f"{self.subject}: {self.state}\n{indent(self.body, '  ')}"

    def _repr_html_(self) -> str:
        first, _, rest = html.escape(self.body).partition("\n")
        evidence = (
            f'<pre style="margin:.4em 0 0;white-space:pre;overflow:auto">{rest}</pre>'
            if rest
            else ""
        )
        return (
            '<div class="neuronlab-message tex2jax_ignore mathjax_ignore" style="padding:.4em .8em;'
            f'border-left:5px solid {_COLOURS.get(self.state, _HINT_COLOUR)}">'
            f"<b>{html.escape(self.subject)}: {self.state}</b><br>{first}{evidence}</div>"
        )


class Grader(otter.Notebook):
    def __init__(self, folder: Path) -> None:
        super().__init__(tests_dir=str(folder))
        checks = [runpy.run_path(str(path))["CHECK"].load() for path in folder.glob("*.py")]
        self._checks: dict[str, Check] = {c.id: c for c in sorted(checks, key=lambda c: c.number)}
        self._hints_shown: Counter[str] = Counter()

    def check(self, question: str, global_env: Namespace | None = None) -> Message:  # type: ignore[override]
        """Runs a question's public checks on your answer."""
        if question not in self._checks:
            return self._unknown(question)
        namespace = sys._getframe(1).f_globals if global_env is None else global_env
        return self._message(self._checks[question], namespace, {})

    def check_all(self) -> Message:
        """Runs every question's public checks."""
        namespace = sys._getframe(1).f_globals
        problems: dict[str, str] = {}
        messages = [self._message(check, namespace, problems) for check in self._checks.values()]
        passed = sum(message.state == "passed" for message in messages)
        lines = [f"{passed} of {len(messages)} questions pass their public checks."]
        width = max(map(len, self._checks))
        for check, message in zip(self._checks.values(), messages, strict=True):
            line = f"{check.id:{width}}  {check.points:>3g} pt  {message.state}"
            reason = message.body.partition("\n")[0]
            lines.append(f"{line}: {reason}" if message.state == "not yet" else line)
        states = {message.state for message in messages}
        state = states.pop() if len(states) == 1 else "not yet"
        return Message("All questions", state, "\n".join(lines))

    def hint(self, question: str) -> Message:
        """Shows a hint. Run it again for a stronger one."""
        if question not in self._checks:
            return self._unknown(question)
        hints = self._checks[question].hints
        count = self._hints_shown[question] = min(self._hints_shown[question] + 1, len(hints))
        more = "Run this again for a stronger hint." if count < len(hints) else "That is all."
        shown = [f"{number}. {hint}" for number, hint in enumerate(hints[:count], 1)]
        return Message(question, f"hint {count} of {len(hints)}", "\n".join([more, *shown]))

    def _message(self, check: Check, namespace: Namespace, problems: dict[str, str]) -> Message:
        problem = self._problem(check.id, namespace, problems)
        if problem.startswith(NOT_ATTEMPTED):
            return Message(check.id, "not attempted", problem.removeprefix(NOT_ATTEMPTED).strip())
        # A guessable answer may have been read off a picture that a wrong function drew.
        for need in check.needs if problem or check.guessable else ():
            if self._problem(need, namespace, problems):
                problem = (
                    f"Mend {self._checks[need].names[0]} first: this question builds on it, "
                    f'and grader.check("{need}") does not pass yet.'
                )
                break
        if problem:
            return Message(check.id, "not yet", problem)
        return Message(check.id, "passed", _after_passing(check, namespace))

    def _problem(self, question: str, namespace: Namespace, problems: dict[str, str]) -> str:
        """The message with which otter's test file fails, or "" if it passes."""
        if question not in problems:
            with _without_figures():
                results = super().check(question, namespace).test_case_results
            failures = (str(result.message) for result in results if not result.passed)
            text = next(failures, "")
            problems[question] = text.partition("\nAssertionError: ")[2].rstrip() or text
        return problems[question]

    def _unknown(self, question: str) -> Message:
        typed = getattr(question, "__name__", str(question))
        ids = {name: c.id for c in self._checks.values() for name in (*c.names, c.id)}
        advice = [f'Did you mean "{ids[name]}"?' for name in get_close_matches(typed, ids, n=1)]
        body = " ".join([*advice, f"The questions are, in quotes: {', '.join(self._checks)}."])
        return Message(typed, "no such question", body)

    def _log_event(self, *args: Any, **keywords: Any) -> None:
        """Nothing reads otter's log, so none is left in the student's folder."""

    def _resolve_nb_path(self, nb_path: str | None, fail_silently: bool = False) -> None:
        """The checks do not depend on the notebook's file, whatever it is called."""


def _after_passing(check: Check, namespace: Namespace) -> str:
    if check.guessable:
        return "Your answer has the right form. This public check cannot tell you if it is right."
    passed = "The public check passed. The grader also runs hidden cases."
    if not check.parameters or check.cases[0].rule:
        return passed
    with _without_figures():
        (outcome,) = outcomes_of(namespace, check.cases[:1], check.lab_names)
    unused = examine(namespace, check.names[0], check.lab_names, True).ignored(check)
    habit = f"never uses its argument {unused}" if unused else quirk(check, check.cases[0], outcome)
    return f"{passed} Take care: your function {habit}." if habit else passed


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
