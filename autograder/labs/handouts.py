"""Which of a lab's files go where. A file leaves the folder only if code or text names it."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.disk import MB
from autograder.errors import Problem
from autograder.labs.data import MAKE_DATA, data_home
from autograder.labs.folders import QUESTIONS
from autograder.labs.master import SOLUTION, Master

MAX_BYTES = 32 * MB
PLOTS = "plots.py"

Contents = dict[str, bytes]

_QUOTED = re.compile(r"""(?=["'`(]([^"'`()\n]{1,200})["'`)])|([\w./-]+\.\w+)""")
_IMPORT = re.compile(r"(?m)^\s*(?:from\s+(\w+)|import\s+([\w, ]+))")


def for_students(master: Master) -> Contents:
    """The data that the master names, and the modules that it imports outside its solutions."""
    folder, texts = master.path.parent, [SOLUTION.sub("", master.code)]
    modules: list[Path] = []
    for text in texts:
        for names in _IMPORT.findall(text):
            for name in re.findall(r"\w+", " ".join(names)):
                if (path := folder / f"{name}.py").is_file() and path not in modules:
                    modules.append(path)
                    texts.append(path.read_text("utf-8"))
    if folder / QUESTIONS in modules:
        raise Problem(
            f"{master.path} imports {QUESTIONS}, so students would get that. "
            "Move what they need into a module of its own."
        )
    texts += (cell.source for cell in master.cells)
    contents = dict(sorted((read(folder, modules) | _named_data(folder, texts)).items()))
    if sum(map(len, contents.values())) > MAX_BYTES:
        raise Problem(
            f"The files that {master.path} names pass {MAX_BYTES // MB} MB. Use a sample."
        )
    return contents


def for_the_grader(folder: Path) -> Contents:
    """The lab's modules and the data that they name, which is made by now."""
    modules = [path for path in folder.glob("*.py") if path.name != MAKE_DATA]
    return read(folder, modules) | _named_data(folder, [m.read_text("utf-8") for m in modules])


def _named_data(lab: Path, texts: Iterable[str]) -> Contents:
    folder = data_home(lab)
    words = {"".join(groups) for text in texts for groups in _QUOTED.findall(text)}
    words = {
        w.removeprefix("./") for w in words if w.isprintable() and ".." not in w and w[0] != "/"
    }
    listed = {path.name for path in folder.iterdir()}
    subfolders = [word for word in words & listed if (folder / word).is_dir()]
    patterns = {word for word in words if word.partition("/")[0] in listed}
    patterns |= {f"{one}/{word}" for one in subfolders for word in words if "." in word[1:]}
    # In a subfolder, f"cities/{name}.csv" stands for every file that it could be.
    found = (p for pattern in patterns for p in folder.glob(re.sub(r"(\{.*?\}|\*)+", "*", pattern)))
    return read(folder, {p for p in found if p.is_file() and p.suffix not in (".py", ".ipynb")})


def imported_by(modules: Contents) -> Iterator[tuple[str, str]]:
    """Each file, with each package that it imports as it is loaded."""
    for file, content in modules.items():
        for statement in ast.parse(content).body if file.endswith(".py") else ():
            if isinstance(statement, ast.Import):
                yield from ((file, alias.name.partition(".")[0]) for alias in statement.names)
            elif isinstance(statement, ast.ImportFrom) and not statement.level:
                yield file, str(statement.module).partition(".")[0]


def read(home: Path, paths: Iterable[Path]) -> Contents:
    """By their paths from `home`."""
    names = {path.relative_to(home): path for path in sorted(paths)}
    shown = (name for name in names if not any(part.startswith(".") for part in name.parts))
    return {name.as_posix(): names[name].read_bytes() for name in shown}
