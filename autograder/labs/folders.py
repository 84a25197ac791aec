"""Finds a lab's folder, and loads the questions that it declares."""

import importlib
import json
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from autograder.errors import Problem, unknown
from autograder.labs.data import data_home
from autograder.labs.time_limit import TooSlow, time_limit
from labkit.checking.declare import Lab

QUESTIONS = "questions.py"
BUNDLED = "solutions"  # the folder of labs that lies beside the engine
ENGINE_HOME = Path(__file__).resolve().parents[2]

_PACKAGE = "_lab"  # under which a lab's modules can import one another relatively


def bundled() -> dict[str, Path]:
    found = sorted((course_home() / BUNDLED).glob(f"*/{QUESTIONS}"))
    return {path.parent.name: path.parent for path in found}


def course_home() -> Path:
    """Inside the checkout that we were installed from, that checkout, so that edits count at once.

    Any other is left alone: it could be one that a student handed in.
    """
    for folder in (Path.cwd(), *Path.cwd().parents):
        if folder != ENGINE_HOME and (folder / BUNDLED).is_dir():
            from importlib import metadata

            origin = metadata.distribution("neuronlab").read_text("direct_url.json")
            if json.loads(origin or "{}").get("url") == folder.as_uri():
                return folder
    return ENGINE_HOME


def find(lab: str) -> Path:
    """Loading a lab runs its code, so a bare name is never a folder that happens to lie nearby."""
    if lab in (".", "..") or "/" in lab or os.sep in lab:
        folder = Path(lab).expanduser().resolve()
        if not (folder / QUESTIONS).is_file():
            raise Problem(f"{lab} is no lab: it has no {QUESTIONS}. `neuronlab new` makes one.")
        return folder
    if lab in bundled():
        return bundled()[lab]
    if Path(lab, QUESTIONS).is_file():
        raise Problem(f"Unknown lab {lab!r}. For the folder of that name, write ./{lab}")
    raise unknown("lab", lab, bundled())


@contextmanager
def inside(folder: Path) -> Iterator[None]:
    """A lab's code reads its files and imports its modules as if it ran in its own folder."""
    package = (folder.parent / "__init__.py").exists()
    before = os.getcwd(), sys.path[:], sys.dont_write_bytecode
    os.chdir(data_home(folder))
    sys.path[:0] = map(str, [folder, folder.parents[1]] if package else [folder])
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        os.chdir(before[0])
        sys.path[:], sys.dont_write_bytecode = before[1:]
        # The next lab may have modules of the same names.
        for name in (_PACKAGE, *(path.stem for path in folder.glob("*.py"))):
            sys.modules.pop(f"{_PACKAGE}.{name}", None)
            if Path(getattr(sys.modules.get(name), "__file__", None) or "").parent == folder:
                del sys.modules[name]


def declared(folder: Path) -> Lab:
    """To be called inside the folder."""
    package = sys.modules[_PACKAGE] = ModuleType(_PACKAGE)
    package.__path__ = [str(folder)]
    importlib.invalidate_caches()
    with authors_errors(folder):
        lab = getattr(importlib.import_module(f"{_PACKAGE}.questions"), "LAB", None)
    if not isinstance(lab, Lab):
        raise Problem(f'{folder / QUESTIONS} has no LAB. Write LAB = Lab("Its title", [...]).')
    return lab


@contextmanager
def authors_errors(folder: Path, question: str = "") -> Iterator[None]:
    """Turns a failure of the lab's own code into one line, which says where to look."""
    about = f", question {question}" if question else ""
    try:
        with time_limit():
            yield
    except Problem as problem:
        raise Problem(f"{folder / QUESTIONS}{about}: {problem}") from None
    except (Exception, TooSlow) as error:
        frames = [(one.filename, one.lineno) for one in traceback.extract_tb(error.__traceback__)]
        text = str(error)
        if isinstance(error, SyntaxError):
            frames, text = [*frames, (str(error.filename), error.lineno)], str(error.msg)
        own = [f"{file}, line {line}" for file, line in frames if Path(file).parent == folder]
        place = own[-1] if own else folder / QUESTIONS
        text = " ".join(text.split()).rstrip(".?")
        raise Problem(f"{place}{about}: {type(error).__name__}: {text}. Mend that line.") from None
