"""CPU time of a frame, for each control of each explorer: python -m benchmarks.frames"""

import os
import re
import runpy
import time
from collections.abc import Iterator
from statistics import median
from types import SimpleNamespace
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads would count as work

import ipywidgets as widgets
import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from autograder.labs.folders import bundled, inside
from autograder.labs.prepare import prepare
from autograder.settings import Settings
from labkit.importing import import_otter

MOVES = 9


def explorers(lab: str) -> Iterator[tuple[str, list[Any]]]:
    """Runs the solved lab, and gives each explorer's cell with its controls."""
    shell, folder = InteractiveShell.instance(), bundled()[lab]
    checks = {check.id: check.public() for check in prepare(folder, Settings()).checks}
    shell.user_ns["grader"] = SimpleNamespace(_checks=checks)
    shell.user_ns["plots"] = SimpleNamespace(**runpy.run_path(str(folder / "plots.py")))
    made: list[Any] = []
    widgets.Widget.on_widget_constructed(made.append)
    for cell in nbformat.read(folder / f"{lab}.ipynb", 4).cells:
        if cell.cell_type == "code" and not re.match(r"plots\.(?!explore|training)", cell.source):
            made.clear()
            with capture_output():
                shell.run_cell(cell.source.replace("import plots", ""), True).raise_error()
            if controls := [widget for widget in made if getattr(widget, "description", "")]:
                yield cell.source, controls


def milliseconds(control: Any) -> Iterator[float]:
    """Of each frame, as the control moves through values that it has not had, and then back."""
    start = control.value
    if isinstance(control, widgets.Dropdown):
        values = list(control.options)
    else:
        count = round((control.max - control.min) / control.step)
        values = [control.min + control.step * (count * i // MOVES) for i in range(MOVES + 1)]
    for value in [*(value for value in dict.fromkeys(values) if value != start), start]:
        with capture_output():
            before = time.process_time()
            control.value = value
            spent = time.process_time() - before
        yield 1000 * spent


def summary(control: Any) -> str:
    times, mark = list(milliseconds(control)), "*" if isinstance(control, widgets.Dropdown) else ""
    return f"{control.description}{mark} {median(times):.0f}/{max(times):.0f}"


if __name__ == "__main__":
    import_otter()  # as the first cell does
    print("CPU ms of a frame: median/slowest. A * marks a dropdown, which is not dragged.")
    for lab in bundled():
        with inside(bundled()[lab]):
            for source, controls in explorers(lab):
                times = ", ".join(map(summary, controls))
                print(f"{lab:11}{source.removeprefix('plots.'):50}{times}")
