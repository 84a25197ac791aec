"""A results folder: the class's record, which grading adds to and every report is made from."""

import dataclasses
import gc
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from autograder.disk import write_whole
from autograder.errors import Problem
from autograder.intake.downloads import Entry, Student, folded
from autograder.intake.notebooks import Cell
from autograder.judging.result import Status
from autograder.marks import first_format
from autograder.marks.final import Final, final
from autograder.marks.given import NOT_GIVEN, Given, Marks, read_marks, save_marks
from autograder.marks.records import FORMAT, LabRecord, Record, Turn

LAB, RECORD, LOCK = "lab.json", "record.json", ".lock"
RESULTS = "results.json"  # while it is missing, a submission's pages are not up to date

_NOT_REGRADED = (
    "The grader failed on this student's last run, so the earlier mark stays. Grade it again."
)

Stored = TypeVar("Stored")


class ResultsFolder:
    """Whoever adds to it or reports on it holds its LOCK. Each file is written whole."""

    def __init__(self, path: Path, lab: LabRecord, records: dict[str, Record]) -> None:
        self.path, self.lab, self.records = path, lab, records
        self._owners: dict[str, str] = {}  # the folder of each student's work
        self._serial = 0
        for folder in sorted(records, key=lambda folder: (records[folder].serial, folder)):
            self._claim(folder)

    @classmethod
    def read(cls, path: Path) -> "ResultsFolder | None":
        """None if nothing has been graded into it. Reading changes nothing."""
        lab = read_lab(path) if (path / LAB).exists() else None
        records = read_records(path, sorted(one.parent.name for one in path.glob(f"*/{RECORD}")))
        if lab:
            return cls(path, lab, records)
        if found := first_format.read(path):
            return cls(path, found[0], found[1] | records)
        return None

    def save(self) -> None:
        """lab.json comes last, since it says that the records are all there."""
        if not (self.path / LAB).exists():
            for folder, record in self.records.items():
                if not (self.path / folder / RECORD).exists():
                    self._write(folder, record)
        write_whole(self.path / LAB, msgspec.json.format(msgspec.json.encode(self.lab)))

    def marks(self, arriving: Iterable[str] = ()) -> Marks:
        return read_marks(self.path, self.lab, {*self.records, *arriving})

    def finals(self, marks: Marks) -> list[Final]:
        pairs = sorted(self.records.items())
        return [
            final(name, one, self.lab, marks.get(name, {})) for name, one in pairs if one.students
        ]

    def give(self, marks: Marks) -> None:
        """A person's marks for the work as it is now."""
        save_marks(self.path, self.lab, self.records, marks)
        for folder, given in marks.items():
            record = _read(self.path / folder / RECORD, Record)
            if record.outdated.keys() & given:
                kept = {id: mark for id, mark in record.outdated.items() if id not in given}
                students = self.records[folder].students
                self._write(folder, replace(record, outdated=kept, students=students))

    def latest(self, entries: list[Entry]) -> list[Entry]:
        """Each entry, without those of its students who have later work, stored or arriving."""

        def key(student: Student, folder: str) -> str:
            return _key(student) or f"/{folded(folder)}"

        turns = defaultdict(list)
        for folder, record in self.records.items():
            for student in record.students:
                turns[key(student, folder)].append(record.turn)
        for entry in entries:
            for student in entry.students:
                turns[key(student, entry.folder)].append(turn_of(entry))
        return [
            dataclasses.replace(
                entry,
                students=[
                    student
                    for student in entry.students
                    if not any(map(turn_of(entry).is_before, turns[key(student, entry.folder)]))
                ],
            )
            for entry in entries
        ]

    def places(self, arriving: list[tuple[str, list[Student]]]) -> list[str]:
        """The folder for each: that of the same students' earlier work, or else one of its own."""
        stored = {folded(folder): folder for folder in self.records}
        taken: set[str] = set()
        places = []
        for wanted, students in arriving:
            keys = _keys(students)
            earlier = set(self._folders_of(students))
            # A group's folder stays the group's, unless all of it has handed in again.
            own = (
                f
                for f in sorted(earlier - taken)
                if all(_keys([s]) & keys for s in self.records[f].students)
            )
            folder = next(own, None)
            if not folder and (namesake := stored.get(folded(wanted))):
                others = keys and _keys(self.records[namesake].students)
                folder = None if others else namesake
            if not folder or folder in taken:
                names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
                folder = next(n for n in names if folded(n) not in stored and n not in taken)
            taken.add(folder)
            places.append(folder)
        return places

    def add(self, folder: str, record: Record, cells: list[Cell], marks: Marks) -> bool:
        """Whether it was stored. Our own failure never takes the place of a mark."""
        others = [one for one in self._folders_of(record.students) if one != folder]
        earlier = self.records.get(folder)
        replaced = [*others, folder] if earlier else others
        graded = [one for one in replaced if self.records[one].result.status is Status.GRADED]
        if graded and record.result.status is Status.GRADER_ERROR:
            for one in graded:
                concerns = list(dict.fromkeys([_NOT_REGRADED, *self.records[one].concerns]))
                self._write(one, replace(self.records[one], concerns=concerns))
            return False
        concerns = [
            f"Marks given to the earlier work, {one}, do not count here."
            for one in others
            if one in marks
        ]
        if graded and record.result.status is Status.UNREADABLE:
            concerns.append("It is unreadable, and replaces work that had been graded.")
        record = replace(record, concerns=[*record.concerns, *concerns], serial=self._serial + 1)
        if earlier:
            record = _succeeding(earlier, record, marks.get(folder, {}))
            if earlier.result != record.result:
                self._keep(folder)
        (self.path / folder).mkdir(exist_ok=True)
        if record.download_name:
            # Named after its content, so that the record's one write switches both.
            content = json.dumps(cells).encode()
            record.cells_file = f"cells-{hashlib.sha256(content).hexdigest()[:12]}.json"
            if not (path := self.path / folder / record.cells_file).exists():
                write_whole(path, content)
        for one in replaced:
            (self.path / one / RESULTS).unlink(missing_ok=True)
        self._write(folder, record)
        self._claim(folder)
        return True

    def cells(self, folder: str) -> list[Cell]:
        path = self.path / folder / self.records[folder].cells_file
        return [Cell(*cell) for cell in json.loads(path.read_bytes())] if path.is_file() else []

    def _folders_of(self, students: list[Student]) -> list[str]:
        return sorted({self._owners[key] for key in _keys(students) if key in self._owners})

    def _claim(self, folder: str) -> None:
        """Its students leave the work that they were in before."""
        record = self.records[folder]
        keys, self._serial = _keys(record.students), record.serial
        for other in self._folders_of(record.students):
            if other != folder:
                left = [one for one in self.records[other].students if _key(one) not in keys]
                self.records[other] = replace(self.records[other], students=left)
        self._owners |= dict.fromkeys(keys, folder)

    def _keep(self, folder: str) -> None:
        """A copy of the record that is about to be replaced."""
        paths = (self.path / folder / f"earlier-{number}.json" for number in count(1))
        copy = next(path for path in paths if not path.exists())
        write_whole(copy, msgspec.json.encode(self.records[folder]))

    def _write(self, folder: str, record: Record) -> None:
        write_whole(self.path / folder / RECORD, msgspec.json.encode(record))
        self.records[folder] = record


def require_results(path: Path) -> None:
    """A quick look, so that no lock is left in some other folder."""
    is_current = (path / LAB).exists() and read_lab(path)
    if not (any(path.glob(f"*/{RECORD}")) if is_current else first_format.read(path)):
        raise Problem(f"{path} holds no results. Give the folder that `grade --out` wrote.")


def read_lab(path: Path) -> LabRecord:
    lab = _read(path / LAB, LabRecord)
    if lab.format > FORMAT:
        raise Problem(f"{path} was written by a later neuronlab. Upgrade to open it.")
    return lab


def read_records(path: Path, folders: Iterable[str]) -> dict[str, Record]:
    """They hold no cycle, and the collector would take longer to walk them than we to read them."""
    gc.disable()
    try:
        return {folder: _read(path / folder / RECORD, Record) for folder in folders}
    finally:
        gc.freeze()
        gc.enable()


def turn_of(entry: Entry) -> Turn:
    return Turn(entry.handed_in_at, entry.sequence)


def _succeeding(earlier: Record, record: Record, given: dict[str, Given]) -> Record:
    """A person's mark belongs to the work that they saw."""
    outdated = dict(earlier.outdated)
    for question, mark in given.items():
        if mark != NOT_GIVEN and not record.has_the_same(question, earlier):
            outdated[question] = mark.points, mark.comment
    record = replace(
        record, outdated=outdated, download_name=record.download_name or earlier.download_name
    )
    # A bare file says neither whose it is nor when it came, and the download's word still holds.
    if record.turn == Turn() != earlier.turn:
        record.turn = replace(earlier.turn, by_hand=True)
    if earlier.students and not _keys(record.students):
        record.students, record.from_canvas = earlier.students, earlier.from_canvas
    return record


def _key(student: Student) -> str:
    """Whatever tells a student from namesakes."""
    return (student.email or student.id).casefold()


def _keys(students: list[Student]) -> set[str]:
    return set(map(_key, students)) - {""}


def _read(path: Path, kind: type[Stored]) -> Stored:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise Problem(
            f"{path} is damaged ({error}). Put back a copy, or remove it and grade that again."
        ) from None
