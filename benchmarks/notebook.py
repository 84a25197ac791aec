"""What a student waits for in a real kernel: python -m benchmarks.notebook [SEED] [LAB]..."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from jupyter_client.manager import start_new_kernel

from autograder.labs.build import Built, build
from autograder.labs.folders import bundled
from autograder.labs.lesson import CHECK_CALL
from autograder.labs.prepare import prepare
from autograder.labs.samples import code_of, common_mistake, with_answers
from autograder.settings import Settings
from benchmarks.classes import with_slip

WRONG_ANSWERS = 25  # of each kind, for each lab
HISTORIES = {"usual": 1, "tenfold": 10}  # how often each of the lab's cells is run

Run = Callable[[str], tuple[float, str]]  # a cell's wall time, and what it shows


@contextmanager
def kernel(folder: str) -> Iterator[Run]:
    environment = os.environ | {"XDG_CACHE_HOME": folder}  # so that the kit has to be unpacked
    manager, client = start_new_kernel(cwd=folder, env=environment, stderr=subprocess.DEVNULL)

    def run(source: str) -> tuple[float, str]:
        shown: list[Any] = []
        start = time.perf_counter()
        client.execute_interactive(source, stop_on_error=False, output_hook=shown.append)
        texts = (message["content"].get("data", {}).get("text/plain", "") for message in shown)
        return time.perf_counter() - start, "".join(texts)

    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def wrong_cells(built: Built, draw: random.Random) -> dict[str, list[tuple[str, str]]]:
    """For each cell of the solution, the kind and the source of its wrong versions."""
    lab, solution, found = built.lab.declared, built.solution, defaultdict(list)
    for _ in range(WRONG_ANSWERS):
        for kind, notebook in (
            ("declared mistake", with_answers(solution, lab.names, [common_mistake(lab, draw)])),
            ("undeclared slip", with_slip(solution, lab, draw)),
        ):
            for right, wrong in zip(code_of(solution), code_of(notebook), strict=True):
                if wrong != right:
                    found[right].append((kind, wrong))
    return found


def waits(built: Built, run: Run, runs: int, draw: random.Random) -> Iterator[tuple[str, float]]:
    """Works through the lab, with each question's right and wrong answers in a random order."""
    yield "first cell", run(code_of(built.alone(built.skeleton))[0])[0]
    wrong, answer, checked = wrong_cells(built, draw), "", set[str]()
    for cell in code_of(built.solution)[1:]:
        if not CHECK_CALL.match(cell):
            answer = cell if "SOLUTION" in cell else answer
            for edit in range(1 if cell.startswith("plots.") else runs):
                seconds, _ = run(f"{cell}\n# {edit}")
            if cell.startswith("grader.check_all"):
                yield "check_all", seconds
            continue
        attempts = [("right answer", answer)] * 2 + wrong[answer]
        for kind, source in draw.sample(attempts, len(attempts)):
            run(source)
            seconds, shown = run(cell)
            if (": passed" in shown) == (source == answer):  # a slip may leave an answer right
                yield kind, seconds
            else:
                assert source != answer, shown
            if cell not in checked:
                yield "first of a question" if checked else "first of a kernel", seconds
            checked.add(cell)
        run(answer)


def main(words: list[str]) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    draw = random.Random(next((int(word) for word in words if word.isdigit()), 0))
    times = defaultdict(list)
    for lab in [word for word in words if not word.isdigit()] or bundled():
        built = build(prepare(bundled()[lab], Settings()))
        for history, runs in HISTORIES.items():
            with tempfile.TemporaryDirectory() as folder, kernel(folder) as run:
                for kind, seconds in waits(built, run, runs, draw):
                    times[kind, history].append((1000 * seconds, lab))
    print(f"{'Wall ms':21}history  count  median  95th  slowest")
    for (kind, history), each in sorted(times.items(), key=lambda item: item[0][0]):
        median, high = np.percentile([one for one, _ in each], [50, 95])
        slowest = "{:9.0f} ({})".format(*max(each))
        print(f"{kind:21}{history:7}{len(each):7}{median:8.0f}{high:6.0f}{slowest}")


if __name__ == "__main__":
    main(sys.argv[1:])
