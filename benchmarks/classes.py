"""Classes of whole worked notebooks, saved outputs included, no two alike."""

import json
import random
import re
from pathlib import Path
from typing import Any

import nbformat

from autograder.labs.build import Built
from autograder.labs.samples import common_mistake, with_answers
from labkit.checking.declare import Lab

# What students add by themselves. Unlike the lab's own pictures, the grader has to run these.
EXTRA_PLOTS = [
    """import matplotlib.pyplot as plt
from labkit.data import plants
leaves, toxic = plants(seed={number})
plt.figure(figsize=(6, 4))
plt.scatter(leaves[:, 0], leaves[:, 1], c=toxic.ravel(), cmap="summer")
plt.xlabel("length")
plt.ylabel("width")
plt.show()""",
    """z = np.linspace(-6, 6, 200)
plt.plot(z, 1 / (1 + np.exp(-z - {number} / 1e4)), label="sigmoid")
plt.title("My own curve")
plt.legend()
plt.show()""",
]
# As the tutorials do: an import at the top, and a line inside an answer that only reports.
REPORTS = [
    ("from sklearn.metrics import accuracy_score", "print(accuracy_score([0, 1], [0, 1]))"),
    ("import pandas as pd", "print(pd.Series([0.7, 0.5]).describe())"),
]
# Mistakes that no lab declares, for the tracer to find.
SLIPS = [(" - ", " + "), (" * ", " / "), (" @ ", " * "), ("np.exp", "np.log"), (".T", "")]
TROUBLE = ["while True: pass", "import ctypes; ctypes.string_at(0)", "hog = np.ones(10**10)", ""]


def with_cells(notebook: bytes, sources: list[str]) -> bytes:
    document = json.loads(notebook)
    for source in sources:
        cell = nbformat.v4.new_code_cell(source)
        del cell["id"]  # the labs are nbformat 4.4
        document["cells"].append(cell)
    return json.dumps(document, indent=1).encode()


def with_report(notebook: bytes, lab: Lab, top: str, line: str) -> bytes:
    """The line goes into the first answer that has a loop, or else the first, before it returns."""
    document = json.loads(notebook)
    cell = max(_answers(document, lab), key=lambda cell: "\n    for " in "".join(cell["source"]))
    source = "".join(cell["source"]).replace("\n    return", f"\n    {line}\n    return")
    cell["source"] = f"{top}\n{source}"
    return json.dumps(document, indent=1).encode()


def with_slip(notebook: bytes, lab: Lab, draw: random.Random) -> bytes:
    document = json.loads(notebook)
    places = [
        (cell["source"], index, slip)
        for cell in _answers(document, lab)
        for index, line in enumerate(cell["source"])
        for slip in SLIPS
        if slip[0] in line and re.match(r" +(return |[\w, ]+ = )", line)
    ]
    lines, index, slip = draw.choice(places)
    lines[index] = lines[index].replace(*slip, 1)
    return json.dumps(document, indent=1).encode()


def _answers(document: dict[str, Any], lab: Lab) -> list[dict[str, Any]]:
    """The cells that define the lab's functions."""
    cells = document["cells"]
    return [c for c in cells if any(f"def {name}(" in "".join(c["source"]) for name in lab.names)]


def write_class(built: Built, worked: bytes, folder: Path, size: int) -> Path:
    """A third have mistakes, a fifth plot, and half import scikit-learn or pandas."""
    lab, draw = built.lab.declared, random.Random(size)
    folder.mkdir()
    for number in range(size):
        notebook = with_slip(worked, lab, draw) if number % 9 == 1 else worked
        count = draw.randint(1, 3) if number % 9 in (4, 7) else 0
        notebook = with_answers(
            notebook, lab.names, [common_mistake(lab, draw) for _ in range(count)]
        )
        if number % 2:
            notebook = with_report(notebook, lab, *draw.choice(REPORTS))
        plots = [cell.format(number=number) for cell in EXTRA_PLOTS] if number % 5 == 2 else []
        scratch = f"trial = np.arange({number} % 50) * {draw.random()}\nprint(trial.sum())"
        (folder / f"{number:05}.ipynb").write_bytes(with_cells(notebook, [*plots, scratch]))
    return folder


def spoil(folder: Path) -> set[str]:
    """Makes every twentieth hang, crash, hog memory or be cut off. Returns their names."""
    paths = sorted(folder.iterdir())[::20]
    for number, path in enumerate(paths):
        notebook, code = path.read_bytes(), TROUBLE[number % len(TROUBLE)]
        path.write_bytes(with_cells(notebook, [code]) if code else notebook[:1000])
    return {path.stem for path in paths}
