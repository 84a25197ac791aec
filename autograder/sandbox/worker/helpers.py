"""Finds the student's own functions that an answer calls, so that one can be replaced."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FunctionType, ModuleType
from typing import Any

from autograder.sandbox.worker.checkpoints import globals_in
from labkit.checking.inspection import is_stub
from labkit.running.left_out import GUARD, Namespace
from labkit.running.live import overlaid


def helpers_of(
    namespace: Namespace, names: tuple[str, ...], lab_names: tuple[str, ...]
) -> dict[str, FunctionType]:
    """All that these answers reach, in the notebook or in a module beside it, but other answers."""
    reached = [(name, namespace[name]) for name in names if _is_own(namespace.get(name))]
    for _, function in reached:
        for name, value in _mentioned(function):
            if _is_own(value) and all(value is not known for _, known in reached):
                reached.append((name, value))
    answers = [namespace.get(name) for name in lab_names]
    return {
        name if function.__name__ == "<lambda>" else function.__name__: function
        for name, function in reached
        if not (is_stub(function) or any(function is answer for answer in answers))
    }


@contextmanager
def swapped(namespace: Namespace, pairs: dict[FunctionType, Callable[..., Any]]) -> Iterator[None]:
    """Puts each stand-in under all of its helper's names."""
    with ExitStack() as undo:
        for own, stand_in in pairs.items():
            for scope in (namespace, own.__globals__):
                aliases = {name: stand_in for name, value in scope.items() if value is own}
                undo.enter_context(overlaid(scope, aliases))
        yield


def _is_own(value: Any) -> bool:
    return type(value) is FunctionType and GUARD in value.__globals__


def _mentioned(function: FunctionType) -> Iterator[tuple[str, Any]]:
    names, scope = dict.fromkeys(globals_in(function.__code__)), function.__globals__
    modules = [vars(scope[name]) for name in names if type(scope.get(name)) is ModuleType]
    return ((name, one[name]) for one in (scope, *modules) for name in names if name in one)
