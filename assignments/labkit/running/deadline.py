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
    end, thread = time.process_time() + seconds, ctypes.c_ulong(threading.get_ident())
    running = True

    def watch() -> None:
        # Again and again, since a bare `except:` in the student's loop swallows it.
        while running:
            if time.process_time() > end and running:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))
            time.sleep(_POLL_SECONDS)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        running = False
