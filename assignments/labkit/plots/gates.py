"""Pictures of the logic gates, for every lab."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.checking.values import Array
from labkit.data import CORNERS, GATES, noisy_gate
from labkit.gates import corner_outputs, weights_of, z_at
from labkit.plots import style
from labkit.plots.explorer import Explorer, choice, slider


@style.picture
def explore_gates(gate: str = "AND") -> Explorer:
    """Choose a gate and its noise, move the weights, and watch the line and the truth table."""
    gates = choice(*GATES)
    gates.value = gate.upper()
    weights = {f"w{i}": slider(start, -3, 3, 0.1) for i, start in enumerate((0.3, -1, 0.5))}
    return Explorer(_frame, gate=gates, noise=slider(0.05, 0, 1, 0.05), **weights)


@style.picture
def gate_line(gate: str, weights: Any) -> Figure:
    """The line and the truth table of (w0, w1, w2)."""
    return _frame(gate.upper(), 0.05, *weights_of(weights, "The answer"))


def line(weights: Array) -> style.Surface:
    w0, w1, w2 = weights
    return lambda X: w0 + w1 * X[:, 0] + w2 * X[:, 1]


def _frame(gate: str, noise: float, w0: float, w1: float, w2: float) -> Figure:
    weights, (X, y) = np.array([w0, w1, w2]), noisy_gate(gate, noise)
    share = style.percent_right(line(weights)(X) >= 0, y)
    right = np.sum(np.equal(corner_outputs(weights), GATES[gate]))
    titles = f"Noisy {gate}: {share}", f"{right} of 4 corners right"
    figure, (plane, table) = style.panels(*titles)
    style.points(plane, X, y)
    style.regions(plane, line(weights), 0)
    style.boundary(plane, line(weights), 0, "z = 0")
    style.legend(plane)
    _truth_table(table, gate, weights)
    return figure


def _truth_table(axes: Axes, gate: str, weights: Array) -> None:
    rows = [
        [f"{x1:g}", f"{x2:g}", f"{z_at(weights, x1, x2):.3g}", str(output), str(wanted)]
        + ["right" if output == wanted else "wrong"]
        for (x1, x2), output, wanted in zip(
            CORNERS, corner_outputs(weights), GATES[gate], strict=True
        )
    ]
    heads = ["x1", "x2", "z", "neuron", gate, ""]
    table = axes.table(rows, colLabels=heads, cellLoc="center", loc="center", edges="horizontal")
    table.scale(1, 2.2)
    for number, row in enumerate(rows, 1):
        colour = style.GREEN if row[-1] == "right" else style.RED
        table[number, len(row) - 1].set_text_props(color=colour, weight="bold")
    axes.set_axis_off()
