"""The judge's handle on a fork server."""

import math
import os
import socket
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil

import labkit
from autograder.errors import Problem
from autograder.sandbox import protocol
from autograder.sandbox.worker.confinement import Guard
from autograder.settings import Limits

_START = (
    "import sys; del sys.path[0]; from autograder.sandbox.worker.forkserver import main; main()"
)
# What Python and numpy may need to start. The fork server drops these too, before any fork.
_INHERITED = ("HOME", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Ending(NamedTuple):
    code: int
    cpu_seconds: float
    cell: int
    statement: int
    line: int


class Launcher:
    """The fork server tidies up and exits when this process does, however that happens."""

    def __init__(
        self, guard: Guard, limits: Limits, packages: list[str], preloaded: list[str]
    ) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="neuronlab-")).resolve()
        self._memory = limits.memory_mb * 2**20
        self._control, theirs = socket.socketpair()
        homes = dict.fromkeys([str(Path(__file__).parents[2]), str(labkit.HOME)])
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "PATH": os.defpath,
            "PYTHONPATH": os.pathsep.join(homes),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        cpu_seconds = math.ceil(limits.submission_seconds)
        setup = protocol.Setup(
            guard.value,
            packages,
            preloaded,
            limits.memory_mb,
            cpu_seconds,
            limits.statement_seconds,
        )
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-c", _START, msgspec.json.encode(setup)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd=self.scratch,
                env=environment,
                start_new_session=True,  # Ctrl-C must not reach it before it has tidied up
            )

    def next_worker(self) -> tuple[int, socket.socket]:
        """The process id of a fresh worker, and the channel to it."""
        data, descriptors, _, _ = socket.recv_fds(self._control, protocol.HEADER.size, 1)
        if not descriptors:
            raise Problem("The process that runs student code has stopped. Its error is above.")
        return protocol.HEADER.unpack(data)[0], socket.socket(fileno=descriptors[0])

    def end_worker(self) -> Ending:
        self._control.sendall(b".")
        return Ending(*protocol.ENDING.unpack(self._control.recv(protocol.ENDING.size)))

    @cached_property
    def most_resident_bytes(self) -> int:
        """A worker's allowance, on top of what it shares with the fork server, once that is up."""
        return psutil.Process(self._server.pid).memory_info().rss + self._memory

    def scratch_bytes(self) -> int:
        if not os.listdir(self.scratch):
            return 0
        usage = subprocess.run(["du", "-sk", self.scratch], capture_output=True).stdout
        return int(usage.split()[0]) * 1024

    def close(self) -> None:
        self._control.close()
        self._server.wait()
