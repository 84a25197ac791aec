"""Sorts a class's work into what a person is asked to look at, a page at a time."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import msgspec

from autograder.judging.result import Mark
from autograder.marks.final import Final
from autograder.reports.likeness import wrong_code


class Kind(Enum):
    ANSWER = "answer"
    SUBMISSION = "submission"
    GROUP = "group"


class Answer(NamedTuple):
    folder: str
    number: int  # of its question


@dataclass(frozen=True, eq=False)
class Task:
    kind: Kind
    key: str  # names it in an address, and stays the same after a regrade
    answers: list[Answer]


@dataclass(frozen=True)
class Pile:
    title: str
    optional: bool = False
    tasks: list[Task] = field(default_factory=list)


def piles(finals: Iterable[Final]) -> list[Pile]:
    again = Pile("Marks to give again, since the answer was replaced")
    concerns = Pile("Submissions to look at")
    written: dict[str, Pile] = {}
    groups = defaultdict(list)
    for final in finals:
        if final.concerns_about_work:
            concerns.tasks.append(whole(final))
        for number, mark in enumerate(final.marks):
            question = mark.question
            if mark.ask_again:
                again.tasks.append(single(final, number))
            elif mark.text:
                pile = Pile(f"Written: {question.title}", optional=not question.points)
                written.setdefault(question.id, pile).tasks.append(single(final, number))
            if mark.judged and mark.judged.attempted and not mark.judged.right:
                groups[question.id, _way(mark.judged)].append(Answer(final.folder, number))
    largest = sorted(groups.items(), key=lambda group: -len(group[1]))
    wrong = [Task(Kind.GROUP, f"group/{digest(key)}", answers) for key, answers in largest]
    found = [again, *written.values(), concerns, Pile("Wrong answers, grouped", True, wrong)]
    return [pile for pile in found if pile.tasks]


def single(final: Final, number: int) -> Task:
    key = f"answer/{final.folder}/{final.marks[number].question.id}"
    return Task(Kind.ANSWER, key, [Answer(final.folder, number)])


def whole(final: Final) -> Task:
    answers = [Answer(final.folder, number) for number in range(len(final.marks))]
    return Task(Kind.SUBMISSION, f"submission/{final.folder}", answers)


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:20]


def _way(mark: Mark) -> tuple[str, str]:
    """A name without a cause says only where it went wrong, so then the code has to agree."""
    if mark.mistake and mark.cause:
        return mark.mistake, mark.cause
    return mark.mistake, wrong_code(mark) or mark.feedback.headline
