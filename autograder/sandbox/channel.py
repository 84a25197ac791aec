"""The judge's end of the channel to one worker. It waits only as long as the limits allow."""

import signal
import time
from contextlib import suppress
from typing import Any

import msgspec
import psutil

from autograder.errors import Problem
from autograder.sandbox import protocol
from autograder.sandbox.launcher import Ending, Launcher
from labkit.running.left_out import OUT_OF_TIME

MAX_SCRATCH_BYTES = 64 * 2**20
OUT_OF_MEMORY = "ran out of memory"
CRASHED = "crashed Python"

_POLL_SECONDS = 0.1
# Memory fills fast. Looking this often finds the statement that fills it still running.
_WAIT_SECONDS = 0.01
# On however busy a machine, a process that wants the CPU gets some within this many polls.
_POLLS_WITHOUT_CPU = 200
_REASONS = {
    -signal.SIGPROF: OUT_OF_TIME,
    -signal.SIGXCPU: OUT_OF_TIME,
    protocol.SLEPT: "slept too long",
    protocol.OUT_OF_MEMORY: OUT_OF_MEMORY,
}


class Stopped(Exception):
    """The worker is of no more use. Without a reason, its exit code gives one."""

    def reason(self, ending: Ending) -> str:
        return str(self) or _REASONS.get(ending.code, CRASHED)


class Channel:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        pid, self._socket = launcher.next_worker()
        self._socket.settimeout(_WAIT_SECONDS)
        self._process = psutil.Process(pid)
        self._buffer = bytearray()
        self._polled_at, self._idle_polls, self._cpu = time.monotonic(), 0, 0.0
        self._judge_start = time.process_time()
        self.idle_seconds = 0.0
        self.deadline = float("inf")

    def wait_until_confined(self) -> None:
        if problem := self.receive(protocol.Ready).problem:
            raise Problem(f"Student code cannot be confined: {problem}.")

    def seconds(self) -> float:
        """CPU time spent by the worker, and by the judge on its behalf, as of the last poll."""
        self._poll()
        return self._cpu + self.idle_seconds + time.process_time() - self._judge_start

    def send(self, message: msgspec.Struct) -> None:
        data = memoryview(protocol.frame(message))
        while data:
            self._enforce()
            try:
                data = data[self._socket.send(data) :]
            except TimeoutError:
                continue
            except OSError:
                raise Stopped from None

    def receive(self, *kinds: type) -> Any:
        (size,) = protocol.HEADER.unpack(self._read(protocol.HEADER.size))
        if size > protocol.MAX_MESSAGE:
            raise Stopped("gave far too large a result")
        try:
            message = protocol.replies.decode(self._read(size))
        except (ValueError, msgspec.DecodeError, RecursionError, MemoryError):
            raise Stopped(CRASHED) from None
        if not isinstance(message, kinds):
            raise Stopped(CRASHED)
        return message

    def close(self) -> tuple[Ending, float]:
        """Ends the worker. Returns how it ended, and all the time that it cost."""
        ending = self._launcher.end_worker()
        self._socket.close()
        judge = time.process_time() - self._judge_start
        return ending, ending.cpu_seconds + self.idle_seconds + judge

    def _read(self, size: int) -> bytearray:
        while len(self._buffer) < size:
            self._enforce()
            try:
                data = self._socket.recv(2**16)
            except TimeoutError:
                self._enforce_memory()
                continue
            except OSError:
                data = b""
            if not data:
                raise Stopped
            self._buffer += data
        wanted = self._buffer[:size]
        del self._buffer[:size]
        return wanted

    def _enforce(self) -> None:
        if not self._poll():
            return
        if self._idle_polls >= _POLLS_WITHOUT_CPU:
            self.idle_seconds += self._idle_polls * _POLL_SECONDS
            raise Stopped("waited without end")
        if self.seconds() > self.deadline:
            raise Stopped(OUT_OF_TIME)
        if self._launcher.scratch_bytes() > MAX_SCRATCH_BYTES:
            raise Stopped("wrote too much to disk")
        self._enforce_memory()

    def _enforce_memory(self) -> None:
        """Only Linux refuses an allocation past the limit. This holds anywhere."""
        with suppress(psutil.Error):
            if self._process.memory_info().rss > self._launcher.most_resident_bytes:
                raise Stopped(OUT_OF_MEMORY)

    def _poll(self) -> bool:
        """Reads the worker's clock, if it has not been read of late."""
        if time.monotonic() - self._polled_at < _POLL_SECONDS:
            return False
        self._polled_at, before = time.monotonic(), self._cpu
        with suppress(psutil.Error):
            self._cpu = sum(self._process.cpu_times()[:2])
        self._idle_polls = self._idle_polls + 1 if self._cpu == before else 0
        return True
