"""Catches the error of a statement, and remembers what was left out."""

import builtins
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import FrameType
from typing import NoReturn

from labkit.running.left_out import GUARD, Error, LeftOut, Namespace, Needed, clean, place_of
from labkit.running.names import STAR
from labkit.running.packages import SHOWING, lacking

MAX_NOTES = 200
MAX_ERROR_TEXT = 300


class Guard:
    """Code that `guarded.compiled` has rewritten calls these methods."""

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages
        self._caught: list[tuple[type, ...]] = []
        self._notes: dict[tuple[str, int], Error] = {}

    def failed(self) -> LeftOut:
        """What takes the place of the statement's results. Some errors have to go on up."""
        raised, frame = sys.exc_info()[1], sys._getframe(1)
        assert raised
        if isinstance(raised, Needed):
            self.note(raised.missing, frame)
            return raised.missing
        fatal = isinstance(raised, MemoryError | RecursionError) or not isinstance(
            raised, Exception
        )
        if fatal or any(isinstance(raised, kinds) for kinds in self._caught):
            raise raised
        return self.leave_out(record_error(raised), earlier=frame.f_code.co_name == "<module>")

    def leave_out(self, cause: Error, earlier: bool) -> LeftOut:
        missing = LeftOut(replace(cause, earlier=earlier), quiet=cause.package in SHOWING)
        if not missing.quiet_ and len(self._notes) < MAX_NOTES:
            self._notes.setdefault((cause.file, cause.line), cause)
        return missing

    def note(self, missing: LeftOut, frame: FrameType) -> None:
        """Records a line that used something left out. Outside functions, the cause says it all."""
        place = frame.f_code.co_filename, frame.f_lineno
        wanted = not missing.quiet_ and frame.f_code.co_name != "<module>"
        if wanted and place not in self._notes and len(self._notes) < MAX_NOTES:
            self._notes[place] = replace(missing.cause_, **place_of(frame, frame.f_lineno))

    def take_notes(self) -> list[Error]:
        notes, self._notes = dict.fromkeys(self._notes.values()), {}
        self._caught.clear()
        return list(notes)

    @contextmanager
    def catching(self, *names: str) -> Iterator[None]:
        """Inside the student's own `try`, the errors that it names are theirs to handle."""
        self._caught.append(tuple(getattr(builtins, name, BaseException) for name in names))
        try:
            yield
        finally:
            del self._caught[-1:]

    def admit(self, module: str) -> None:
        if package := lacking(module, self._packages):
            raise Lacking(f"No module named {package!r}", name=package)

    def unreadable(self, message: str) -> NoReturn:
        raise SyntaxError(message)


class Lacking(ModuleNotFoundError):
    pass


def record_error(raised: BaseException, *scopes: Namespace) -> Error:
    """The exception, at the last line of the student's own code that it passed through."""
    if isinstance(raised, Needed):
        return raised.missing.cause_
    kind, text = type(raised).__name__, str(raised)
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(raised.__traceback__)
        if GUARD in frame.f_globals or any(frame.f_globals is scope for scope in scopes)
    ]
    error = Error(clean(kind, 40), clean(text.strip(), MAX_ERROR_TEXT))
    if isinstance(raised, Lacking):
        error = replace(error, type="ModuleNotFoundError", package=clean(str(raised.name), 40))
    if not frames:
        return error
    star = frames[-1][0].f_globals.get(STAR)
    if type(raised) is NameError and isinstance(star, LeftOut) and not star.quiet_:
        return star.cause_
    return replace(error, **place_of(*frames[-1]))
