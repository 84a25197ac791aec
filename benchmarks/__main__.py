"""Speed and memory, side by side with stock otter: python -m benchmarks [LAB, PART or ROUNDS]..."""

import compileall
import csv
import json
import os
import shutil
import statistics
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from autograder.judging.pool import available_cores
from autograder.labs.build import build
from autograder.labs.folders import bundled
from autograder.labs.prepare import prepare
from autograder.labs.rehearsal import executed
from autograder.labs.scaffold import EXAMPLE
from autograder.settings import Settings
from benchmarks import classes, stock
from benchmarks.measure import NEURONLAB, Command, busy, seconds, seconds_and_megabytes

STOCK_SAMPLE = 30  # one of each mix of mistakes, imports and plots

LABS = bundled() | {EXAMPLE.name: EXAMPLE}  # the example is the one lab that uses pandas


class Bench:
    def __init__(self, lab: str, folder: Path, rounds: int) -> None:
        self.lab, self.folder, self.rounds = lab, folder / lab, rounds
        self.folder.mkdir()
        self.built = build(prepare(LABS[lab], Settings()))
        self.worked = executed(self.built)
        self.archive = stock.generate(self.built, self.folder / "stock")

    def new_class(self, size: int) -> Path:
        shutil.rmtree(self.folder / "class", ignore_errors=True)
        return classes.write_class(self.built, self.worked, self.folder / "class", size)

    def grade(self, path: Path, *options: str | int) -> Command:
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        return [NEURONLAB, "grade", LABS[self.lab], path, "--out", self.folder / "out", *options]

    def results(self) -> dict[str, bytes]:
        return {p.parent.name: p.read_bytes() for p in self.folder.glob("out/*/results.json")}

    def one(self) -> None:
        (notebook,) = self.new_class(1).iterdir()
        plot = classes.EXTRA_PLOTS[1].format(number=0)
        notebook.write_bytes(classes.with_cells(notebook.read_bytes(), [plot]))
        ours = seconds(self.grade(notebook), self.folder, 5)
        _, memory = seconds_and_megabytes(self.grade(notebook), self.folder, 0.02)
        times = []
        for _ in range(3):
            start = time.perf_counter()
            score = stock.score(self.archive, notebook)
            times.append(time.perf_counter() - start)
        assert score == json.loads(self.results()[notebook.stem])["score"], "the baseline is broken"
        theirs = statistics.median(times)
        self.say(f"one: {ours:.2f} s, {memory:.0f} MB; otter {theirs:.1f} s; {theirs / ours:.1f}x")

    def thousand(self) -> None:
        """The two take turns, since a machine's speed drifts."""
        folder, ratios = self.new_class(1000), []
        for _ in range(self.rounds):
            ours = 1000 / seconds(self.grade(folder), self.folder)
            theirs = stock.rate(self.archive, sorted(folder.iterdir())[:STOCK_SAMPLE])
            ratios.append(ours / theirs)
            self.say(f"1,000: {1000 / ours:.1f} s; otter {theirs:.3f}/s; {ours / theirs:.0f}x")
        self.say(f"  median {statistics.median(ratios):.0f}x")

    def scale(self) -> None:
        for size in (1000, 10_000):
            took, memory = seconds_and_megabytes(self.grade(self.new_class(size)), self.folder, 0.5)
            self.say(f"{size:,}: {took:.1f} s, {memory:.0f} MB")

    def trouble(self) -> None:
        folder = self.new_class(1000)
        seconds(self.grade(folder, "--jobs", 1), self.folder)
        clean, spoilt = self.results(), classes.spoil(folder)
        for jobs, rivals in ((available_cores(), 0), (7, 2 * available_cores())):
            with busy(rivals):
                took = seconds(self.grade(folder, "--jobs", jobs), self.folder)
            with (self.folder / "out" / "gradebook.csv").open(encoding="utf-8-sig") as gradebook:
                rows = len(list(csv.DictReader(gradebook)))
            changed = {name for name, text in self.results().items() if text != clean[name]}
            self.say(
                f"5% trouble, {jobs} jobs, {rivals} busy processes: {took:.0f} s, {rows} rows, "
                f"{len(changed - spoilt)} other results changed"
            )

    def say(self, line: str) -> None:
        print(f"{self.lab:11}{line}", flush=True)


def main(words: list[str]) -> None:
    """Each word is a lab, a part or a number of rounds. With no lab or no part, all of them run."""
    rounds = next((int(word) for word in words if word.isdigit()), 3)
    every_part = ["one", "thousand", "scale", "trouble"]
    if unknown := set(words) - {*every_part, *LABS, str(rounds)}:
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join([*every_part, *LABS])}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for stock otter too
    compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)
    for lab in [word for word in words if word in LABS] or LABS:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(lab, Path(folder), rounds)
            for part in [word for word in words if word in every_part] or every_part:
                getattr(bench, part)()


main(sys.argv[1:])
