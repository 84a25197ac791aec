"""The errors that users see as one message, without a traceback."""

import difflib
from collections.abc import Iterable


class Problem(Exception):
    """Something that the instructor has to put right."""


class Unreadable(Problem):
    """A submission that cannot be graded. The message gives the cause and what to do."""


class Inaccessible(Problem):
    """A submission that we cannot get at. That is no fault of the student's, so it has no mark."""


def unknown(what: str, name: str, known: Iterable[str], prefix: str = "") -> Problem:
    choices = list(known)
    listed = ", ".join(choices[:20]) + (" and more" if choices[20:] else "")
    close = difflib.get_close_matches(name.lower(), choices, n=1, cutoff=0.7)
    advice = f"Did you mean {prefix + close[0]!r}?" if close else f"Choose from: {listed}."
    return Problem(f"Unknown {what} {prefix + name!r}. {advice}")
