"""Makes submissions, and drives the command. Only this file reaches into the engine."""

import ast
import fcntl
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path
from textwrap import dedent

import nbclient
import nbformat
import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.labs.cases import wrong_source
from autograder.labs.folders import bundled
from autograder.labs.prepare import prepare
from autograder.labs.samples import with_answers
from autograder.settings import Settings
from labkit.attempt import attempt
from labkit.checking.wording import feedback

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


def neuronlab(*args, cwd, command=None, expect=0, **options):
    """Runs in this process, unless a command or an option for its process is given."""
    if command or options:
        done = run([command or COMMAND, *args], cwd, expect, **options)
    else:
        done = _in_this_process(args, cwd)
        assert done.exit_code == expect, done.output
    assert "Traceback" not in done.stderr
    return done


def _in_this_process(args, cwd):
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(cwd)
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # as the command does, but undone afterwards
        try:
            return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
        finally:
            signal.signal(signal.SIGTERM, handler)


def once(folder, make):
    """The folder, made by the first process that asks for it while the others wait."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    made = Path(f"{folder}.made")
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not made.exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            made.touch()
    return folder


def lab_names():
    return list(bundled())


@cache
def _prepared(lab):
    return prepare(bundled()[lab], Settings())


def declaration(lab):
    return _prepared(lab).declared


def checks_of(lab):
    return [_prepared(lab).explaining(check.id) for check in _prepared(lab).checks]


def wrong_answers(question):
    """The source of each declared mistake that is valid Python."""
    snippets = (snippet for mistake in question.mistakes for snippet in mistake.wrong)
    return list(filter(_is_python, (wrong_source(question, one) for one in snippets)))


def _is_python(source):
    try:
        return bool(ast.parse(source))
    except SyntaxError:
        return False


def verdict_on(check, namespace):
    """Whether the answer is right, and what its student is told if it is not."""
    verdict = attempt(check, namespace)
    return verdict.right, str(feedback(check, verdict)) if verdict.failure else ""


def is_picture(source):
    return source.startswith("plots.")


def solution_of(dist, lab):
    return (dist / lab / "solution.ipynb").read_bytes()


def namespace_of(notebook, lab):
    """The notebook's answers, functions and imports, without its checks and pictures."""
    namespace, names = {}, set(declaration(lab).names)
    for node in ast.parse("\n".join(code_of(notebook))).body:
        if isinstance(node, ast.Assign):
            wanted = any(getattr(target, "id", "") in names for target in node.targets)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            wanted = not re.search(r"\bplots\b", ast.unparse(node))
        else:
            wanted = isinstance(node, ast.FunctionDef)
        if wanted:
            exec(compile(ast.Module([node], []), "<cell>", "exec"), namespace)
    return namespace


def unavailable(reason):
    """CI sets the variable, so that it cannot pass by skipping."""
    if os.environ.get("NEURONLAB_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def edited(notebook, *answers, before=(), after=(), lab="neuron"):
    """The notebook with answers in place of its own, and with extra cells at either end."""
    answers = [dedent(answer).strip() for answer in answers]
    if any("xor_explanation" in source for source in (*answers, *before, *after)):
        notebook = with_explanation(notebook, code_cell("xor_explanation = ..."))
    document = json.loads(with_answers(notebook, declaration(lab).names, answers))
    first, last = ([code_cell(source) for source in cells] for cells in (before, after))
    return json.dumps(document | {"cells": first + document["cells"] + last}, indent=1).encode()


def with_explanation(notebook, *cells):
    """With these in place of the written answer's cell. As a variable, it reports from a worker."""
    document = json.loads(notebook)
    for index, cell in enumerate(document["cells"]):
        if "".join(cell["source"]).startswith("**Your answer (xor_explanation)"):
            document["cells"][index : index + 1] = cells
            break
    return json.dumps(document, indent=1).encode()


def text_cell(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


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


def assert_passes_and_draws(notebook, folder):
    checks = pictures = 0
    for source, shown in zip(code_of(notebook), execute(notebook, folder), strict=True):
        assert all(output.get("name") != "stderr" for output in shown), text_of(shown)
        if source.startswith("grader.check"):
            assert re.match(r"[\w ]+: passed\b", text_of(shown)), text_of(shown)
            checks += 1
        if is_picture(source):
            assert "image/png" in shown[-1].get("data", {}), text_of(shown)
            pictures += 1
    assert checks and pictures
