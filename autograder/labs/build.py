"""Makes a lab's one-file notebook, its two zips and its solution."""

import json
import re
import sys
import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

import labkit
from autograder.answer_cells import answer_cell
from autograder.disk import write_whole
from autograder.errors import Problem
from autograder.labs import handouts
from autograder.labs.folders import BUNDLED, ENGINE_HOME, course_home
from autograder.labs.handouts import PLOTS, Contents
from autograder.labs.lesson import CLOSING, lesson
from autograder.labs.master import Cell
from autograder.labs.otter_tests import otter_test
from autograder.labs.packages import import_names, installed_in, with_dependencies
from autograder.labs.packing import TEMPLATES, kit_code, set_up_cell, template, with_kit, zipped
from autograder.labs.prepare import PreparedLab
from autograder.settings import FILE_NAME
from labkit.importing import import_otter
from labkit.starting import HANDOUTS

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
_OPENS_LAB = re.compile(r"(?m)^(from labkit import open_lab|grader = open_lab\(.*\))\s*?(\n|\Z)")
_CHECKS = re.compile(r"(?m)^grader\.check\w*\([^()\n]*\)$")
# In a fresh kernel none of our code is there to speak, but the traceback quotes this line.
_IF_FORGOTTEN = "  # NameError? Run the cells above first."


@dataclass(frozen=True)
class Built:
    """The two notebooks find labkit beside them. `alone` packs it in."""

    lab: PreparedLab
    solution: bytes
    skeleton: bytes

    def alone(self, notebook: bytes) -> bytes:
        return with_kit(notebook, self.lab.name, self._kit_code)

    def student_zip(self) -> bytes:
        """With the kit unpacked as well, for notebooks that do not carry it."""
        notebook = {f"{self.lab.name}.ipynb": self.alone(self.skeleton)}
        return zipped(self._kit | self._filled_in(TEMPLATES / "student") | notebook | self._data())

    def autograder_zip(self) -> bytes:
        lab, name = self.lab, self.lab.name
        points = {name: {check.id: check.points for check in lab.checks}}
        points[name] |= {one.id: one.points for one in lab.written}
        settings = msgspec.structs.replace(
            lab.settings, points=points, labs={name: lab.settings.of(name)}
        )
        own = handouts.for_the_grader(lab.folder) | lab.handouts
        own[f"{name}.ipynb"] = json.dumps(_notebook(lab.master.cells), indent=1).encode()
        return zipped(
            self._filled_in(TEMPLATES / "gradescope")
            | {
                f"tests/{check.id}.py": otter_test(lab.explaining(check.id), True).encode()
                for check in lab.checks
            }
            | _package(ENGINE_HOME, "autograder")
            | _package(labkit.HOME, "labkit")
            | _shared_code(lab, own)
            | {f"{BUNDLED}/{name}/{path}": content for path, content in own.items()}
            | {
                "solution.ipynb": self.alone(self.solution),
                "otter_config.json": json.dumps(_OTTER_CONFIG).encode(),
                FILE_NAME: msgspec.toml.encode(settings),
            }
        )

    def write(self, folder: Path) -> list[str]:
        files = {
            f"{self.lab.name}.ipynb": self.alone(self.skeleton),
            "student.zip": self.student_zip(),
            "autograder.zip": self.autograder_zip(),
            "solution.ipynb": self.alone(self.solution),
        }
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_whole(folder / name, content)
        return list(files)

    def refresh(self, assignments: Path) -> None:
        generated = {f"{self.lab.name}.ipynb": self.skeleton} | self._generated | self._data()
        for path in assignments.glob(f"checks/{self.lab.name}/*.py"):
            if path.relative_to(assignments).as_posix() not in generated:
                path.unlink()
        for name, content in generated.items():
            (assignments / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(assignments / name, content)

    @cached_property
    def _generated(self) -> Contents:
        """What the notebook finds beside labkit. Several labs can share one folder."""
        lab = self.lab
        files = {
            f"checks/{lab.name}/{c.id}.py": otter_test(lab.explaining(c.id), False).encode()
            for c in lab.checks
        }
        if PLOTS in lab.handouts:
            files[f"pictures/{_plots_module(lab)}.py"] = lab.handouts[PLOTS]
        return files

    @cached_property
    def _kit(self) -> Contents:
        return _package(labkit.HOME, "labkit") | self._generated

    def _data(self) -> Contents:
        return {name: data for name, data in self.lab.handouts.items() if name != PLOTS}

    @cached_property
    def _kit_code(self) -> str:
        data = {f"{HANDOUTS}/{name}": content for name, content in self._data().items()}
        # One of the names that a package provides is enough to tell that it is there.
        packages = {import_names([one])[-1]: one for one in self.lab.declared.packages}
        return kit_code(self._kit | data, packages)

    def _filled_in(self, folder: Path) -> Contents:
        """The templates, with the lab's packages in the guide and in the requirements."""
        files = {path.name: path.read_text("utf-8") for path in folder.iterdir()}
        files["requirements.txt"] += "".join(f"{one}\n" for one in self.lab.declared.packages)
        listed = ", ".join(self.lab.terms.packages)
        return {name: text.replace("{packages}", listed).encode() for name, text in files.items()}


def build(lab: PreparedLab) -> Built:
    """Runs `otter assign` on the lab's lesson."""
    import_otter()
    import otter.assign
    from otter.assign.utils import AssignNotebookFormatException

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        master = folder / "master.ipynb"
        master.write_text(json.dumps(_notebook([Cell("raw", _ASSIGN_CONFIG), *_cells(lab)])))
        try:
            otter.assign.main(str(master), str(folder / "out"), no_pdfs=True, no_run_tests=True)
        except (AssertionError, AssignNotebookFormatException) as error:
            advice = "Check that each BEGIN SOLUTION has its END SOLUTION."
            raise Problem(f"{lab.master.path}: otter assign says: {error}. {advice}") from None
        solution, skeleton = (
            (folder / "out" / view / master.name).read_text("utf-8").encode()
            for view in ("autograder", "student")
        )
    return Built(lab, _with_model_answers(solution, lab), skeleton)


def _with_model_answers(notebook: bytes, lab: PreparedLab) -> bytes:
    models = {
        c.source: answer_cell(c.written, c.model_answer) for c in lab.master.cells if c.written
    }
    document = json.loads(notebook)
    for cell in document["cells"]:
        if model := models.get("".join(cell["source"])):
            cell["source"] = model.splitlines(keepends=True)
    return (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()


def _cells(lab: PreparedLab) -> list[Cell]:
    """The lesson, between the cells that every lab has."""
    cells, module = lesson(lab.master, lab.checks, lab.written, lab.dropped), _plots_module(lab)
    for index, cell in enumerate(cells):
        if cell.kind == "code":
            source = _OPENS_LAB.sub("", cell.source)
            source = re.sub(
                r"(?m)^import plots$", f"from labkit.plots import {module} as plots", source
            )
            source = re.sub(r"(?m)^from plots ", f"from labkit.plots.{module} ", source)
            cells[index] = Cell("code", _with_reminder(source.rstrip()))
    if opens_with_text := cells[0].kind == "markdown":
        cells[0] = replace(cells[0], source=f"{cells[0].source}\n\n{template('coming_back.md')}")
    cells.insert(int(opens_with_text), Cell("code", set_up_cell(lab.name)))
    cells += (
        Cell("markdown", f"{CLOSING}\n\n{template('last_cell.md')}"),
        Cell("code", _with_reminder("grader.check_all()")),
    )
    return [cell for cell in cells if cell.source]


def _with_reminder(source: str) -> str:
    return _CHECKS.sub(rf"\g<0>{_IF_FORGOTTEN}", source)


def _plots_module(lab: PreparedLab) -> str:
    """Under labkit.plots, where the grader skips it and no other lab's file can replace it."""
    name = re.sub(r"\W", "_", lab.name, flags=re.ASCII)
    taken = (labkit.HOME / "labkit" / "plots" / f"{name}.py").exists()
    return name if name.isidentifier() and not taken else f"lab_{name}"


def _notebook(cells: list[Cell]) -> dict[str, Any]:
    """Without whatever saving it in Jupyter adds."""
    saved = []
    for cell in cells:
        more: dict[str, Any] = (
            {"outputs": [], "execution_count": None} if cell.kind == "code" else {}
        )
        more |= {"attachments": cell.attachments} if cell.attachments else {}
        saved.append({"cell_type": cell.kind, "source": cell.source, "metadata": {}} | more)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": saved,
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        # From 4.5 on, cells have ids, which otter draws at random.
        "nbformat": 4,
        "nbformat_minor": 4,
    }


def _shared_code(lab: PreparedLab, own: Contents) -> Contents:
    """The packages beside the bundled labs that this lab imports, without the other labs."""
    there = {*sys.stdlib_module_names, *with_dependencies(lab.declared.packages), "labkit"}
    there |= {name.removesuffix(".py") for name in own}
    loaded = {name: content for name, content in own.items() if name != PLOTS}
    home = lab.folder.parents[1] if (lab.folder.parent / "__init__.py").exists() else course_home()
    shared: Contents = {}
    for file, package in handouts.imported_by(loaded):
        if package not in there:
            there.add(package)
            if not (home / package).is_dir() or package in installed_in(home):
                raise Problem(
                    f"{lab.folder / file} imports {package}, which Gradescope would not have. "
                    "List it in Lab(..., packages=[...]), or move it into the lab's folder."
                )
            shared |= _package(home, package, "*.py")
    return shared


def _package(home: Path, name: str, pattern: str = "**/*.py") -> Contents:
    return handouts.read(home, (home / name).glob(pattern))
