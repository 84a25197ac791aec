"""One submission's code, running. After a hang or a crash, a new worker takes over."""

import builtins
import inspect
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.intake.submission import Submission
from autograder.labs.prepare import PreparedLab
from autograder.sandbox import protocol
from autograder.sandbox.channel import CRASHED, OUT_OF_TIME, Channel, Stopped
from autograder.sandbox.launcher import Ending, Launcher
from labkit.checking.check import Error, Facts, Outcome
from labkit.checking.errors import locate
from labkit.checking.values import decode, encode

References = Mapping[str, Callable[..., Any]]

# Of a submission's time: what its statements may use, and then its definitions alone.
_NOTEBOOK_SHARE, _DEFINITIONS_SHARE = 0.3, 0.15
_SHORTEST_SECONDS = 0.1
# The worker's own timer is exact. The judge steps in only if that has been tampered with.
_GRACE_SECONDS = 0.5
_ERROR_TYPES = {*vars(builtins), "AxisError", "LinAlgError", "UFuncTypeError"}


class Session:
    def __init__(self, launcher: Launcher, submission: Submission, lab: PreparedLab) -> None:
        self._launcher, self._submission = launcher, submission
        self._lab, self._limits = lab.declared, lab.settings.limits
        self._channel: Channel | None = None
        self._spent = 0.0
        self._notebook_seconds = self._limits.submission_seconds * _NOTEBOOK_SHARE
        self._skip: set[tuple[int, int]] = set()
        self._has_run = False
        self._holds_secrets = False
        self.setbacks: list[Error] = []
        self.stops: list[str] = []

    def run_cases(
        self, cases: list[protocol.WireCase], hidden: bool, references: References
    ) -> list[Outcome]:
        """One outcome for each case. If the worker has to be stopped, all say so."""
        try:
            channel = self._ready()
            self._holds_secrets |= hidden
            seconds = self._allow(channel)
            counts = {name: _positional_count(function) for name, function in references.items()}
            channel.send(protocol.RunCases(cases, counts, seconds))
            while isinstance(
                reply := channel.receive(protocol.Outcomes, protocol.Callback), protocol.Callback
            ):
                channel.send(_answer(reply, references, channel.deadline - channel.seconds()))
            if len(reply.outcomes) != len(cases):
                raise Stopped(CRASHED)
            return [self._vet(outcome) for outcome in reply.outcomes]
        except Stopped as stopped:
            return [Outcome(stopped=stopped.reason(self.close()))] * len(cases)

    def examine(self, request: protocol.Examine | protocol.FindSlip) -> Facts:
        assert not self._holds_secrets, "facts are free text, so they could carry a hidden case"
        try:
            channel = self._ready()
            self._allow(channel)
            channel.send(request)
            return channel.receive(protocol.Examined).facts
        except Stopped:
            self.close()
            return Facts()

    def forget_secrets(self) -> None:
        """Makes the next request go to a fresh worker."""
        self.close()
        self._holds_secrets = False

    def close(self) -> Ending:
        if not self._channel:
            return Ending(0, 0, -1, 0, 0)
        channel, self._channel = self._channel, None
        ending, seconds = channel.close()
        self._spent += seconds
        return ending

    def _allow(self, channel: Channel) -> float:
        """Time for one request: never more than an eighth of what is left."""
        left = self._limits.submission_seconds - self._spent - channel.seconds()
        seconds = max(_SHORTEST_SECONDS, min(self._limits.question_seconds, left / 8))
        channel.deadline = channel.seconds() + min(seconds + _GRACE_SECONDS, left)
        return seconds

    def _ready(self) -> Channel:
        """A worker that has run the notebook, leaving out each statement that stopped one."""
        while not self._channel:
            left = self._limits.submission_seconds - self._spent
            if left <= 0:
                raise Stopped(OUT_OF_TIME)
            channel = self._channel = Channel(self._launcher)
            channel.wait_until_confined()
            before = self._spent
            try:
                self._run_notebook(channel, left)
                self._notebook_seconds -= channel.seconds()
            except Stopped as stopped:
                ending = self.close()
                self._notebook_seconds -= self._spent - before
                self._leave_out(ending, stopped.reason(ending))
        return self._channel

    def _run_notebook(self, channel: Channel, left: float) -> None:
        for name, content in self._submission.companions.items():
            path = self._launcher.scratch / name
            with suppress(OSError):  # a name that this file system refuses
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        limits, budget = self._limits, self._notebook_seconds
        channel.deadline = min(
            left, max(budget, 0) + limits.submission_seconds * _DEFINITIONS_SHARE
        )
        cells, names = self._submission.cells, (self._lab.names, self._lab.helper_names)
        channel.send(
            protocol.RunNotebook(cells, *names, self._skip, limits.statement_seconds, budget)
        )
        setbacks = channel.receive(protocol.Ran).setbacks
        if not self._has_run:
            self.setbacks, self._has_run = setbacks, True

    def _leave_out(self, ending: Ending, reason: str) -> None:
        cells, place = self._submission.cells, (ending.cell, ending.statement)
        if place in self._skip or not 0 <= ending.cell < len(cells):
            self._spent = float("inf")  # no statement is to blame, so trying again cannot help
            raise Stopped(reason)
        self._skip.add(place)
        if not self._has_run:
            where = self._located(Error("", file=cells[ending.cell].label, line=ending.line))
            self.stops.append(f"{locate(where)} {reason}, and was left out: {where.code}")

    def _vet(self, outcome: Outcome) -> Outcome:
        """The outcome with its value decoded, and with no text that could carry a hidden case."""
        try:
            value = decode(outcome.value)
        except Exception:
            raise Stopped(CRASHED) from None
        if outcome.absent not in ("", "missing", "untouched", "overwritten"):
            raise Stopped(CRASHED)
        error, secret = outcome.error, self._holds_secrets
        if error and secret:
            kind = error.type if error.type in _ERROR_TYPES else "Exception"
            error = self._located(replace(error, type=kind, inside=""))
        if error:
            error = replace(error, text=error.text[:300])
        printed = "" if secret else outcome.printed
        return replace(
            outcome, value=value, error=error, stopped="", printed=printed, secret=secret
        )

    def _located(self, error: Error) -> Error:
        """The error with its place and its line of code taken from our own copy."""
        for cell in self._submission.cells:
            if cell.label == error.file:
                lines = cell.source.split("\n")
                if 1 <= error.line <= len(lines):
                    return replace(error, code=lines[error.line - 1].strip()[:120])
                return replace(error, line=0, code="")
        return replace(error, file="", line=0, code="")


def _positional_count(function: Callable[..., Any]) -> int:
    parameters = inspect.signature(function).parameters.values()
    return sum(parameter.kind is not parameter.KEYWORD_ONLY for parameter in parameters)


def _answer(
    call: protocol.Callback, references: References, seconds: float
) -> protocol.CallbackResult:
    """Runs a reference for the student's code, on the student's time."""
    if call.name not in references:
        return protocol.CallbackResult(error=Error("NameError", f"{call.name} is not defined"))

    def out_of_time(*_: Any) -> None:
        raise Stopped(OUT_OF_TIME)

    signal.signal(signal.SIGPROF, out_of_time)
    signal.setitimer(signal.ITIMER_PROF, max(seconds, 0.001))
    try:
        with np.errstate(all="ignore"):
            value = references[call.name](*decode(call.args), **decode(call.keywords))
        return protocol.CallbackResult(encode(value))
    except Stopped:
        raise
    except Exception as error:
        return protocol.CallbackResult(error=Error(type(error).__name__, str(error)[:300]))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
