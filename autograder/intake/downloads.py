"""What a download is sorted into: entries, each with its students and its files."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from autograder.intake.files import File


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


@dataclass(frozen=True)
class Download:
    entries: list[Entry]
    others: list[File]  # what the platform did not put there


def folded(name: str) -> str:
    """As a file system that ignores case sees it."""
    return unicodedata.normalize("NFC", name).casefold()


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
