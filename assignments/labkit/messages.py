"""What the notebook's `grader` shows: a message for a question, and the summary of them all."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from textwrap import indent, shorten

from labkit.checking.check import Check
from labkit.checking.wording import Feedback

RUN_ABOVE = "Run the cells above: Run > Run All Above Selected Cell (Colab: Runtime > Run before)."

_SUMMARY_WIDTH = 84


class State(Enum):
    """With the colour of its box."""

    PASSED = "passed", "#009E73"
    FORM_ONLY = "passed (form only)", "#0072B2"
    PARTLY_FORM_ONLY = "passed (some form only)", "#0072B2"
    NOT_RUN = "not run", "#E69F00"
    STOPPED = "stopped", "#E69F00"
    BLANK = "blank", "#999999"
    WRITTEN = "written, for your instructor to read", "#0072B2"
    IN_TEXT_CELL = "not checked: your instructor reads its text cell", "#0072B2"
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
    reason: str = ""  # what the summary says after the state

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


def summary(checks: list[Check], messages: list[Message], written: dict[str, State]) -> Message:
    rows = [
        (m.subject, f"{c.points:g} pt", m.state, m.reason)
        for c, m in zip(checks, messages, strict=True)
    ]
    rows += [(name, "", state, "") for name, state in written.items()]
    width, lines = max(len(name) for name, *_ in rows), []
    for name, points, state, reason in rows:
        line = f"{name:{width}}  {points:>6}  {state.words}"
        room = max(_SUMMARY_WIDTH - len(line), 40)
        lines.append(f"{line}: {shorten(reason, room, placeholder=' ...')}" if reason else line)
    states = [message.state for message in messages]
    headline = " ".join(_findings(states, written))
    return Message("All questions", _overall(states, written), Feedback(headline, tuple(lines)))


def _findings(states: list[State], written: dict[str, State]) -> Iterator[str]:
    form_only, not_run = states.count(State.FORM_ONLY), states.count(State.NOT_RUN)
    passed = states.count(State.PASSED) + form_only
    if not_run:
        yield f"{not_run} of {len(states)} questions could not be checked: a cell has not run."
        if passed:
            yield f"Of the others, {passed} of {len(states) - not_run} pass their public checks."
    else:
        yield f"{passed} of {len(states)} questions pass their public checks."
    if form_only:
        yield f"For {form_only} of those, the check sees only the form, not whether it is right."
    if blank := [name for name, state in written.items() if state is State.BLANK]:
        yield f"Still to write: {', '.join(blank)}."
    if unseen := [name for name, state in written.items() if state is State.IN_TEXT_CELL]:
        yield f"This check cannot see text cells: make sure that you answered {', '.join(unseen)}."
    if not_run or State.NOT_RUN in written.values():
        yield RUN_ABOVE
    elif State.NOT_YET in states:
        yield "Run a question's own check for the whole reason."


def _overall(states: list[State], written: dict[str, State]) -> State:
    found = {*states, *written.values()} - {State.WRITTEN, State.IN_TEXT_CELL}
    if State.NOT_RUN in found:
        return State.NOT_RUN
    if found <= {State.NOT_ATTEMPTED, State.BLANK}:
        return State.NOT_ATTEMPTED
    if found <= {State.PASSED, State.FORM_ONLY}:
        return State.PARTLY_FORM_ONLY if State.FORM_ONLY in found else State.PASSED
    return State.NOT_YET
