"""Gradescope's submission_metadata.json. Its format may change, so any field may be missing."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

Document = dict[str, Any]  # a results.json
_Time = Annotated[datetime, msgspec.Meta(tz=True)]


class Previous(NamedTuple):
    time: datetime
    score: float
    failed: bool  # by Gradescope's fault
    results: Document  # empty, except on the newest


class Metadata(NamedTuple):
    created_at: datetime | None
    due: datetime | None
    previous: list[Previous]  # oldest first


def read_metadata(path: Path) -> Metadata:
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        data = {}
    created_at = field(data, "created_at", _Time)
    common = _due(data)
    dates = [_due(user) or common for user in field(data, "users", list) or [{}]]
    previous = [
        Previous(
            time,
            field(entry, "score", float) or 0,
            bool(field(entry, "autograder_error", bool)),
            field(entry, "results", dict) or {},
        )
        for entry in field(data, "previous_submissions", list) or []
        # A regrade may be told of later submissions too.
        if (time := field(entry, "submission_time", _Time)) and created_at and time < created_at
    ]
    due = max(filter(None, dates), default=None)
    return Metadata(created_at, due, sorted(previous, key=lambda one: one.time))


def field(table: Any, key: str, kind: Any) -> Any:
    """None if it is missing, or not of that kind."""
    try:
        return msgspec.convert(table[key], kind, strict=False)
    except (KeyError, TypeError, msgspec.ValidationError):
        return None


def _due(owner: Any) -> datetime | None:
    due: datetime | None = field(field(owner, "assignment", dict), "due_date", _Time)
    return due
