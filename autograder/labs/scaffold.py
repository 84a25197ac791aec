"""Writes a new lab's folder: a small example, or a copy of another lab."""

from pathlib import Path

from autograder.errors import Problem
from autograder.labs import handouts
from autograder.labs.master import Master

EXAMPLE = Path(__file__).parents[1] / "templates" / "example"


def copy_lab(source: Path, folder: Path) -> list[str]:
    """The names of the files that it wrote."""
    if folder.exists() and any(folder.iterdir()):
        raise Problem(f"{folder} is not empty. Choose a new folder.")
    master = Master(source)
    files = handouts.for_the_grader(source) | handouts.for_students(master)
    files[f"{folder.resolve().name}.ipynb"] = master.path.read_bytes()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return sorted(files)
