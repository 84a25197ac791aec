"""Decides whether an outcome is right, and whether it is a known wrong one."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from labkit.checking.check import Case, Check, KnownMistake, Outcome, Part, Wrong
from labkit.checking.difference import difference
from labkit.checking.errors import family
from labkit.checking.tables import COLUMNS, TABLES, pandas_class
from labkit.checking.values import as_array, items_of
from labkit.running.left_out import Error


def split(check: Check, value: Any) -> list[Any] | None:
    """One value for each part, or None if the answer gave another number of them."""
    if len(check.parts) == 1:
        return [value]
    array = isinstance(value, np.ndarray) or pandas_class(value) in COLUMNS
    flat = array and value.ndim == 1 and all(part.loose for part in check.parts)
    if (flat or isinstance(value, tuple | list)) and len(value) == len(check.parts):
        return items_of(value)
    return None


def part_is_right(part: Part, value: Any, expected: Any) -> bool:
    return difference(part, value, expected) is None


@np.errstate(all="ignore")
def right_parts(check: Check, case: Case, value: Any) -> list[bool]:
    values, expected = split(check, value), split(check, case.expected)
    if values is None or expected is None:
        return [False] * len(check.parts)
    return [part_is_right(*triple) for triple in zip(check.parts, values, expected, strict=True)]


def wrong_part(check: Check, case: Case, outcome: Outcome) -> int:
    """The first part that is wrong."""
    if case.rule or not outcome.returned:
        return 0
    return [*right_parts(check, case, outcome.value), False].index(False) % len(check.parts)


@np.errstate(all="ignore")
def has_right_form(check: Check, case: Case, outcome: Outcome) -> bool:
    """Whether every part has the right type, shape and labels."""
    values, expected = split(check, outcome.value), split(check, case.expected)
    if case.rule or values is None or expected is None:
        return bool(case.rule)
    triples = zip(check.parts, values, expected, strict=True)
    return not any(difference(*triple, form_only=True) for triple in triples)


def objection(case: Case, value: Any) -> Wrong | None:
    """What the case's rule has against the value."""
    try:
        if case.rule:
            case.rule(value, case)
    except Wrong as wrong:
        return wrong
    return None


def passes(check: Check, case: Case, outcome: Outcome) -> list[bool]:
    """Whether each of the case's slots is earned."""
    if not outcome.returned:
        return [False] * check.slots(case)
    if case.rule:
        return [objection(case, outcome.value) is None]
    right = right_parts(check, case, outcome.value)
    return [all(right)] if check.slots(case) == 1 else right


def quirk(check: Check, case: Case, outcome: Outcome) -> str:
    """Something in a right answer that can still trip up the functions that call it."""
    results = [part.name.lower() for part in check.parts]
    for position, name in enumerate(check.parameters):
        if position in outcome.changed and name.lower() not in results:
            return f"changes its argument {name} in place, so its caller's {name} changes too"
    values, expected = split(check, outcome.value), split(check, case.expected)
    for value, wanted in zip(values or (), expected or (), strict=False):
        numeric = isinstance(wanted, np.ndarray) and as_array(wanted) is not None
        if numeric and isinstance(value, list):
            return "returns a list, which later questions cannot calculate with. Use np.array"
    return ""


def constant_parts(check: Check, outcomes: list[Outcome]) -> list[bool]:
    """Which parts a function gave the same whatever its arguments, where the right ones differ."""
    got = [split(check, outcome.value) for outcome in outcomes]
    wanted = [None if case.rule else split(check, case.expected) for case in check.cases]
    varies = len(outcomes) > 1 and check.cases[0].args is not None
    return [
        varies and _is_fixed(part, got, index) and not _is_fixed(part, wanted, index)
        for index, part in enumerate(check.parts)
    ]


def _is_fixed(part: Part, splits: list[list[Any] | None], index: int) -> bool:
    """Whether one part is always the same, or is always filled with the same number."""
    values = [parts[index] for parts in splits if parts]
    if len(values) < len(splits):
        return False
    unlabelled = (value for value in values if pandas_class(value) not in TABLES)
    arrays = [array for array in map(as_array, unlabelled) if array is not None]
    if len(arrays) < len(values):
        exactly = replace(part, tolerance=0)
        return all(_same(exactly, value, values[0], part.any_values) for value in values[1:])
    if part.any_values:
        return len({array.shape for array in arrays}) == 1
    numbers = np.concatenate([array.ravel() for array in arrays])
    filled = bool((numbers == numbers[:1]).all())
    return filled or all(np.array_equal(array, arrays[0], equal_nan=True) for array in arrays)


def shows(check: Check, mistake: KnownMistake, outcomes: list[Outcome]) -> bool:
    """Whether the answer did, on every case, what one form of the mistake does."""
    return any(
        all(
            _alike(check, case, got, known, mistake.by_shape)
            for case, got, known in zip(check.cases, outcomes, variant, strict=True)
        )
        for variant in mistake.variants
    )


def as_known(error: Error) -> Error:
    """Its family, and for shapes that do not fit, the sizes: they tell which arrays have met."""
    known, text = family(error).id, error.text.rpartition("not aligned")[2].rpartition("(size")[2]
    sizes = re.findall(r"(?<!dim )\b\d+", text) if known.startswith("shapes-") else []
    return Error(known, " ".join(sorted(set(sizes))))


def _alike(check: Check, case: Case, got: Outcome, known: Outcome, by_shape: bool) -> bool:
    if got.error and known.error:
        return as_known(got.error) == known.error
    if not (got.returned and known.returned):
        return False
    values, known_values = split(check, got.value), split(check, known.value)
    if values is None or known_values is None:
        return _same(check.parts[0], got.value, known.value, by_shape)
    right = right_parts(check, case, got.value)
    return right == right_parts(check, case, known.value) and all(
        is_right or _same(part, value, known_value, by_shape)
        for is_right, part, value, known_value in zip(
            right, check.parts, values, known_values, strict=True
        )
    )


def _same(part: Part, one: Any, other: Any, by_shape: bool = False) -> bool:
    if part.any_values and isinstance(one, tuple) != isinstance(other, tuple):
        return False
    return difference(replace(part, any_values=False), one, other, by_shape) is None
