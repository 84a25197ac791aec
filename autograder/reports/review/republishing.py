"""Keeps the sheets and pages in step with marks.csv. A process does the work, so no page waits."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from autograder.disk import locked
from autograder.errors import Problem
from autograder.marks.folder import LOCK, ResultsFolder
from autograder.marks.given import FILE_NAME
from autograder.reports.publishing import publish
from autograder.reports.review.desk import stamp

PAUSE_SECONDS = 1


class Republisher(threading.Thread):
    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        super().__init__(daemon=True)
        self._path, self._say, self._finishing = path.resolve(), say, threading.Event()
        self._tried: object = "never"
        self._told: list[str] = []
        self.failure = ""

    def notices(self) -> list[str]:
        return [*self._told, self.failure] if self.failure else self._told

    def run(self) -> None:
        while not self._finishing.wait(PAUSE_SECONDS):
            self._catch_up()

    def finish(self) -> None:
        self._finishing.set()
        self.join()
        self._catch_up(retry=bool(self.failure))

    def _catch_up(self, retry: bool = False) -> None:
        if (marks := stamp(self._path / FILE_NAME)) == self._tried and not retry:
            return
        self._tried = marks
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", __name__, self._path],
            cwd=Path(__file__).parents[3],  # -m imports from here, so no student's folder will do
            start_new_session=True,  # Ctrl-C is for the server, which then waits for this
            capture_output=True,
            encoding="utf-8",
        )
        cause = done.stderr.strip()
        self.failure = f"The sheets and pages are out of date. {cause}" if done.returncode else ""
        for notice in done.stdout.splitlines():
            self._told.append(notice)
            self._say(notice)


def _republish(path: Path) -> None:
    """The first lock keeps `grade` out and lets marks be saved. The other is for a second page."""
    with locked(path / LOCK, shared=True), locked(path / ".publishing.lock"):
        if folder := ResultsFolder.read(path):
            for notice in publish(folder, current=())[1]:
                print(notice)


if __name__ == "__main__":
    os.nice(10)
    try:
        _republish(Path(sys.argv[1]))
    except (Problem, OSError) as problem:
        sys.exit(str(problem))
