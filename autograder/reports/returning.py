"""For Canvas: one zip of the students' own notebooks, with the feedback under each answer."""

import html
import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from autograder.intake.notebooks import Cell
from autograder.judging.result import summary
from autograder.marks.final import Final, FinalMark
from autograder.reports.results_file import remarks

ZIP = "canvas-feedback.zip"
ANNOTATED = "feedback.ipynb"
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_INERT = str.maketrans({"\n": "<br>", "\r": ""} | {c: f"&#{ord(c)};" for c in "$\\`"})
_GAP = re.compile("\n" * 10 + "+")  # where the packed kit was


def annotated(cells: list[Cell], final: Final) -> str:
    """Made anew from the cells' text, so it is valid and small, whatever was handed in."""
    under = defaultdict(list)
    for mark in final.marks:
        if mark.by_person or mark.comment or not final.result.cause:
            under[_place(mark, cells)].append(_note(mark))
    notebook = [_heading(final)]
    for cell in cells:
        code: dict[str, Any] = {"cell_type": "code", "outputs": [], "execution_count": None}
        kind = code if cell.is_code else {"cell_type": "markdown"}
        source = _GAP.sub("\n", cell.source)
        notebook += [
            {"metadata": {}, "source": source, **kind},
            *under.pop(cell.label, []),
        ]
    notebook += (note for notes in under.values() for note in notes)
    version = {"nbformat": 4, "nbformat_minor": 4}
    return json.dumps({"cells": notebook, "metadata": {"kernelspec": _KERNEL}, **version})


def _place(mark: FinalMark, cells: list[Cell]) -> str:
    """The label of the cell that holds the answer."""
    if mark.judged:
        return mark.judged.code[0].cell if mark.judged.code else ""
    ending = mark.text.rpartition("\n")[2]
    named = [n for n, cell in enumerate(cells) if mark.question.id in cell.source]
    holding = (cell.label for cell in cells[min(named, default=0) :] if ending in cell.source)
    return next(holding, cells[named[-1]].label if named else "")


def write_zip(folder: Path, finals: list[Final]) -> list[str]:
    """Canvas matches each file by the ids in its name, so they keep the download's names."""
    returned = [final for final in finals if final.record.download_name and final.has_total]
    if not returned:
        (folder / ZIP).unlink(missing_ok=True)
        return []
    partial = folder / f".{ZIP}.partial"  # too large to make in memory
    try:
        with zipfile.ZipFile(partial, "w") as archive:
            for final in returned:
                archive.write(folder / final.folder / ANNOTATED, final.record.download_name)
        partial.replace(folder / ZIP)
    finally:
        partial.unlink(missing_ok=True)
    return [ZIP]


def _heading(final: Final) -> dict[str, Any]:
    is_shown = final.has_total and not final.hides_a_mark
    title = f"Feedback: {final.total:g} / {final.max_score:g}" if is_shown else "Feedback"
    return _cell(title, [summary(final.result), *final.lateness(is_shown)])


def _note(mark: FinalMark) -> dict[str, Any]:
    question, judged = mark.question, mark.judged
    if judged and judged.visibility == "hidden":
        return _cell(question.title, [str(judged.public_feedback)])
    score = "not marked" if mark.score is None else f"{mark.score:g} / {question.points:g}"
    said = str(judged.feedback) if judged else mark.text or "Not attempted."
    title = f"{question.title}: {score}" if judged or question.points else question.title
    return _cell(title, [said, *remarks(mark)])


def _cell(title: str, lines: list[str]) -> dict[str, Any]:
    """One line of HTML, so that nothing in a student's text is read as Markdown or as maths."""
    title, text = (html.escape(one).translate(_INERT) for one in (title, "\n".join(lines)))
    box = '<div class="tex2jax_ignore" style="border-left:5px solid #0072B2;padding:.4em .8em">'
    source = f'{box}<b>{title}</b><pre style="white-space:pre-wrap">{text}</pre></div>'
    return {"cell_type": "markdown", "metadata": {}, "source": source}
