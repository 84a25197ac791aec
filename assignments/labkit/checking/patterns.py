"""General diagnoses: ways in which wrong values relate to the right ones, on every case."""

import math
from collections.abc import Callable
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from labkit.checking.check import Case, Check, Diagnosis, Part
from labkit.checking.compare import right_parts, split
from labkit.checking.difference import close, line_up, numbers_of
from labkit.checking.values import Array, as_array

# With fewer numbers than this, any wrong answer is "off by a factor".
_ENOUGH_NUMBERS = 3


class Row(NamedTuple):
    case: Case
    got: Array
    expected: Array


def recognise(check: Check, values: list[Any], shown: int, index: int) -> Diagnosis | None:
    """The pattern that part `index` follows in all cases, worded for the case `shown`."""
    if all(value is None for value in values):
        return Diagnosis(
            "none",
            "A function gives back None when it ends without return. Printing is not enough.",
        )
    splits = [parts for value in values if (parts := split(check, value))]
    if len(splits) < len(values):
        return _miscounted(check, splits)
    if _reordered(check, splits):
        order = ", ".join(part.name for part in check.parts)
        return Diagnosis(
            "other-order", f"Return them as {order}.", "The values are right, in another order."
        )
    part, rows = check.parts[index], []
    for case, parts in zip(check.cases, splits, strict=True):
        value, wanted = parts[index], (split(check, case.expected) or [])[index]
        got, expected = numbers_of(part, value), numbers_of(part, wanted)
        if got is None or expected is None or not got.size or not line_up(value, wanted):
            return None
        rows.append(Row(case, got, expected))
    rows.insert(0, rows.pop(shown))
    return _by_shape(part, rows) or _by_value(check, part, rows)


def _miscounted(check: Check, splits: list[list[Any]]) -> Diagnosis | None:
    names = ", ".join(part.name for part in check.parts)
    cause = f"The return line has to list {names}, and nothing else."
    return None if splits else Diagnosis("value-count", cause)


def _reordered(check: Check, splits: list[list[Any]]) -> bool:
    return any(
        all(
            all(right_parts(check, case, [parts[index] for index in order]))
            for case, parts in zip(check.cases, splits, strict=True)
        )
        for order in list(permutations(range(len(check.parts))))[1:]
    )


def _holds(part: Part, rows: list[Row], mend: Callable[[Row], Any]) -> bool:
    """Whether one and the same change makes every case right."""

    def mended(row: Row) -> bool:
        array = numbers_of(part, mend(row))
        if array is None or array.shape != row.expected.shape:
            return False
        return part.any_values or close(part, array, row.expected)

    try:
        return all(map(mended, rows))
    except ValueError:  # the change does not apply to this shape
        return False


def _by_shape(part: Part, rows: list[Row]) -> Diagnosis | None:
    if rows[0].got.shape == rows[0].expected.shape:
        return None
    if _holds(part, rows, lambda row: row.got.T):
        return Diagnosis("transposed", "Its rows and columns are exchanged.")
    if _holds(part, rows, lambda row: row.got.reshape(row.expected.shape)):
        if rows[0].got.ndim < rows[0].expected.ndim:
            cause = "The numbers are right, but an axis is missing. reshape can put it back."
            return Diagnosis("flattened", cause)
        return Diagnosis("extra-axis", "The numbers are right, but in another shape.")
    if not part.any_values:
        for reduce in (np.sum, np.mean):
            if _holds(part, rows, lambda row, reduce=reduce: reduce(row.got)):  # type: ignore[misc]
                return Diagnosis("not-reduced", "Its entries still have to be combined into one.")
        if all(row.got.size == 1 for row in rows) and rows[0].expected.size > 1:
            return Diagnosis(
                "over-reduced",
                "That comes from a sum or a mean too many, or a return inside a loop.",
            )
    if not part.any_values and all(map(_is_square_of, rows)):
        return Diagnosis(
            "broadcast",
            "A flat array has met a column, and numpy has paired every entry of the one "
            "with every entry of the other. Keep both as columns.",
        )
    return None


def _is_square_of(row: Row) -> bool:
    """Whether the value has the shape that a flat array and a column broadcast to."""
    if row.expected.size != max(row.expected.shape, default=1):
        return False
    return row.got.shape == (row.expected.size, *_argument(row, 0).shape[:1])


def _by_value(check: Check, part: Part, rows: list[Row]) -> Diagnosis | None:
    if any(row.got.shape != row.expected.shape for row in rows):
        return None
    wrong = [row for row in rows if not close(part, row.got, row.expected)]
    if all((np.isfinite(row.expected) & ~np.isfinite(row.got)).any() for row in wrong):
        return Diagnosis(
            "nan",
            "That comes from the log of zero or of a negative number, "
            "a division by zero, the mean of an empty array, or an exp that overflows.",
        )
    if part.any_values or sum(np.isfinite(row.expected).sum() for row in rows) < _ENOUGH_NUMBERS:
        return None
    return (
        _unchanged(check, part, rows)
        or _size_factor(check, part, rows)
        or _fixed_factor(part, rows)
        or _shifted(part, rows)
        or _rounded(part, rows)
        or _not_labels(rows, wrong)
    )


def _argument(row: Row, position: int) -> Array:
    args = row.case.args or ()
    given = as_array(args[position]) if position < len(args) else None
    return np.array(np.nan) if given is None else given


def _unchanged(check: Check, part: Part, rows: list[Row]) -> Diagnosis | None:
    for position, name in enumerate(check.parameters):
        passed_in = [numbers_of(part, _argument(row, position)) for row in rows]
        pairs = zip(rows, passed_in, strict=True)
        if all(given is not None and close(part, row.got, given) for row, given in pairs):
            return Diagnosis(
                "unchanged",
                "The new value is never worked out, or it is not the one that is returned.",
                f"{part.name} is just the {name} that was passed in.",
            )
    return None


def _size_factor(check: Check, part: Part, rows: list[Row]) -> Diagnosis | None:
    arrays = sorted(enumerate(check.parameters), key=lambda pair: -_argument(rows[0], pair[0]).size)
    for axis, noun in enumerate(("rows", "columns")):
        for position, name in arrays:
            sizes = [(*_argument(row, position).shape, 0, 0)[axis] for row in rows]
            if not all(sizes):
                continue
            for power, way, cause in (
                (1, "large", "A division by that number is missing, or has become a product."),
                (-1, "small", "It is divided by that number once too often."),
            ):
                pairs = zip(rows, sizes, strict=True)
                if all(close(part, row.got / size**power, row.expected) for row, size in pairs):
                    seen = f"{part.name} is {sizes[0]} times too {way}"
                    seen += f", and {name} has {sizes[0]} {noun}."
                    return Diagnosis("size-factor", cause, seen)
    return None


def _fixed_factor(part: Part, rows: list[Row]) -> Diagnosis | None:
    first = rows[0]
    largest = abs(first.expected).argmax()
    factor = float(first.got.flat[largest] / first.expected.flat[largest])
    if not factor or not _holds(part, rows, lambda row: row.got / factor):
        return None
    if math.isclose(factor, -1, rel_tol=1e-3):
        seen = f"{part.name} has the right size but the wrong sign."
        return Diagnosis("sign", "Look at each minus, and at the order of each subtraction.", seen)
    # The factor is the same in the public cases, so it tells nothing of the hidden ones.
    seen = f"{part.name} is always {factor:.3g} times the right value."
    for base in (2, 10):
        if math.isclose(factor * math.log(base), 1, rel_tol=1e-3):
            cause = f"That is a logarithm to base {base}. The natural one is np.log."
            return Diagnosis("log-base", cause, seen)
    return Diagnosis("constant-factor", "Look for a number that is not in the formula.", seen)


def _shifted(part: Part, rows: list[Row]) -> Diagnosis | None:
    if _holds(part, rows, lambda row: 1 - row.got):
        seen = f"{part.name} is 1 minus the right value."
        return Diagnosis(
            "complement",
            "Look for a subtraction or a comparison that is the wrong way round.",
            seen,
        )
    offset = float((rows[0].got - rows[0].expected).flat[0])
    if _holds(part, rows, lambda row: row.got - offset):
        seen = f"{part.name} is always off by {offset:.3g}."
        return Diagnosis("constant-offset", "Look for a term that is not in the formula.", seen)
    return None


def _not_labels(rows: list[Row], wrong: list[Row]) -> Diagnosis | None:
    labels = all(np.isin(row.expected, (0, 1)).all() for row in rows)
    if labels and not any(np.isin(row.got, (0, 1)).all() for row in wrong):
        return Diagnosis("not-labels", "Every entry has to be 0 or 1, and some are neither.")
    return None


def _rounded(part: Part, rows: list[Row]) -> Diagnosis | None:
    for digits in range(6) if any(row.got.any() for row in rows) else ():
        if all(np.allclose(row.got, row.expected.round(digits), 0, 1e-9) for row in rows):
            seen = f"{part.name} has been rounded."
            return Diagnosis("rounded", "Return the full value. Round only what you print.", seen)
    return None
