"""What a results folder stores. docs/results.md describes the files."""

import re
from datetime import datetime
from math import isclose

from msgspec import Struct

from autograder.intake.downloads import Student
from autograder.judging.result import Result, Status
from autograder.labs.prepare import PreparedLab
from autograder.settings import LabSettings

FORMAT = 2


class Asked(Struct, frozen=True):
    id: str
    title: str
    points: float
    written: bool = False
    rubric: str = ""


class LabRecord(Struct):
    """lab.json: all that the reports need of the lab, so that they run none of its code."""

    name: str  # empty in a folder from 0.1.0, until it is graded into
    title: str
    questions: list[Asked]
    rules: LabSettings = LabSettings()
    canvas_title: str = ""
    is_class: bool = False
    handed_out: list[str] = []  # the lab's comments and docstrings, which are nobody's own words
    sheets: dict[str, list[str]] = {}  # the digests of each as we wrote it, to tell an edited one
    format: int = FORMAT


class Turn(Struct, frozen=True):
    """Where some work stands among all that its student handed in."""

    at: datetime | None = None
    sequence: int = 0  # where a download tells no time
    by_hand: bool = False  # a bare file, which was put in place of the work that had this turn

    def is_before(self, other: "Turn") -> bool:
        if self.at and other.at:
            return (self.at, self.by_hand) < (other.at, other.by_hand)
        is_earlier = (self.sequence, self.by_hand) < (other.sequence, other.by_hand)
        return bool(self.sequence) and is_earlier


class Record(Struct):
    """record.json: one submission as it was judged, before any person's mark or any penalty."""

    students: list[Student]
    result: Result
    late: bool = False
    from_canvas: bool = False
    concerns: list[str] = []
    handed_in_at: datetime | None = None
    turn: Turn = Turn()
    download_name: str = ""  # under which Canvas takes its feedback back
    cells_file: str = ""  # the notebook's cells, which that feedback goes between
    serial: int = 0  # a student whom several records name belongs to the highest
    # By question: a person's mark that was for an answer which has been replaced since.
    outdated: dict[str, tuple[float | None, str]] = {}

    def has_the_same(self, question: str, earlier: "Record") -> bool:
        """Whether an answer is as it was. A record from 0.1.0 has no code, only its marks."""
        now, then = (
            next((m for m in r.result.marks if m.id == question), None) for r in (self, earlier)
        )
        if not (now and then):
            return self.result.written.get(question) == earlier.result.written.get(question)
        if not then.code and earlier.result.status is Status.GRADED:
            same_share = isclose(
                now.score * then.max_score, then.score * now.max_score, abs_tol=0.1
            )
            return same_share and (now.right, now.attempted) == (then.right, then.attempted)
        return [code.source for code in now.code[:1]] == [code.source for code in then.code[:1]]


def described(lab: PreparedLab) -> LabRecord:
    questions = [Asked(check.id, check.title, check.points) for check in lab.checks]
    questions += (Asked(one.id, one.title, one.points, True, one.rubric) for one in lab.written)
    prose = re.findall(r"#.*|(?s:\"\"\".*?\"\"\"|'''.*?''')", lab.master.code)
    rules = lab.settings.of(lab.name)
    return LabRecord(lab.name, lab.declared.title, questions, rules, handed_out=prose)
