"""Waits on a results folder, for `report` and `review`: python -m benchmarks.results [SIZE...]"""

import html
import http.client
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urljoin, urlsplit

import msgspec

from autograder.intake.downloads import Student
from autograder.labs.build import build
from autograder.labs.folders import bundled
from autograder.labs.prepare import prepare
from autograder.marks.folder import ResultsFolder
from autograder.marks.given import Given
from autograder.settings import FILE_NAME, Settings
from benchmarks import classes
from benchmarks.measure import NEURONLAB, Command, seconds, seconds_and_megabytes

LAB, WRITTEN = "neuron", "xor_explanation"
GRADED, REQUESTS = 30, 15


def on_canvas(number: int) -> tuple[Student, str]:
    student = Student(f"student{number:05}", str(100_000 + number))
    return student, f"{student.name}_{student.id}_{900_000 + number}_{LAB}.ipynb"


def graded_class(home: Path) -> ResultsFolder:
    """A Canvas download, since that has the most to write."""
    built = build(prepare(bundled()[LAB], Settings()))
    download = classes.write_class(built, built.solution, home / "class", GRADED)
    for number, path in enumerate(sorted(download.iterdir())):
        path.rename(download / on_canvas(number)[1])
    (home / FILE_NAME).write_text(f"[points.{LAB}]\n{WRITTEN} = 2\n")
    seconds([NEURONLAB, "grade", LAB, download, "--out", "graded"], home)
    folder = ResultsFolder.read(home / "graded")
    assert folder
    return folder


def multiply(graded: ResultsFolder, out: Path, size: int) -> None:
    """Each copy has a student and a written answer of its own. Half of those are marked."""
    out.mkdir()
    folder, draw = ResultsFolder(out, graded.lab, {}), random.Random(size)
    originals = [(record, graded.cells(name)) for name, record in graded.records.items()]
    words = re.findall("[a-z]+", " ".join(graded.lab.handed_out))
    for number in range(size):
        (record, cells), (student, name) = originals[number % GRADED], on_canvas(number)
        result = replace(record.result, written={WRITTEN: " ".join(draw.choices(words, k=40))})
        copy = msgspec.structs.replace(
            record, students=[student], result=result, download_name=name
        )
        folder.add(f"{student.name}_{student.id}", copy, cells, {})
    folder.save()
    folder.give({name: {WRITTEN: Given(1, "Name a remedy.")} for name in [*folder.records][1::2]})


class Browser:
    def __init__(self, address: str) -> None:
        self.url = urlsplit(address)
        self.times: dict[str, list[float]] = defaultdict(list)

    def ask(self, kind: str, path: str, form: dict[str, str] | None = None) -> str:
        """The page, or else where it leads."""
        start, connection = time.perf_counter(), http.client.HTTPConnection(self.url.netloc)
        headers = {
            "Origin": f"http://{self.url.netloc}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        body = urlencode(form) if form else None
        connection.request("POST" if form else "GET", urljoin(self.url.path, path), body, headers)
        with connection.getresponse() as response:
            page = response.read().decode()
        self.times[kind].append(time.perf_counter() - start)
        assert response.status == (303 if form else 200), page
        return response.getheader("Location") or page

    def mark(self) -> None:
        """One of each page, and then a mark for the next written answer."""
        home = self.ask("the list", "")
        answer, group, submission = (
            html.unescape(re.findall(rf'href="(task\?key={kind}/[^"]*)"', home)[0])
            for kind in ("answer", "group", "submission")
        )
        self.ask("the largest group", group)
        self.ask("a whole submission", submission)
        (seal,) = re.findall(r'name="seal" value="(\w+)"', self.ask("a written answer", answer))
        form = {"seal": seal, f"points-{WRITTEN}": "2", f"comment-{WRITTEN}": "Good."}
        self.ask("the page after a save", self.ask("a save", answer, form))


def figures(home: Path, out: Path) -> Iterator[tuple[str, str]]:
    report: Command = [NEURONLAB, "report", out]
    late: Command = [NEURONLAB, "grade", LAB, home / "class" / on_canvas(0)[1], "--out", out]
    _, memory = seconds_and_megabytes(report, home, 0.1)  # writes the copies' pages
    yield "report", f"{seconds(report, home):.2f} s, {memory:.0f} MB"
    yield "index.html", f"{(out / 'index.html').stat().st_size / 1000:,.0f} kB"
    yield "one late file", f"{seconds(late, home):.2f} s"
    start = time.perf_counter()
    with subprocess.Popen([NEURONLAB, "review", out], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            browser = Browser(server.stdout.readline().split()[-1])
            browser.ask("the list", "")
            yield "review, until its first page", f"{time.perf_counter() - start:.2f} s"
            for _ in range(REQUESTS):
                browser.mark()
                time.sleep(0.2)  # so that the sheets are being rewritten meanwhile
            seconds(late, home)
            browser.ask("the list after a regrade", "")
        finally:
            server.terminate()
    for kind, times in browser.times.items():
        slowest = f", slowest {1000 * max(times):.0f}" if times[1:] else ""
        yield kind, f"{1000 * median(times):.0f} ms{slowest}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        graded = graded_class(home)
        for size in list(map(int, sys.argv[1:])) or [GRADED, 1000, 10_000]:
            multiply(graded, home / str(size), size)
            for what, figure in figures(home, home / str(size)):
                print(f"{size:6,}  {what:30}{figure}", flush=True)
