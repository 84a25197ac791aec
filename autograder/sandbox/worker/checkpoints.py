"""Remembers each answer as it stood at its check, so that a later experiment takes nothing away."""

import copy
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from labkit.checking.inspection import absence
from labkit.running.left_out import UNSEEN, Namespace

MAX_CHECKPOINTS = 3


class Checkpoints:
    """Takes the place of the notebook's `grader`."""

    def __init__(self, namespace: Namespace, questions: Mapping[str, tuple[str, ...]]) -> None:
        self._namespace, self._questions = namespace, questions
        self._saved: dict[str, deque[Namespace]] = defaultdict(lambda: deque((), MAX_CHECKPOINTS))
        # Such as those that the lab hands out.
        self.first_helpers: Namespace = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(UNSEEN, name)

    def check(self, question: Any, *args: Any, **keywords: Any) -> Any:
        if isinstance(question, str) and question in self._questions:
            state = dict(self._namespace)
            for name in self._questions[question]:
                if isinstance(state.get(name), list | dict | set | np.ndarray):
                    state[name] = copy.deepcopy(state[name])  # it may be changed in place later
            self._saved[question].appendleft(state)
        return UNSEEN

    def earlier_states(self, question: str) -> list[Namespace]:
        """Each gives the names that the answer uses and that have since taken other values."""
        names, now, found = self._questions[question], self._namespace, {}
        for state in (now, *self._saved[question]):
            for whole in (state, state | self.first_helpers):
                used = _used(whole, names)
                changed = {
                    name: whole[name] for name in used if _differs(whole[name], now.get(name))
                }
                if changed and not all(absence(whole, name, function=False) for name in names):
                    found[frozenset((name, id(value)) for name, value in changed.items())] = changed
        return list(found.values())


def _differs(then: Any, now: Any) -> bool:
    """A value that was copied at its check is the same for as long as it reads the same."""
    copied = isinstance(then, list | dict | set | np.ndarray) and type(then) is type(now)
    return then is not now and not (copied and repr(then) == repr(now))


def _used(state: Namespace, names: tuple[str, ...]) -> list[str]:
    used = [name for name in names if name in state]
    for name in used:
        if isinstance(function := state[name], FunctionType):
            mentioned = dict.fromkeys(globals_in(function.__code__))
            used += [other for other in mentioned if other in state and other not in used]
    return used


def globals_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from globals_in(constant)
