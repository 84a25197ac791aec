"""A clean process with a lab's packages loaded, which forks one worker after another.

It never holds the reference or a submission: a worker reads its own from the judge.
"""

import gc
import mmap
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec
import psutil

from autograder.sandbox import protocol
from autograder.sandbox.worker import surroundings
from autograder.sandbox.worker.confinement import Confinement, Guard
from autograder.sandbox.worker.serving import serve
from labkit.checking.calling import CappedOutput


class ForkServer:
    def __init__(self, setup: protocol.Setup) -> None:
        self._control = socket.socket(fileno=os.dup(0))
        self._find = shutil.which("find") or "find"
        self._scratch = Path.cwd()
        self._cpu_seconds = setup.cpu_seconds
        self._position = mmap.mmap(-1, protocol.POSITION.size)
        self._confinement = Confinement(
            Guard(setup.guard),
            self._scratch,
            surroundings.libraries(setup.packages),
            setup.memory_mb,
        )
        surroundings.prepare(self._scratch, setup)
        protocol.keep_freed_memory()
        self._address_space = psutil.Process().memory_info().vms
        os.environ.clear()
        tempfile.tempdir = str(self._scratch)
        gc.collect()
        gc.freeze()  # or each worker's collector would touch, and so copy, every page

    def run(self) -> None:
        """Each byte from the judge ends a worker and starts the next. So does the judge's end."""
        wanted = True
        while wanted:
            protocol.POSITION.pack_into(self._position, 0, -1, 0, 0)
            ours, theirs = socket.socketpair()
            if not (pid := os.fork()):
                self._work(theirs.detach())
            wanted = False
            with suppress(OSError), ours, theirs:
                socket.send_fds(self._control, [protocol.HEADER.pack(pid)], [ours.fileno()])
                theirs.close()
                wanted = bool(self._control.recv(1))
            ending = self._end(pid)
            with suppress(OSError):
                self._control.sendall(ending)
        self._scratch.rmdir()

    def _end(self, pid: int) -> bytes:
        os.kill(pid, signal.SIGKILL)
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # an unconfined worker may have children
        _, status, usage = os.wait4(pid, 0)
        if os.listdir(self._scratch):
            # Unlike shutil.rmtree, find copes with any depth.
            subprocess.run([self._find, self._scratch, "-mindepth", "1", "-delete"], check=True)
        code, seconds = os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime
        return protocol.ENDING.pack(code, seconds, *protocol.POSITION.unpack(self._position))

    def _work(self, descriptor: int) -> NoReturn:
        try:
            os.setpgid(0, 0)
            channel = protocol.WorkerEnd(descriptor)
            nowhere = os.open(os.devnull, os.O_RDWR)
            for standard in (0, 1, 2):
                os.dup2(nowhere, standard)
            sys.stdout = sys.stderr = CappedOutput()
            try:
                self._confinement.apply(descriptor, self._address_space, self._cpu_seconds)
            except OSError as error:
                channel.send(protocol.Ready(str(error)))
            else:
                channel.send(protocol.Ready())
                serve(channel, self._position)
        except MemoryError:
            os._exit(protocol.OUT_OF_MEMORY)
        finally:
            os._exit(1)


def main() -> None:
    ForkServer(msgspec.json.decode(sys.argv.pop(), type=protocol.Setup)).run()
