"""Time and memory of a command, with all the processes that it starts."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

Command = list[str | Path | int]

TOOLS = Path(sys.executable).parent
NEURONLAB = TOOLS / "neuronlab"


def seconds(command: Command, cwd: Path, repeats: int = 1) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
    return statistics.median(times)


def seconds_and_megabytes(command: Command, cwd: Path, interval: float) -> tuple[float, float]:
    """Memory is the peak sum of proportional set sizes, which count a shared page once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(map(_memory, [process, *process.children(recursive=True)])))
        time.sleep(interval)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, peak / 2**20


@contextmanager
def busy(count: int) -> Iterator[None]:
    """Beside so many processes that take all the CPU that they can get."""
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def _memory(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss
    except psutil.Error:  # a worker lives for some milliseconds
        return 0
