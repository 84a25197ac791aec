"""Lets a reference stand in without lending it the judge's rights.

Its arguments come from student code. A reference such as `load(path)` would open any file for it.
"""

import os
import sys
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from autograder.labs.data import data_home
from autograder.labs.prepare import PreparedLab

_REACHING_OUT = ("open", "os.", "shutil.", "socket.", "subprocess.", "glob.", "pickle.", "sqlite3.")

_readable: list[set[str]] = []  # has an entry while a reference stands in


def lent(lab: PreparedLab, reference: Callable[..., Any]) -> Callable[..., Any]:
    home = data_home(lab.folder)
    handed_out = {os.path.realpath(home / name) for name in lab.handouts}

    @wraps(reference)
    def stand_in(*args: Any, **keywords: Any) -> Any:
        _watch()
        before = os.getcwd()
        os.chdir(home)
        _readable.append(handed_out)
        try:
            return reference(*args, **keywords)
        finally:
            _readable.clear()
            os.chdir(before)

    return stand_in


@cache
def _watch() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, details: tuple[Any, ...]) -> None:
    if not (_readable and event.startswith(_REACHING_OUT)):
        return
    importing = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
    reading = event == "open" and not details[2] & (os.O_WRONLY | os.O_RDWR)
    if not (importing or (reading and os.path.realpath(str(details[0])) in _readable[0])):
        raise PermissionError("only the files that come with the lab can be read")
