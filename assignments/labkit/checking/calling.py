"""Runs an answer on one case, wherever the answer lives."""

import copy
import io
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from labkit.checking.check import Case, Error, Outcome
from labkit.checking.inspection import absence, lookalike
from labkit.checking.values import decode, encode

MAX_PRINTED = 400
MAX_ERROR_TEXT = 300

Namespace = dict[str, Any]


class CappedOutput(io.TextIOBase):
    """Keeps the start of what is printed and drops the rest."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""

    def write(self, text: str) -> int:
        if len(self.text) <= MAX_PRINTED:
            self.text += _clean(text, MAX_PRINTED + 1 - len(self.text))
        return len(text)


def run_case(namespace: Namespace, case: Case, lab_names: tuple[str, ...]) -> Outcome:
    """The outcome, with its value encoded. The answer may change `case.args` in place."""
    answer = namespace.get(case.name)
    if absent := absence(namespace, case.name, function=case.args is not None):
        return Outcome(absent=absent)
    called: set[str] = set()
    fixed = {name: _returning(value, name, called) for name, value in case.given.items()}
    output, value, error = CappedOutput(), None, None
    arrays = {i: (a, a.tobytes()) for i, a in enumerate(case.args or ()) if type(a) is np.ndarray}
    try:
        with (
            replaced(namespace, fixed, lab_names),
            redirect_stdout(output),
            redirect_stderr(CappedOutput()),
        ):
            value = encode(answer if case.args is None else namespace[case.name](*case.args))
    except NotImplementedError:
        return Outcome(absent="untouched")
    except (Exception, SystemExit) as raised:
        error = record_error(raised, namespace, getattr(answer, "__globals__", namespace))
        if error.inside == case.name:
            error = replace(error, inside="")
    changed = tuple(i for i, (array, before) in arrays.items() if array.tobytes() != before)
    skipped = len(called) < len(fixed)
    return Outcome(value, error, printed=output.text, skipped_given=skipped, changed=changed)


def outcomes_of(namespace: Namespace, cases: list[Case], names: tuple[str, ...]) -> list[Outcome]:
    outcomes = [run_case(namespace, replace(c, args=copy.deepcopy(c.args)), names) for c in cases]
    return [replace(outcome, value=decode(outcome.value)) for outcome in outcomes]


def _returning(value: Any, name: str, called: set[str]) -> Callable[..., Any]:
    def fixed(*args: Any, **keywords: Any) -> Any:
        called.add(name)
        return copy.deepcopy(value)

    return fixed


@contextmanager
def replaced(
    namespace: Namespace, functions: Mapping[str, Any], lab_names: tuple[str, ...]
) -> Iterator[None]:
    """Puts functions in place of the student's, under every name by which those are called."""
    saved = []
    for name, function in functions.items():
        places = [(namespace, name)]
        if absence(namespace, name, function=True):
            if misspelt := lookalike(namespace, name, lab_names, function=True):
                places.append((namespace, misspelt))
        else:
            own = namespace[name]
            scopes = namespace, getattr(own, "__globals__", {})  # it may live in a helpers.py
            places = [(scope, key) for scope in scopes for key in scope if scope[key] is own]
        for scope, key in places:
            saved.append((scope, key, key in scope, scope.get(key)))
            scope[key] = function
    try:
        yield
    finally:
        for scope, key, existed, original in reversed(saved):
            scope[key] = original
            if not existed:
                del scope[key]


def record_error(raised: BaseException, *scopes: Namespace) -> Error:
    """The exception, at the last line of the student's own code that it passed through."""
    file, line, inside, text = "", 0, "", str(raised)
    for frame, number in traceback.walk_tb(raised.__traceback__):
        if any(frame.f_globals is scope for scope in scopes):
            file, line = frame.f_code.co_filename, number or 0
            inside = inside if frame.f_code.co_name.startswith("<") else frame.f_code.co_name
    if isinstance(raised, SyntaxError) and not file:
        file, line, text = raised.filename or "", raised.lineno or 0, str(raised.msg)
    code = linecache.getline(file, line).strip()
    if "ipykernel" in sys.modules and not file.startswith("cell"):
        file = ""  # a kernel names each cell after a temporary file
    return Error(
        _clean(type(raised).__name__, 40),
        _clean(text.strip(), MAX_ERROR_TEXT),
        _clean(file, 80),
        line,
        _clean(code, 120),
        _clean(inside, 40),
    )


def _clean(text: str, length: int) -> str:
    return text[:length].encode(errors="replace").decode()
