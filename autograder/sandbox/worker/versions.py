"""Keeps code that runs on Colab running here, under a newer numpy or an older Python."""

import ctypes
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from types import GeneratorType
from typing import Any

import numpy as np

_IMMUTABLE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE


def even_out() -> None:
    _add_to_the_standard_library()
    if np.lib.NumpyVersion(np.__version__) >= "2.3.0":
        _restore_conversions()
        _restore_functions()


def _add_to_the_standard_library() -> None:
    vars(itertools).setdefault("batched", _batched)
    newer = {
        "cbrt": lambda x: float(np.cbrt(float(x))),
        "exp2": lambda x: math.pow(2, x),
        "fma": lambda x, y, z: float(x) * float(y) + float(z),
        "fmax": lambda x, y: float(np.fmax(float(x), float(y))),
        "fmin": lambda x, y: float(np.fmin(float(x), float(y))),
        "sumprod": lambda p, q: sum(x * y for x, y in zip(p, q, strict=True)),
    }
    vars(math).update(newer | vars(math))


def _batched(iterable: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[Any]:
    if n < 1:
        raise ValueError("n must be at least one")
    items = iter(iterable)
    while batch := tuple(itertools.islice(items, n)):
        if strict and len(batch) < n:
            raise ValueError("batched(): incomplete batch")
        yield batch


def _restore_conversions() -> None:
    """float(a), math.exp(a), "%f" % a and `losses[i] = a` all go through these methods."""
    for name in ("__float__", "__int__", "__complex__"):
        _set_method(np.ndarray, name, _for_one_element(getattr(np.ndarray, name)))
    _set_method(np.bool, "__index__", lambda truth: int(truth))


def _for_one_element(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def method(array: Any) -> Any:
        if array.size != 1:
            raise TypeError("only length-1 arrays can be converted to Python scalars")
        return convert(np.asarray(array).reshape(()))

    return method


def _set_method(kind: type, name: str, method: Callable[[Any], Any]) -> None:
    """Python refuses this for a type written in C, as long as one of its flags is set."""
    # The flags' place varies with the build. These words follow the counts, which could equal them.
    words = (ctypes.c_ulong * 24).from_address(id(kind) + 8 * ctypes.sizeof(ctypes.c_void_p))
    place = words[:].index(kind.__flags__)
    immutable = words[place] & _IMMUTABLE
    words[place] ^= immutable
    setattr(kind, name, method)
    words[place] |= immutable


def _restore_functions() -> None:
    removed = {
        "in1d": lambda values, *args, **keywords: np.isin(values, *args, **keywords).ravel(),
        "row_stack": np.vstack,
        "trapz": np.trapezoid,
    }
    vars(np).update(
        removed,
        __all__=[*np.__all__, *removed],
        sum=_with_generators(np.sum),
        reshape=_with_old_keyword(np.reshape, "newshape", "shape"),
        percentile=_with_old_keyword(np.percentile, "interpolation", "method"),
        quantile=_with_old_keyword(np.quantile, "interpolation", "method"),
    )


def _with_generators(array_sum: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(array_sum)
    def either_sum(a: Any, *args: Any, **keywords: Any) -> Any:
        return sum(a) if isinstance(a, GeneratorType) else array_sum(a, *args, **keywords)

    return either_sum


def _with_old_keyword(function: Callable[..., Any], old: str, new: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def renaming(*args: Any, **keywords: Any) -> Any:
        if old in keywords:
            keywords[new] = keywords.pop(old)
        return function(*args, **keywords)

    return renaming
