"""Runs a student's answers for a picture, and says what is amiss with them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from types import CodeType, FunctionType
from typing import Any, TypeVar

import numpy as np
from IPython.utils.capture import capture_output

from labkit.attempt import SHARE_OF_LIMITS, attempt
from labkit.checking.check import Check, Part
from labkit.checking.compare import split
from labkit.checking.values import as_array
from labkit.running.deadline import OutOfTime, deadline
from labkit.running.left_out import Namespace
from labkit.running.live import as_graded, overlaid

# A picture asks more of an answer than its check does.
SECONDS = 10

Result = TypeVar("Result")


class CannotDraw(Exception):
    """Its text is all that the student is shown."""


class Answers:
    """What a cell passed to a picture, with the checks that judge it."""

    def __init__(self, values: Iterable[Any], namespace: Namespace) -> None:
        values, self._namespace = list(values), namespace
        checks: dict[str, Check] = getattr(namespace.get("grader"), "_checks", {})
        self._checks = {
            name: check
            for check in checks.values()
            for name in check.names
            if name in namespace and any(namespace[name] is value for value in values)
        }
        self._code = _code_behind(values, namespace)
        with capture_output():
            verdicts = {check.id: attempt(check, namespace) for check in self._checks.values()}
        self._failing = _calls(id for id, verdict in verdicts.items() if not verdict.right)
        self._endless = any(one.stopped for v in verdicts.values() for one in v.outcomes)

    @property
    def warning(self) -> str:
        """The line that goes with a picture of a wrong answer."""
        return self._failing and f"This picture may be wrong: {self._failing} has not passed."

    def tamed(self, value: Any) -> Any:
        """A function that gets copies of arrays, and returns the types that its check expects."""
        if not isinstance(value, FunctionType):
            return value
        check = next((c for n, c in self._checks.items() if self._namespace[n] is value), None)

        @wraps(value)
        def call(*args: Any, **keywords: Any) -> Any:
            result = value(*map(_copy, args), **{k: _copy(v) for k, v in keywords.items()})
            return _as_expected(check, result) if check else result

        return call

    def run(self, draw: Callable[[], Result]) -> Result:
        """Draws as a check runs: for a limited time, and without the answers' prints and plots."""
        for name, code in self._code.items():
            if getattr(self._namespace.get(name), "__code__", None) != code:
                raise CannotDraw(f"You have changed {name}. Run this cell again to see the effect.")
        waiting = f"This picture is waiting for {self._failing} to pass."
        if self._endless:
            raise CannotDraw(f"{waiting} Your code ran out of time: look for an endless loop.")
        try:
            with capture_output(), np.errstate(all="ignore"), self._as_graded(), deadline(SECONDS):
                return draw()
        except OutOfTime:
            raise CannotDraw(
                f"This picture was stopped after {SECONDS} seconds. Look for an endless or a slow "
                f"loop in {', '.join(self._checks or self._code) or 'your code'}."
            ) from None
        except (Exception, SystemExit) as error:
            if "grader" not in self._namespace:  # a master notebook, whose author wants the trace
                raise
            raise CannotDraw(waiting if self._failing else self._unexplained(error)) from None

    def _unexplained(self, error: BaseException) -> str:
        failed = f"This picture could not be drawn ({type(error).__name__})"
        if not self._checks:
            return f"{failed}. Run the cells above again: a name that it uses may have changed."
        passing = _calls(check.id for check in self._checks.values())
        return f"{failed}, although {passing} passed. Does your code work for every size and value?"

    @contextmanager
    def _as_graded(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self._checks:
                terms = next(iter(self._checks.values())).lab
                slow = terms.statement_seconds * SHARE_OF_LIMITS
                stack.enter_context(as_graded(self._namespace, terms.packages, slow))
            # Turning an array into text at each step would take longer than the step.
            stack.enter_context(overlaid(self._namespace, {"print": lambda *_, **__: None}))
            yield


def _calls(ids: Iterable[str]) -> str:
    return " and ".join(f'grader.check("{id}")' for id in dict.fromkeys(ids))


def _copy(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value


def _as_expected(check: Check, result: Any) -> Any:
    case = check.cases[0]
    values, examples = split(check, result), split(check, case.expected)
    if case.rule or values is None or examples is None:
        return result
    parts = tuple(map(_like, check.parts, values, examples))
    return parts if len(parts) > 1 else parts[0]


def _like(part: Part, value: Any, example: Any) -> Any:
    """Numbers as a plain number or an array, with the axes that the example has."""
    array, wanted = as_array(value), as_array(example)
    if array is None or wanted is None or not isinstance(example, np.ndarray | list | int | float):
        return value
    if part.loose and array.squeeze().ndim <= 1:
        long_axis = int(np.argmax(wanted.shape)) if wanted.ndim else 0
        array = array.reshape([-1 if axis == long_axis else 1 for axis in range(wanted.ndim)])
    if np.asarray(example).dtype.kind != "f" and np.array_equal(array, array.round()):
        array = array.astype(int)  # labels and counts may serve as indices
    return array if array.ndim else array.item()


def _code_behind(values: list[Any], namespace: Namespace) -> dict[str, CodeType]:
    """The code of these functions, and of the notebook's functions that they name."""
    functions = {name: f for name, f in namespace.items() if isinstance(f, FunctionType)}
    found = {n: f.__code__ for n, f in functions.items() if any(f is value for value in values)}
    codes = list(found.values())
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for name in (functions.keys() & code.co_names) - found.keys():
            found[name] = functions[name].__code__
            codes.append(found[name])
    return found
