"""What lateness costs."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from autograder.intake.downloads import Student
from autograder.settings import LabSettings


class Penalty(NamedTuple):
    days: int = 0  # begun since the deadline
    percent: float = 0  # of the marks earned

    def points(self, raw: float) -> float:
        return round(raw * self.percent / 100, 2)

    def leaves(self, raw: float) -> float:
        return round(raw - self.points(raw), 2)


def due_for(students: Sequence[Student], rules: LabSettings) -> datetime | None:
    """A group has the latest date that any of its members has."""
    keys = (key.casefold() for one in students for key in (one.email, one.id) if key)
    dates = filter(None, map(rules.folded_extensions.get, keys))
    return max([rules.due, *dates]) if rules.due else None


def penalty(handed_in_at: datetime | None, due: datetime | None, rules: LabSettings) -> Penalty:
    if not (handed_in_at and due and handed_in_at > due):
        return Penalty()
    days = math.ceil((handed_in_at - due) / timedelta(days=1))
    return Penalty(days, min(100, days * rules.late_percent_per_day))
