"""Gradescope's export: a folder for each submission, and a YAML file that says whose it is."""

import base64
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

import yaml

from autograder.disk import to_text
from autograder.errors import Problem
from autograder.intake.downloads import Download, Entry, Student, by_top_name
from autograder.intake.files import ZIP_ERRORS, File

METADATA = "submission_metadata.yml"
_NOBODYS = f"{METADATA} does not say whose this is."
_BULKY_KEY = re.compile(r"( +):(history|results):")
_KEY = re.compile(r" *[^\s'-].*:\s|['\"].+['\"]:\s")


class _TextLoader(yaml.CBaseLoader):
    """Makes text of everything, so an id keeps its leading zeros."""


# Ruby may write a name with accents this way.
_TextLoader.add_constructor("!binary", lambda _, node: to_text(base64.b64decode(node.value)))


def read(files: list[File]) -> Download:
    metadata = next((file for file in files if file.name.parts == (METADATA,)), None)
    if not metadata:
        return Download([], files)
    listed, entries, others = _listed(metadata), [], []
    loose = {file for file in files if len(file.name.parts) == 1}
    for entry in by_top_name([file for file in files if file is not metadata]):
        first = entry.files[0]
        if record := listed.pop(entry.folder, None) or listed.pop(first.name.name, None):
            entries.append(replace(record, folder=entry.folder, files=entry.files))
        elif first in loose:
            others.append(first)
        else:
            entries.append(replace(entry, concerns=[_NOBODYS]))
    return Download([*entries, *listed.values()], others)


def _listed(metadata: File) -> dict[str, Entry]:
    try:
        with io.TextIOWrapper(metadata.open(), "utf-8-sig") as lines:
            records = yaml.load("".join(_without_bulk(lines)), _TextLoader)
        return {key: _entry(key, record) for key, record in records.items()}
    except (yaml.YAMLError, AttributeError, RuntimeError, *ZIP_ERRORS):
        raise Problem(
            f"{METADATA} is damaged, so the submissions have no names. Export them again, "
            "or remove that file to grade them under their folders' names."
        ) from None


def _without_bulk(lines: Iterable[str]) -> Iterator[str]:
    """Nearly all of the file is the results of every attempt, which are slow to parse."""
    inside_bulk = ""  # the indentation of the lines to skip
    for line in lines:
        if inside_bulk and (line.startswith(inside_bulk) or not _KEY.match(line)):
            continue
        bulky = _BULKY_KEY.match(line)
        inside_bulk = bulky[1] + " " if bulky else ""
        # Some exports are several documents, and some have a bare "..." between their entries.
        if not bulky and line.rstrip() not in ("---", "..."):
            yield line


def _entry(key: str, record: dict[str, Any]) -> Entry:
    students = [
        Student(_text(person, ":name") or key, _text(person, ":sid"), _text(person, ":email"))
        for person in record.get(":submitters") or ()
    ]
    concerns = [] if students else [_NOBODYS]
    time = _time(_text(record, ":created_at"))
    return Entry(key, students or [Student(key)], [], concerns=concerns, handed_in_at=time)


def _text(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) and value not in ("~", "null") else ""


def _time(text: str) -> datetime | None:
    time = yaml.load(text, yaml.CSafeLoader)
    if not isinstance(time, datetime):
        return None
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)
