"""For Canvas: one zip of the students' own notebooks, with the feedback under each answer."""

import html
import io
import json
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from autograder.disk import to_text, write_whole
from autograder.intake.files import File
from autograder.judging.result import summary
from autograder.marks.deadlines import explained
from autograder.marks.final import Final, FinalMark
from autograder.reports.results_file import remarks

ZIP = "canvas-feedback.zip"
HANDED_IN, ANNOTATED = "handed-in.ipynb", "feedback.ipynb"


def keep_notebook(folder: Path, file: File | None) -> None:
    """Without its outputs, which would make the zip too large to upload."""
    (folder / HANDED_IN).unlink(missing_ok=True)
    try:
        notebook = json.loads(to_text(file.read() if file else b""), strict=False)
        for cell in notebook["cells"]:
            cell.update({"outputs": [], "execution_count": None} if "outputs" in cell else {})
    except (ValueError, KeyError, TypeError, AttributeError):
        return  # a script, or a damaged file: the feedback goes back by itself
    write_whole(folder / HANDED_IN, json.dumps(notebook))


def annotate(folder: Path, final: Final) -> None:
    if not final.record.download_name:
        return
    kept = folder / HANDED_IN
    empty = {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    notebook: dict[str, Any] = json.loads(kept.read_bytes()) if kept.exists() else empty
    labels = [f"cell {number}" for number in range(1, len(notebook["cells"]) + 1)]
    under = defaultdict(list)
    for mark in final.marks if not final.result.cause else (m for m in final.marks if m.by_person):
        label = mark.judged.code[0].cell if mark.judged and mark.judged.code else ""
        under[label if label in labels else ""].append(_note(mark))
    cells = [_heading(final)]
    for label, cell in zip(labels, notebook["cells"], strict=True):
        cells += [cell, *under[label]]
    for number, cell in enumerate(cells := cells + under[""]):
        if notebook.get("nbformat_minor", 0) >= 5:
            cell.setdefault("id", f"feedback-{number}")
    write_whole(folder / ANNOTATED, json.dumps(notebook | {"cells": cells}))


def write_zip(folder: Path, finals: list[Final]) -> list[str]:
    """Canvas matches each file by the ids in its name, so they keep the download's names."""
    returned = [final for final in finals if final.record.download_name and final.has_total]
    if not returned:
        return []
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for final in returned:
            archive.write(folder / final.folder / ANNOTATED, final.record.download_name)
    write_whole(folder / ZIP, buffer.getvalue())
    return [ZIP]


def _heading(final: Final) -> dict[str, Any]:
    total = "" if final.hides_a_mark else f": {final.total:g} / {final.max_score:g}"
    late = [explained(final.raw, final.penalty, bool(total))] if final.penalty.percent else []
    return _cell(f"Feedback{total}", [summary(final.result), *late])


def _note(mark: FinalMark) -> dict[str, Any]:
    question, judged = mark.question, mark.judged
    if judged and judged.visibility == "hidden":
        return _cell(question.title, [str(judged.public_feedback)])
    score = "not marked" if mark.score is None else f"{mark.score:g} / {question.points:g}"
    said = str(judged.feedback) if judged else mark.text or "Not attempted."
    return _cell(f"{question.title}: {score}", [said, *remarks(mark)])


def _cell(title: str, lines: list[str]) -> dict[str, Any]:
    """One line of HTML, so that nothing in a student's text is read as Markdown or as maths."""
    title, text = (
        html.escape(one).replace("\n", "<br>").replace("$", "&#36;")
        for one in (title, "\n".join(lines))
    )
    box = '<div class="tex2jax_ignore" style="border-left:5px solid #0072B2;padding:.4em .8em">'
    source = f'{box}<b>{title}</b><pre style="white-space:pre-wrap">{text}</pre></div>'
    return {"cell_type": "markdown", "metadata": {}, "source": source}
