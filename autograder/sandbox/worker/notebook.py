"""Runs a submission statement by statement, and remembers what went wrong where."""

import ast
import linecache
import mmap
import os
import re
import signal
import sys
import time
from types import ModuleType
from typing import Any

from autograder.sandbox.protocol import OUT_OF_MEMORY, POSITION, RunNotebook
from autograder.sandbox.worker import statements, surroundings
from autograder.sandbox.worker.helpers import HelperImporter
from labkit.checking.calling import record_error
from labkit.checking.check import Error
from labkit.checking.errors import undefined_name
from labkit.checking.inspection import is_stub

PARSING = -1
MAX_SETBACKS = 200

_SHORTEST_SECONDS = 0.05
_IMPORT_SECONDS = 1.0
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_BINDING = r"^\s*((def|class)\s+{0}\b|[\w, ]*\b{0}\b[\w, ]*=(?!=)|(from|import)\s.*\b{0}\b)"


def set_timer(seconds: float) -> None:
    """The kernel ends this process after so much CPU time, even inside numpy. 0 cancels."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


class Notebook:
    def __init__(self, position: mmap.mmap) -> None:
        module = sys.modules["__main__"] = ModuleType("__main__")
        self.namespace = vars(module)
        shell = statements.Shell(self.namespace)
        self.namespace["get_ipython"] = lambda: shell
        self.setbacks: list[tuple[Error, str]] = []
        self.assigned_in: dict[str, str] = {}
        self._position = position
        self._helpers: dict[str, Any] = {}
        sys.meta_path.insert(-1, HelperImporter(self._note))  # just before the search of sys.path

    def run(self, request: RunNotebook) -> None:
        surroundings.reseed()
        for number, cell in enumerate(request.cells):
            if (number, PARSING) not in request.skip:
                self._run_cell(request, number, cell.label, cell.source)
                surroundings.close_figures()
        set_timer(0)
        for name, function in self._helpers.items():
            if not callable(self.namespace.get(name)):
                # One scratch line would otherwise cost every answer that calls the function.
                self.namespace[name] = function
                text = f"a variable took the name of the function {name}, which was put back"
                self.setbacks.append(
                    (Error("Overwritten", text, self.assigned_in.get(name, "")), "")
                )

    def blame(self, name: str, depth: int = 3) -> Error | None:
        """The failed statement that would have defined this name, or that one's own cause."""
        binding = re.compile(_BINDING.format(re.escape(name)), re.MULTILINE)
        errors = [error for error, code in self.setbacks if binding.search(code)]
        if not errors and name not in self.namespace:
            errors = [error for error, code in self.setbacks if re.search(r"import +\*", code)]
        if not errors:
            return None
        undefined = undefined_name(errors[-1]) if depth else ""
        return (undefined and self.blame(undefined, depth - 1)) or errors[-1]

    def _run_cell(self, request: RunNotebook, number: int, label: str, source: str) -> None:
        lines = source.split("\n")
        linecache.cache[label] = (len(source), None, [f"{line}\n" for line in lines], label)
        POSITION.pack_into(self._position, 0, number, PARSING, 0)
        set_timer(max(_allowance(request), _IMPORT_SECONDS))
        try:
            body, broken = statements.parse(source, label)
        except (RecursionError, MemoryError, ValueError) as error:  # nested too deep, or binary
            body, broken = [], [(SyntaxError(str(error), (label, 1, 0, "")), source)]
        for syntax_error, block in broken:
            self._note(syntax_error, block, self.namespace)
        before = {name: self.namespace.get(name, ...) for name in request.names}
        for index, statement in enumerate(body):
            if (number, index) not in request.skip:
                POSITION.pack_into(self._position, 0, number, index, statement.lineno)
                earlier = [self.namespace.get(name, ...) for name in request.watched]
                self._run_statement(request, statement, label, lines)
                self._track(request, earlier, label)
        for name, answer in before.items() if broken else ():
            if not is_stub(answer):
                # Jupyter runs none of this cell. What we saved of it may add, but not replace.
                self.namespace[name] = answer

    def _track(self, request: RunNotebook, earlier: list[Any], label: str) -> None:
        """Remembers where an answer or a helper was replaced."""
        for name, old in zip(request.watched, earlier, strict=True):
            if (new := self.namespace.get(name, ...)) is not old:
                if not is_stub(old):
                    self.assigned_in[name] = label
                if name in request.helpers and callable(new) and not is_stub(new):
                    self._helpers[name] = new

    def _run_statement(
        self, request: RunNotebook, statement: ast.stmt, label: str, lines: list[str]
    ) -> None:
        seconds = _allowance(request)
        if not seconds and not _is_essential(statement, request.names):
            return
        importing = isinstance(statement, ast.Import | ast.ImportFrom)
        set_timer(max(seconds, _IMPORT_SECONDS if importing else _SHORTEST_SECONDS))
        try:
            statements.run(statement, label, self.namespace)
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        except BaseException as error:
            self._note(error, statements.text_of(statement, lines), self.namespace)

    def _note(self, raised: BaseException, code: str, scope: dict[str, Any]) -> None:
        if len(self.setbacks) < MAX_SETBACKS:
            self.setbacks.append((record_error(raised, scope), code))


def _allowance(request: RunNotebook) -> float:
    """An eighth of the time that is left, so that however many statements hang, some remains."""
    return max(0, min(request.statement_seconds, (request.total_seconds - time.process_time()) / 8))


def _is_essential(statement: ast.stmt, names: tuple[str, ...]) -> bool:
    """What still runs once the time is spent: definitions, constants and answers."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return isinstance(statement, _DEFINITIONS)
    nodes = list(ast.walk(statement))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    calls = (ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call))
    return bool(stored.intersection(names)) or all(call.startswith("np.") for call in calls)
