"""Makes submissions, and drives the real command."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from textwrap import dedent

import nbclient
import nbformat
import pytest

from autograder.labs.prepare import declaration
from autograder.labs.samples import with_answers

ROOT = Path(__file__).resolve().parents[1]
COMMAND = Path(sys.executable).with_name("neuronlab")
FULL = 30
QUICK_LIMITS = "[limits]\nstatement_seconds = 0.5\nquestion_seconds = 0.5\n"


def run(command, cwd, expect=0, **options):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=900, **options
    )
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def neuronlab(*args, cwd, command=COMMAND, **options):
    done = run([command, *args], cwd, **options)
    assert "Traceback" not in done.stderr
    return done


def unavailable(reason):
    """CI sets the variable, so that it cannot pass by skipping."""
    if os.environ.get("NEURONLAB_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def edited(notebook, *answers, before=(), after=(), lab="neuron"):
    """The notebook with answers in place of its own, and with extra cells at either end."""
    answers = [dedent(answer).strip() for answer in answers]
    document = json.loads(with_answers(notebook, declaration(lab).names, answers))
    first, last = ([code_cell(source) for source in cells] for cells in (before, after))
    return json.dumps(document | {"cells": first + document["cells"] + last}, indent=1).encode()


def code_cell(source):
    empty = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": dedent(source).strip("\n")} | empty


def code_of(notebook):
    cells = json.loads(notebook)["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzip(archive, folder):
    with zipfile.ZipFile(archive) as contents:
        contents.extractall(folder)
    return folder


def write(folder, files):
    """A dictionary is a subfolder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if isinstance(content, dict):
            write(folder / name, content)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


class Results:
    """One results.json, which has to be strict JSON and add up."""

    def __init__(self, path):
        self.text = path.read_text("utf-8")
        self.json = json.loads(self.text, parse_constant=pytest.fail)
        self.score, self.summary = self.json["score"], self.json["output"]
        self.entries = {test["name"].split()[0]: test for test in self.json["tests"]}
        self.marks = {id: test for id, test in self.entries.items() if "score" in test}
        assert self.score == pytest.approx(sum(test["score"] for test in self.marks.values()))

    @property
    def lost(self):
        return [id for id, test in self.marks.items() if test["score"] < test["max_score"]]

    def output(self, question):
        return self.entries[question]["output"]

    def mistake(self, question):
        return self.marks[question]["extra_data"].get("mistake")


def grade_class(folder, files, *options, lab="neuron", settings=None, **keywords):
    """Results by submission name."""
    write(folder / "class", files)
    if settings:
        write(folder, {"neuronlab.toml": settings})
    neuronlab("grade", lab, "class", "--out", "out", *options, cwd=folder, **keywords)
    return read_results(folder / "out")


def read_results(out):
    return {path.parent.name: Results(path) for path in out.glob("*/results.json")}


def grade_each(factory, notebooks, **keywords):
    """Results by label. One run of the command serves a whole table of tests."""
    files = {f"{label}.ipynb": notebook for label, notebook in notebooks.items()}
    return grade_class(factory.mktemp("graded"), files, **keywords)


def execute(notebook, folder, **options):
    """Runs all cells in a real kernel. Returns each code cell's outputs."""
    document = nbformat.reads(notebook.decode(), as_version=4)
    resources = {"metadata": {"path": str(folder)}}
    nbclient.NotebookClient(document, resources=resources, **options).execute()
    return [cell.outputs for cell in document.cells if cell.cell_type == "code"]


def text_of(outputs):
    return "\n".join(
        output.get("text") or output.get("evalue") or output["data"]["text/plain"]
        for output in outputs
    )
