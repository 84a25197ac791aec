"""The values that the solution passes through, and whether a student's value is one of them."""

import ast
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from labkit.checking.check import Case, Quantity
from labkit.checking.values import Array, decode, encode
from labkit.running.left_out import LeftOut, Namespace
from labkit.running.live import overlaid
from labkit.tracing.program import clock, trees_of
from labkit.tracing.recording import ROUNDS, record

TRACED_CASES = 3
MAX_QUANTITIES = 120
MAX_NUMBERS = 300  # in one value

_TOLERANCE = 1e-4


class Fingerprint(NamedTuple):
    """Enough of a value to know it again."""

    shape: Hashable
    total: float = 0  # a weighted sum of its numbers
    size: float = 0  # the same of their magnitudes


class Match(IntEnum):
    UNKNOWN = 0
    PLAUSIBLE = 1  # a known value but for a sign, a size or its layout, or one row of it
    KNOWN = 2


def quantities_of(solution: Namespace, cases: list[Case]) -> list[Quantity]:
    """Those of the answer itself come first, then those of the functions that it calls."""
    cases = cases[:TRACED_CASES]
    trees = trees_of(solution[cases[0].name], ())
    if not trees:
        return []
    with overlaid(solution, clock(math.inf)):
        runs = record(trees, solution, cases, _kept, guarded=True)
    values: dict[tuple[ast.AST, int], list[Any]] = defaultdict(lambda: [None] * len(cases))
    for number, (_, events) in enumerate(runs):
        for node, round, value in events:
            values[node, round][number] = value
    found: dict[tuple[Fingerprint | None, ...], Quantity] = {}
    for position, tree in enumerate(trees.values()):
        for node, name in _named(tree):
            rounds = [values[node, round] for round in range(ROUNDS) if (node, round) in values]
            fingerprints = [tuple(map(fingerprint_of, one)) for one in rounds]
            pairs = (
                zip(*fingerprints[:2], strict=True)
                if len(fingerprints) > 1 and not position
                else ()
            )
            moves = (
                bool(pairs)
                and isinstance(rounds[0][0], np.ndarray)
                and all(first != second for first, second in pairs)
            )
            for round, key in enumerate(fingerprints):
                old = found.get(key, Quantity([], rounds[round]))
                if any(key):
                    found[key] = Quantity(
                        sorted({*old.names, name.lower()} - {""}),
                        old.values,
                        old.moves or (moves and not round),
                    )
    return list(found.values())[:MAX_QUANTITIES]


def _named(tree: ast.FunctionDef) -> Iterator[tuple[ast.AST, str]]:
    """Each node that may have a value, with the name that the solution gives it."""
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Name(name)], value):
                yield value, name
            case ast.Name(name) | ast.AugAssign(ast.Name(name)):
                yield node, name
            case ast.expr() if not isinstance(node, ast.Constant):
                yield node, ""


def _kept(value: Any) -> Any:
    if isinstance(value, tuple) or not (one := fingerprint_of(value)):
        return None
    small = _count(one) <= MAX_NUMBERS and len(str(one.shape)) <= 10 * MAX_NUMBERS
    return decode(encode(value)) if small else None


def fingerprint_of(value: Any) -> Fingerprint | None:
    """None for what is no data, such as a function."""
    if isinstance(value, np.ndarray | np.generic | float | int | list):
        with suppress(Exception):  # it is not all numbers
            numbers = np.asarray(value, float)
            flat, weights = numbers.ravel(), _weights(numbers.size)
            shape = numbers.shape if numbers.size != 1 else ()
            return Fingerprint(shape, float(flat @ weights), float(abs(flat) @ weights))
    if value is None or callable(value) or isinstance(value, ModuleType | Iterator | LeftOut):
        return None
    with suppress(Exception):
        text = repr(encode(value, 5))
        return None if "'opaque'" in text else Fingerprint(text)
    return None


@cache
def _weights(size: int) -> Array:
    return 2 + np.cos(np.arange(size))


class Known:
    """The quantities of one case, and its arguments."""

    def __init__(self, quantities: list[Quantity], case: Case, number: int) -> None:
        args = [Quantity([], [arg] * (number + 1)) for arg in case.args or ()]
        self.names = {name for quantity in quantities for name in quantity.names}
        self._exact: dict[Hashable, list[tuple[Fingerprint, Quantity]]] = defaultdict(list)
        self._near: dict[int, list[Fingerprint]] = defaultdict(list)
        sizes = {size for arg in case.args or () for size in getattr(arg, "shape", ())}
        self._factors = {1.0, *sizes, *(1 / size for size in sizes if size)}
        for quantity in [*quantities, *args]:
            if one := fingerprint_of(value := quantity.values[number]):
                self._exact[one.shape].append((one, quantity))
                rows = (
                    [value.T, *value[:ROUNDS]]
                    if isinstance(value, np.ndarray) and value.ndim
                    else []
                )
                for near in filter(None, [one, *map(fingerprint_of, rows)]):
                    self._near[_count(near)].append(near)

    def quantities(self, one: Fingerprint) -> list[Quantity]:
        return [
            quantity for other, quantity in self._exact.get(one.shape, ()) if _equal(one, other)
        ]

    def match(self, one: Fingerprint | None) -> Match:
        if not one or not _count(one) or self.quantities(one):  # an empty list has nothing wrong
            return Match.KNOWN
        scaled = (
            _equal(one, other, sign * factor)
            for other in self._near.get(_count(one), ())
            if other.size
            for factor in self._factors
            for sign in (1, -1)
        )
        return Match.PLAUSIBLE if any(scaled) else Match.UNKNOWN


def _count(one: Fingerprint) -> int:
    return math.prod(one.shape) if isinstance(one.shape, tuple) else -1


def _equal(one: Fingerprint, other: Fingerprint, factor: float = 1) -> bool:
    slack = _TOLERANCE * one.size + 1e-9
    same_size = abs(one.size - abs(factor) * other.size) <= slack
    return same_size and math.isfinite(slack) and abs(one.total - factor * other.total) <= slack
