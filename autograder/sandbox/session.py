"""One submission's code, running. After a hang or a crash, a new worker takes over."""

import builtins
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import msgspec

from autograder.sandbox import protocol
from autograder.sandbox.callbacks import References, await_outcomes, positional_count
from autograder.sandbox.channel import CRASHED, Channel, Stopped
from autograder.sandbox.launcher import Ending, Launcher
from autograder.settings import Limits
from labkit.checking.calling import MAX_LEFT_OUT
from labkit.checking.check import Facts, Outcome
from labkit.checking.values import decode
from labkit.running.left_out import OUT_OF_TIME, STOPPED, Error

# Of a submission's time: what its statements may use, and then its definitions alone.
_NOTEBOOK_SHARE, _DEFINITIONS_SHARE = 0.3, 0.15
_SHORTEST_SECONDS = 0.1
# The worker's own timer is exact. The judge steps in only if that has been tampered with.
_GRACE_SECONDS = 0.5
# A call to a stand-in takes longer than one to the student's own function, through no fault here.
_STAND_IN_FACTOR = 3
_ERROR_TYPES = {*vars(builtins), "AxisError", "LinAlgError", "UFuncTypeError", STOPPED}


class Session:
    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        notebook: protocol.RunNotebook,
        files: Mapping[PurePosixPath, bytes],
    ) -> None:
        self._launcher, self._limits = launcher, limits
        self._notebook, self._files = notebook, files
        self._channel: Channel | None = None
        self._spent = 0.0
        self._notebook_seconds = self._limits.submission_seconds * _NOTEBOOK_SHARE
        self._stopped: dict[tuple[int, int], str] = {}
        self._holds_secrets = False
        self._ran = protocol.Ran([], [])

    def start(self) -> protocol.Ran:
        """Runs the notebook, and says how that went. No hidden case has been sent yet."""
        with suppress(Stopped):
            self._ready()
        return self._ran

    def run_cases(
        self,
        cases: list[protocol.WireCase],
        hidden: bool,
        references: References,
        left_out: tuple[str, ...] = (),
        state: protocol.State | None = None,
        helpers: tuple[str, ...] = (),
    ) -> list[Outcome]:
        """One outcome for each case. If the worker has to be stopped, all say so."""
        try:
            channel = self._ready()
            self._holds_secrets |= hidden
            seconds = self._allow(channel, _STAND_IN_FACTOR if references else 1)
            counts = {name: positional_count(function) for name, function in references.items()}
            channel.send(protocol.RunCases(cases, counts, left_out, state, seconds, helpers))
            reply = await_outcomes(channel, references)
            if len(reply.outcomes) != len(cases):
                raise Stopped(CRASHED)
            return [self._vet(outcome) for outcome in reply.outcomes]
        except Stopped as stopped:
            return [Outcome(stopped=stopped.reason(self.close()))] * len(cases)

    def examine(self, request: protocol.Examine | protocol.TraceAnswer) -> Facts:
        """Facts are free text, so a worker that has held a hidden case is asked for none."""
        if self._holds_secrets:
            return Facts()
        try:
            channel = self._ready()
            self._allow(channel)
            channel.send(request)
            return channel.receive(protocol.Examined).facts
        except Stopped:
            self.close()
            return Facts()

    def close(self) -> Ending:
        if not self._channel:
            return Ending(0, 0, -1, 0, 0)
        channel, self._channel = self._channel, None
        ending, seconds = channel.close()
        self._spent += seconds
        return ending

    def _allow(self, channel: Channel, factor: float = 1) -> float:
        """Time for the student's own code in one request. With the judge's, `factor` times that.

        Neither is more than an eighth of what is left.
        """
        left = self._limits.submission_seconds - self._spent - channel.seconds()
        whole = max(_SHORTEST_SECONDS, min(factor * self._limits.question_seconds, left / 8))
        channel.deadline = channel.seconds() + min(whole + _GRACE_SECONDS, left)
        return min(whole, self._limits.question_seconds)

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
        for name, content in self._files.items():
            path = self._launcher.scratch / name
            with suppress(OSError):  # a name that this file system refuses
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        limits, budget = self._limits, self._notebook_seconds
        channel.deadline = min(
            left, max(budget, 0) + limits.submission_seconds * _DEFINITIONS_SHARE
        )
        request = msgspec.structs.replace(
            self._notebook, stopped=self._stopped, total_seconds=budget
        )
        channel.send(request)
        self._ran = channel.receive(protocol.Ran)

    def _leave_out(self, ending: Ending, reason: str) -> None:
        place = ending.cell, ending.statement
        if place in self._stopped or not 0 <= ending.cell < len(self._notebook.cells):
            self._spent = float("inf")  # no statement is to blame, so trying again cannot help
            raise Stopped(reason)
        self._stopped[place] = reason

    def _vet(self, outcome: Outcome) -> Outcome:
        """The outcome with its value decoded, and with no text that could carry a hidden case."""
        try:
            value = decode(outcome.value)
        except Exception:
            raise Stopped(CRASHED) from None
        secret = self._holds_secrets
        return replace(
            outcome,
            value=value,
            error=outcome.error and self._vet_error(outcome.error),
            left_out=tuple(map(self._vet_error, outcome.left_out[:MAX_LEFT_OUT])),
            stopped="",
            printed="" if secret else outcome.printed,
            secret=secret,
        )

    def _vet_error(self, error: Error) -> Error:
        error = replace(error, text=error.text[:300])
        if not self._holds_secrets:
            return error
        # All that will be shown is taken from our own copy of the code, or from what we knew.
        cell = dict(self._notebook.cells).get(error.file)
        lines = [] if cell is None else cell.split("\n")
        line = error.line if 1 <= error.line <= len(lines) else 0
        sources = (source for _, source in self._notebook.cells)
        named = rf"(import|from|,) +{re.escape(error.package)}\b"
        imported = error.package and any(re.search(named, source) for source in sources)
        return replace(
            error,
            type=error.type if error.type in _ERROR_TYPES else "Exception",
            file=error.file if lines else "",
            line=line,
            code=lines[line - 1].strip()[:120] if line else "",
            inside="",
            package=error.package if imported else "",
        )
