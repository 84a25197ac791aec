"""Makes a lab's student notebook, its two zips and its solution."""

import io
import json
import re
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import msgspec
import nbformat
import otter.assign
from otter.assign.utils import AssignNotebookFormatException

import autograder
import labkit
import neuronlib
from autograder.errors import Problem
from autograder.intake.files import write_whole
from autograder.intake.notebooks import definitions
from autograder.labs.otter_tests import otter_test
from autograder.labs.prepare import HOME, PreparedLab
from autograder.settings import FILE_NAME

TEMPLATES = Path(__file__).parents[1] / "templates"

Contents = dict[str, bytes]

_ASSIGN_CONFIG = """\
# ASSIGNMENT CONFIG
init_cell: false
export_cell: false
generate: false
run_tests: false
strip_solutions_from_all_cells: true
suppress_no_tests_warning: true
"""
_OTTER_CONFIG = {"plugins": ["autograder.otter_plugin.JudgePlugin"], "print_summary": False}


@dataclass(frozen=True)
class Built:
    lab: PreparedLab
    solution: bytes
    skeleton: bytes

    def generated(self) -> Contents:
        """This lab's files under assignments/."""
        name = self.lab.name
        checks = {
            f"checks/{name}/{c.id}.py": otter_test(c, False).encode() for c in self.lab.checks
        }
        return {f"{name}.ipynb": self.skeleton} | checks

    def student_zip(self) -> bytes:
        extras = self._filled_in(TEMPLATES / "student")
        return zipped(self.generated() | _package(labkit.__path__[0]) | extras)

    def autograder_zip(self) -> bytes:
        lab = self.lab
        points = {lab.name: {check.id: check.points for check in lab.checks}}
        settings = msgspec.structs.replace(lab.settings, points=points)
        return zipped(
            self._filled_in(TEMPLATES / "gradescope")
            | {f"tests/{check.id}.py": otter_test(check, True).encode() for check in lab.checks}
            | _package(autograder.__path__[0])
            | _package(labkit.__path__[0])
            | _package(neuronlib.__path__[0])
            | _package(HOME, "*.py")
            | _package(HOME, f"{lab.name}/**/*.py")
            | {
                "solution.ipynb": self.solution,
                "otter_config.json": json.dumps(_OTTER_CONFIG).encode(),
                FILE_NAME: msgspec.toml.encode(settings),
            }
        )

    def _filled_in(self, folder: Path) -> Contents:
        """The templates, with the lab's packages in the guide and in the requirements."""
        files = {path.name: path.read_text("utf-8") for path in folder.iterdir()}
        files["requirements.txt"] += "".join(f"{one}\n" for one in self.lab.declared.packages)
        listed = " and ".join(self.lab.checks[0].lab.packages)
        return {name: text.replace("{packages}", listed).encode() for name, text in files.items()}

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / "autograder.zip", self.autograder_zip())
        write_whole(folder / "student.zip", self.student_zip())
        write_whole(folder / "solution.ipynb", self.solution)

    def refresh(self, assignments: Path) -> None:
        generated = self.generated()
        for path in assignments.glob(f"checks/{self.lab.name}/*.py"):
            if path.relative_to(assignments).as_posix() not in generated:
                path.unlink()
        for name, content in generated.items():
            (assignments / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(assignments / name, content)


def build(lab: PreparedLab) -> Built:
    """Runs `otter assign` on the lab's master notebook."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        master = folder / lab.master.name
        master.write_text(json.dumps(_for_otter(lab)))
        try:
            otter.assign.main(str(master), str(folder / "out"), no_pdfs=True, no_run_tests=True)
        except (AssertionError, AssignNotebookFormatException) as error:
            raise Problem(f"otter assign refused {lab.master}: {error}") from None
        solution, skeleton = (
            (folder / "out" / view / master.name).read_text("utf-8").encode()
            for view in ("autograder", "student")
        )
    _check_stubs(lab, solution, skeleton)
    return Built(lab, solution, skeleton)


def zipped(contents: Contents) -> bytes:
    """The same bytes for the same contents: fixed order, dates and modes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(contents.items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the modes count wherever this is built
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content)  # stored, since zlib's versions compress differently
    return buffer.getvalue()


def _for_otter(lab: PreparedLab) -> dict[str, object]:
    """The master without whatever saving it in Jupyter adds, and with the shared cells."""
    try:
        cells = nbformat.read(lab.master, as_version=4).cells
    except (OSError, ValueError) as error:
        raise Problem(f"The master notebook {lab.master} cannot be read: {error}") from None
    sources = [[cell.cell_type, cell.source] for cell in cells if cell.source.strip()]
    first_code = next((pair for pair in sources if pair[0] == "code"), ["", ""])
    first_code[1] = (TEMPLATES / "setup_cell.txt").read_text("utf-8") + first_code[1]
    ending = [["markdown", (TEMPLATES / "last_cell.md").read_text("utf-8").strip()]]
    sources = [["raw", _ASSIGN_CONFIG], *sources, *ending, ["code", "grader.check_all()"]]
    unrun: dict[str, object] = {"outputs": [], "execution_count": None}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": [
            {"cell_type": kind, "source": source, "metadata": {}}
            | (unrun if kind == "code" else {})
            for kind, source in sources
        ],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        # From 4.5 on, cells have ids, which otter draws at random.
        "nbformat": 4,
        "nbformat_minor": 4,
    }


def _check_stubs(lab: PreparedLab, solution: bytes, skeleton: bytes) -> None:
    """A forgotten marker would hand the answer to the whole class."""
    answers, stubs = (
        "\n".join("".join(c["source"]) for c in json.loads(nb)["cells"] if c["cell_type"] == "code")
        for nb in (solution, skeleton)
    )
    for check in lab.checks:
        if not re.search(rf"""grader\.check\(["']{check.id}["']\)""", stubs):
            raise Problem(f'{lab.master} has no cell grader.check("{check.id}").')
    for name in lab.names:
        if not definitions(answers, name):
            raise Problem(f"{lab.master} does not define {name}, which a question asks for.")
        if definitions(answers, name) == definitions(stubs, name):
            raise Problem(
                f"{name} in {lab.master} has no SOLUTION marker, so students would get it."
            )


def _package(folder: str | Path, pattern: str = "**/*.py") -> Contents:
    home = Path(folder)
    return {
        path.relative_to(home.parent).as_posix(): path.read_bytes()
        for path in home.glob(pattern)
        if not any(part.startswith(".") for part in path.relative_to(home).parts)
    }
