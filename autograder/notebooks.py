"""Reads the code out of a notebook or a script, in whatever state it was saved."""

import json
import re
from typing import Any

from autograder.files import File, to_text
from autograder.problems import Unreadable
from autograder.worker.protocol import Cell

MAX_CODE_CHARACTERS = 2_000_000
MAX_CELLS = 5000

_CONFLICT = re.compile(r"^<{7} .*?^={7}", re.MULTILINE | re.DOTALL)
_SCRIPT_CELL = re.compile(r"^(?=# ?(?:In\[.*\]:|%%(?!\w)))", re.MULTILINE)
_COLAB_MAGIC = re.compile(
    r"^# Commented out IPython magic.*\n((?:# %%.*\n)(?:#.*\n)*)", re.MULTILINE
)
_DEFINITION = r"^[ \t]*(?:def\s+{0}\s*\(.*?\).*?:|{0}\s*(?::[^=\n]+)?=)(.*(?:\n(?:[ \t].*)?)*)"
_NOT_CODE = re.compile(r"(?s:\"{3}.*?\"{3})|#.*|\.{3}|\bpass\b|\"|\s")


def is_notebook(file: File) -> bool:
    return ".ipynb" in file.name.name.lower() and not re.search(
        r"\.(pdf|html?|zip|py|png|docx)$", file.name.name.lower()
    )


def is_script(file: File) -> bool:
    return file.name.suffix.lower() == ".py"


def read_cells(file: File) -> list[Cell]:
    text = to_text(file.read())
    if not text or text.isspace():
        raise Unreadable(f"{file.name} is empty. Save your notebook, and hand it in again.")
    if is_script(file) and not re.match(r'\s*\{\s*"', text):
        cells = _script_cells(file, text)
    else:
        cells = _notebook_cells(file, text)
    if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells) > MAX_CODE_CHARACTERS:
        raise Unreadable(
            f"{file.name} holds more than {MAX_CELLS:,} cells or {MAX_CODE_CHARACTERS:,} "
            "characters of code. Delete what your answers do not need, and hand it in again."
        )
    return cells


def definitions(source: str, name: str) -> list[str]:
    """The body or value of each definition. Text search, because parsing is the worker's risk."""
    if name not in source:
        return []
    return re.findall(_DEFINITION.format(re.escape(name)), source, re.MULTILINE)


def is_answered(source: str, name: str) -> bool:
    return any(_NOT_CODE.sub("", body) for body in definitions(source, name))


def _notebook_cells(file: File, text: str) -> list[Cell]:
    try:
        notebook = json.loads(text, strict=False)
        sheets = notebook.get("worksheets") or [notebook]  # nbformat 3 has worksheets
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        return [
            Cell(f"cell {number}", source)
            for number, cell in enumerate(cells, 1)
            if cell.get("cell_type") == "code" and (source := _source(cell)).strip()
        ]
    except (ValueError, RecursionError, MemoryError):
        _refuse_conflict(file, text)
        cause = "is cut off or damaged" if text.lstrip().startswith("{") else "is not a notebook"
    except (AttributeError, KeyError, TypeError):
        cause = "is not a notebook"
    raise Unreadable(
        f"{file.name} {cause}. Open your notebook in Jupyter, check that your answers are there, "
        "save it, and hand in that .ipynb file."
    )


def _source(cell: dict[str, Any]) -> str:
    return _tidy("".join(cell.get("source") or cell.get("input") or ""))


def _tidy(source: str) -> str:
    """One kind of line end, and no half of a surrogate pair, which nothing downstream accepts."""
    return source.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()


def _script_cells(file: File, text: str) -> list[Cell]:
    text = _tidy(text)
    _refuse_conflict(file, text)
    # Colab's export turns a whole cell under %%time into comments.
    text = _COLAB_MAGIC.sub(_uncommented, text)
    sources = [source for source in _SCRIPT_CELL.split(text) if source.strip()]
    if len(sources) == 1:
        return [Cell(file.name.name[:80], sources[0])]
    return [Cell(f"cell {number}", source) for number, source in enumerate(sources, 1)]


def _uncommented(match: re.Match[str]) -> str:
    magic, _, body = match[1].partition("\n")
    if not re.match(r"# %%(time|capture|prun)\b", magic):
        return match[0]
    return "\n\n" + re.sub(r"^# ?", "", body, flags=re.MULTILINE)


def _refuse_conflict(file: File, text: str) -> None:
    if _CONFLICT.search(text):
        raise Unreadable(
            f"{file.name} holds merge-conflict markers (<<<<<<<). "
            "Finish the merge, check that the notebook opens, and hand it in again."
        )
