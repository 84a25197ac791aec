"""A results folder as it is now, kept in memory so that a page need not read it all again."""

import gc
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace

from autograder.disk import locked, write_whole
from autograder.errors import Problem
from autograder.marks.final import Final, FinalMark, final
from autograder.marks.folder import LOCK, RECORD, ResultsFolder, read_lab, read_records
from autograder.marks.given import FILE_NAME, NOT_GIVEN, Given, Marks
from autograder.marks.records import LabRecord, Record
from autograder.reports.review import tasks
from autograder.reports.review.tasks import Answer, Kind, Pile, Task

LOOKED_AT = "looked-at.txt"  # in a submission's folder: a digest of the work that a person saw

Stamp = tuple[int, int, int] | None


def stamp(path: str | Path) -> Stamp:
    try:
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


def given_in(mark: FinalMark) -> Given:
    return Given(mark.score if mark.by_person else None, mark.comment)


class Desk:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.finals: dict[str, Final] = {}
        self.piles: list[Pile] = []
        self._marks: Marks = {}
        self._looked_at: set[str] = set()
        self._records: dict[str, Record] = {}
        self._records_read: dict[str, Stamp] = {}
        self._lab_read: LabRecord | None = None
        self._marks_read: Stamp = None

    def refresh(self) -> None:
        """Picks up a regrade, and an edit of marks.csv. After a Problem, it tries again."""
        lab = replace(read_lab(self.path), sheets={})  # each new mark changes those
        stamps = ((name, stamp(f"{self.path}/{name}/{RECORD}")) for name in os.listdir(self.path))
        records: dict[str, Stamp] = {name: found for name, found in stamps if found}
        marks = stamp(self.path / FILE_NAME)
        if (lab, records) != (self._lab_read, self._records_read):
            self._read_work(lab, records)
        elif marks != self._marks_read:
            self._take(self.folder.marks())
        self._lab_read, self._records_read, self._marks_read = lab, records, marks

    @contextmanager
    def steady(self) -> Iterator[None]:
        """Keeps `grade` out, which would take a new mark to be for the work that it is storing."""
        with locked(self.path / LOCK, _busy, shared=True):
            self.refresh()
            yield

    def give(self, given: dict[Answer, Given]) -> None:
        new: Marks = {}
        for answer, one in given.items():
            if one != given_in(mark := self.mark(answer)):
                new.setdefault(answer.folder, {})[mark.question.id] = one
        if new:
            self.folder.give(new)

    def note_looked_at(self, folder: str) -> None:
        write_whole(self.path / folder / LOOKED_AT, _work(self.finals[folder]))
        self._looked_at.add(folder)

    def mark(self, answer: Answer) -> FinalMark:
        return self.finals[answer.folder].marks[answer.number]

    def find(self, key: str) -> tuple[Task, Pile | None] | None:
        """Any answer or submission has a page, whether or not it lies in a pile."""
        for pile in self.piles:
            for task in pile.tasks:
                if task.key == key:
                    return task, pile
        if one := self.finals.get(key.partition("/")[2].partition("/")[0]):
            others = [tasks.whole(one), *(tasks.single(one, n) for n in range(len(one.marks)))]
            return next(((task, None) for task in others if task.key == key), None)
        return None

    def seal(self, task: Task) -> str:
        """Differs once the work on a page has changed, or a mark that somebody gave to it."""
        shown = [(answer.folder, self.mark(answer)) for answer in task.answers]
        is_whole = task.kind is Kind.SUBMISSION
        return tasks.digest([shown, is_whole and _work(self.finals[task.answers[0].folder])])

    def is_done(self, task: Task) -> bool:
        if task.kind is Kind.SUBMISSION:
            folder = task.answers[0].folder
            return folder in self._looked_at and self.finals[folder].has_total
        marks = map(self.mark, task.answers)
        return all(not mark.waits and (mark.by_person or mark.comment) for mark in marks)

    def left(self, pile: Pile) -> list[Task]:
        return [task for task in pile.tasks if not self.is_done(task)]

    def to_settle(self, task: Task) -> tuple[Given, set[str]]:
        """Whom a group's mark is for: those without one, or else those with the commonest."""
        given = {answer.folder: given_in(self.mark(answer)) for answer in task.answers}
        counts = Counter(given.values())
        usual = NOT_GIVEN if NOT_GIVEN in counts else counts.most_common(1)[0][0]
        return usual, {folder for folder, one in given.items() if one == usual}

    def _read_work(self, lab: LabRecord, stamps: dict[str, Stamp]) -> None:
        changed = (name for name, one in stamps.items() if one != self._records_read.get(name))
        self._records |= read_records(self.path, changed)
        folder = ResultsFolder(self.path, lab, {name: self._records[name] for name in stamps})
        self._marks = folder.marks()
        self.folder, self.finals = folder, {one.folder: one for one in folder.finals(self._marks)}
        self.piles = tasks.piles(self.finals.values())
        self._looked_at = {
            name
            for name, one in self.finals.items()
            if one.concerns_about_work
            and (note := self.path / name / LOOKED_AT).exists()
            and note.read_bytes() == _work(one).encode()
        }
        gc.freeze()  # or else a page now and then waits for the collector to walk the whole class

    def _take(self, marks: Marks) -> None:
        asked_again = False
        for name, one in self.finals.items():
            if marks.get(name) != self._marks.get(name):
                self.finals[name] = final(name, one.record, self.folder.lab, marks.get(name, {}))
                asked_again |= bool(one.record.outdated)
        self._marks = marks
        if asked_again:
            self.piles = tasks.piles(self.finals.values())


def _work(final: Final) -> str:
    return tasks.digest([final.result, final.concerns_about_work])


def _busy() -> NoReturn:
    raise Problem("Another run is writing to this folder. Save again when it has finished.")
