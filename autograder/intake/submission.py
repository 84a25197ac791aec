"""Picks, among the files that one student handed in, the one to grade and its companions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.disk import MB
from autograder.errors import Inaccessible, Problem, Unreadable
from autograder.intake.files import FOLDER, File, in_zip
from autograder.intake.notebooks import (
    Cell,
    code_in,
    imports,
    is_answered,
    is_notebook,
    is_script,
    read_cells,
)

MAX_FILES = 2000
MAX_TOTAL_BYTES = 200 * MB
MAX_ZIP_DEPTH = 3
MAX_COMPANION_BYTES = 16 * MB

_OUR_FOLDERS = {"labkit", "checks", "pictures", "tests"}
_DATA_SUFFIXES = {".py", ".ipynb", ".csv", ".tsv", ".txt", ".json", ".npy", ".npz", ".dat"}
_OPENS_LAB = re.compile(r"^[^#\n]*\bopen_lab\([\"'](.+?)[\"']\)", re.MULTILINE)


@dataclass(frozen=True)
class Submission:
    name: str
    cells: list[Cell]
    companions: dict[PurePosixPath, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)


class OtherLab(Unreadable):
    def __init__(self, file: File, lab: str, wanted: str) -> None:
        super().__init__(
            f"{file.name} is the notebook of the {lab} lab, and this is the {wanted} lab. "
            f"Hand in {wanted}.ipynb."
        )
        self.lab = lab


@dataclass(frozen=True)
class _Candidate:
    file: File
    cells: list[Cell]
    code: str
    answered: int


def read_submission(handed_in: Sequence[File], lab: str, names: tuple[str, ...]) -> Submission:
    refusals: list[Problem] = []
    files = _within_limits(_unzipped(handed_in, 0, refusals))
    candidates = _candidates(files, lab, names, refusals)
    best = max(candidates, key=lambda candidate: _rank(candidate, candidates, lab), default=None)
    # An untouched copy does not make up for a worked one that is damaged.
    if refusals and not any(is_answered(one.code, name) for one in candidates for name in names):
        raise refusals[0]
    if not best:
        found = ", ".join(file.name.name for file in files[:5])
        raise Unreadable(
            (f"No notebook was handed in, only {found}." if files else "Nothing was handed in.")
            + f" Hand in the notebook itself, {lab}.ipynb."
        )
    run = [one.file for one in candidates if _is_helper(one, candidates)]
    companions = dict(_companions(best.file, [f for f in files if f in run or not is_notebook(f)]))
    if not any(name in candidate.code for candidate in candidates for name in names):
        raise Unreadable(
            f"{best.file.name} holds none of the answers of the {lab} lab, such as {names[0]}. "
            f"Is it another lab's notebook? Hand in {lab}.ipynb."
        )
    rivals = [
        f"{other.file.name} also holds answers, and was not graded."
        for other in candidates
        if other.answered and other.code != best.code and not _is_helper(other, candidates)
    ]
    damaged = [f"Passed over: {one}" for one in refusals if not isinstance(one, OtherLab)]
    doubts = [*rivals, *damaged][:5]
    return Submission(str(best.file.name), best.cells, companions, doubts, doubts)


def may_be_renamed(file: File) -> bool:
    """Some browsers save a notebook as .json or .txt, or with no extension."""
    return file.name.suffix.lower() in ("", ".json", ".txt")


def _within_limits(unzipped: Iterator[File]) -> list[File]:
    files, total = [], 0
    for count, file in enumerate(unzipped, 1):
        total += file.size
        if count > MAX_FILES or total > MAX_TOTAL_BYTES:
            raise Unreadable(
                f"This unpacks to more than {MAX_FILES:,} files or {MAX_TOTAL_BYTES // MB} MB. "
                "Hand in the notebook alone."
            )
        ours = _OUR_FOLDERS & {*file.name.parts[:-1]} and not is_notebook(file)
        if not (ours or file.is_zip or file.name.name == FOLDER):
            files.append(file)
    return files


def _unzipped(files: Sequence[File], depth: int, refusals: list[Problem]) -> Iterator[File]:
    for file in files:
        if file.locked:
            raise Inaccessible(f"The folder {file.path.name} cannot be opened: Permission denied.")
        if file.own_link:
            refusals.insert(0, Inaccessible(f"{file.name} is a link, and links are not followed."))
            continue
        if file.unsafe:
            refusal = Unreadable(
                f"{file.name} is a link, or leads outside. Hand in the notebook alone."
            )
            if file.members:
                raise refusal
            refusals.append(refusal)
            continue
        yield file
        if file.is_zip:
            if depth == MAX_ZIP_DEPTH:
                raise Unreadable(
                    f"Zips are nested more than {MAX_ZIP_DEPTH} deep. Hand in the notebook alone."
                )
            try:
                members = [member.named(f"{file.name}/{member.name}") for member in in_zip(file)]
            except Unreadable as damaged:
                refusals.append(damaged)
            else:
                yield from _unzipped(members, depth + 1, refusals)


def _candidates(
    files: list[File], lab: str, names: tuple[str, ...], refusals: list[Problem]
) -> list[_Candidate]:
    notebooks, scripts = list(filter(is_notebook, files)), list(filter(is_script, files))
    renamed = list(filter(may_be_renamed, files))
    candidates = []
    for file in (notebooks or renamed) + scripts:
        try:
            cells = read_cells(file)
            code = code_in(cells)
            _refuse_other_lab(file, code, lab)
        except Unreadable as refusal:
            # A broken helper or a data file is no reason to refuse the work beside it.
            if file in (notebooks or scripts or renamed):
                refusals.append(refusal)
            continue
        several = len(files) > 1
        answered = sum(is_answered(code, name) for name in names) if several else 0
        candidates.append(_Candidate(file, cells, code, answered))
    return candidates


def _refuse_other_lab(file: File, code: str, lab: str) -> None:
    """Later labs hand out the answers of earlier ones, so the names alone prove nothing."""
    opened = _OPENS_LAB.findall(code)
    if opened and lab not in opened:
        raise OtherLab(file, opened[0], lab)


def _rank(candidate: _Candidate, candidates: list[_Candidate], lab: str) -> tuple[int, ...]:
    """Most answers first, counting those of the helpers that it imports."""
    helpers = [other for other in candidates if _imports(candidate, other)]
    # Canvas and browsers number a file that comes again: lab-1, or lab (1).
    version = re.fullmatch(
        rf"(?:{re.escape(lab.lower())}|attempt)(?:[-_ ]| ?\()?(\d{{,2}})\)?",
        candidate.file.name.stem.lower(),
    )
    return (
        not _is_helper(candidate, candidates),
        candidate.answered + sum(helper.answered for helper in helpers),
        is_notebook(candidate.file),
        int(version[1] or 0) if version else -1,
        -len(candidate.file.name.parts),
    )


def _is_helper(candidate: _Candidate, candidates: list[_Candidate]) -> bool:
    return any(_imports(other, candidate) for other in candidates)


def _imports(user: _Candidate, helper: _Candidate) -> bool:
    return user is not helper and imports(user.code, helper.file)


def _companions(main: File, files: list[File]) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The student's own modules and data, from beside the graded file."""
    room = MAX_COMPANION_BYTES
    for file in sorted(files, key=lambda file: (not is_script(file), file.size)):
        wanted = file is not main and file.name.suffix.lower() in _DATA_SUFFIXES
        if wanted and file.size <= room and file.name.is_relative_to(main.name.parent):
            room -= file.size
            yield file.name.relative_to(main.name.parent), file.read()
