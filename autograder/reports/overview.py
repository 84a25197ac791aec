"""What a class's results say when taken together."""

import statistics
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.intake.downloads import Entry
from autograder.judging.result import Mark, Result, Status
from labkit.checking.declare import Lab

BINS = 10


class Graded(NamedTuple):
    entry: Entry
    result: Result

    @property
    def concerns(self) -> list[str]:
        return self.entry.concerns + self.result.concerns


class QuestionRow(NamedTuple):
    id: str
    title: str
    right: int
    wrong: int
    not_attempted: int
    mean: float
    points: float


class Group(NamedTuple):
    """The submissions that went wrong in one way on one question."""

    question: str
    mistake: str
    explanation: str
    entries: list[Entry]


@dataclass(frozen=True)
class Overview:
    name: str
    lab: Lab
    rows: list[Graded]

    @cached_property
    def graded(self) -> list[Graded]:
        return [row for row in self.rows if row.result.status is Status.GRADED]

    @cached_property
    def scores(self) -> list[float]:
        return [row.result.score for row in self.graded]

    @property
    def max_score(self) -> float:
        return self.rows[0].result.max_score

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores or [0])

    @property
    def median(self) -> float:
        return statistics.median(self.scores or [0])

    @cached_property
    def needing_a_person(self) -> list[Graded]:
        return [row for row in self.rows if row.concerns]

    def histogram(self) -> list[int]:
        """How many scores lie in each tenth of the range. Full marks count in the last."""
        counts = [0] * BINS
        for score in self.scores:
            counts[min(BINS - 1, int(round(BINS * score / (self.max_score or 1), 6)))] += 1
        return counts

    def questions(self) -> list[QuestionRow]:
        columns = zip(*(row.result.marks for row in self.graded), strict=True)
        return [_question_row(marks) for marks in columns]

    def mistakes(self) -> list[Group]:
        return [group for group in self._groups if group.mistake]

    def undiagnosed(self) -> list[Group]:
        return [group for group in self._groups if not group.mistake]

    @cached_property
    def _groups(self) -> list[Group]:
        """The largest first. Wrong answers without a name are grouped by their message."""
        groups: dict[tuple[str, str, str], Group] = {}
        for entry, result in self.graded:
            for mark in result.marks:
                if mark.attempted and not mark.right:
                    seen = mark.feedback.headline
                    key = mark.id, mark.mistake, mark.cause if mark.mistake else seen
                    group = Group(mark.id, mark.mistake, key[2] or seen, [])
                    groups.setdefault(key, group).entries.append(entry)
        return sorted(groups.values(), key=lambda group: -len(group.entries))


def _question_row(marks: tuple[Mark, ...]) -> QuestionRow:
    first, right = marks[0], sum(mark.right for mark in marks)
    skipped = sum(not mark.attempted for mark in marks)
    mean = statistics.fmean(mark.score for mark in marks)
    wrong = len(marks) - right - skipped
    return QuestionRow(first.id, first.title, right, wrong, skipped, mean, first.max_score)
