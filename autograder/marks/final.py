"""The one function from which every output takes its marks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from autograder.judging.result import Mark, Result, Status
from autograder.marks.deadlines import Penalty, due_for, penalty
from autograder.marks.given import NOT_GIVEN, Given
from autograder.marks.records import Asked, LabRecord, Record
from autograder.wording import counted


class FinalMark(Struct, frozen=True):
    question: Asked
    score: float | None  # None while a written answer waits for a person
    judged: Mark | None  # None for a written answer
    text: str = ""  # of a written answer
    comment: str = ""
    by_person: bool = False
    ask_again: bool = False  # a person marked an answer that has been replaced since

    @property
    def waits(self) -> bool:
        return self.ask_again or (self.score is None and bool(self.question.points and self.text))


@dataclass(frozen=True)
class Final:
    folder: str
    record: Record
    marks: list[FinalMark]
    penalty: Penalty
    concerns_about_work: list[str]

    @property
    def result(self) -> Result:
        return self.record.result

    @cached_property
    def concerns(self) -> list[str]:
        return self.concerns_about_work + [
            f"{mark.question.id} has changed since a person marked it. "
            "Mark it again in `review`, or change its row in marks.csv."
            for mark in self.marks
            if mark.ask_again
        ]

    @cached_property
    def has_total(self) -> bool:
        """Neither our own failure nor a question that was never judged may pass for a zero."""
        failed = self.result.status is Status.GRADER_ERROR
        automatic = (mark for mark in self.marks if not mark.question.written)
        return all(mark.by_person or (mark.judged and not failed) for mark in automatic)

    @cached_property
    def raw(self) -> float:
        return round(sum(mark.score or 0 for mark in self.marks), 2)

    @property
    def total(self) -> float:
        return self.penalty.leaves(self.raw)

    @property
    def max_score(self) -> float:
        return round(sum(mark.question.points for mark in self.marks), 2)

    @property
    def hides_a_mark(self) -> bool:
        """Then the total would give it away."""
        return any(mark.judged and mark.judged.visibility == "hidden" for mark in self.marks)

    def lateness(self, total_shown: bool) -> list[str]:
        """A line for the student, if it costs anything. Points would give away a withheld total."""
        penalty, raw = self.penalty, self.raw
        if not penalty.percent or (self.result.cause and not raw):
            return []
        days = counted(penalty.days, "day")
        cost = f"Handed in {days} late, which costs {penalty.percent:g}% of the marks earned."
        sums = f"Raw mark {raw:g}, penalty {penalty.points(raw):g}, final mark {self.total:g}."
        return [f"{cost} {sums}" if total_shown else cost]


def final(folder: str, record: Record, lab: LabRecord, given: Mapping[str, Given]) -> Final:
    judged = {mark.id: mark for mark in record.result.marks}
    marks, concerns = [], [*record.concerns, *record.result.concerns]
    for question in lab.questions:
        mark, person = judged.get(question.id), given.get(question.id, NOT_GIVEN)
        if not (question.written or mark):
            concerns.append(f"{question.id} was not part of the lab then. Grade this again.")
        ask_again = record.outdated.get(question.id) == person
        if ask_again:
            person = NOT_GIVEN
        by_person = person.points is not None
        score = person.points if by_person else _scaled(mark, question) if mark else None
        text = record.result.written.get(question.id, "")
        marks.append(FinalMark(question, score, mark, text, person.comment, by_person, ask_again))
    undated = (record.late or record.turn.by_hand) and not record.handed_in_at
    if undated and lab.rules.late_percent_per_day:
        concerns.append("Nothing says when it was handed in, so it has no late penalty.")
    due = due_for(record.students, lab.rules)
    return Final(folder, record, marks, penalty(record.handed_in_at, due, lab.rules), concerns)


def _scaled(mark: Mark, question: Asked) -> float:
    """The question's points may have changed since."""
    share = mark.score / mark.max_score if mark.max_score else float(mark.right)
    return mark.score if mark.max_score == question.points else round(share * question.points, 2)
