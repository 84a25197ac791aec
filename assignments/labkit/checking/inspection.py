"""Looks at an answer without running it."""

import difflib
import dis
import re
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from labkit.checking.check import Absence, Facts

_IDLE_OPERATIONS = {"RESUME", "NOP", "RETURN_VALUE"}
_STUB_BYTES = 24


def absence(namespace: dict[str, Any], name: str, function: bool) -> Absence | None:
    if name not in namespace:
        return Absence.MISSING
    if is_stub(namespace[name]):
        return Absence.UNTOUCHED
    return Absence.OVERWRITTEN if function and not callable(namespace[name]) else None


def is_stub(answer: Any) -> bool:
    """Whether this is `...`, or a function with only `...` or `pass` for a body."""
    if not isinstance(answer, FunctionType):
        return answer is ...
    code = answer.__code__
    # Which instruction loads a constant changes with almost every Python.
    return len(code.co_code) <= _STUB_BYTES and all(
        step.argval in (None, ...) if "CONST" in step.opname else step.opname in _IDLE_OPERATIONS
        for step in dis.get_instructions(code)
    )


def lookalike(
    namespace: dict[str, Any], name: str, lab_names: tuple[str, ...], function: bool
) -> str:
    """A name of the student's that seems meant to be `name`."""
    candidates = {
        key.lower(): key
        for key, value in namespace.items()
        if key not in lab_names
        and isinstance(value, FunctionType) == function
        and not isinstance(value, ModuleType)
        and not is_stub(value)
    }
    close = difflib.get_close_matches(name.lower(), candidates, n=1, cutoff=0.82)
    return candidates[close[0]] if close else ""


def examine(
    namespace: dict[str, Any], name: str, lab_names: tuple[str, ...], function: bool
) -> Facts:
    if absence(namespace, name, function):
        return Facts(lookalike=lookalike(namespace, name, lab_names, function))
    answer = namespace[name]
    if not isinstance(answer, FunctionType):
        return Facts()
    code = answer.__code__
    parameters = code.co_varnames[: code.co_argcount]
    read_first: dict[str, bool] = {}  # a parameter that is first assigned to is never used
    outer = []
    for step in _instructions(code):
        if step.opname == "LOAD_GLOBAL":
            outer.append(step.argval)
        # From Python 3.13 on, one instruction can hold two, as in STORE_FAST_LOAD_FAST.
        actions = re.findall(r"(LOAD|STORE)_(?:FAST|DEREF)", step.opname)
        targets = step.argval if isinstance(step.argval, tuple) else [step.argval]
        for action, target in zip(actions, targets, strict=False):
            read_first.setdefault(target, action == "LOAD")
    for text in code.co_consts:  # pandas reads variables by name, as in query("days > @limit")
        read_first |= dict.fromkeys(
            re.findall(r"@(\w+)", text) if isinstance(text, str) else (), True
        )
    borrowed = (key for key in outer if _is_data(key, answer.__globals__))
    return Facts(
        parameters=parameters,
        unused=tuple(parameter for parameter in parameters if not read_first.get(parameter)),
        borrowed=tuple(dict.fromkeys(borrowed)),
    )


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_data(name: str, scope: dict[str, Any]) -> bool:
    """Whether a global is data or a size of it. A constant such as EPSILON is neither."""
    value = scope.get(name)
    if isinstance(value, int):
        return any(value in array.shape for array in scope.values() if type(array) is np.ndarray)
    return isinstance(value, np.ndarray)
