"""Plain values: all that is kept of what an answer returns, and all that leaves the worker."""

import numbers
from collections.abc import Iterator, Mapping, MappingView
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labkit.checking import tables, times
from labkit.running.left_out import LeftOut, Needed

Array = NDArray[Any]

MAX_ITEMS = 250_000
MAX_DEPTH = 6
_TEXT_PER_ITEM = 8  # as many bytes as a number takes
_ITEMS_PER_PANDAS_VALUE = 20  # even an empty one is slow to make
_DTYPES = {"b": bool, "i": np.int64, "u": np.int64, "f": np.float64}
_TIMES = (date, timedelta, np.datetime64, np.timedelta64)
_NUMBERS = (float, int)
_NUMPY = (np.ndarray, np.generic)


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain. No check accepts one."""

    kind: str


class _TooLarge(ValueError):
    pass


class _Limited:
    """A walk over one value, which ends when that proves too large or too deep."""

    room = MAX_ITEMS

    def take(self, items: int, depth: int = 0) -> None:
        self.room -= items
        if self.room < 0 or depth > MAX_DEPTH:
            raise _TooLarge


def encode(value: Any, digits: int | None = None, binary: bool = False) -> Any:
    """The value in JSON's types, optionally with floats rounded to significant digits.

    With `binary`, an array's numbers are bytes, which is far quicker for a large one.
    """
    try:
        return _Encoder(digits, binary).walk(value, 0)
    except _TooLarge:
        return {"opaque": "far too large a value"}


def decode(data: Any) -> Any:
    """The inverse of `encode`. Malformed data raises."""
    return _Decoder().walk(data, 0)


def rounded(number: float, digits: int) -> float:
    # Rounding noise around zero differs from one machine to the next.
    return float(f"{round(number, 12):.{digits}g}") + 0.0


class _Encoder(_Limited):
    def __init__(self, digits: int | None, binary: bool) -> None:
        self.digits, self.binary = digits, binary

    def walk(self, item: Any, depth: int) -> Any:
        self.room -= item.size + 1 if isinstance(item, np.ndarray) else 1
        if self.room < 0 or depth > MAX_DEPTH:
            raise _TooLarge
        if isinstance(item, float):
            return rounded(float(item), self.digits) if self.digits else float(item)
        if isinstance(item, int) and abs(item) < 2**63:
            return item if isinstance(item, bool) else int(item)
        if isinstance(item, np.ndarray):
            return self.array(np.asarray(item), depth)
        if isinstance(item, tuple):
            return {"tuple": [self.walk(element, depth + 1) for element in item]}
        if isinstance(item, list | range | Iterator):
            return [self.walk(element, depth + 1) for element in islice(item, MAX_ITEMS)]
        if item is None:
            return None
        if isinstance(item, str):
            return self.text(item)
        if isinstance(item, np.bool_):
            return bool(item)
        if isinstance(item, numbers.Real) and not isinstance(item, np.timedelta64):
            if isinstance(item, numbers.Integral) and abs(int(item)) < 2**63:
                return int(item)
            return self.walk(float(item), depth)
        return self.other(item, depth)

    def other(self, item: Any, depth: int) -> Any:
        if isinstance(item, LeftOut):
            raise Needed(item)
        if isinstance(item, Mapping):
            pairs = [[self.key(k, depth + 1), self.walk(v, depth + 1)] for k, v in item.items()]
            named = all(isinstance(key, str) for key, _ in pairs)
            return {"dict": dict(pairs)} if named else {"pairs": pairs}
        if isinstance(item, MappingView):
            return self.walk(list(item), depth)  # type: ignore[call-overload]
        if isinstance(item, set | frozenset):
            members = sorted((self.key(member, depth + 1) for member in item), key=repr)
            return {"set" if isinstance(item, set) else "frozenset": members}
        if tables.pandas_class(item):
            self.take(_ITEMS_PER_PANDAS_VALUE)
            return {"pandas": [self.walk(part, depth) for part in tables.take_apart(item)]}
        if isinstance(item, _TIMES):
            return self.time(item, depth)
        return {"opaque": (item.kind if isinstance(item, Opaque) else type(item).__name__)[:40]}

    def key(self, item: Any, depth: int) -> Any:
        """A key or a member of a set, which has to be hashable once it is decoded."""
        self.take(0, depth)
        if isinstance(item, tuple):
            self.take(1)
            return {"tuple": [self.key(element, depth + 1) for element in item]}
        container = isinstance(item, list | range | Iterator | Mapping | MappingView)
        return self.walk(Opaque(type(item).__name__) if container else item, depth)

    def text(self, item: str) -> str:
        data = item.encode(errors="replace")
        self.take(len(data) // _TEXT_PER_ITEM)
        return data.decode()

    def time(self, item: Any, depth: int) -> Any:
        return {"time": [self.walk(part, depth) for part in times.take_apart(item)]}

    def array(self, array: Array, depth: int) -> Any:
        kind = array.dtype.kind
        if kind in _DTYPES:
            flat = array.astype(_DTYPES[kind], copy=False).ravel()
            data: Any = flat.tobytes() if self.binary else flat.tolist()
            if self.digits and kind == "f":
                data = [rounded(number, self.digits) for number in data]
            return {"array": data, "shape": array.shape, "kind": kind}
        if kind in "mM":
            self.room += array.size  # its ticks are counted instead
            return self.time(array, depth)
        texts = array.ravel().tolist()
        if not (array.ndim and texts and all(isinstance(text, str) for text in texts)):
            return self.walk(array.tolist(), depth + 1)
        data = [self.text(text) for text in texts]
        self.take(_padding(data) if kind == "U" else 0)
        return {"texts": data, "shape": array.shape, "padded": kind == "U"}


def _padding(texts: list[str]) -> int:
    """numpy makes every text in an array as long as the longest."""
    lengths = [len(text) for text in texts]
    return (len(texts) * max(lengths) - sum(lengths)) // _TEXT_PER_ITEM


class _Decoder(_Limited):
    def walk(self, data: Any, depth: int) -> Any:
        if isinstance(data, _NUMBERS) or data is None:
            return data
        if isinstance(data, str):
            self.take(len(data) // _TEXT_PER_ITEM)
            return data
        if isinstance(data, list):
            return self.each(data, depth + 1)
        if "array" in data:
            items, dtype = data["array"], _DTYPES[data["kind"]]
            items = np.frombuffer(items, dtype) if isinstance(items, bytes) else items
            array = np.array(items, dtype).reshape(data["shape"])
            self.take(array.size)
            return array
        if "tuple" in data:
            return tuple(self.each(data["tuple"], depth + 1))
        match data:
            case {"dict": dict(named)}:
                return self.mapping(list(named.items()), depth + 1)
            case {"pairs": list(pairs)}:
                return self.mapping(pairs, depth + 1)
            case {"set": list(members)}:
                return set(self.each(members, depth + 1))
            case {"frozenset": list(members)}:
                return frozenset(self.each(members, depth + 1))
            case {"texts": list(texts), "shape": shape, "padded": padded}:
                texts = [str(text) for text in self.each(texts, depth)]
                self.take(_padding(texts) if padded else 0)
                return np.array(texts, str if padded else object).reshape(shape)
            case {"time": list(parts)}:
                return times.put_together(self.each(parts, depth))
            case {"pandas": list(parts)}:
                self.take(_ITEMS_PER_PANDAS_VALUE)
                return tables.put_together(self.each(parts, depth))
            case {"opaque": kind}:
                return Opaque(str(kind)[:40])
        raise TypeError("not a plain value")

    def each(self, items: list[Any], depth: int) -> list[Any]:
        self.take(len(items), depth if items else 0)
        return [self.walk(item, depth) for item in items]

    def mapping(self, pairs: list[Any], depth: int) -> dict[Any, Any]:
        return dict(self.each([key, item], depth) for key, item in pairs)


def as_array(value: Any) -> Array | None:
    """The value as an array of floats, or None if it is not made of numbers."""
    if isinstance(value, _NUMPY):
        return np.asarray(value, dtype=float) if value.dtype.kind in _DTYPES else None
    if isinstance(value, _NUMBERS):
        return np.asarray(value, dtype=float)
    if isinstance(value, list | tuple):
        if all(isinstance(item, _NUMBERS) for item in value):
            return np.asarray(value, dtype=float)
        return _stack([as_array(item) for item in value])
    return as_array(items_of(value)) if tables.pandas_class(value) in tables.COLUMNS else None


def _stack(items: list[Array | None]) -> Array | None:
    arrays = [item for item in items if item is not None]
    if len(arrays) < len(items):
        return None
    if len({array.shape for array in arrays}) == 1 and arrays[0].ndim < MAX_DEPTH:
        return np.array(arrays)
    # (b[0], W[0], W[1]) mixes numbers with arrays of one number.
    if all(array.size == 1 for array in arrays):
        return np.array([array.item() for array in arrays])
    return None


def items_of(sequence: Any) -> list[Any]:
    """The items of a list, an array or a column. All that are missing from a column are nan."""
    if isinstance(sequence, np.ndarray) and not sequence.size:
        return []  # it may have any number of empty rows
    if tables.pandas_class(sequence):
        return [np.nan if is_missing(item) else item for item in sequence.tolist()]
    return list(sequence)


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.datetime64 | np.timedelta64):
        return bool(value != value)
    return value is None or tables.pandas_class(value) in tables.MISSING
