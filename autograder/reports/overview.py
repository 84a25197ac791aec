"""What a class's results say when taken together."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.judging.result import Status
from autograder.marks.final import Final, FinalMark
from autograder.marks.records import LabRecord
from autograder.reports import likeness

BINS = 10


class QuestionRow(NamedTuple):
    id: str
    title: str
    right: int
    wrong: int
    not_attempted: int
    mean: float
    points: float


class Occurrence(NamedTuple):
    question: str
    explanation: str
    entries: list[Final]


class Group(NamedTuple):
    """The submissions that went wrong in one way, on whichever questions."""

    mistake: str
    occurrences: list[Occurrence]  # the commonest first

    @property
    def entries(self) -> list[Final]:
        return list({e.folder: e for one in self.occurrences for e in one.entries}.values())

    @property
    def question(self) -> str:
        return ", ".join(dict.fromkeys(one.question for one in self.occurrences))


@dataclass(frozen=True)
class Overview:
    lab: LabRecord
    rows: list[Final]

    @cached_property
    def graded(self) -> list[Final]:
        return [row for row in self.rows if row.result.status is Status.GRADED]

    @cached_property
    def scores(self) -> list[float]:
        return [row.total for row in self.graded]

    @property
    def max_score(self) -> float:
        return self.rows[0].max_score

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores or [0])

    @property
    def median(self) -> float:
        return statistics.median(self.scores or [0])

    @cached_property
    def needing_a_person(self) -> list[Final]:
        return [row for row in self.rows if row.concerns]

    @property
    def students(self) -> int:
        return sum(len(row.record.students) for row in self.rows)

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(one.name.casefold() for row in self.rows for one in row.record.students)

    def has_namesake(self, row: Final) -> bool:
        return any(self._names[one.name.casefold()] > 1 for one in row.record.students)

    def alike(self) -> list[likeness.Alike]:
        return likeness.alike(self.graded, self.lab.handed_out)

    def histogram(self) -> list[int]:
        """How many scores lie in each tenth of the range. Full marks count in the last."""
        counts = [0] * BINS
        for score in self.scores:
            counts[min(BINS - 1, int(round(BINS * score / (self.max_score or 1), 6)))] += 1
        return counts

    def questions(self) -> list[QuestionRow]:
        columns = zip(*(row.marks for row in self.graded), strict=True)
        return [_question_row(marks) for marks in columns if not marks[0].question.written]

    def mistakes(self) -> list[Group]:
        return [group for group in self._groups if group.mistake]

    def undiagnosed(self) -> list[Group]:
        return [group for group in self._groups if not group.mistake]

    @cached_property
    def _groups(self) -> list[Group]:
        """The largest first. Wrong answers without a name are grouped by their message."""
        made = defaultdict(list)
        for entry in self.graded:
            for mark in entry.result.marks:
                if mark.attempted and not mark.right:
                    cause = mark.cause if mark.mistake else ""
                    made[mark.mistake, mark.id, cause or mark.feedback.headline].append(entry)
        groups: dict[object, Group] = {}
        for (mistake, question, said), entries in sorted(made.items(), key=lambda m: -len(m[1])):
            group = groups.setdefault(mistake or (question, said), Group(mistake, []))
            group.occurrences.append(Occurrence(question, said, entries))
        return sorted(groups.values(), key=lambda group: -len(group.entries))


def _question_row(marks: tuple[FinalMark, ...]) -> QuestionRow:
    question, judged = marks[0].question, [mark.judged for mark in marks if mark.judged]
    right, skipped = sum(one.right for one in judged), sum(not one.attempted for one in judged)
    mean = statistics.fmean(mark.score or 0 for mark in marks)
    wrong = len(judged) - right - skipped
    return QuestionRow(question.id, question.title, right, wrong, skipped, mean, question.points)
