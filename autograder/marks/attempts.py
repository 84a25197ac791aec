"""Applies a lab's limit on attempts to a results.json for Gradescope.

Gradescope keeps only the newest results, so each one's `extra_data` lists the attempts before it.
"""

from datetime import datetime, timedelta

from autograder.judging.result import Status
from autograder.marks.metadata import Document, Metadata, field
from autograder.settings import LabSettings
from autograder.wording import counted

DAY, MINUTE = timedelta(hours=24), timedelta(minutes=1)


class Attempt:
    def __init__(self, metadata: Metadata, rules: LabSettings) -> None:
        self._metadata, self._limit = metadata, rules.attempts_per_day
        now = metadata.created_at
        self._earlier = [time for time in _attempt_times(metadata) if now and now - time < DAY]

    def refusal(self) -> Document | None:
        """The previous results with a notice, if this submission is over the limit.

        If a failure has lost those results, it is graded after all: a refusal would cost marks.
        """
        if not self._limit or len(self._earlier) < self._limit:
            return None
        kept = (one.results for one in reversed(self._metadata.previous) if not one.failed)
        last = next((one for one in kept if _extra(one).get("status") == Status.GRADED.value), None)
        if not last or "score" not in last:
            return None
        allowance = counted(self._limit, "attempt")
        notice = (
            f"This submission was not graded: the limit is {allowance} in any 24 hours. "
            f"{self._next_try(self._earlier)} These are the results of your last graded one."
        )
        output = _extra(last).get("output", last.get("output", ""))
        return self._carrying(last | {"output": output}, notice, refused=True)

    def settled(self, results: Document) -> Document:
        """With what the student and the next run need to know."""
        if not (self._limit and (now := self._metadata.created_at)):
            return results
        if _extra(results)["status"] != Status.GRADED.value:
            return self._carrying(results, "This used up none of your attempts.")
        used, allowance = [*self._earlier, now], counted(self._limit, "attempt")
        notice = f"You have used {min(len(used), self._limit)} of {allowance} in 24 hours."
        return self._carrying(results, f"{notice} {self._next_try(used)}")

    def _next_try(self, used: list[datetime]) -> str:
        assert self._limit
        assert self._metadata.created_at
        if len(used) < self._limit:
            return "You may try again now."
        free = (used[-self._limit] + DAY).astimezone(self._metadata.created_at.tzinfo)
        free += -timedelta(seconds=free.second, microseconds=free.microsecond) % MINUTE
        return f"Your next try is allowed from {free:%Y-%m-%d %H:%M} ({free:%Z})."

    def _carrying(self, results: Document, notice: str, refused: bool = False) -> Document:
        carried = {
            "earlier_attempts": [time.isoformat() for time in self._earlier],
            "refused": refused,
            "output": results["output"],  # without the notice, which a refusal replaces
        }
        output = f"{notice}\n{results['output']}"
        return results | {"output": output, "extra_data": _extra(results) | carried}


def _attempt_times(metadata: Metadata) -> list[datetime]:
    """When the attempts were made. Where a failure has lost the list, only those that are sure."""
    times: list[datetime] = []
    last_score = 0.0
    for one in metadata.previous:
        extra = _extra(one.results)
        if (carried := field(extra, "earlier_attempts", list[datetime])) is not None:
            times = carried
        if one.failed:
            continue
        if "status" in extra:
            counts = extra["status"] == Status.GRADED.value and not extra.get("refused")
        else:  # a failure or an unreadable upload scores 0, and a refusal repeats a score
            counts = one.score not in (0, last_score)
        last_score = one.score or last_score
        if counts:
            times.append(one.time)
    return times


def _extra(results: Document) -> Document:
    return field(results, "extra_data", dict) or {}
