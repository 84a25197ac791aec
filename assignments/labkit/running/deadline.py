"""Stops code in a notebook once it has used its CPU time, on any platform and in any thread."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_POLL_SECONDS = 0.02


class OutOfTime(BaseException):
    pass


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Counts no more than one core's time: numpy's threads may spin on all the others."""
    cpu_end, end = time.process_time() + seconds, time.monotonic() + seconds
    thread, running = ctypes.c_ulong(threading.get_ident()), True

    def watch() -> None:
        # Again and again, since a bare `except:` in the student's loop swallows it.
        while running:
            if time.process_time() > cpu_end and time.monotonic() > end and running:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))
            time.sleep(_POLL_SECONDS)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        running = False
