"""Pictures of the logic gates, for every lab."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.checking.values import Array
from labkit.data import CORNERS, GATES, truth_table
from labkit.gates import corner_outputs, weights_of, z_at
from labkit.plots import style
from labkit.plots.explorer import Explorer, choice, slider

_COPIES = 125  # of each corner


@style.picture
def explore_gates(gate: str = "AND") -> Explorer:
    """Choose a gate and its noise, move the weights, and watch the line and the truth table."""
    figure, frame = _gate_figure()
    weights = {f"w{i}": slider(start, -3, 3, 0.1) for i, start in enumerate((0.3, -1, 0.5))}
    gates = choice(*GATES, value=gate.upper())
    return Explorer(figure, frame, gate=gates, noise=slider(0.05, 0, 1, 0.05), **weights)


@style.picture
def gate_line(gate: str, weights: Any) -> Figure:
    """The line and the truth table of (w0, w1, w2)."""
    figure, frame = _gate_figure()
    frame(gate.upper(), 0.05, *weights_of(weights, "The answer"))
    return figure


def line(weights: Array) -> style.Surface:
    """z, which is exactly 0 where the decimals cancel on paper, as it is for the checks."""
    w0, w1, w2 = weights

    def z(X: Array) -> Array:
        inputs = w1 * X[:, 0] + w2 * X[:, 1]
        return np.where(abs(inputs + w0) <= 1e-12 * abs(w0), 0, inputs + w0)

    return z


def _gate_figure() -> tuple[Figure, Callable[..., None]]:
    figure, (plane, table) = style.panels("", "")
    table.set(xlim=(-0.5, 5.5), ylim=(5.2, -1.2))
    table.set_axis_off()
    table.hlines(np.arange(6) - 0.5, -0.5, 5.5, color=style.INK, linewidth=0.8)
    for column, head in enumerate(("x1", "x2", "z", "neuron", "wanted")):
        _cell(table, column, 0, head)
    for (row, column), value in np.ndenumerate(CORNERS):
        _cell(table, column, row + 1, f"{value:g}")
    blur = np.random.RandomState(0).randn(_COPIES * len(CORNERS), 2)

    def frame(gate: str, noise: float, w0: float, w1: float, w2: float) -> None:
        # Each corner equally often, so that without noise the share is that of the table.
        X, y = (np.tile(part, (_COPIES, 1)) for part in truth_table(gate))
        X, weights = X + noise * blur, np.array([w0, w1, w2])
        plane.title.set_text(f"Noisy {gate}: {style.percent_right(line(weights)(X) >= 0, y)}")
        style.points(plane, X, y)
        reach = 1 if noise <= 0.15 else 2 if noise <= 0.45 else 4
        plane.set(xlim=(0.5 - reach, 0.5 + reach), ylim=(0.5 - reach, 0.5 + reach))
        style.regions(plane, line(weights), 0)
        style.boundary(plane, line(weights), 0, "z = 0")
        style.legend(plane)
        _fill_table(table, gate, weights)

    return figure, frame


def _fill_table(axes: Axes, gate: str, weights: Array) -> None:
    outputs = corner_outputs(weights)
    axes.title.set_text(f"{np.sum(np.equal(outputs, GATES[gate]))} of 4 corners right")
    for row, (corner, output, wanted) in enumerate(zip(CORNERS, outputs, GATES[gate], strict=True)):
        for column, text in enumerate((f"{z_at(weights, *corner):.3g}", output, wanted), 2):
            _cell(axes, column, row + 1, str(text))
        verdict, colour = ("right", style.GREEN) if output == wanted else ("wrong", style.RED)
        _cell(axes, 5, row + 1, verdict, color=colour, weight="bold")


def _cell(axes: Axes, column: int, row: int, text: str, **look: Any) -> None:
    axes.text(column, row, text, ha="center", va="center_baseline", **look)
