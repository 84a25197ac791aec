"""What kind of thing a value is, whichever library it comes from."""

from datetime import date, timedelta
from typing import Any

import numpy as np

from labkit.checking.tables import pandas_class
from labkit.checking.values import as_array, is_missing

NUMBER = "a single number"
TEXT = "text"
SEQUENCE = "a list or array"
DICTIONARY = "a dictionary"
SET = "a set"
SERIES = "a Series"
FRAME = "a DataFrame"
DATE = "a date"
DURATION = "a duration"
UNKNOWN = "a kind of value that cannot be checked"

_OF_PANDAS = {
    "Series": SERIES,
    "DataFrame": FRAME,
    "Index": SEQUENCE,
    "ExtensionArray": SEQUENCE,
    "Period": "a period of time",
    "Interval": "an interval",
    "NAType": NUMBER,  # like nan
    "NaTType": DATE,
}
_OF_TYPES: tuple[tuple[Any, str], ...] = (
    (str, TEXT),
    (date | np.datetime64, DATE),
    (timedelta | np.timedelta64, DURATION),
    (float | int | np.number | np.bool_, NUMBER),
    (list | tuple, SEQUENCE),
    (dict, DICTIONARY),
    (set | frozenset, SET),
    (type(None), "None"),
)


def form_of(value: Any) -> str:
    """A value's kind in words, which give nothing else away."""
    if isinstance(value, np.ndarray):
        return SEQUENCE if value.ndim else NUMBER
    forms = (form for types, form in _OF_TYPES if isinstance(value, types))
    return _OF_PANDAS.get(pandas_class(value)) or next(forms, UNKNOWN)


def has_form(value: Any, form: str, loose: bool = False) -> bool:
    """Whether the value can be right, where the expected one has this form."""
    own = form_of(value)
    if own == form or (own, form) == (SERIES, SEQUENCE):
        return True
    if value is not None and is_missing(value):
        return form in (NUMBER, DATE, DURATION)
    array = as_array(value) if loose and form in (NUMBER, SEQUENCE) else None
    return array is not None and array.size == 1
