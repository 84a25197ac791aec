"""Finds the first difference between two values: in type, then in shape or labels, then value."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from enum import Enum, auto
from typing import Any

import numpy as np

from labkit.checking import forms
from labkit.checking.check import Part
from labkit.checking.forms import form_of
from labkit.checking.tables import TABLES, pandas_class
from labkit.checking.values import Array, as_array, is_missing, items_of, rounded

# Small enough to tell any two answers apart, large enough for single precision.
_FLOOR = 0.1
# A stored check keeps this many digits, of keys and labels too.
_LABEL_DIGITS = 8
# Rounding noise must not decide the order into which rows are sorted.
_SORTING_DIGITS = 5


class Fault(Enum):
    FORM = auto()  # another type or shape
    MISSING = auto()
    EXTRA = auto()
    LABELS = auto()  # the right rows under other labels
    ORDER = auto()
    ROW = auto()  # no row is like the expected one, and there is no label to go by
    NOT_FINITE = auto()
    VALUE = auto()


Step = tuple[str, Any]  # such as ("column", "price") or ("item", 3)


@dataclass(frozen=True)
class Difference:
    fault: Fault
    got: Any = None
    expected: Any = None
    noun: str = ""  # what is missing, extra or out of order: "key", "item", "row" or "column"
    path: tuple[Step, ...] = ()  # where in the whole value

    def inside(self, *steps: Step) -> "Difference":
        return replace(self, path=(*steps, *self.path))


def difference(part: Part, got: Any, expected: Any, form_only: bool = False) -> Difference | None:
    # nan is an answer, but None is what a function without return gives.
    if (got is None) != (expected is None):
        return Difference(Fault.FORM, got, expected)
    return _Comparison(part, form_only).of(got, expected)


def numbers_of(part: Part, value: Any) -> Array | None:
    # Where any numbers will do, a shape such as (1,) would otherwise pass for an array.
    array = None if part.any_values and isinstance(value, tuple) else as_array(value)
    return array.squeeze() if part.loose and array is not None else array


def close(part: Part, got: Array, expected: Array) -> bool:
    if got.shape != expected.shape:
        return False
    return bool(_within(part, got, expected).all() or _near(part, got, expected).all())


def _near(part: Part, got: Array, expected: Array) -> Array:
    return _within(part, got, expected) | (got == expected) | (np.isnan(got) & np.isnan(expected))


def _within(part: Part, got: Array, expected: Array) -> Array:
    # As a ratio it is nan where inf is expected, so that no number is within reach of that.
    return abs(got - expected) / (abs(expected) + _FLOOR) <= part.tolerance


def line_up(got: Any, expected: Any) -> bool:
    """Whether the numbers of two values correspond by position, as far as labels go."""
    if form_of(expected) != forms.SERIES:
        return True
    return form_of(got) == forms.SERIES and _labels(got.index) == _labels(expected.index)


def _label(value: Any, fold: bool = False, digits: int = _LABEL_DIGITS) -> Hashable:
    """One spelling for all the values that count as the same key, label, text or date."""
    if isinstance(value, str):
        return value.strip().casefold() if fold else str(value)
    if is_missing(value):
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, np.generic):
        value = value.item()  # numpy's == would spread over a tuple
    if isinstance(value, float):
        return value if value.is_integer() else rounded(float(value), digits)
    if isinstance(value, tuple | frozenset):
        items = (_label(item, fold, digits) for item in value)
        return tuple(items) if isinstance(value, tuple) else frozenset(items)
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time())
    return value if isinstance(value, Hashable) else repr(value)


def _labels(values: Any, fold: bool = False) -> list[Hashable]:
    return [_label(value, fold) for value in values]


def _surplus(labels: list[Hashable], others: list[Hashable]) -> int | None:
    """The position of the first label that the others lack, or have less often."""
    left = Counter(others)
    for position, label in enumerate(labels):
        left[label] -= 1
        if left[label] < 0:
            return position
    return None


def _positions(labels: list[Hashable], wanted: list[Hashable]) -> list[int]:
    """Where each wanted label is. Those that repeat are taken in their order."""
    places: dict[Hashable, list[int]] = {}
    for position in reversed(range(len(labels))):
        places.setdefault(labels[position], []).append(position)
    return [places[label].pop() for label in wanted]


def _is_positional(got: Any, expected: Any) -> bool:
    """Whether two indexes only number the rows: before and after reset_index, say."""
    if expected.name is not None or not all(i.dtype.kind in "iu" for i in (got, expected)):
        return False
    return any(set(index) == set(range(len(index))) for index in (got, expected))


def _columns(table: Any) -> list[list[Any]]:
    return [items_of(table)] if table.ndim == 1 else [items_of(c) for _, c in table.items()]


def _picked(columns: list[list[Any]], rows: list[int]) -> list[list[Any]]:
    return [[column[row] for row in rows] for column in columns]


class _Comparison:
    def __init__(self, part: Part, form_only: bool) -> None:
        self.part, self.form_only = part, form_only
        self.any_values = form_only or part.any_values

    def of(self, got: Any, expected: Any) -> Difference | None:
        wanted = None if pandas_class(expected) in TABLES else numbers_of(self.part, expected)
        if wanted is not None:
            if (numbers := numbers_of(self.part, got)) is not None:
                fault = self.numbers(numbers, wanted)
                return Difference(fault, got, expected) if fault else None
            if self.part.any_values:
                return Difference(Fault.FORM, got, expected)
        form = form_of(expected)
        if is_missing(got) and is_missing(expected):
            return None
        if form == forms.UNKNOWN or not forms.has_form(got, form):
            return Difference(Fault.FORM, got, expected)
        if form == forms.SEQUENCE:
            return self.sequences(got, expected)
        if form in (forms.DICTIONARY, forms.SET):
            return self.collections(got, expected)
        if form in (forms.SERIES, forms.FRAME):
            return self.tables(got, expected)
        same = _label(got, self.part.loose) == _label(expected, self.part.loose)
        return None if same or self.any_values else Difference(Fault.VALUE, got, expected)

    def numbers(self, got: Array, expected: Array) -> Fault | None:
        if got.shape != expected.shape:
            return Fault.FORM
        if self.form_only or (not self.any_values and close(self.part, got, expected)):
            return None
        if (np.isfinite(expected) & ~np.isfinite(got)).any():
            return Fault.NOT_FINITE
        return None if self.any_values else Fault.VALUE

    def sequences(self, got: Any, expected: Any) -> Difference | None:
        items, wanted = items_of(got), items_of(expected)
        if len(items) != len(wanted):
            return Difference(Fault.FORM, got, expected)
        if not (first := self.first(items, wanted)):
            return None
        labels, wanted_labels = _labels(items), _labels(wanted)
        if labels != wanted_labels and Counter(labels) == Counter(wanted_labels):
            return Difference(Fault.ORDER, got, expected, "item")
        return first[1].inside(("item", first[0]))

    def first(self, got: list[Any], expected: list[Any]) -> tuple[int, Difference] | None:
        """The first position at which two lists of one length differ, and how."""
        suspects: Any = range(len(got))
        if all(isinstance(item, float | int) for item in (*got, *expected)):
            near = _near(self.part, np.array(got, float), np.array(expected, float))
            suspects = [] if self.form_only else np.flatnonzero(~near).tolist()
        found = ((at, self.of(got[at], expected[at])) for at in suspects)
        return next(((at, how) for at, how in found if how), None)

    def match(self, got: Any, expected: Any, noun: str) -> list[int] | Difference:
        """Where among the labels each expected one is, or else one that is missing or extra."""
        labels, wanted = _labels(got), _labels(expected)
        if self.part.loose and Counter(labels) != Counter(wanted):
            labels, wanted = _labels(got, fold=True), _labels(expected, fold=True)
        missing, extra = _surplus(wanted, labels), _surplus(labels, wanted)
        if missing is not None:
            return Difference(Fault.MISSING, list(got), expected[missing], noun)
        if extra is not None:
            return Difference(Fault.EXTRA, got[extra], list(expected), noun)
        return _positions(labels, wanted)

    def collections(self, got: Any, expected: Any) -> Difference | None:
        if not isinstance(expected, dict):
            found = self.match(sorted(got, key=repr), sorted(expected, key=repr), "item")
            return found if isinstance(found, Difference) and not self.any_values else None
        if isinstance(places := self.match(list(got), list(expected), "key"), Difference):
            return places
        first = self.first(_picked([list(got.values())], places)[0], list(expected.values()))
        return first[1].inside(("key", list(expected)[first[0]])) if first else None

    def tables(self, got: Any, expected: Any) -> Difference | None:
        names = [[None] if table.ndim == 1 else list(table.columns) for table in (got, expected)]
        if isinstance(places := self.match(names[0], names[1], "column"), Difference):
            return places
        columns = _columns(got)
        if found := self.rows(got, expected, [columns[place] for place in places]):
            return found
        if places != sorted(places) and not self.part.loose:
            return Difference(Fault.ORDER, names[0], names[1], "column")
        return None

    def rows(self, got: Any, expected: Any, columns: list[list[Any]]) -> Difference | None:
        """`columns` are those of `got`, in the expected order."""
        loose, wanted = self.part.loose, _columns(expected)
        labels, wanted_labels = list(got.index), list(expected.index)
        positional = _is_positional(got.index, expected.index)
        if positional and len(got) != len(expected):
            return Difference(Fault.FORM, got, expected)
        if positional and loose:
            return self.unordered(columns, wanted, expected)
        if isinstance(places := self.match(labels, wanted_labels, "row"), Difference):
            if len(got) == len(expected) and not self.cells(columns, wanted, expected):
                return Difference(Fault.LABELS, labels, wanted_labels, "row")
            return places
        columns = _picked(columns, places)
        if not (found := self.cells(columns, wanted, expected)):
            in_order = loose or places == sorted(places)
            return None if in_order else Difference(Fault.ORDER, labels, wanted_labels, "row")
        if positional:
            reordered = not self.unordered(columns, wanted, expected)
        else:  # rows that share a label
            reordered = not self.unordered(
                [*columns, wanted_labels], [*wanted, wanted_labels], expected
            )
        if reordered:
            return None if loose else Difference(Fault.ORDER, noun="row")
        return found

    def cells(self, got: list[list[Any]], wanted: list[list[Any]], table: Any) -> Difference | None:
        """The first row that differs, at its first column that does."""
        firsts = enumerate(map(self.first, got, wanted))
        found = [(first[0], column, first[1]) for column, first in firsts if first]
        if not found:
            return None
        row, column, how = min(found, key=lambda place: place[:2])
        how = how.inside(("column", table.columns[column])) if table.ndim == 2 else how
        return how.inside(("row", table.index[row]))

    def unordered(
        self, got: list[list[Any]], wanted: list[list[Any]], table: Any
    ) -> Difference | None:
        """Compares rows in whichever order they come."""
        if not any(map(self.first, got, wanted)):
            return None
        keys, wanted_keys = self.row_keys(got), self.row_keys(wanted)
        order, wanted_order = (
            sorted(range(len(table)), key=some.__getitem__) for some in (keys, wanted_keys)
        )
        firsts = map(self.first, _picked(got, order), _picked(wanted, wanted_order))
        if not (rows := [first[0] for first in firsts if first]):
            return None
        row = _surplus(wanted_keys, keys)
        row = wanted_order[min(rows)] if row is None else row
        return Difference(Fault.ROW, expected=[column[row] for column in wanted])

    def row_keys(self, columns: list[list[Any]]) -> list[Any]:
        """What to sort the rows by: first all that has to be exact, and only then numbers."""
        keys = []
        for row in zip(*columns, strict=True):
            cells = [_label(cell, self.part.loose, _SORTING_DIGITS) for cell in row]
            exact = tuple("" if isinstance(cell, float | int) else str(cell) for cell in cells)
            keys.append((exact, tuple(cell for cell in cells if isinstance(cell, float | int))))
        return keys
