"""The messages between judge and worker. The judge trusts nothing that it receives."""

import os
import struct
from typing import Any

import msgspec

from labkit.checking.check import Error, Facts, Outcome

MAX_MESSAGE = 4_000_000
HEADER = struct.Struct("!I")

# Exit codes by which a worker says why it gave up.
SLEPT, OUT_OF_MEMORY = 76, 77


class Cell(msgspec.Struct, frozen=True):
    label: str
    source: str


class RunNotebook(msgspec.Struct, tag=True):
    cells: list[Cell]
    names: tuple[str, ...]
    helpers: tuple[str, ...]  # ungraded functions that answers may call
    skip: set[tuple[int, int]]
    statement_seconds: float
    total_seconds: float

    @property
    def watched(self) -> tuple[str, ...]:
        return self.names + self.helpers


class WireCase(msgspec.Struct):
    name: str
    args: Any
    given: Any


class RunCases(msgspec.Struct, tag=True):
    cases: list[WireCase]
    stand_ins: dict[str, int]  # the number of parameters of each function that calls back
    seconds: float


class Examine(msgspec.Struct, tag=True):
    name: str
    function: bool
    undefined: str  # a name that the answer failed to find


class FindSlip(msgspec.Struct, tag=True):
    check: str  # with its public cases alone, as students have it


class CallbackResult(msgspec.Struct, tag=True):
    value: Any = None
    error: Error | None = None


class Ready(msgspec.Struct, tag=True):
    problem: str = ""


class Ran(msgspec.Struct, tag=True):
    setbacks: list[Error]


class Outcomes(msgspec.Struct, tag=True):
    outcomes: list[Outcome]


class Examined(msgspec.Struct, tag=True):
    facts: Facts


class Callback(msgspec.Struct, tag=True):
    name: str
    args: Any
    keywords: Any


# From the fork server, once a worker is gone: its exit code, its CPU seconds,
# and the cell, statement and line that it had reached.
ENDING = struct.Struct("!idiii")
POSITION = struct.Struct("!iii")

Request = RunNotebook | RunCases | Examine | FindSlip | CallbackResult
requests = msgspec.msgpack.Decoder(Request)
replies = msgspec.msgpack.Decoder(Ready | Ran | Outcomes | Examined | Callback)


def frame(message: msgspec.Struct) -> bytes:
    body = msgspec.msgpack.encode(message)
    return HEADER.pack(len(body)) + body


class WorkerEnd:
    """The worker's end of the channel. The judge's, in session.py, also keeps the time."""

    def __init__(self, descriptor: int) -> None:
        self._reader = os.fdopen(descriptor, "rb")
        self._writer = os.fdopen(descriptor, "wb", closefd=False)

    def send(self, message: msgspec.Struct) -> None:
        self._writer.write(frame(message))
        self._writer.flush()

    def receive(self) -> Request:
        (size,) = HEADER.unpack(self._reader.read(HEADER.size))
        return requests.decode(self._reader.read(size))
