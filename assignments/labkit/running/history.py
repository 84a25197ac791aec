"""Follows the cells that a notebook has run, to tell which names the grader would leave out.

The grader learns that by running them. Here they have run already, with other packages at hand.
"""

import ast
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from labkit.running import names
from labkit.running.left_out import GUARD, OUT_OF_TIME, STOPPED, Error
from labkit.running.packages import lacking
from labkit.running.parsing import cells_run_by, magic, parse

Causes = dict[str, Error]

_RETURNED = "return"  # no variable can have this name
_REPEATS = (ast.For, ast.While, *names.COMPREHENSIONS)


class History:
    def __init__(self, packages: Collection[str]) -> None:
        self.causes: Causes = {}
        self.files: set[str] = set()  # those that %run has read
        self._packages = packages
        self._functions: dict[str, tuple[ast.FunctionDef, list[str]]] = {}

    def add(self, source: str, slow: bool = False) -> None:
        lines = source.split("\n")
        for statement in parse(source, "cell"):
            if (texts := magic(statement))[:1] == ["run"]:
                self._add_file(texts[1])
            elif slow and self._may_be_slow(statement):
                cause = _at(Error(STOPPED, OUT_OF_TIME), statement, lines)
                self.causes |= dict.fromkeys(names.bound(statement), cause)
            else:
                self._follow([statement], lines, self.causes, ())

    def _add_file(self, line: str) -> None:
        with suppress(OSError, ValueError, KeyError, RecursionError):  # then it failed here too
            for label, source in cells_run_by(line):
                self.files.add(label.partition(",")[0])
                self.add(source)

    def _may_be_slow(self, statement: ast.stmt) -> bool:
        return not isinstance(statement, names.DEFINITIONS) and any(
            isinstance(node, _REPEATS)
            or (isinstance(node, ast.Call) and ast.unparse(node.func) in self._functions)
            for node in ast.walk(statement)
        )

    def _follow(
        self, block: Iterable[ast.stmt], lines: list[str], causes: Causes, calling: tuple[str, ...]
    ) -> None:
        for statement in (one for line in block for one in names.apart(line)):
            inner, cause = (
                names.inner_statements(statement),
                self._cause(statement, lines, causes, calling),
            )
            if isinstance(statement, ast.FunctionDef):
                self._functions[statement.name] = statement, lines
            if isinstance(statement, ast.Return) and cause:
                causes[_RETURNED] = cause
            elif inner:  # which of its branches ran is unknown, so all are followed in turn
                self._follow(inner, lines, causes, calling)
            elif cause:
                causes |= dict.fromkeys(_set_by(statement), cause)
            elif not isinstance(statement, ast.AugAssign):
                for name in _set_by(statement):
                    causes.pop(name, None)

    def _cause(
        self, statement: ast.stmt, lines: list[str], causes: Causes, calling: tuple[str, ...]
    ) -> Error | None:
        if (module := names.imported(statement)) and (package := lacking(module, self._packages)):
            error = Error("ModuleNotFoundError", f"No module named {package!r}", package=package)
            return _at(error, statement, lines)
        match statement:
            case ast.Assign(value=ast.Call(ast.Attribute(ast.Name(name)), [ast.Constant(text)])):
                if name == GUARD:
                    return _at(Error("SyntaxError", str(text)), statement, lines)
        # A function's body is judged when it is called.
        parts = (
            statement.decorator_list if isinstance(statement, names.DEFINITIONS) else [statement]
        )
        for part in parts if not names.inner_statements(statement) else ():
            called = {ast.unparse(n.func) for n in ast.walk(part) if isinstance(n, ast.Call)}
            for name in names.read(part):
                if cause := causes.get(name) or (name in called and self._result(name, calling)):
                    return cause
        return None

    def _result(self, name: str, calling: tuple[str, ...]) -> Error | None:
        """Why the grader would leave out what this function of the student's returns."""
        if name not in self._functions or name in calling:
            return None
        function, lines = self._functions[name]
        own = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
        causes = {name: cause for name, cause in self.causes.items() if name not in own}
        self._follow(function.body, lines, causes, (*calling, name))
        return causes.get(_RETURNED)


def _set_by(statement: ast.stmt) -> set[str]:
    bound = names.bound(statement)
    if names.STAR in bound and (module := sys.modules.get(names.imported(statement))):
        return set(getattr(module, "__all__", vars(module)))
    return bound


def _at(error: Error, statement: ast.stmt, lines: list[str]) -> Error:
    code = "".join(lines[statement.lineno - 1 : statement.lineno]).strip()[:120]
    return replace(error, line=statement.lineno, code=code, earlier=True)


class Stopwatch:
    """The CPU time that each cell took, by its number in the kernel's history."""

    def __init__(self) -> None:
        self._seconds: dict[int, float] = {}
        self._shell: Any = None
        self._start = 0.0

    def watch(self, shell: Any) -> None:
        if shell and not self._shell:
            self._shell, self._start = shell, time.thread_time()
            shell.events.register("pre_run_cell", self._begin)
            shell.events.register("post_run_cell", self._end)

    def of(self, number: int, running: bool) -> float:
        so_far = time.thread_time() - self._start if running and self._shell else 0
        return self._seconds.get(number, so_far)

    def _begin(self, info: Any) -> None:
        self._start = time.thread_time()

    def _end(self, result: Any) -> None:
        if result and result.execution_count:
            self._seconds[result.execution_count] = time.thread_time() - self._start


stopwatch = Stopwatch()
