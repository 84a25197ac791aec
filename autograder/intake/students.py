"""Sorts what an instructor downloaded into entries, so that each student is in exactly one."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path

from autograder.errors import Problem
from autograder.intake.downloads import Download, Entry, folded, plain_entry
from autograder.intake.files import File, in_folder, on_disk
from autograder.intake.layouts import DOWNLOAD_NAME, Sorter, contents, unwrapped
from autograder.intake.notebooks import is_notebook
from autograder.intake.platforms import brightspace, gradescope, moodle, read_download

MAX_CLASS_FILES = 500_000
LAB_SAMPLE = 15


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]
    is_class: bool
    passed_over: list[str] = field(default_factory=list)  # files that are nobody's work


def read_roster(
    paths: Sequence[Path],
    out: Path,
    lab: str,
    names: tuple[str, ...],
    reserved: Sequence[str],
    layout: str | None = None,
) -> Roster:
    """`reserved` are the names in `out` that no submission's folder may take."""
    sorter = Sorter(lab, names, layout)
    given = [path for path in paths if len(paths) == 1 or not _is_passed_over(path, sorter)]
    rosters = {
        Path(os.path.abspath(path)): _folder(path, out, sorter)
        if path.is_dir()
        else _file(path, sorter)
        for path in given
    }
    entries = _latest(_with_platform_names(rosters))
    if not entries:
        raise Problem("None of these holds a notebook, so there is nothing to grade.")
    classes = [roster.entries for roster in rosters.values() if roster.is_class]
    for members in classes or ([entries] if len(entries) > 1 else []):
        _refuse_other_lab(members, sorter)
    entries = list(_with_own_folders(entries, reserved))
    return Roster(entries, bool(classes) or len(entries) > 1, sorter.passed_over)


def _is_passed_over(path: Path, sorter: Sorter) -> bool:
    """A pattern such as class/* also matches the roster."""
    file = on_disk(path)
    if path.name == gradescope.METADATA:
        raise Problem(f"{path} belongs to a Gradescope export. Give the folder that holds it.")
    is_other_file = not (path.is_dir() or is_notebook(file) or read_download([file]))
    return is_other_file and sorter.passes_over(file)


def _with_platform_names(rosters: dict[Path, Roster]) -> list[Entry]:
    """Files that were taken out of a download are read together, as a student may have several."""
    loose = [on_disk(path) for path, one in rosters.items() if not (path.is_dir() or one.is_class)]
    download = read_download(loose) or Download([], loose)
    named = {file.path for file in loose} - {file.path for file in download.others}
    rest = (roster for path, roster in rosters.items() if path not in named)
    return [entry for roster in rest for entry in roster.entries] + download.entries


def _folder(path: Path, out: Path, sorter: Sorter) -> Roster:
    folder = path.resolve()
    if folder == out.resolve():
        raise Problem("--out is the folder of submissions itself. Choose another folder.")
    files = list(islice(in_folder(folder, leave_out=out.resolve()), MAX_CLASS_FILES + 1))
    if len(files) > MAX_CLASS_FILES:
        raise Problem(f"{folder} holds over {MAX_CLASS_FILES:,} files. Is it the right folder?")
    files = list(map(_without_blame, files))
    if entries := _in_students_folder(folder.name, files):
        return Roster(entries, is_class=False)
    download = None if sorter.layout == "student" else read_download(files)
    members = sorter.in_download(download) if download else sorter.in_folder(folder.name, files)
    if members is None:
        return Roster([plain_entry(folder.name, files)], is_class=False)
    if not members:
        raise Problem(
            f"{folder} holds no notebook, so there is nothing to grade. "
            "If it is one student's, pass --layout student."
        )
    return Roster(members, is_class=True)


def _file(path: Path, sorter: Sorter) -> Roster:
    file = on_disk(Path(os.path.abspath(path)))
    if entries := _in_students_folder(file.path.parent.name, [file]):
        return Roster(entries, is_class=False)
    if file.is_zip:
        files = contents([file])
        if not files and re.fullmatch(DOWNLOAD_NAME, path.stem):
            raise Problem(f"{path.name} is empty or cut off. Download it again.")
        if sorter.layout != "student" and (download := read_download(files)):
            return Roster(sorter.in_download(download), is_class=True)
        if members := sorter.in_zip(path.name, unwrapped(files)):
            return Roster(members, is_class=True)
    # Where a file has the lab's own name, only the folder says whose it is.
    by_folder = path.stem == sorter.lab and not sorter.is_nobodys(path.parent.name.strip("."))
    name = on_disk(path.parent).name.name if by_folder else file.name.stem
    return Roster([plain_entry(name, [file])], is_class=False)


def _in_students_folder(folder: str, files: list[File]) -> list[Entry]:
    """The entry, if this is the folder that a platform made for one student."""
    inside = [file.named(folder / file.name) for file in files]
    return moodle.read(inside).entries or brightspace.read(inside).entries


def _without_blame(file: File) -> File:
    """On the instructor's disk, a link is as likely the instructor's as the student's."""
    return replace(file, own_link=True) if file.unsafe else file


def _latest(entries: list[Entry]) -> list[Entry]:
    """Each student stays only in their latest entry. Where nothing tells, that is the last."""

    def age(index: int) -> tuple[float, int, int]:
        time = entries[index].handed_in_at
        return time.timestamp() if time else 0, entries[index].sequence, index

    seen: set[tuple[bool, str]] = set()
    kept = {}
    for index in sorted(range(len(entries)), key=age, reverse=True):
        entry = entries[index]
        # Anonymous work from Canvas has a token for a name. Any other name can be a namesake's.
        token = entry.folder if entry.from_canvas else ""
        keys = [
            (entry.from_canvas, one.email.casefold() or one.id or token) for one in entry.students
        ]
        if left := [one for one, key in zip(entry.students, keys, strict=True) if key not in seen]:
            kept[index] = replace(entry, students=left)
        seen.update(key for key in keys if key[1])
    return [kept[index] for index in sorted(kept)]


def _refuse_other_lab(entries: list[Entry], sorter: Sorter) -> None:
    """When most of a class hands in another lab, the slip is the instructor's."""
    lab, sample = sorter.lab, entries[:: len(entries) // LAB_SAMPLE + 1]
    labs = Counter(filter(None, (sorter.lab_of(entry.files) for entry in sample)))
    if (commonest := max([lab, *labs], key=labs.__getitem__)) != lab:
        raise Problem(
            f"These are notebooks of the {commonest} lab, so nothing was graded. "
            f"Give {commonest} in place of {lab}, or the submissions of {lab}."
        )


def folder_name(text: str) -> str:
    name = text.replace("/", "_").encode()[:240].decode(errors="ignore")
    return name if name.strip(". ") else "submission"


def _with_own_folders(entries: list[Entry], reserved: Sequence[str]) -> Iterator[Entry]:
    """Two folders must differ even on a file system that ignores case."""
    wanted = {folded(entry.folder) for entry in entries}
    taken = set(reserved)
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for entry in entries:
        name = folder = folder_name(entry.folder)
        if folded(name) in taken:
            numbered = (f"{name}-{number}" for number in numbers[folded(name)])
            folder = next(one for one in numbered if folded(one) not in wanted)
            concern = f"The name {name} was taken, so its results are in {folder}."
            entry = replace(entry, concerns=[*entry.concerns, concern])
        taken.add(folded(folder))
        yield replace(entry, folder=folder)
