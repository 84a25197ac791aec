"""The messages between judge and worker. The judge trusts nothing that it receives."""

import os
import struct
from typing import Any

import msgspec

from labkit.checking.check import Facts, Outcome, Terms
from labkit.running.left_out import Error

MAX_MESSAGE = 4_000_000
HEADER = struct.Struct("!I")

# Exit codes by which a worker says why it gave up.
SLEPT, OUT_OF_MEMORY = 76, 77


PARSING = -1  # in place of a statement's number, while its cell is read

Cell = tuple[str, str]  # its label and its source
Helpers = dict[str, dict[str, tuple[str, ...]]]  # by question: each one's name and parameters


class Setup(msgspec.Struct):
    """What a fork server is started with."""

    guard: str
    packages: list[str]  # all that may be loaded: the lab's, and those that they need
    preloaded: list[str]  # modules of those
    memory_mb: int
    cpu_seconds: int
    longest_sleep: float


class RunNotebook(msgspec.Struct, tag=True):
    cells: list[Cell]
    terms: Terms
    questions: dict[str, tuple[str, ...]]  # the names of each one's answers
    stopped: dict[tuple[int, int], str] = {}  # why a cell's statement ended an earlier worker
    total_seconds: float = 0


class State(msgspec.Struct, frozen=True):
    """The notebook as it stood earlier, as far as one question is concerned."""

    question: str
    number: int
    changed: str  # a name that has taken another value since
    cell: str  # where it did, if that is known


class WireCase(msgspec.Struct):
    name: str
    args: Any
    given: Any


class RunCases(msgspec.Struct, tag=True):
    cases: list[WireCase]
    stand_ins: dict[str, int]  # the number of parameters of each function that calls back
    left_out: tuple[str, ...]  # wrong functions for which no reference may stand in
    state: State | None
    seconds: float
    helpers: tuple[str, ...] = ()  # those of the stand-ins that replace the student's own helpers


class Examine(msgspec.Struct, tag=True):
    name: str
    function: bool
    state: State | None


class TraceAnswer(msgspec.Struct, tag=True):
    check: str  # with its public cases alone, as students have it
    sizes_only: bool
    state: State | None


class CallbackResult(msgspec.Struct, tag=True):
    value: Any = None
    error: Error | None = None


class Ready(msgspec.Struct, tag=True):
    problem: str = ""


class Ran(msgspec.Struct, tag=True):
    left_out: list[Error]
    states: list[State]
    helpers: Helpers = {}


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

Request = RunNotebook | RunCases | Examine | TraceAnswer | CallbackResult
requests = msgspec.msgpack.Decoder(Request)
replies = msgspec.msgpack.Decoder(Ready | Ran | Outcomes | Examined | Callback)


def keep_freed_memory() -> None:
    """glibc keeps up to twice the largest block that it has freed, and returns the rest.

    Without this, each notebook and each large message is paged in afresh, at twice the cost.
    """
    bytes(MAX_MESSAGE)


def frame(message: msgspec.Struct) -> bytes:
    body = msgspec.msgpack.encode(message)
    return HEADER.pack(len(body)) + body


class WorkerEnd:
    """The worker's end of the channel. The judge's, in channel.py, also keeps the time."""

    def __init__(self, descriptor: int) -> None:
        self._reader = os.fdopen(descriptor, "rb")
        self._writer = os.fdopen(descriptor, "wb", closefd=False)

    def send(self, message: msgspec.Struct) -> None:
        self._writer.write(frame(message))
        self._writer.flush()

    def receive(self) -> Request:
        (size,) = HEADER.unpack(self._reader.read(HEADER.size))
        return requests.decode(self._reader.read(size))
