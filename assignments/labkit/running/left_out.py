"""What a name holds when the statement that sets it was left out."""

import linecache
import sys
from dataclasses import dataclass
from types import FrameType
from typing import Any, NoReturn

import numpy as np

Namespace = dict[str, Any]

# The global through which guarded code reaches its guard. It also tells a student's own scopes.
GUARD = "__guard__"

OUT_OF_TIME = "ran out of time"
STOPPED = "Stopped"  # the type of an Error that a limit caused


@dataclass(frozen=True)
class Error:
    type: str
    text: str = ""
    file: str = ""
    line: int = 0
    code: str = ""
    inside: str = ""  # the function that the line is in, unless that is the answer itself
    earlier: bool = False  # it happened when the cells were run, and not in the call
    package: str = ""  # the package that the grader does not have, if that is the cause

    def __str__(self) -> str:
        if self.type == STOPPED:
            return self.text
        return f"{self.type}: {self.text}" if self.text else self.type


def place_of(frame: FrameType, line: int) -> dict[str, Any]:
    """The fields of an Error that say where it is."""
    file, name = frame.f_code.co_filename, frame.f_code.co_name
    code = linecache.getline(file, line).strip()
    if "ipykernel" in sys.modules and not file.startswith("cell"):
        file = ""  # a kernel names each cell after a temporary file
    inside = "" if name.startswith("<") else name
    return {
        "file": clean(file, 80),
        "line": line,
        "code": clean(code, 120),
        "inside": clean(inside, 40),
    }


def clean(text: str, length: int) -> str:
    return text[:length].encode(errors="replace").decode()


class Needed(Exception):
    """Code has to have the real value of something that was left out."""

    def __init__(self, missing: "LeftOut") -> None:
        super().__init__(str(missing.cause_))
        self.missing = missing


class LeftOut(np.lib.mixins.NDArrayOperatorsMixin):
    """Whatever is worked out from it is left out too. It can be printed, and passed around."""

    cause_: Error
    quiet_: bool  # nobody needs telling, as with a plot

    def __init__(self, cause: Error, quiet: bool = False) -> None:
        vars(self).update(cause_=cause, quiet_=quiet)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        caller = sys._getframe(1)
        if GUARD in caller.f_globals:
            caller.f_globals[GUARD].note(self, caller)
        wrapped = next((arg for arg in args if isinstance(arg, _LOOPED_OVER)), None)
        # A progress bar hands back the items that it is given.
        return wrapped if wrapped is not None and "progress" in self.cause_.code.lower() else self

    def __getattr__(self, name: str) -> "LeftOut":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def _itself(self, *args: Any, **keywords: Any) -> "LeftOut":
        return self

    def _nothing(self, *args: Any) -> None:
        pass

    def _needed(self, *args: Any, **keywords: Any) -> NoReturn:
        raise Needed(self)

    __getitem__ = __round__ = __enter__ = __array_ufunc__ = __array_function__ = _itself
    __setattr__ = __setitem__ = __exit__ = _nothing
    __bool__ = __len__ = __iter__ = __float__ = __int__ = __index__ = __array__ = _needed

    def __format__(self, spec: str = "") -> str:
        return "(left out)"

    __repr__ = __format__


_LOOPED_OVER = (range, list, zip, enumerate, np.ndarray)

# In place of something that only shows things, where nobody would see them.
UNSEEN = LeftOut(Error("NotShown", "nothing is shown on the grader"), quiet=True)
