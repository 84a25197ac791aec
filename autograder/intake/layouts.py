"""Finds the students in a folder or a zip, and stops where only the instructor can know."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from autograder.errors import Inaccessible, Problem, Unreadable
from autograder.intake.downloads import Download, Entry, by_top_name
from autograder.intake.files import FOLDER, File, in_zip, one_level_down
from autograder.intake.notebooks import (
    code_in,
    imports,
    is_answered,
    is_notebook,
    is_script,
    read_cells,
)
from autograder.intake.platforms import read_download
from autograder.intake.submission import MAX_ZIP_DEPTH, OtherLab, may_be_renamed, read_submission
from autograder.settings import FILE_NAME

MAX_HELPERS = 10
DOWNLOAD_NAME = r"(submissions|.*_export)( ?\(\d+\))?"

_VERSION = (
    r"(?i)^copy of |((^|[\W_]+)(copy|old|new|final|draft|backup|v\d|(?<=\()\d|"
    r"(attempt|try|version)[\W_]?)\d?\d?\)?)+$"
)
_NOBODYS_NAME = r"(?i)(({lab}|lab|untitled|assignments?)(-?[1-9])?)?"
_NUMBERED = r"(?i)({lab}|lab|untitled|assignments?)[\W_]*\d\d?"  # a version, or a student's number


@dataclass(frozen=True)
class Sorter:
    lab: str
    names: tuple[str, ...]
    layout: str | None  # "student", "class" or "sections", if the instructor said which
    passed_over: list[str] = field(default_factory=list)

    def in_folder(self, name: str, files: list[File]) -> list[Entry] | None:
        """The students, or None if all of it is one student's."""
        if _is_results({file.name.parts for file in files}):
            raise Problem(f"{name} holds results. Give the submissions in its place.")
        if self.layout:
            return None if self.layout == "student" else self.members(files)
        if self._is_one_students(files):
            return None
        work = [file for file in _not_ours(files) if _is_work(file) or file.locked]
        things = [entry.folder for entry in by_top_name(work)]
        if not things or not all(map(self.is_nobodys, things)):
            return self.members(files)
        if len(things) > 1:
            raise _ambiguous(name, things, "student", "class")
        return self.members(files) if len(work[0].name.parts) > 1 or work[0].is_zip else None

    def in_zip(self, name: str, files: list[File]) -> list[Entry] | None:
        """The students, or None if all of it is one student's."""
        if self.layout:
            return None if self.layout == "student" or not files else self.members(files)
        if self._is_one_students(files) or not (owners := self._owners(files, 2)):
            return None
        if any(re.fullmatch(_NUMBERED.format(lab=re.escape(self.lab)), one) for one in owners):
            raise _ambiguous(name, owners, "student", "class")
        return self.members(files)

    def in_download(self, download: Download) -> list[Entry]:
        return download.entries + self.members(download.others)

    def members(self, files: list[File]) -> list[Entry]:
        """An entry for each thing at the top, or for each student in it if it is a section."""
        files = _not_ours(files)
        entries = by_top_name([file for file in files if not self.passes_over(file)])
        return [member for entry in entries for member in self._opened(entry)]

    def passes_over(self, file: File) -> bool:
        if is_stray := len(file.name.parts) == 1 and self._is_stray(file):
            self.passed_over.append(str(file.name))
        return is_stray

    def is_nobodys(self, name: str) -> bool:
        nobodys = _NOBODYS_NAME.format(lab=re.escape(self.lab))
        return bool(re.fullmatch(nobodys, re.sub(_VERSION, "", name)))

    def _opened(self, entry: Entry) -> list[Entry]:
        files = contents(entry.files)
        if not files or len(files[0].members) > MAX_ZIP_DEPTH:
            return [entry]
        download = read_download(files)
        if download and not _may_be_chance(download, entry.folder):
            return self.in_download(download)
        files = unwrapped(files)
        if self._is_one_students(files):
            return [entry]
        if self.layout == "sections" and self._owners(files, 1):
            return Sorter(self.lab, self.names, "class", self.passed_over).members(files)
        if not self.layout and (owners := self._owners(files, 2)):
            raise _ambiguous(entry.folder, owners, "class", "sections")
        return [entry]

    def _is_one_students(self, files: list[File]) -> bool:
        return _is_lab_folder(files) and not self._owners(files, 3)

    def _owners(self, files: list[File], enough: int) -> list[str]:
        """That many things that hold the same lab and are not named like copies, or none."""
        if any(file.unsafe and file.members for file in files):
            return []
        things = by_top_name(_not_ours(files))
        by_owner = {re.sub(_VERSION, "", entry.folder): entry for entry in things}
        candidates = [entry for name, entry in by_owner.items() if not self.is_nobodys(name)]
        # Beside a notebook, a script is a helper.
        if any(is_notebook(file) for file in files):
            candidates = [one for one in candidates if not all(map(is_script, one.files))]
        if len(candidates) < enough:
            return []
        by_lab = defaultdict(list)
        for entry in candidates:
            if lab := self.lab_of(entry.files):
                by_lab[lab].append(entry.folder)
                # One notebook of another lab is only a student's other work.
                if len(by_lab[lab]) >= max(enough, 1 if lab == self.lab else 2):
                    return by_lab[lab]
        return []

    def lab_of(self, files: list[File]) -> str | None:
        try:
            read_submission(files, self.lab, self.names)
        except OtherLab as other:
            return other.lab
        except Unreadable:
            return None
        except Inaccessible:
            pass  # it may well be somebody's
        return self.lab

    def _is_stray(self, file: File) -> bool:
        """Whether this is something like a roster, or the notebook as it was handed out."""
        if not _is_work(file):
            return not (may_be_renamed(file) and self.lab_of([file]))
        if file.name.name == f"{self.lab}.ipynb" and not file.unsafe:
            with suppress(Unreadable, Inaccessible):
                code = code_in(read_cells(file))
                return not any(is_answered(code, name) for name in self.names)
        return False


def contents(files: list[File]) -> list[File]:
    """What a folder or a lone zip holds."""
    files = [file for file in files if file.name.parts != (FOLDER,)]
    try:
        is_zip = len(files) == 1 and files[0].is_zip and not files[0].unsafe
        return in_zip(files[0]) if is_zip else files
    except (Unreadable, Inaccessible):
        return []


def unwrapped(files: list[File]) -> list[File]:
    """Without the folders that enclose everything."""
    while inner := one_level_down(files):
        files = inner
    return files


def _ambiguous(name: str, things: list[str], if_one: str, if_several: str) -> Problem:
    return Problem(
        f"{name} holds both {things[0]} and {things[1]}. If they are one student's, pass "
        f"--layout {if_one}. If they are different students', pass --layout {if_several}."
    )


def _may_be_chance(download: Download, name: str) -> bool:
    """One student's own file can look as if Canvas had named it."""
    first, *others = download.entries
    return first.from_canvas and not others and not re.fullmatch(DOWNLOAD_NAME, name)


def _is_work(file: File) -> bool:
    return is_notebook(file) or is_script(file) or file.is_zip or file.unsafe


def _is_lab_folder(files: list[File]) -> bool:
    """Whether this has the kit, or is a notebook with the helpers that it imports or runs."""
    if any(file.name.parts[0] == "labkit" for file in files):
        return True
    code_files = [file for file in files if is_notebook(file) or is_script(file)]
    if len(code_files) < 2 or any(len(file.name.parts) > 1 for file in files):
        return False
    for notebook in filter(is_notebook, code_files[:MAX_HELPERS]):
        with suppress(Unreadable, Inaccessible):
            code = "" if notebook.unsafe else code_in(read_cells(notebook))
            if all(imports(code, other) for other in code_files if other is not notebook):
                return True
    return False


def _is_results(paths: set[tuple[str, ...]], *folder: str) -> bool:
    from_first_release = {(*folder, "gradebook.xlsx"), (*folder, "index.html")} <= paths
    return from_first_release or (*folder, "lab.json") in paths


def _not_ours(files: list[File]) -> list[File]:
    """Without the kit, the settings and earlier results."""
    paths = {file.name.parts for file in files}
    ours = {"labkit", "checks", "pictures", FILE_NAME, FOLDER}
    ours |= {top for top, *_ in paths if _is_results(paths, top)}
    return [file for file in files if file.name.parts[0] not in ours]
