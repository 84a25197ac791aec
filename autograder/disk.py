"""Turns bytes into text, and writes files whole and one process at a time."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4.dammit import UnicodeDammit

MB = 2**20


def to_text(data: bytes) -> str:
    """Follows a byte-order mark. Without one, UTF-8, or else Windows' Western code page."""
    return (data and UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup) or ""


@contextmanager
def locked(
    path: Path, on_waiting: Callable[[], None] = lambda: None, shared: bool = False
) -> Iterator[None]:
    """One process at a time, or any number that share it. It is let go however a process ends."""
    import fcntl

    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    with path.open("a+") as file:
        try:
            fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            on_waiting()
            fcntl.flock(file, mode)
        yield


def write_whole(path: Path, content: str | bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    partial = path.with_name(f".{path.name}.partial")
    held = {signal.SIGINT, signal.SIGTERM}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, held) if sys.platform != "win32" else None
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        if before is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
