"""Runs a reference in the judge, when student code calls its stand-in."""

import inspect
import signal
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from autograder.sandbox.channel import Channel, Stopped
from autograder.sandbox.protocol import Callback, CallbackResult, Outcomes
from labkit.checking.values import decode, encode
from labkit.running.left_out import OUT_OF_TIME, Error

References = Mapping[str, Callable[..., Any]]


def positional_count(function: Callable[..., Any]) -> int:
    parameters = inspect.signature(function).parameters.values()
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
        return sys.maxsize
    return sum(parameter.kind is not parameter.KEYWORD_ONLY for parameter in parameters)


@np.errstate(all="ignore")
def await_outcomes(channel: Channel, references: References) -> Outcomes:
    """Answers the worker's calls until its cases are done."""
    if references:
        signal.signal(signal.SIGPROF, _out_of_time)
    while isinstance(reply := channel.receive(Outcomes, Callback), Callback):
        channel.send(_answer(reply, references, channel.deadline - channel.seconds()))
    return reply


def _out_of_time(*_: Any) -> None:
    raise Stopped(OUT_OF_TIME)


def _answer(call: Callback, references: References, seconds: float) -> CallbackResult:
    if call.name not in references:
        return CallbackResult(error=Error("NameError", f"{call.name} is not defined"))
    signal.setitimer(signal.ITIMER_PROF, max(seconds, 0.001))
    try:
        value = references[call.name](*decode(call.args), **decode(call.keywords))
        return CallbackResult(encode(value, binary=True))
    except Stopped:
        raise
    except Exception as error:
        return CallbackResult(error=Error(type(error).__name__, str(error)[:300]))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
