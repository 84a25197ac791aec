"""Stops an author's code that never ends. Unlike a notebook's deadline, it starts no thread."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

SECONDS = 30  # of CPU time


class TooSlow(BaseException):
    """No Exception, which would count as what an answer does on a case."""


@contextmanager
def time_limit() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    before = signal.signal(signal.SIGVTALRM, _stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _stop(*_: object) -> NoReturn:
    raise TooSlow(f"it was still running after {SECONDS} seconds")
