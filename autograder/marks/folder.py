"""A results folder: the class's record, which grading adds to and every report is made from."""

import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from autograder.disk import write_whole
from autograder.errors import Problem
from autograder.intake.downloads import Student
from autograder.marks import first_format
from autograder.marks.final import Final, final
from autograder.marks.given import Given, Marks, read_marks, save_marks
from autograder.marks.records import FORMAT, LabRecord, Record

LAB, RECORD, LOCK = "lab.json", "record.json", ".lock"

Stored = TypeVar("Stored")


class ResultsFolder:
    """Whoever adds to it or reports on it holds its LOCK. Each file is written whole."""

    def __init__(self, path: Path, lab: LabRecord, records: dict[str, Record]) -> None:
        self.path, self.lab, self.records = path, lab, records

    @classmethod
    def read(cls, path: Path) -> "ResultsFolder | None":
        """None if nothing has been graded into it. Reading changes nothing."""
        records = {one.parent.name: _read(one, Record) for one in sorted(path.glob(f"*/{RECORD}"))}
        if (path / LAB).exists():
            lab = _read(path / LAB, LabRecord)
            if lab.format > FORMAT:
                raise Problem(f"{path} was written by a later neuronlab. Upgrade to open it.")
            return cls(path, lab, records)
        if found := first_format.read(path):
            return cls(path, found[0], found[1] | records)
        return None

    def save(self) -> None:
        """lab.json comes last, since it says that the records are all there."""
        for folder, record in self.records.items():
            if not (self.path / folder / RECORD).exists():
                self._write(folder, record)
        write_whole(self.path / LAB, msgspec.json.format(msgspec.json.encode(self.lab)))

    def marks(self, arriving: Iterable[str] = ()) -> Marks:
        return read_marks(self.path, self.lab, {*self.records, *arriving})

    def finals(self) -> list[Final]:
        marks = self.marks()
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
                self._write(folder, replace(record, outdated=kept))

    def places(self, arriving: list[tuple[str, list[Student]]]) -> list[str]:
        """The folder for each: that of the same students' earlier work, or else one of its own."""
        owners = {
            key: folder for folder, one in self.records.items() for key in _keys(one.students)
        }
        stored = {_folded(folder): folder for folder in self.records}
        taken, places = set(), []
        for wanted, students in arriving:
            keys = _keys(students)
            earlier = {owners[key] for key in keys if key in owners}
            # A group's folder stays the group's, unless all of it has handed in again.
            own = (
                f
                for f in sorted(earlier)
                if all(_keys([s]) & keys for s in self.records[f].students)
            )
            folder = next(own, None)
            if not folder and (namesake := stored.get(_folded(wanted))):
                others = keys and _keys(self.records[namesake].students)
                folder = None if others else namesake
            if not folder or folder in taken:
                names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
                folder = next(n for n in names if _folded(n) not in stored and n not in taken)
            taken.add(folder)
            places.append(folder)
        return places

    def add(self, folder: str, record: Record, marks: Marks) -> bool:
        """Whether it was stored. It is not if its students' later work already is."""
        keys = _keys(record.students)
        sharing = (
            [f for f, one in self.records.items() if f != folder and keys & _keys(one.students)]
            if keys
            else []
        )
        earlier = self.records.get(folder)
        if any(
            record.is_before(self.records[one]) for one in [*sharing, folder] if one in self.records
        ):
            return False
        if earlier:
            record = _succeeding(earlier, record, marks.get(folder, {}))
            if earlier.result != record.result:
                self._keep(folder)
        self._write(folder, record)
        for other in sharing:
            self._keep(other)
            left = [one for one in self.records[other].students if not _keys([one]) & keys]
            self._write(other, replace(self.records[other], students=left))
        return True

    def _keep(self, folder: str) -> None:
        """A copy of the record that is about to be replaced."""
        paths = (self.path / folder / f"earlier-{number}.json" for number in count(1))
        copy = next(path for path in paths if not path.exists())
        write_whole(copy, msgspec.json.encode(self.records[folder]))

    def _write(self, folder: str, record: Record) -> None:
        (self.path / folder).mkdir(exist_ok=True)
        write_whole(self.path / folder / RECORD, msgspec.json.encode(record))
        self.records[folder] = record


def _succeeding(earlier: Record, record: Record, given: dict[str, Given]) -> Record:
    """A person's mark belongs to the work that they saw."""
    outdated = dict(earlier.outdated)
    for question, (points, comment) in given.items():
        if points is not None and not record.has_the_same(question, earlier):
            outdated[question] = points, comment
    if _keys(record.students):
        return replace(record, outdated=outdated)
    # A bare file says nothing of who it is from, and what the download said still holds.
    return replace(
        record,
        outdated=outdated,
        students=earlier.students or record.students,
        from_canvas=earlier.from_canvas,
        download_name=earlier.download_name,
    )


def _keys(students: list[Student]) -> set[str]:
    """Whatever tells these students from namesakes."""
    return {(one.email or one.id).casefold() for one in students} - {""}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _read(path: Path, kind: type[Stored]) -> Stored:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise Problem(
            f"{path} is damaged ({error}). Put back a copy, or remove it and grade again."
        ) from None
