"""The layouts of a class: a Gradescope export, a Canvas download, and a plain folder."""

import base64
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

import yaml

from autograder.disk import to_text
from autograder.errors import Problem
from autograder.intake.files import File

_METADATA = "submission_metadata.yml"
_CANVAS_NAME = re.compile(
    r"(?:(?P<late_anon>LATE_)?(?P<anon>anon_[^\W_]+)|(?P<name>\w+?)(?P<late>_LATE)?"
    r"_(?!20\d\d_[01]\d_)(?P<id>\d+))"  # a year and a month are no ids
    r"_(?:(?P<attachment>\d+)_(?P<original>.+)|(?:text|link)\.html)"
)


@dataclass(frozen=True)
class Student:
    name: str
    id: str = ""
    email: str = ""


@dataclass(frozen=True)
class Entry:
    folder: str  # where its results go
    students: list[Student]
    files: list[File]
    late: bool = False
    from_canvas: bool = False
    concerns: list[str] = field(default_factory=list)
    handed_in_at: datetime | None = None  # with its time zone, if the download tells
    sequence: int = 0  # where it tells no time: larger for later work, such as an attachment's id
    download_names: dict[str, str] = field(default_factory=dict)  # on Canvas, by each file's name


class _TextLoader(yaml.CBaseLoader):
    """Makes text of everything, so an id keeps its leading zeros."""


# Ruby may write a name with accents this way.
_TextLoader.add_constructor("!binary", lambda _, node: to_text(base64.b64decode(node.value)))


def read_download(files: list[File]) -> list[Entry]:
    """The entries, or none if this is from neither Gradescope nor Canvas."""
    metadata = next((file for file in files if file.name == PurePosixPath(_METADATA)), None)
    return _gradescope(metadata, files) if metadata else _canvas(files)


def plain_entry(name: str, files: list[File]) -> Entry:
    return Entry(name, [Student(name)], files)


def by_top_name(files: list[File]) -> list[Entry]:
    entries, folders = [], defaultdict(list)
    for file in files:
        top, *rest = file.name.parts
        if rest:
            folders[top].append(file.named(PurePosixPath(*rest)))
        else:
            entries.append(plain_entry(file.name.stem, [file]))
    entries += (plain_entry(name, inside) for name, inside in folders.items())
    return sorted(entries, key=lambda entry: entry.folder)


def _gradescope(metadata: File, files: list[File]) -> list[Entry]:
    submitters = _submitters(metadata)
    entries = []
    for entry in by_top_name([file for file in files if file is not metadata]):
        key = entry.folder if entry.folder in submitters else entry.files[0].name.name
        if students := submitters.pop(key, None):
            entries.append(replace(entry, students=students))
        else:
            entries.append(replace(entry, concerns=[f"{_METADATA} does not say whose this is."]))
    return entries + [Entry(key, who or [Student(key)], []) for key, who in submitters.items()]


def _submitters(metadata: File) -> dict[str, list[Student]]:
    def text(person: dict[str, Any], key: str) -> str:
        value = person.get(key)
        return value if isinstance(value, str) and value not in ("~", "null") else ""

    # Some exports are several documents, and some have a bare "..." between their entries.
    one_document = re.sub(r"(?m)^(---|\.\.\.)[ \t\r]*$", "", to_text(metadata.read()))
    try:
        records = yaml.load(one_document, _TextLoader)
        return {
            key: [
                Student(text(person, ":name") or key, text(person, ":sid"), text(person, ":email"))
                for person in record.get(":submitters") or ()
            ]
            for key, record in records.items()
        }
    except (yaml.YAMLError, AttributeError, ValueError):
        raise Problem(
            f"{_METADATA} is damaged, so the submissions have no names. Export them again, "
            "or remove that file to grade them under their folders' names."
        ) from None


def _canvas(files: list[File]) -> list[Entry]:
    by_student, others = defaultdict(list), []
    for file in files:
        if (match := _CANVAS_NAME.fullmatch(unicodedata.normalize("NFC", str(file.name)))) and (
            match["anon"] or match["name"] == match["name"].lower()
        ):
            by_student[match["name"] or match["anon"], match["id"] or ""].append((match, file))
        else:
            others.append(file)
    rest, ids = by_top_name(others), [id for _, id in by_student if id]
    # In ann_101_2_lab.ipynb and bo_101_2_lab.ipynb, the numbers are a course and a lab.
    if len(rest) > len(by_student) or len(set(ids)) < len(ids):
        return []
    entries = [_canvas_entry(*key, matches) for key, matches in sorted(by_student.items())]
    return entries + rest if entries else []


def _canvas_entry(name: str, id: str, matches: list[tuple[re.Match[str], File]]) -> Entry:
    newest_first = sorted(matches, key=lambda pair: -int(pair[0]["attachment"] or 0))
    # Canvas numbers a file that is handed in again, and helpers-1.py cannot be imported.
    files = [
        file.named(re.sub(r"-\d+(?=\.py$)", "", match["original"] or file.name.name))
        for match, file in newest_first
    ]
    late = any(match["late"] or match["late_anon"] for match, _ in matches)
    concerns = [] if id else ["It is anonymous, so Canvas cannot match its row in canvas.csv."]
    return Entry(f"{name}_{id}" if id else name, [Student(name, id)], files, late, True, concerns)
