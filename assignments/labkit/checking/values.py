"""Plain values: all that is kept of what an answer returns, and all that leaves the worker."""

import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labkit.running.left_out import LeftOut, Needed

Array = NDArray[Any]

MAX_ITEMS = 250_000
MAX_DEPTH = 6
_DTYPES = {"b": bool, "i": np.int64, "u": np.int64, "f": np.float64}


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain. No check accepts one."""

    kind: str


class _TooLarge(Exception):
    pass


def encode(value: Any, digits: int | None = None) -> Any:
    """The value in JSON's types, optionally with floats rounded to significant digits."""
    room = MAX_ITEMS

    def rounded(number: float) -> float:
        # Rounding noise around zero differs from one machine to the next.
        return float(f"{round(number, 12):.{digits}g}") + 0.0 if digits else number

    def walk(item: Any, depth: int) -> Any:
        nonlocal room
        room -= item.size if isinstance(item, np.ndarray) else 1
        if room < 0 or depth > MAX_DEPTH:
            raise _TooLarge
        if isinstance(item, float):
            return rounded(float(item))
        if isinstance(item, np.ndarray):
            array = np.asarray(item)
            if array.dtype.kind not in _DTYPES:
                return walk(array.tolist(), depth + 1)
            data = array.astype(_DTYPES[array.dtype.kind], copy=False).ravel().tolist()
            if digits and array.dtype.kind == "f":
                data = [rounded(number) for number in data]
            return {"array": data, "shape": array.shape, "kind": array.dtype.kind}
        if isinstance(item, tuple):
            return {"tuple": [walk(element, depth + 1) for element in item]}
        if isinstance(item, list | range | Iterator):
            return [walk(element, depth + 1) for element in islice(item, MAX_ITEMS)]
        if isinstance(item, dict):
            return {"dict": {str(key): walk(item[key], depth + 1) for key in item}}
        return scalar(item)

    def scalar(item: Any) -> Any:
        if isinstance(item, LeftOut):
            raise Needed(item)
        if item is None:
            return None
        if isinstance(item, str):
            return item[:MAX_ITEMS].encode(errors="replace").decode()
        if isinstance(item, bool | np.bool_):
            return bool(item)
        if isinstance(item, numbers.Integral) and abs(int(item)) < 2**63:
            return int(item)
        if isinstance(item, numbers.Real):
            return rounded(float(item))
        return {"opaque": item.kind if isinstance(item, Opaque) else type(item).__name__[:40]}

    try:
        return walk(value, 0)
    except _TooLarge:
        return {"opaque": "far too large a value"}


def decode(data: Any) -> Any:
    """The inverse of `encode`. Malformed data raises."""
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        if not isinstance(data, float | int | str | None):
            raise TypeError("not a plain value")
        return data
    if "array" in data:
        return np.array(data["array"], _DTYPES[data["kind"]]).reshape(data["shape"])
    if "tuple" in data:
        return tuple(decode(item) for item in data["tuple"])
    if "dict" in data:
        return {key: decode(item) for key, item in data["dict"].items()}
    return Opaque(str(data["opaque"])[:40])


def as_array(value: Any) -> Array | None:
    """The value as an array of floats, or None if it is not made of numbers."""
    if isinstance(value, list | tuple):
        items = [as_array(item) for item in value] if not _all_floats(value) else None
        if items is not None:
            return _stack(items)
    elif not isinstance(value, np.ndarray | float | int | np.generic):
        return None
    return np.asarray(value, dtype=float)


def _all_floats(items: list[Any] | tuple[Any, ...]) -> bool:
    return all(isinstance(item, float) for item in items)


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


def describe(value: Any, secret: bool = False) -> str:
    """What kind of thing a value is, in words. Of a secret one, nothing that could carry text."""
    if value is None:
        return "None"
    if isinstance(value, np.ndarray) and value.ndim:
        # An empty array can have any shape at all, and so could spell out a hidden case.
        return f"an array of shape {value.shape}" if value.size else "an empty array"
    if isinstance(value, list | tuple):
        kind = type(value).__name__
        if (array := as_array(value)) is not None and array.ndim > 1 and array.size:
            return f"a {kind} of shape {array.shape}"
        mixed = ", not all of them single numbers" if array is None else ""
        return f"a {kind} of {len(value)} item{'s' * (len(value) != 1)}{mixed}"
    if isinstance(value, Opaque):
        return "neither a number nor an array" + ("" if secret else f" ({value.kind})")
    if isinstance(value, str):
        return "text"
    return "a dictionary" if isinstance(value, dict) else "a single number"


def show(value: Any) -> str:
    """A short, one-line picture of a value."""
    array = as_array(value)
    if array is None:
        return repr(value[:60]) if isinstance(value, str) else describe(value)
    text = np.array2string(
        array, separator=", ", threshold=16, edgeitems=3, formatter={"all": "{:.5g}".format}
    )
    return " ".join(text.split())[:200]


def form_of(value: Any) -> str:
    return describe(value)
