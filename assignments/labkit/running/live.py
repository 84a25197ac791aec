"""Makes a notebook's live namespace behave, for the length of a check, as it will when graded."""

import linecache
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from labkit.running.guard import Guard
from labkit.running.guarded import compiled
from labkit.running.history import History, stopwatch
from labkit.running.left_out import GUARD, LeftOut, Namespace
from labkit.running.packages import SHOWING
from labkit.running.parsing import parse

Packages = tuple[str, ...]

_ABSENT = object()


@contextmanager
def as_graded(namespace: Namespace, packages: Packages, slow_seconds: float) -> Iterator[None]:
    guard, generators = Guard(packages), (np.random.get_state(), random.getstate())
    with ExitStack() as undo:
        undo.callback(np.random.set_state, generators[0])
        undo.callback(random.setstate, generators[1])
        for file, scope in _own_scopes(namespace).items():
            causes = _history_of(file, scope, packages, slow_seconds).causes
            missing = {
                name: LeftOut(cause, cause.package in SHOWING) for name, cause in causes.items()
            }
            for function in _functions_of(scope):
                undo.callback(setattr, function, "__code__", function.__code__)
                function.__code__ = _guarded(function.__code__)
            undo.enter_context(overlaid(scope, missing | {GUARD: guard}))
        yield


def own_files(namespace: Namespace, packages: Packages, slow_seconds: float) -> list[str]:
    """The student's files that the notebook reads code from."""
    main, *modules = _own_scopes(namespace)
    files = _history_of(main, namespace, packages, slow_seconds).files
    return sorted(files.union(Path(module).name for module in modules))


@contextmanager
def overlaid(scope: Namespace, values: Mapping[str, Any]) -> Iterator[None]:
    saved = {name: scope.get(name, _ABSENT) for name in values}
    scope.update(values)
    try:
        yield
    finally:
        for name, value in saved.items():
            scope[name] = value
            if value is _ABSENT:
                del scope[name]


def _own_scopes(namespace: Namespace) -> dict[str, Namespace]:
    """By their files: the namespace, then the student's own modules that it uses."""
    scopes, here = [(namespace.get("__file__") or "", namespace)], (Path.cwd(), Path())
    for _, scope in scopes:
        for value in list(scope.values()):
            if isinstance(value, FunctionType):
                file, other = value.__code__.co_filename, value.__globals__
            elif isinstance(value, ModuleType):
                file, other = vars(value).get("__file__") or "", vars(value)
            else:
                continue
            new = file.endswith(".py") and all(other is not known for _, known in scopes)
            if new and Path(file).parent in here:
                scopes.append((file, other))
    return dict(scopes)


def _functions_of(scope: Namespace) -> set[FunctionType]:
    values = list(scope.values())
    values += [
        member for value in values if isinstance(value, type) for member in vars(value).values()
    ]
    functions = {value for value in values if isinstance(value, FunctionType)}
    functions |= {vars(function).get("__wrapped__", function) for function in functions}
    return {f for f in functions if getattr(f, "__globals__", None) is scope}


def _guarded(code: CodeType) -> CodeType:
    """The same function compiled with guards, if its source is at hand."""
    source = "".join(linecache.getlines(code.co_filename))
    new = _codes_in(source, code.co_filename).get((code.co_name, code.co_firstlineno), code)
    return new if new.co_freevars == code.co_freevars else code


@cache
def _codes_in(source: str, label: str) -> dict[tuple[str, int], CodeType]:
    try:
        codes = [compiled(parse(source, label), label)]
    except SyntaxError:  # such as an await, which only a notebook allows outside a function
        return {}
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return {(code.co_name, code.co_firstlineno): code for code in codes if code.co_name[0] != "<"}


def _history_of(file: str, scope: Namespace, packages: Packages, slow_seconds: float) -> History:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not shell or scope is not shell.user_ns:
        history = History(packages)
        history.add("".join(linecache.getlines(file)))
        return history
    history, followed = _kernel_history(packages, slow_seconds)
    cells = shell.history_manager.input_hist_raw
    for number in range(len(followed), len(cells)):
        history.add(cells[number], stopwatch.of(number, number == len(cells) - 1) > slow_seconds)
        followed.append(number)
    return history


@cache
def _kernel_history(packages: Packages, slow_seconds: float) -> tuple[History, list[int]]:
    """Kept from one check to the next, with the cells that it has followed."""
    return History(packages), []
