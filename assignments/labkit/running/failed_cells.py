"""Remembers which names a cell was to set, and did not because it failed first."""

import re
import traceback
from collections.abc import Iterable
from types import FunctionType
from typing import Any, NamedTuple

from labkit.running.left_out import Namespace
from labkit.running.names import bound
from labkit.running.parsing import parse

_ABSENT = object()


class Unset(NamedTuple):
    name: str
    value: Any  # what it held before, and still holds
    cause: str


class FailedCells:
    def __init__(self) -> None:
        self._unset: dict[str, Unset] = {}
        self._before: Namespace = {}
        self._shell: Any = None

    def watch(self, shell: Any) -> None:
        if shell and not self._shell:
            self._shell = shell
            shell.events.register("pre_run_cell", self._begin)
            shell.events.register("post_run_cell", self._end)

    def behind(self, answers: Iterable[str], namespace: Namespace) -> Unset | None:
        """The first of these answers, or of the functions that they call, to be out of date."""
        reached = list(answers)
        for name in reached:
            value = namespace.get(name, _ABSENT)
            if name in self._unset and self._unset[name].value is value:
                return self._unset[name]
            if isinstance(value, FunctionType) and value.__globals__ is namespace:
                used = (one for one in value.__code__.co_names if one not in reached)
                reached += [one for one in used if isinstance(namespace.get(one), FunctionType)]
        return None

    def _begin(self, info: Any) -> None:
        self._before = dict(self._shell.user_ns)
        for name in _set_from(info.raw_cell, 1) if self._unset else ():
            self._unset.pop(name, None)

    def _end(self, result: Any) -> None:
        before, self._before, namespace = self._before, {}, self._shell.user_ns
        if not result or result.success:
            return
        error = result.error_before_exec or result.error_in_exec
        frames = traceback.walk_tb(error.__traceback__)
        line = next((line for frame, line in frames if frame.f_globals is namespace), 1)
        for name in _set_from(result.info.raw_cell, line):
            if (value := namespace.get(name, _ABSENT)) is before.get(name, _ABSENT):
                self._unset[name] = Unset(name, value, type(error).__name__)


def _set_from(cell: str, line: int) -> set[str]:
    statements = parse(re.sub(r"\A\s*\n", "", cell), "cell")  # IPython counts lines from there
    return set().union(*(bound(one) for one in statements if (one.end_lineno or line) >= line))


failed_cells = FailedCells()
