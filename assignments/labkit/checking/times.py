"""Takes dates and durations apart, and puts them together again."""

from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

_UNITS = ("generic", "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as")
_DTYPES = {(kind, unit): f"{kind}8[{unit}]" for kind in "mM" for unit in _UNITS}


def zone_of(info: tzinfo | None) -> str | float | None:
    """A time zone's name, or else its offset in seconds."""
    if info is None:
        return None
    name = getattr(info, "key", None) or getattr(info, "zone", None)  # zoneinfo's, or pytz's
    return name if name and name != "UTC" else (info.utcoffset(None) or timedelta()).total_seconds()


def zone(name: str | float) -> tzinfo:
    return ZoneInfo(name) if isinstance(name, str) else timezone(timedelta(seconds=name))


def take_apart(value: Any) -> list[Any]:
    """A tag, and then the simpler values that `put_together` needs."""
    match value:
        case datetime():
            return ["datetime", value.isoformat(), zone_of(value.tzinfo)]
        case date():
            return ["date", value.isoformat()]
        case timedelta():
            return ["timedelta", value.days, value.seconds, value.microseconds]
    kind, (unit, _) = value.dtype.kind, np.datetime_data(value.dtype)
    return ["ticks", np.asarray(value, _DTYPES[kind, unit]).astype(np.int64), kind, unit]


def put_together(parts: list[Any]) -> Any:
    """The inverse of `take_apart`. The parts are not trusted, and malformed ones raise."""
    match parts:
        case ["datetime", str(text), name]:
            moment = datetime.fromisoformat(text)
            return moment.astimezone(zone(name)) if isinstance(name, str) else moment
        case ["date", str(text)]:
            return date.fromisoformat(text)
        case ["timedelta", days, seconds, microseconds]:
            return timedelta(days, seconds, microseconds)
        case ["ticks", np.ndarray() as ticks, kind, unit]:
            return ticks.astype(np.int64).view(_DTYPES[kind, unit])[()]
    raise ValueError("not a date or a duration")
