"""Takes pandas' values apart, and puts them together again. Only these two import pandas."""

from functools import lru_cache
from typing import Any

import numpy as np

from labkit.checking import times

TABLES = ("Series", "DataFrame")
COLUMNS = ("Series", "Index", "ExtensionArray")
MISSING = ("NAType", "NaTType")
_CLASSES = {*TABLES, *COLUMNS, *MISSING, "Timestamp", "Timedelta", "Period", "Interval"}
_NULLABLE = {"b": "boolean", "i": "Int64", "u": "Int64", "f": "Float64", "O": "string"}


def pandas_class(value: Any) -> str:
    """Which of pandas' classes the value belongs to, if any."""
    return _base_of(value.__class__)


@lru_cache(maxsize=256)
def _base_of(cls: type) -> str:
    bases = (base.__name__ for base in cls.__mro__ if base.__module__.startswith("pandas"))
    return next((name for name in bases if name in _CLASSES), "")


def take_apart(value: Any) -> list[Any]:
    """A tag, and then the simpler values that `put_together` needs."""
    import pandas as pd

    match value:
        case pd.DataFrame():
            return ["frame", value.index, value.columns, *(_cells(c) for _, c in value.items())]
        case pd.Series():
            return ["series", value.index, value.name, _cells(value)]
        case pd.MultiIndex():
            return ["levels", *map(value.get_level_values, range(value.nlevels))]
        case pd.Index():
            regular = isinstance(value, pd.DatetimeIndex) and value.freq is not None
            return ["index", value.name, _cells(value), regular]
        case pd.Categorical():
            return ["category", value.codes, value.categories, bool(value.ordered)]
        case pd.api.extensions.ExtensionArray():
            return _take_array_apart(value)
        case pd.Timestamp():
            return ["timestamp", value.to_datetime64(), times.zone_of(value.tzinfo)]
        case pd.Timedelta():
            return ["timedelta", value.to_timedelta64()]
        case pd.Period():
            return ["period", value.ordinal, value.freqstr]
        case pd.Interval():
            return ["interval", value.left, value.right, value.closed]
    return ["NaT" if value is pd.NaT else "NA"]


def _cells(column: Any) -> Any:
    if not isinstance(column.dtype, np.dtype):
        return column.array
    return column.to_numpy() if column.dtype.kind in "biufmM" else column.tolist()


def _take_array_apart(array: Any) -> list[Any]:
    import pandas as pd

    dtype = array.dtype
    if isinstance(dtype, pd.DatetimeTZDtype):
        return ["zoned", array.tz_convert(None).to_numpy(), times.zone_of(dtype.tz)]
    if isinstance(dtype, np.dtype):
        return ["inferred", array.to_numpy()]
    text = isinstance(dtype, pd.StringDtype)
    if not (text or dtype.kind in "biuf"):
        return ["inferred", list(array)]
    items = array.to_numpy(dtype=object, na_value=None).tolist()
    if text and dtype.na_value is not pd.NA:
        return ["text", items]
    return ["nullable", items, dtype.kind]


def put_together(parts: list[Any]) -> Any:
    """The inverse of `take_apart`. The parts are not trusted, and malformed ones raise."""
    import pandas as pd

    def column(cells: Any) -> Any:
        if isinstance(cells, list):
            return pd.Series(np.fromiter(cells, object, len(cells)), dtype=object)
        if cells.ndim != 1:
            raise ValueError("not a column")
        return pd.Series(cells)

    match parts:
        case ["frame", pd.Index() as index, pd.Index() as labels, *columns]:
            if any(len(cells) != len(index) for cells in columns):
                raise ValueError("columns of different lengths")
            frame = pd.DataFrame(dict(enumerate(map(column, columns))), pd.RangeIndex(len(index)))
            frame.index, frame.columns = index, labels
            return frame
        case ["series", pd.Index() as index, name, cells]:
            series = column(cells)
            series.index, series.name = index, name
            return series
        case ["levels", *levels]:
            return pd.MultiIndex.from_arrays(levels)
        case ["index", name, cells, regular]:
            labels = column(cells)
            index = pd.Index(labels, dtype=labels.dtype, name=name, tupleize_cols=False)
            return pd.DatetimeIndex(index, freq="infer") if regular else index
        case ["category", codes, pd.Index() as categories, bool(ordered)]:
            return pd.Categorical.from_codes(column(codes), categories, ordered)
        case ["zoned", moments, zone]:
            return column(moments).dt.tz_localize("UTC").dt.tz_convert(times.zone(zone)).array
        case ["inferred", cells]:
            return column(cells).infer_objects().array
        case ["text", list(items)]:
            # The dtype that this pandas gives to text: object before 3.0, and str since.
            cells = [np.nan if item is None else item for item in items]
            return column(cells).astype(pd.Series([""]).dtype).array
        case ["nullable", list(items), kind]:
            return pd.array(column(items).to_numpy(), dtype=_NULLABLE[kind])
        case ["timestamp", np.datetime64() as moment, None]:
            return pd.Timestamp(moment)
        case ["timestamp", np.datetime64() as moment, zone]:
            return pd.Timestamp(moment).tz_localize("UTC").tz_convert(times.zone(zone))
        case ["timedelta", np.timedelta64() as duration]:
            return pd.Timedelta(duration)
        case ["period", int(ordinal), str(frequency)]:
            return pd.Period(ordinal=ordinal, freq=frequency)
        case ["interval", left, right, str(closed)]:
            return pd.Interval(left, right, closed)
        case ["NaT"]:
            return pd.NaT
        case ["NA"]:
            return pd.NA
    raise ValueError("not one of pandas' values")
