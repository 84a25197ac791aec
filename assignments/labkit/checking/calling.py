"""Runs an answer on one case, wherever the answer lives."""

import copy
import io
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from labkit.checking.check import Absence, Case, Outcome
from labkit.checking.inspection import absence, lookalike
from labkit.checking.values import decode, encode
from labkit.running.guard import record_error
from labkit.running.left_out import GUARD, Error, LeftOut, Namespace, clean
from labkit.running.live import overlaid

MAX_PRINTED = 400
MAX_LEFT_OUT = 5


class CappedOutput(io.TextIOBase):
    """Keeps the start of what is printed and drops the rest."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""

    def write(self, text: str) -> int:
        if len(self.text) <= MAX_PRINTED:
            self.text += clean(text, MAX_PRINTED + 1 - len(self.text))
        return len(text)


def run_case(namespace: Namespace, case: Case, lab_names: tuple[str, ...]) -> Outcome:
    """The outcome, with its value encoded. The answer may change `case.args` in place."""
    answer = namespace.get(case.name)
    if isinstance(answer, LeftOut):
        return Outcome(error=answer.cause_)
    if absent := absence(namespace, case.name, function=case.args is not None):
        return Outcome(absent=absent)
    called: set[str] = set()
    fixed = {name: _returning(value, name, called) for name, value in case.given.items()}
    output, value, error = CappedOutput(), None, None
    arrays = {i: (a, a.tobytes()) for i, a in enumerate(case.args or ()) if type(a) is np.ndarray}
    np.random.seed(0)
    random.seed(0)
    try:
        with (
            replaced(namespace, fixed, lab_names),
            redirect_stdout(output),
            redirect_stderr(CappedOutput()),
        ):
            value = encode(answer if case.args is None else namespace[case.name](*case.args))
    except (Exception, SystemExit) as raised:
        error = record_error(raised, namespace, getattr(answer, "__globals__", namespace))
    notes = namespace[GUARD].take_notes() if GUARD in namespace else []
    if error and error.type == "NotImplementedError":
        return Outcome(absent=Absence.UNTOUCHED)
    changed = tuple(i for i, (array, before) in arrays.items() if array.tobytes() != before)
    return Outcome(
        value,
        error and _seen_from(case.name, error),
        printed=output.text,
        skipped_given=len(called) < len(fixed),
        changed=changed,
        left_out=() if error else tuple(_seen_from(case.name, n) for n in notes[:MAX_LEFT_OUT]),
    )


def _seen_from(answer: str, error: Error) -> Error:
    return replace(error, inside="") if error.inside == answer else error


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
    with ExitStack() as undo:
        for name, function in functions.items():
            own = namespace.get(name)
            if absence(namespace, name, function=True) or isinstance(own, LeftOut):
                misspelt = lookalike(namespace, name, lab_names, function=True)
                undo.enter_context(
                    overlaid(namespace, {name: function, misspelt or name: function})
                )
                continue
            for scope in (namespace, getattr(own, "__globals__", {})):  # it may be in a helpers.py
                aliases = {key: function for key, value in scope.items() if value is own}
                undo.enter_context(overlaid(scope, aliases))
        yield
