"""Turns bytes into text, and writes files whole."""

import signal
import sys
from pathlib import Path

from bs4.dammit import UnicodeDammit

MB = 2**20


def to_text(data: bytes) -> str:
    """Follows a byte-order mark. Without one, UTF-8, or else Windows' Western code page."""
    return (data and UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup) or ""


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
