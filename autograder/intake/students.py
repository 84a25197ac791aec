"""Sorts what an instructor downloaded into one entry for each submission."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path, PurePosixPath

from autograder.errors import Problem, Unreadable
from autograder.intake.downloads import Entry, by_top_name, plain_entry, read_download
from autograder.intake.files import FOLDER, File, in_folder, in_zip, on_disk
from autograder.intake.notebooks import (
    code_in,
    imports,
    is_answered,
    is_notebook,
    is_script,
    read_cells,
)
from autograder.intake.submission import MAX_ZIP_DEPTH, read_submission
from autograder.settings import FILE_NAME

MAX_CLASS_FILES = 500_000
MAX_HELPERS = 10

_DOWNLOAD_NAME = r"(submissions|.*_export)( ?\(\d+\))?\.zip"
_VERSION = r"(?i)^copy of |((^|[\W_]+)(copy|old|new|final|draft|backup|v\d|(?<=\()\d)\d?\)?)+$"
# A short number is a version. A long one is somebody's id.
_NOBODYS_NAME = r"(?i)(({lab}|lab|untitled|assignments?)[\W_]*\d?\d?)?"


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]
    is_class: bool


def read_roster(
    paths: Sequence[Path], out: Path, lab: str, names: tuple[str, ...], reserved: Sequence[str]
) -> Roster:
    """`reserved` are the names in `out` that no submission's folder may take."""
    reader = _Reader(lab, names, out.resolve())
    rosters = [reader.read(Path(os.path.abspath(path))) for path in paths]
    entries = [entry for roster in rosters for entry in roster.entries]
    return Roster(list(_with_own_folders(entries, reserved)), len(paths) > 1 or rosters[0].is_class)


@dataclass(frozen=True)
class _Reader:
    lab: str
    names: tuple[str, ...]
    out: Path

    def read(self, path: Path) -> Roster:
        if path.is_dir():
            return self._folder(path.resolve())
        file = on_disk(path)
        files = _inside([file])
        if not files and re.fullmatch(_DOWNLOAD_NAME, path.name):
            raise Problem(f"{path.name} is empty or cut off. Download it again.")
        entries = read_download(files) or self._plain_class(files, least=2)
        return Roster(entries or [plain_entry(file.name.stem, [file])], is_class=bool(entries))

    def _folder(self, folder: Path) -> Roster:
        if folder == self.out:
            raise Problem("--out is the folder of submissions itself. Choose another folder.")
        files = list(islice(in_folder(folder, leave_out=self.out), MAX_CLASS_FILES + 1))
        if len(files) > MAX_CLASS_FILES:
            raise Problem(f"{folder} holds over {MAX_CLASS_FILES:,} files. Is it the right folder?")
        if _is_one_students(files) and not self._plain_class(files, least=3):
            return Roster([plain_entry(folder.name, files)], is_class=False)
        if not (entries := read_download(_unwrapped(files)) or self._opened(_others(files))):
            raise Problem(f"{folder} is empty, so there is nothing to grade.")
        return Roster(entries, is_class=True)

    def _opened(self, entries: list[Entry]) -> list[Entry]:
        """With each entry that is a class itself, such as a section, replaced by its members."""
        opened = []
        for entry in entries:
            files = _inside(entry.files)
            download = read_download(files)
            members = download if len(download) > 1 else self._plain_class(files, least=3)
            opened += members or [entry]
        return opened

    def _plain_class(self, files: list[File], least: int) -> list[Entry]:
        """The entries, if enough hold answers and are not named like one student's copies."""
        if len(files) < least or any(file.unsafe for file in files):
            return []
        entries, nobodys = _others(files), _NOBODYS_NAME.format(lab=re.escape(self.lab))
        by_owner = {re.sub(_VERSION, "", entry.folder): entry for entry in entries}
        candidates = [entry for name, entry in by_owner.items() if not re.fullmatch(nobodys, name)]
        # Beside a notebook, a script is a helper.
        candidates = [entry for entry in candidates if not is_script(entry.files[0])] or candidates
        worked = filter(self._is_worked, candidates[:50] if len(candidates) >= least else [])
        if len(list(islice(worked, least))) < least:
            return []
        return self._opened(entries) if len(files[0].members) < MAX_ZIP_DEPTH else entries

    def _is_worked(self, entry: Entry) -> bool:
        try:
            code = code_in(read_submission(entry.files, self.lab, self.names).cells)
        except Unreadable:
            return False
        return any(is_answered(code, name) for name in self.names)


def _inside(files: list[File]) -> list[File]:
    """What a folder or a lone zip holds."""
    files = [file for file in files if file.name.parts != (FOLDER,)]
    try:
        return _unwrapped(in_zip(files[0]) if len(files) == 1 and files[0].is_zip else files)
    except Unreadable:
        return []


def _unwrapped(files: list[File]) -> list[File]:
    """Without the folders that enclose everything."""
    paths = (file.name.parent.parts for file in files if file.name.name != FOLDER)
    prefix = PurePosixPath(*os.path.commonprefix(list(paths)))
    outer = {prefix / FOLDER, *(parent / FOLDER for parent in prefix.parents)}
    inner = [file for file in files if file.name not in outer]
    if not prefix.parts or not all(file.name.is_relative_to(prefix) for file in inner):
        return files
    return [file.named(file.name.relative_to(prefix)) for file in inner]


def _is_one_students(files: list[File]) -> bool:
    """Whether this is the lab's folder, or a notebook with the helpers that it imports or runs."""
    if any(file.name.parts[0] == "labkit" for file in files):
        return True
    code_files = [file for file in files if is_notebook(file) or is_script(file)]
    if len(code_files) < 2 or any(len(file.name.parts) > 1 for file in files):
        return False
    for notebook in filter(is_notebook, code_files[:MAX_HELPERS]):
        with suppress(Unreadable):
            code = code_in(read_cells(notebook))
            if all(imports(code, other) for other in code_files if other is not notebook):
                return True
    return False


def _others(files: list[File]) -> list[Entry]:
    """An entry for each thing at the top that is not ours: the kit, settings or earlier results."""
    ours = {"labkit", "checks", "pictures", FILE_NAME}
    ours |= {file.name.parts[0] for file in files if file.name.parts[1:] == ("gradebook.xlsx",)}
    return by_top_name([file for file in files if file.name.parts[0] not in ours])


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
