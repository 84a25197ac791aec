"""Runs a submission's cells within their time, and remembers what went wrong where."""

import ast
import mmap
import signal
import sys
import time
from types import FunctionType, ModuleType
from typing import Any

import labkit
from autograder.sandbox.protocol import PARSING, POSITION, RunNotebook
from autograder.sandbox.worker import statements, surroundings
from autograder.sandbox.worker.checkpoints import Checkpoints
from labkit.checking.inspection import is_stub
from labkit.running.guard import Guard
from labkit.running.left_out import GUARD, OUT_OF_TIME, STOPPED, Error, LeftOut
from labkit.running.names import DEFINITIONS, altered, bound

_SHORTEST_SECONDS = 0.05
_IMPORT_SECONDS = 1.0


def set_timer(seconds: float) -> None:
    """The kernel ends this process after so much CPU time, even inside numpy. 0 cancels."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


class Notebook:
    def __init__(self, request: RunNotebook, position: mmap.mmap) -> None:
        self._request, self._position = request, position
        module = sys.modules["__main__"] = ModuleType("__main__")
        self.namespace, self.guard = vars(module), Guard(request.terms.packages)
        shell = statements.Shell(self.namespace)
        self.namespace |= {"get_ipython": lambda: shell, GUARD: self.guard}
        self.checkpoints = Checkpoints(self.namespace, request.questions)
        self.replaced_in: dict[str, str] = {}  # the cell in which a name last lost a value
        vars(labkit)["open_lab"] = lambda *_: self.checkpoints
        # Just before the search of sys.path.
        sys.meta_path.insert(-1, statements.OwnModules(self.guard))

    def run(self) -> None:
        surroundings.reseed()
        for number, (label, source) in enumerate(self._request.cells):
            if (number, PARSING) in self._request.stopped:
                continue
            POSITION.pack_into(self._position, 0, number, PARSING, 0)
            set_timer(max(self._allowance(), _IMPORT_SECONDS))
            for index, statement in enumerate(statements.read(source, label)):
                POSITION.pack_into(self._position, 0, number, index, statement.lineno)
                names = bound(statement) | altered(statement)
                before = {name: self.namespace.get(name, ...) for name in names}
                self._run(statement, label, self._request.stopped.get((number, index), ""))
                for name, old in before.items():
                    self._settle(name, old, label)
        set_timer(0)

    def _run(self, statement: ast.stmt, label: str, stopped: str) -> None:
        """`stopped` is why this statement ended an earlier worker, if it did."""
        seconds = self._allowance()
        if stopped or not (seconds or _is_essential(statement, self._request.terms.names)):
            cause = Error(STOPPED, stopped or OUT_OF_TIME)
            statements.leave_out(statement, label, self.namespace, cause)
            return
        importing = isinstance(statement, ast.Import | ast.ImportFrom)
        set_timer(max(seconds, _IMPORT_SECONDS if importing else _SHORTEST_SECONDS))
        statements.run(statement, label, self.namespace)

    def _settle(self, name: str, old: Any, label: str) -> None:
        new, is_answer = self.namespace.get(name, ...), name in self._request.terms.names
        had_value = not (is_stub(old) or isinstance(old, LeftOut))
        if had_value and isinstance(new, LeftOut):
            # In Jupyter, a statement that fails changes nothing. One that only fails here has
            # changed its data there, so the old data must not pass for the new.
            only_here = new.cause_.package or new.cause_.type == STOPPED
            if not only_here or is_answer or callable(old) or isinstance(old, ModuleType):
                self.namespace[name] = old
        elif had_value and new is not old:
            self.replaced_in[name] = label
        if isinstance(new, FunctionType) and not (is_answer or is_stub(new)):
            self.checkpoints.first_helpers.setdefault(name, new)

    def _allowance(self) -> float:
        """An eighth of what is left, so that however many statements hang, some time remains."""
        left = self._request.total_seconds - time.process_time()
        return max(0, min(self._request.terms.statement_seconds, left / 8))


def _is_essential(statement: ast.stmt, answers: tuple[str, ...]) -> bool:
    """What still runs once the time is spent: definitions, constants and answers."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom))
    calls = (ast.unparse(node.func) for node in ast.walk(statement) if isinstance(node, ast.Call))
    return bool(bound(statement).intersection(answers)) or all(c.startswith("np.") for c in calls)
