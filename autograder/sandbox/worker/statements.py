"""Runs a student's code statement by statement: their cells, and their own modules."""

import ast
import linecache
import os
from dataclasses import replace
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.sandbox.protocol import OUT_OF_MEMORY
from labkit.running.guard import Guard, record_error
from labkit.running.guarded import compiled
from labkit.running.left_out import GUARD, Error, LeftOut, Namespace
from labkit.running.names import bound
from labkit.running.parsing import cells_run_by, parse, remember


def read(source: str, label: str) -> list[ast.stmt]:
    return parse(source, remember(label, source))


def run(statement: ast.stmt, label: str, scope: Namespace) -> None:
    match statement:
        # Half of a lab's statements are such pictures.
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner)), args, [])):
            shows = isinstance(scope.get(owner), LeftOut) and scope[owner].quiet_
            if shows and all(isinstance(arg, ast.Name | ast.Constant) for arg in args):
                return
    try:
        exec(compiled([statement], label), scope)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except BaseException as raised:  # what the guards let through
        leave_out(statement, label, scope, record_error(raised))


def leave_out(statement: ast.stmt, label: str, scope: Namespace, cause: Error) -> None:
    if not cause.line:
        code = linecache.getline(label, statement.lineno).strip()[:120]
        cause = replace(cause, file=label, line=statement.lineno, code=code)
    scope |= dict.fromkeys(bound(statement), scope[GUARD].leave_out(cause, earlier=True))


def run_file(line: str, scope: Namespace) -> None:
    for label, source in cells_run_by(line):
        for statement in read(source, label):
            run(statement, label, scope)


class OwnModules(Loader):
    """Imports the modules that lie beside the notebook."""

    def __init__(self, guard: Guard) -> None:
        self._folder, self._guard = Path.cwd(), guard

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if (self._folder / f"{name}.py").is_file() else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update({GUARD: self._guard, "__file__": f"{module.__name__}.py"})
        run_file(f'"{self._folder / module.__name__}.py"', vars(module))


class Shell:
    """Takes the magics. Those that only install, configure or measure do nothing."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace

    def run_line_magic(self, magic: str, line: str) -> Any:
        if magic == "time":  # as in `x = %time f()`
            return eval(line, self._namespace)
        if magic == "run":
            run_file(line, self._namespace)
        if magic == "pylab":
            exec("from pylab import *", self._namespace)
        return None

    def run_cell_magic(self, magic: str, line: str, body: str) -> None:
        if magic in ("writefile", "file"):
            *options, path = line.split()
            with open(path, "a" if options else "w") as file:
                file.write(body)

    def system(self, command: str) -> list[str]:
        return []

    getoutput = system
