"""The optional neuronlab.toml."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from autograder.errors import Problem, unknown
from autograder.intake.files import to_text

FILE_NAME = "neuronlab.toml"

Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]
Seconds = Annotated[float, Meta(ge=0.1, le=600)]
Points = Annotated[float, Meta(ge=0, le=1000)]


class Limits(Struct, frozen=True):
    statement_seconds: Seconds = 5.0
    question_seconds: Seconds = 5.0
    submission_seconds: Annotated[float, Meta(ge=5, le=1200)] = 110.0
    memory_mb: Annotated[int, Meta(ge=64, le=16384)] = 256


class Settings(Struct, frozen=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    hidden_results: Visibility = "visible"
    guessable_results: Visibility = "after_published"
    limits: Limits = Limits()
    points: dict[str, dict[str, float]] = {}  # by lab, then by question


def read_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    if not path.exists():
        if path.with_suffix(".toml.txt").exists():
            raise Problem(f"{FILE_NAME}.txt is not read. Rename it to {FILE_NAME}.")
        return Settings()
    try:
        data = msgspec.toml.decode(to_text(path.read_bytes()))
        _check_keys(data, Settings, "")
        _check_keys(data.get("limits"), Limits, "limits.")
        _check_points(data.get("points"))
        return msgspec.convert(data, Settings)
    except (msgspec.DecodeError, Problem, OSError) as error:
        message = str(error).replace("`$.", "`")
        if "Invalid enum value" in message:
            message += ". Choose from: visible, after_due_date, after_published, hidden."
        if message.startswith("Invalid value"):
            message += '. Text goes in straight quotes, as in "visible".'
        raise Problem(f"{FILE_NAME}: {message}") from None


def _check_keys(table: Any, kind: type[Struct], prefix: str) -> None:
    for key in table if isinstance(table, dict) else ():
        if key not in kind.__struct_fields__:
            raise _misplaced(prefix, key) or unknown("key", key, kind.__struct_fields__, prefix)


def _misplaced(prefix: str, key: str) -> Problem | None:
    if prefix and key in Settings.__struct_fields__:
        return Problem(f"{key} is under [{prefix[:-1]}]. Move it above the first heading.")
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
