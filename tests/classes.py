"""Small downloads, and what a results folder says about them."""

import csv
import html
import io
import json
import re
import zipfile

import openpyxl

from support import code_cell, neuronlab, write

MODEL = "def model(X, W, b):\n    return 1 / (1 + np.exp(-(X @ W + b)))"  # 3 points
UPDATE = "def update(dW, db, W, b, rate):\n    return W - rate * dW, b - rate * db"  # 2 points
WRONG_MODEL = "def model(X, W, b):\n    return 'no idea'"


def notebook(*sources):
    cells = [code_cell(source) for source in ("import numpy as np", *sources)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


TWO, THREE, FIVE = notebook(UPDATE), notebook(MODEL), notebook(MODEL, UPDATE)
CANVAS = {"one_101_9001_neuron.ipynb": THREE, "two_102_9002_neuron.ipynb": TWO}


def export(*submissions):
    """From (number, day in February, names, notebook). A student's id is their name in capitals."""
    files, lines = {}, []
    for number, day, names, work in submissions:
        files[f"submission_{number}/neuron.ipynb"] = work
        lines += [f"submission_{number}:", "  :submitters:"]
        for name in names.split():
            lines += [f"  - :name: {name}", f"    :sid: {name.upper()}1"]
            lines.append(f"    :email: {name}@example.edu")
        lines.append(f"  :created_at: 2027-02-{day:02} 12:00:00.000000000 Z")
    return files | {"submission_metadata.yml": "\n".join(lines) + "\n"}


class Course:
    """An instructor's working folder, with the results in out/."""

    def __init__(self, home):
        self.home, self.out, self._downloads = home, home / "out", 0

    def download(self, files):
        self._downloads += 1
        return write(self.home / f"download{self._downloads}", files)

    def run(self, *args, **options):
        return neuronlab(*args, cwd=self.home, **options).output

    def grade(self, files, *args, lab="neuron", **options):
        return self.run("grade", lab, self.download(files), "--out", "out", *args, **options)

    def grade_file(self, name, work, *args, **options):
        path = self.download({name: work}) / name
        return self.run("grade", "neuron", path, "--out", "out", *args, **options)

    def report(self, **options):
        return self.run("report", "out", **options)

    def set(self, settings):
        write(self.home, {"neuronlab.toml": settings})

    def mark(self, *rows):
        write(self.out, {"marks.csv": "\n".join(["submission,question,points,comment", *rows, ""])})

    def files(self):
        paths = (path for path in self.out.rglob("*") if path.is_file())
        return {str(path.relative_to(self.out)): path.read_bytes() for path in paths}

    def sheet(self, name):
        text = (self.out / name).read_text("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    def row(self, name):
        (row,) = (row for row in self.sheet("gradebook.csv") if row["name"] == name)
        return row

    def page(self, folder):
        return html.unescape((self.out / folder / "feedback.html").read_text("utf-8"))

    def returned(self):
        """The text of each notebook in the zip, by its name."""
        if not (self.out / "canvas-feedback.zip").exists():
            return {}
        with zipfile.ZipFile(self.out / "canvas-feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def totals(self):
        """By name, once every output has been found to agree. None where there is no mark."""
        rows = self.sheet("gradebook.csv")
        totals = {row["name"]: float(row["total"]) if row["total"] else None for row in rows}
        assert len(totals) == len(rows)
        header, *cells = openpyxl.load_workbook(self.out / "gradebook.xlsx").active.values
        assert {row[0]: row[header.index("total")] or 0 for row in cells} == {
            name: total or 0 for name, total in totals.items()
        }
        folders = {path.parent.name for path in self.out.glob("*/results.json")}
        assert folders == {row["submission"] for row in rows}
        for folder in folders:
            members = [row["name"] for row in rows if row["submission"] == folder]
            page, total = self.page(folder), totals[members[0]]
            assert f"<b>{', '.join(members)}</b>" in page
            shown = re.search(r"<h1>.*: ([\d.]+) / ", page)
            assert (shown and float(shown[1])) == total
            score = json.loads((self.out / folder / "results.json").read_bytes())["score"]
            assert total in (score, None)
        if (self.out / "canvas.csv").exists():
            by_id = {row["id"]: float(row["total"]) for row in rows if row["id"] and row["total"]}
            canvas = self.sheet("canvas.csv")[1:]
            assert {row["ID"]: float([*row.values()][-1]) for row in canvas} == by_id
            for name, text in self.returned().items():
                assert f"Feedback: {by_id[re.search(r'_([0-9]+)_', name)[1]]:g} / " in text
        return totals
