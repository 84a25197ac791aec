"""Lists and reads what people hand in, from folders and zips alike. Nothing is unpacked."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.disk import MB, to_text
from autograder.errors import Inaccessible, Unreadable

MAX_FILE_BYTES = 80 * MB

_CLUTTER = {
    "__MACOSX",
    "__pycache__",
    "site-packages",
    "node_modules",
    "venv",
    "Thumbs.db",
    "desktop.ini",
}
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


@dataclass(frozen=True)
class File:
    """A file on disk, or inside it if `members` leads through one or more zips."""

    name: PurePosixPath
    size: int
    path: Path
    members: tuple[int, ...] = ()
    unsafe: bool = False  # a link, or a path that leads outside its zip
    own_link: bool = False  # a link that the instructor may have made
    locked: bool = False  # a folder that we may not enter

    @property
    def is_zip(self) -> bool:
        return self.name.suffix.lower() == ".zip"

    def named(self, name: PurePosixPath | str) -> "File":
        return replace(self, name=PurePosixPath(name))

    def open(self) -> IO[bytes]:
        with _reaching(self):
            if not self.members:
                return self.path.open("rb")
            archive = _open_zip(self.path, self.members[:-1], os.getpid())
        return archive.open(archive.infolist()[self.members[-1]])

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise Unreadable(
                f"{self.name} is larger than {MAX_FILE_BYTES // MB} MB. "
                "Clear the notebook's outputs, save it, and hand in the notebook alone."
            )
        try:
            # A size limit keeps a member that lies about its size from filling the memory.
            with self.open() as stream:
                return stream.read(self.size + 1 if self.members else -1)
        except (*ZIP_ERRORS, RuntimeError) as error:
            cause = "it has a password" if "password" in str(error) else "it is damaged"
            raise Unreadable(f"{self.name} cannot be read: {cause}. Hand it in again.") from None


@contextmanager
def _reaching(file: File) -> Iterator[None]:
    try:
        yield
    except (PermissionError, FileNotFoundError) as error:
        raise Inaccessible(f"{file.path.name} cannot be opened: {error.strerror}.") from None


def on_disk(path: Path) -> File:
    return File(PurePosixPath(_printable(path.name)), path.stat().st_size, path)


def in_folder(folder: Path, leave_out: Path | None = None) -> Iterator[File]:
    """Every file below, by its path from the folder. An empty subfolder counts as an empty file."""
    pending = [(folder, PurePosixPath())]
    while pending:
        parent, prefix = pending.pop()
        for entry in sorted(os.scandir(parent), key=lambda entry: entry.name):
            path, name = Path(entry.path), prefix / _printable(entry.name)
            if _is_clutter(entry.name) or path == leave_out:
                continue
            if entry.is_dir(follow_symlinks=False):
                locked = not os.access(path, os.R_OK | os.X_OK)
                yield File(name / FOLDER, 0, path, locked=locked)
                if not locked:
                    pending.append((path, name))
            else:
                info = entry.stat(follow_symlinks=False)
                yield File(name, info.st_size, path, unsafe=not stat.S_ISREG(info.st_mode))


# The last part of the name under which a folder is listed, so that an empty one is not lost.
FOLDER = "(folder)"


def in_zip(file: File) -> list[File]:
    if file.members and file.size > MAX_FILE_BYTES:
        file.read()
    try:
        with _reaching(file):
            members = _open_zip(file.path, file.members, os.getpid()).infolist()
    except (*ZIP_ERRORS, RuntimeError):
        raise Unreadable(
            f"{file.name} is damaged, or is not a zip. Hand in the notebook (.ipynb) itself."
        ) from None
    files = []
    for index, member in enumerate(members):
        name = PurePosixPath(_printable(_member_name(member)).replace("\\", "/"))
        outside = name.is_absolute() or ".." in name.parts or re.match(r"\w:", str(name))
        unsafe = bool(outside) or stat.S_ISLNK(member.external_attr >> 16)
        if outside or not any(map(_is_clutter, name.parts)):
            name = name / FOLDER if member.is_dir() else name
            files.append(File(name, member.file_size, file.path, (*file.members, index), unsafe))
    return [file for file in files if file.name.parts]


def one_level_down(files: list[File]) -> list[File]:
    """What is in the folder that encloses everything, or nothing if there is no such folder."""
    files = [file for file in files if file.name.parts != (FOLDER,)]
    if len({file.name.parts[0] for file in files}) > 1 or any(
        len(file.name.parts) == 1 for file in files
    ):
        return []
    inner = (file.named(PurePosixPath(*file.name.parts[1:])) for file in files)
    return [file for file in inner if file.name.parts != (FOLDER,)]


@lru_cache(maxsize=3)
def _open_zip(path: Path, members: tuple[int, ...], process: int) -> zipfile.ZipFile:
    """Cached, since a class's zip is opened for each student. Processes must not share one."""
    if not members:
        return zipfile.ZipFile(path)
    outer = _open_zip(path, members[:-1], process)
    with outer.open(outer.infolist()[members[-1]]) as inner:
        return zipfile.ZipFile(io.BytesIO(inner.read(MAX_FILE_BYTES)))


def _member_name(member: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 names without the flag that says so."""
    flagged = member.flag_bits & 0x800 or member.filename.isascii()
    return member.filename if flagged else to_text(member.orig_filename.encode("cp437"))


def _is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith((".", "~$"))


def _printable(name: str) -> str:
    joiners = "\u200c\u200d"  # part of the spelling in Persian and in Indian scripts
    return "".join(one if one.isprintable() or one in joiners else " " for one in name)
