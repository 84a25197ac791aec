"""Sorts what an instructor downloaded into one entry for each submission."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path, PurePosixPath

from autograder.downloads import Entry, by_top_name, plain_entry, read_download
from autograder.files import FOLDER, File, in_folder, in_zip, on_disk
from autograder.notebooks import is_answered, is_script
from autograder.problems import Problem, Unreadable
from autograder.submission import read_submission

MAX_CLASS_FILES = 500_000

_OWN_COPY = r"(?i)(copy of )?({lab}|untitled|assignments?)([\W_\d]|copy|old|new|final|backup|v)*"


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]
    is_class: bool


def read_roster(
    paths: Sequence[Path], out: Path, lab: str, names: tuple[str, ...], reserved: Sequence[str]
) -> Roster:
    """`reserved` are the names in `out` that no submission's folder may take."""
    rosters = [_read(Path(os.path.abspath(path)), out, lab, names) for path in paths]
    entries = [entry for roster in rosters for entry in roster.entries]
    return Roster(list(_with_own_folders(entries, reserved)), len(paths) > 1 or rosters[0].is_class)


def _read(path: Path, out: Path, lab: str, names: tuple[str, ...]) -> Roster:
    if path.is_dir():
        return _read_folder(path.resolve(), out.resolve())
    file = on_disk(path)
    try:
        files = _unwrapped(in_zip(file)) if file.is_zip else []
    except Unreadable:
        files = []
    entries = read_download(files) or _zipped_class(files, lab, names)
    return Roster(entries or [plain_entry(file.name.stem, [file])], is_class=bool(entries))


def _read_folder(folder: Path, out: Path) -> Roster:
    if folder == out:
        raise Problem("--out is the folder of submissions itself. Choose another folder.")
    files = list(islice(in_folder(folder, leave_out=out), MAX_CLASS_FILES + 1))
    if len(files) > MAX_CLASS_FILES:
        raise Problem(f"{folder} holds over {MAX_CLASS_FILES:,} files. Is it the right folder?")
    if _is_kit(files):
        return Roster([plain_entry(folder.name, files)], is_class=False)
    if not files:
        raise Problem(f"{folder} is empty, so there is nothing to grade.")
    return Roster(read_download(_unwrapped(files)) or by_top_name(files), is_class=True)


def _unwrapped(files: list[File]) -> list[File]:
    """Without the folders that enclose everything."""
    paths = (file.name.parent.parts for file in files if file.name.name != FOLDER)
    prefix = PurePosixPath(*os.path.commonprefix(list(paths)))
    outer = {prefix / FOLDER, *(parent / FOLDER for parent in prefix.parents)}
    inner = [file for file in files if file.name not in outer]
    if not prefix.parts or not all(file.name.is_relative_to(prefix) for file in inner):
        return files
    return [file.named(file.name.relative_to(prefix)) for file in inner]


def _is_kit(files: list[File]) -> bool:
    """Whether this is one student's copy of the lab's folder."""
    return any(file.name.parts[0] == "labkit" for file in files)


def _zipped_class(files: list[File], lab: str, names: tuple[str, ...]) -> list[Entry]:
    """A zip is a class if two things in it hold answers and are not named like one's own copies."""
    if _is_kit(files) or any(file.unsafe for file in files):
        return []
    entries = by_top_name(files)
    candidates = [e for e in entries if not re.fullmatch(_OWN_COPY.format(lab=lab), e.folder)]
    # Beside a notebook, a script is a helper.
    candidates = [e for e in candidates if not is_script(e.files[0])] or candidates
    worked = (entry for entry in candidates[:50] if _is_worked(entry, lab, names))
    return entries if len(list(islice(worked, 2))) == 2 else []


def _is_worked(entry: Entry, lab: str, names: tuple[str, ...]) -> bool:
    try:
        cells = read_submission(entry.files, lab, names).cells
    except Unreadable:
        return False
    return any(is_answered(cell.source, name) for cell in cells for name in names)


def _with_own_folders(entries: list[Entry], reserved: Sequence[str]) -> Iterator[Entry]:
    """Two folders must differ even on a file system that ignores case."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    wanted = {key(entry.folder) for entry in entries}
    taken = set(reserved)
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for entry in entries:
        name = entry.folder.replace("/", "_").encode()[:240].decode(errors="ignore")
        name = folder = name if name.strip(". ") else "submission"
        if key(name) in taken:
            numbered = (f"{name}-{number}" for number in numbers[key(name)])
            folder = next(one for one in numbered if key(one) not in wanted)
            concern = f"The name {name} was taken, so its results are in {folder}."
            entry = replace(entry, concerns=[*entry.concerns, concern])
        taken.add(key(folder))
        yield replace(entry, folder=folder)
