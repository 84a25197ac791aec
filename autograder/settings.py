"""The optional neuronlab.toml."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from autograder.disk import to_text
from autograder.errors import Problem, unknown
from labkit.checking.declare import Lab

FILE_NAME = "neuronlab.toml"

Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]
Seconds = Annotated[float, Meta(ge=0.1, le=600)]
Points = Annotated[float, Meta(ge=0, le=1000)]

_DATE = "2027-02-01T23:59:00-08:00"
_EXPECTED = {
    "drop": 'a list of question ids, as in ["boundary"]',
    "late_percent_per_day": "a number from 0 to 100, as in 10",
    "attempts_per_day": "a whole number from 1 up. For no limit, leave it out",
    "extensions": f'a table of dates by email or id, as in {{"one@example.edu" = {_DATE}}}',
}


class Limits(Struct, frozen=True):
    statement_seconds: Seconds = 5.0
    question_seconds: Seconds = 5.0
    submission_seconds: Annotated[float, Meta(ge=5, le=1200)] = 110.0
    memory_mb: Annotated[int, Meta(ge=64, le=16384)] = 256


class LabSettings(Struct, frozen=True, omit_defaults=True, dict=True):
    drop: list[str] = []
    late_percent_per_day: Annotated[float, Meta(ge=0, le=100)] = 0
    attempts_per_day: Annotated[int, Meta(ge=1)] | None = None
    due: datetime | None = None
    extensions: dict[str, datetime] = {}  # by email or id

    @cached_property
    def folded_extensions(self) -> dict[str, datetime]:
        return {key.strip().casefold(): date for key, date in self.extensions.items()}


class Settings(Struct, frozen=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    hidden_results: Visibility = "visible"
    guessable_results: Visibility = "after_published"
    limits: Limits = Limits()
    points: dict[str, dict[str, float]] = {}  # by lab, then by question
    labs: dict[str, LabSettings] = {}

    def of(self, lab: str) -> LabSettings:
        return self.labs.get(lab, LabSettings())


def find_settings(start: Path) -> Path | None:
    """In this folder, or else in the nearest one above it."""
    for folder in (start, *start.parents):
        names = os.listdir(folder) if os.access(folder, os.R_OK) else []
        if FILE_NAME in names:
            return folder / FILE_NAME
        for name in names:
            if name.lower().strip(". ").removesuffix(".txt") == FILE_NAME:
                raise Problem(f"{folder / name} is not read. Rename it to {FILE_NAME}.")
    return None


def read_settings(path: Path | None) -> Settings:
    if not path:
        return Settings()
    try:
        data = msgspec.toml.decode(to_text(path.read_bytes()))
        _check_keys(data, Settings, "")
        _check_keys(data.get("limits"), Limits, "limits.")
        _check_points(data.get("points"))
        for lab, table in data["labs"].items() if isinstance(data.get("labs"), dict) else ():
            data["labs"][lab] = _lab_settings(lab, table)
        return msgspec.convert(data, Settings)
    except (msgspec.DecodeError, Problem, OSError) as error:
        message = str(error).replace("`$.", "`")
        if "Invalid enum value" in message:
            message += f". Choose from: {', '.join(get_args(Visibility))}."
        if _is_about_a_date(message, path):
            message += f". Write a date as {_DATE}, and an email in quotes."
        elif message.startswith("Invalid value"):
            message += '. Text goes in straight quotes, as in "visible".'
        raise Problem(f"{FILE_NAME}: {message}") from None


def _is_about_a_date(message: str, path: Path) -> bool:
    """Whether TOML itself refused a line that holds one."""
    place = re.search(r"\(at line (\d+)", message)
    line = to_text(path.read_bytes()).split("\n")[int(place[1]) - 1] if place else ""
    return bool(re.search(r"= *\d+[-/]\d+[-/]\d", line))


def check_labs(settings: Settings, known: Collection[str]) -> list[str]:
    """The labs that are named and unknown. They may lie elsewhere, unless they look like typos."""
    strangers = []
    for table, labs in (("points", settings.points), ("labs", settings.labs)):
        for lab in (lab for lab in labs if lab not in known):
            if get_close_matches(lab.lower(), [name.lower() for name in known], cutoff=0.8):
                raise Problem(f"{FILE_NAME}: {unknown('key', lab, known, f'{table}.')}")
            strangers.append(lab)
    return list(dict.fromkeys(strangers))


def check_questions(settings: Settings, name: str, lab: Lab) -> None:
    ids = [question.id for question in lab.questions] + lab.written_ids
    for id in settings.points.get(name, {}):
        if id not in ids:
            raise Problem(f"{FILE_NAME}: {unknown('key', id, ids, f'points.{name}.')}")
    for id in settings.of(name).drop:
        if id not in ids:
            cause = unknown("question", id, ids)
            raise Problem(f"{FILE_NAME}: labs.{name}.drop: {cause}")


def _lab_settings(lab: str, table: Any) -> dict[str, Any]:
    """The table, checked, and with its dates read."""
    if not isinstance(table, dict):
        raise Problem(f"labs.{lab} needs its lab. Put it under a heading [labs.<lab>].")
    _check_keys(table, LabSettings, f"labs.{lab}.")
    if "due" in table:
        table["due"] = _date(f"labs.{lab}.due", table["due"])
    if isinstance(extensions := table.get("extensions"), dict):
        for who, date in extensions.items():
            key = f"labs.{lab}.extensions.{who}"
            if who in LabSettings.__struct_fields__:
                raise Problem(f"{who} is under [labs.{lab}.extensions]. Move it above that.")
            if isinstance(date, dict):
                raise Problem(f'{key} has a dot in its name. Put it in quotes: "a.b" = ...')
            extensions[who] = _date(key, date)
        if extensions and "due" not in table:
            raise Problem(f"labs.{lab}.extensions extend nothing. Set labs.{lab}.due as well.")
    for key, value in table.items():
        try:
            msgspec.convert({key: value}, LabSettings)
        except msgspec.ValidationError:
            raise Problem(f"labs.{lab}.{key} must be {_EXPECTED[key]}.") from None
    return table


def _date(key: str, value: Any) -> datetime:
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value.strip().replace("Z", "+00:00"))
    if not (isinstance(value, datetime) and value.tzinfo):
        raise Problem(f"{key} needs a date, a time and its offset from UTC, as in {_DATE}.")
    return value


def _check_keys(table: Any, kind: type[Struct], prefix: str) -> None:
    for key in table if isinstance(table, dict) else ():
        if key not in kind.__struct_fields__:
            raise _misplaced(prefix, key) or unknown("key", key, kind.__struct_fields__, prefix)


def _misplaced(prefix: str, key: str) -> Problem | None:
    if prefix and key in Settings.__struct_fields__:
        return Problem(f"{key} is under [{prefix[:-1]}]. Move it above the first heading.")
    if key in LabSettings.__struct_fields__:
        return Problem(f"{prefix}{key} belongs to one lab. Put it under a heading [labs.<lab>].")
    return None


def _check_points(points: Any) -> None:
    """msgspec does not name the keys of a dictionary in its errors."""
    for lab, table in points.items() if isinstance(points, dict) else ():
        if not isinstance(table, dict):
            raise Problem(f"points.{lab} needs its lab. Put it under a heading [points.<lab>].")
        for question, value in table.items():
            try:
                msgspec.convert(value, Points)
            except msgspec.ValidationError:
                wrong = Problem(f"points.{lab}.{question} must be a number from 0 to 1000.")
                raise _misplaced(f"points.{lab}.", question) or wrong from None
