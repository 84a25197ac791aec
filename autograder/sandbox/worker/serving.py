"""A confined worker's life: run the notebook, then answer the judge's requests."""

import builtins
import inspect
import mmap
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.sandbox import protocol
from autograder.sandbox.worker import surroundings
from autograder.sandbox.worker.notebook import Notebook, set_timer
from labkit.checking.attempt import StoredCheck
from labkit.checking.calling import replaced, run_case
from labkit.checking.check import Case, Facts, Outcome
from labkit.checking.inspection import absence, examine
from labkit.checking.slips import find_slip
from labkit.checking.values import decode, encode

_SEARCH_SECONDS = 0.5


class Server:
    def __init__(self, channel: protocol.WorkerEnd, position: mmap.mmap) -> None:
        self._channel = channel
        self._notebook = Notebook(position)
        self._names: tuple[str, ...] = ()

    def serve(self) -> None:
        while True:
            match request := self._channel.receive():
                case protocol.RunNotebook():
                    self._names = request.names
                    self._notebook.run(request)
                    self._channel.send(
                        protocol.Ran([error for error, _ in self._notebook.setbacks])
                    )
                case protocol.RunCases():
                    self._channel.send(protocol.Outcomes(self._run_cases(request)))
                case protocol.Examine():
                    self._channel.send(protocol.Examined(self._examine(request)))
                case protocol.FindSlip():
                    check = StoredCheck(request.check, {}).load()
                    slip = find_slip(check, self._notebook.namespace, _SEARCH_SECONDS)
                    self._channel.send(protocol.Examined(Facts(slip=slip)))

    def _run_cases(self, request: protocol.RunCases) -> list[Outcome]:
        namespace, outcomes = self._notebook.namespace, []
        stand_ins = {name: self._stand_in(name, count) for name, count in request.stand_ins.items()}
        set_timer(request.seconds)
        with replaced(namespace, stand_ins, self._names):
            for wire in request.cases:
                surroundings.reseed()
                case = Case(decode(wire.args), given=decode(wire.given), name=wire.name)
                outcome = run_case(namespace, case, self._names)
                if outcome.error and outcome.error.type.endswith("MemoryError"):
                    os._exit(protocol.OUT_OF_MEMORY)
                outcomes.append(outcome)
                surroundings.close_figures()
        set_timer(0)
        return outcomes

    def _examine(self, request: protocol.Examine) -> Facts:
        notebook, name = self._notebook, request.name
        facts = examine(notebook.namespace, name, self._names, request.function)
        gone = absence(notebook.namespace, name, request.function) in ("missing", "untouched")
        lacking = name if gone else request.undefined
        setback = notebook.blame(lacking) if lacking else None
        return replace(facts, setback=setback, assigned_in=notebook.assigned_in.get(name, ""))

    def _stand_in(self, name: str, count: int) -> Callable[..., Any]:
        """A function that has the judge's reference do the work."""
        own = self._notebook.namespace.get(name)
        signature = inspect.signature(own) if inspect.isfunction(own) else inspect.Signature()

        def call_back(*args: Any, **keywords: Any) -> Any:
            # The student's calls use the student's parameter names, and any extra parameters.
            with suppress(TypeError):
                bound = signature.bind(*args, **keywords)
                bound.apply_defaults()
                args, keywords = bound.args[:count], {}
            self._channel.send(protocol.Callback(name, encode(args), encode(keywords)))
            result = self._channel.receive()
            assert isinstance(result, protocol.CallbackResult)
            if result.error:
                raise getattr(builtins, result.error.type, ValueError)(result.error.text)
            return _with_numpy_floats(decode(result.value))

        return call_back


def _with_numpy_floats(value: Any) -> Any:
    """The student's own function gave numpy's floats, which have .item() and .shape."""
    if isinstance(value, tuple):
        return tuple(map(_with_numpy_floats, value))
    return np.float64(value) if isinstance(value, float) else value
