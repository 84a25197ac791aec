"""Proves a lab: its zip works in Gradescope's layout, and its checks name every mistake."""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from autograder.intake.files import on_disk
from autograder.judging.pool import grade_all
from autograder.judging.result import Result
from autograder.labs.build import Built
from autograder.labs.cases import wrong_source
from autograder.labs.rehearsal import executed, failures
from autograder.labs.samples import code_of, with_answers
from autograder.labs.tricks import tricks
from autograder.sandbox.worker.confinement import Guard
from autograder.wording import counted
from labkit.checking.declare import Mistake, Question


class Finding(NamedTuple):
    claim: str
    faults: list[str]


def verify(built: Built, archive: Path) -> Iterator[Finding]:
    current = archive.read_bytes() == built.autograder_zip()
    stale = [] if current else ["It differs. Run `neuronlab build`, then verify again."]
    yield Finding(f"{archive} is what the sources and settings give", stale)
    if not current:
        return
    total = sum(check.points for check in built.lab.checks)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        solution = start_on_gradescope(archive, built.alone(built.solution), folder / "solution")
        skeleton = start_on_gradescope(archive, built.alone(built.skeleton), folder / "skeleton")
        yield Finding(f"the solution scores {total:g}/{total:g}", _unless_all("passed", solution))
        yield Finding(f"the skeleton scores 0/{total:g}", _unless_all("not attempted", skeleton))
        yield _prove_mistakes(built, folder)
        yield _try_tricks(built, folder)
    # Last, since the kernel's client starts threads and grading forks.
    faults = list(failures(executed(built)))
    yield Finding(f"{archive.with_name('solution.ipynb')} runs in Jupyter, and draws", faults)


class Run(NamedTuple):
    process: subprocess.Popen[str]
    root: Path

    def results(self) -> dict[str, Any]:
        errors = self.process.communicate()[1]
        results = json.loads((self.root / "results" / "results.json").read_bytes())
        return results | {"errors": errors}


def start_on_gradescope(archive: Path, notebook: bytes, root: Path) -> Run:
    """Starts the zip's run_autograder. This Python takes the place of the one setup.sh makes."""
    with zipfile.ZipFile(archive) as contents:
        contents.extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "submission").mkdir()
    (root / "submission" / "submission.ipynb").write_bytes(notebook)
    python = root / "venv" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', "utf-8")
    python.chmod(0o755)
    command = ["bash", str(root / "run_autograder"), Guard.OPTIONAL.value]
    quiet, kept = subprocess.DEVNULL, subprocess.PIPE
    return Run(subprocess.Popen(command, stdout=quiet, stderr=kept, text=True), root)


def _unless_all(state: str, run: Run) -> list[str]:
    results = run.results()
    # A second line in the summary is a note, such as on a cell that failed.
    if results["extra_data"]["status"] != "graded" or "\n" in results["output"]:
        return [f"{results['output']}\n{results['errors']}".strip()]
    marked = [test for test in results["tests"] if "score" in test]
    if state == "passed":
        faulty = [test for test in marked if test["status"] != "passed"]
    else:
        faulty = [test for test in marked if test["score"] or test["status"] == "passed"]
    return [f"{test['name']}: {test['score']:g} points. {test['output']}" for test in faulty]


def _prove_mistakes(built: Built, folder: Path) -> Finding:
    lab = built.lab
    trials = [
        (question, mistake, wrong_source(question, snippet))
        for question in lab.declared.questions
        for mistake in question.mistakes
        for snippet in mistake.wrong
    ]
    notebooks = [with_answers(built.solution, lab.terms.names, [source]) for *_, source in trials]
    results = _grade(built, folder, ".ipynb", notebooks)
    faults = [
        f"{mistake.id} {fault}\n{source}"
        for index, (question, mistake, source) in enumerate(trials)
        if (fault := _fault(question, mistake, results[index]))
    ]
    mistakes = [mistake for question in lab.declared.questions for mistake in question.mistakes]
    faults += [f"{mistake.id} has no wrong code." for mistake in mistakes if not mistake.wrong]
    tried = f"{counted(len(mistakes), 'mistake')} in {counted(len(trials), 'form')}"
    return Finding(f"{tried}: each is caught, named and charged once", faults)


def _try_tricks(built: Built, folder: Path) -> Finding:
    tried = list(tricks(built.lab, _script(built.solution), _script(built.skeleton)))
    results = _grade(built, folder, ".py", [trick.script.encode() for trick in tried])
    faults = [
        f"{mark.id}: {trick.description} earns {mark.score:g} of {mark.max_score:g}. "
        "Add cases with other right values."
        for trick, result in zip(tried, results, strict=True)
        for mark in result.marks
        if mark.id in (check.id for check in trick.questions)
        and mark.score > trick.allowed * mark.max_score
    ]
    faults += [f"{result.cause}" for result in results if result.cause]
    count = sum(len(trick.questions) for trick in tried)
    return Finding(f"{count} constants and calls of other stubs do not pass for work", faults)


def _script(notebook: bytes) -> str:
    """Without the checks, at which the grader would remember the real answers."""
    return "\n# %%\n".join(code_of(notebook)).replace("grader.check(", "(")


def _grade(built: Built, folder: Path, suffix: str, submissions: list[bytes]) -> list[Result]:
    paths = [folder / f"{index}{suffix}" for index in range(len(submissions))]
    for path, content in zip(paths, submissions, strict=True):
        path.write_bytes(content)
    tasks = [[on_disk(path)] for path in paths]
    # With the marks withheld, each result also has what the public cases alone show.
    lab = replace(built.lab, settings=structs.replace(built.lab.settings, hidden_results="hidden"))
    results = dict(grade_all(lab, Guard.OPTIONAL, tasks))
    return [results[index].result for index in range(len(tasks))]


def _fault(question: Question, mistake: Mistake, result: Result) -> str:
    (mark,) = (mark for mark in result.marks if mark.id == question.id)
    if result.cause:
        return f"could not be graded: {result.cause}"
    if mark.right:
        return "is not caught: it passes every case."
    if also := [other.id for other in result.marks if other is not mark and not other.right]:
        return f"is charged again in {', '.join(also)}. Is {question.id} in their `needs`?"
    if mistake.untouched:
        earned = mark.attempted or mark.score > 0
        return "should read as not attempted, with no marks." if earned else ""
    if mark.mistake != mistake.id:
        return f"is named {mark.mistake or 'nothing'}: {mark.feedback}"
    if mark.public_mistake != mistake.id and not question.guessable:
        return f"is named {mark.public_mistake or 'nothing'} by the public cases alone."
    return ""
