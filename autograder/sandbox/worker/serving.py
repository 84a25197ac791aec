"""A confined worker's life: run the notebook, then answer the judge's requests."""

import builtins
import inspect
import mmap
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.sandbox import protocol
from autograder.sandbox.worker import surroundings
from autograder.sandbox.worker.helpers import helpers_of, swapped
from autograder.sandbox.worker.notebook import Notebook, set_timer
from labkit.attempt import StoredCheck
from labkit.checking.calling import replaced, run_case
from labkit.checking.check import Case, Facts, Outcome
from labkit.checking.inspection import examine
from labkit.checking.values import decode, encode
from labkit.running.left_out import STOPPED, Error, LeftOut, Namespace
from labkit.running.live import overlaid
from labkit.tracing.tracer import trace

_SEARCH_SECONDS = 0.5


def serve(channel: protocol.WorkerEnd, position: mmap.mmap) -> None:
    request = channel.receive()
    assert isinstance(request, protocol.RunNotebook)
    notebook = Notebook(request, position)
    notebook.run()
    Server(channel, notebook, request).serve()


class Server:
    def __init__(
        self, channel: protocol.WorkerEnd, notebook: Notebook, lab: protocol.RunNotebook
    ) -> None:
        self._channel, self._notebook, self._names = channel, notebook, lab.terms.names
        self._questions = lab.questions
        self._deadline = 0.0  # of the cases that are running, in this process's CPU time
        self._states: dict[protocol.State | None, Namespace] = {
            protocol.State(id, number, name, notebook.replaced_in.get(name, "")): changed
            for id in lab.questions
            for number, changed in enumerate(notebook.checkpoints.earlier_states(id))
            for name in list(changed)[:1]
        }

    def serve(self) -> None:
        notes = self._notebook.guard.take_notes()
        helpers = {
            id: {
                name: function.__code__.co_varnames[: function.__code__.co_argcount]
                for name, function in helpers_of(
                    self._notebook.namespace, names, self._names
                ).items()
            }
            for id, names in self._questions.items()
        }
        self._channel.send(protocol.Ran(notes, list(filter(None, self._states)), helpers))
        while True:
            request = self._channel.receive()
            assert isinstance(request, protocol.RunCases | protocol.Examine | protocol.TraceAnswer)
            with overlaid(self._notebook.namespace, self._states.get(request.state, {})):
                self._channel.send(self._reply(request))

    def _reply(
        self, request: protocol.RunCases | protocol.Examine | protocol.TraceAnswer
    ) -> protocol.Outcomes | protocol.Examined:
        namespace = self._notebook.namespace
        if isinstance(request, protocol.RunCases):
            return protocol.Outcomes(self._run_cases(request))
        if isinstance(request, protocol.TraceAnswer):
            check = StoredCheck(request.check, {}).load()
            found = trace(check, namespace, _SEARCH_SECONDS, request.sizes_only)
            return protocol.Examined(Facts(trace=found))
        facts = examine(namespace, request.name, self._names, request.function)
        replaced_in = self._notebook.replaced_in.get(request.name, "")
        return protocol.Examined(replace(facts, assigned_in=replaced_in))

    def _run_cases(self, request: protocol.RunCases) -> list[Outcome]:
        namespace, outcomes = self._notebook.namespace, []
        own = helpers_of(namespace, self._names, self._names) if request.helpers else {}
        functions = {
            name: self._stand_in(name, count, own.get(name, namespace.get(name)))
            for name, count in request.stand_ins.items()
        }
        helpers = {own[name]: functions.pop(name) for name in request.helpers if name in own}
        for name in request.left_out:
            functions[name] = LeftOut(Error(STOPPED, f"calls {name}, which is not right yet"))
        self._allow(request.seconds)
        with replaced(namespace, functions, self._names), swapped(namespace, helpers):
            for wire in request.cases:
                surroundings.reseed_entropy()
                case = Case(decode(wire.args), given=decode(wire.given), name=wire.name)
                outcome = run_case(namespace, case, self._names)
                if outcome.error and outcome.error.type.endswith("MemoryError"):
                    os._exit(protocol.OUT_OF_MEMORY)
                outcomes.append(outcome)
        set_timer(0)
        return outcomes

    def _allow(self, seconds: float) -> None:
        self._deadline = time.process_time() + seconds
        set_timer(seconds)

    def _stand_in(self, name: str, count: int, own: Any) -> Callable[..., Any]:
        """A function that has the judge's reference do the work."""
        signature = inspect.signature(own) if inspect.isfunction(own) else inspect.Signature()

        def call_back(*args: Any, **keywords: Any) -> Any:
            left = self._deadline - time.process_time()
            # The student's calls use the student's parameter names, and any extra parameters.
            with suppress(TypeError):
                bound = signature.bind(*args, **keywords)
                bound.apply_defaults()
                args, keywords = bound.args[:count], {}
            sent = (encode(one, binary=True) for one in (args, keywords))
            self._channel.send(protocol.Callback(name, *sent))
            result = self._channel.receive()
            assert isinstance(result, protocol.CallbackResult)
            self._allow(max(left, 0.001))  # the judge counts the call's time
            if result.error:
                raise getattr(builtins, result.error.type, ValueError)(result.error.text)
            return _with_numpy_floats(decode(result.value))

        return call_back


def _with_numpy_floats(value: Any) -> Any:
    """The student's own function gave numpy's floats, which have .item() and .shape."""
    if isinstance(value, tuple):
        return tuple(map(_with_numpy_floats, value))
    return np.float64(value) if isinstance(value, float) else value
