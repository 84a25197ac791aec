"""A nerve cell beside the artificial neuron. Parts that do the same job share a colour."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Ellipse, Rectangle

from labkit.plots import style
from labkit.plots.style import BLUE, GREEN, INK, ORANGE, PURPLE, RED

Point = tuple[float, float]


@style.picture
def two_neurons() -> Figure:
    figure, row = style.panels("A biological neuron", "An artificial neuron", width=5.4, height=3.8)
    for axes, draw in zip(row, (_biological, _artificial), strict=True):
        axes.set(xlim=(0, 10), ylim=(-3.1, 3.1), aspect="equal")
        axes.set_axis_off()
        draw(axes)
    return figure


def _biological(axes: Axes) -> None:
    body = 3.5, 0
    for angle in np.radians([108, 156, 204, 252]):
        fork = _stroke(axes, body, angle, 1.55, BLUE, 5)
        for turn in (-0.5, 0.5):
            tip = _stroke(axes, fork, angle + turn, 0.85, BLUE, 2.5)
            axes.add_patch(Circle(tip, 0.13, color=RED, zorder=3))
    along = np.linspace(0, 1, 50)
    axes.plot(4.9 + 3.7 * along, 0.2 * np.sin(2 * np.pi * along), color=PURPLE, lw=5)
    for angle in (-0.8, 0.1, 0.9):
        _stroke(axes, (8.6, 0), angle, 1, PURPLE, 2.5)
    axes.fill([4.1, 5.1, 5.1, 4.1], [0.5, 0.08, -0.08, -0.5], color=GREEN, zorder=3)
    axes.add_patch(Ellipse(body, 1.8, 1.6, color=ORANGE, zorder=4))
    axes.add_patch(Circle(body, 0.27, color=INK, alpha=0.45, zorder=5))
    _label(axes, "dendrite", (0.8, -2.7), (2.4, -0.5))
    _label(axes, "synapse", (0.8, 2.6), (1.6, 1.35))
    _label(axes, "cell body", (5.3, 2.6), (3.9, 0.6))
    _label(axes, "trigger zone", (5.7, -2.7), (4.7, -0.2))
    _label(axes, "axon", (8.1, 2.6), (7.2, 0))


def _artificial(axes: Axes) -> None:
    total = 4.3, 0
    for name, height in (("1", 1.6), ("2", 0), ("3", -1.6)):
        _node(axes, (0.8, height), 0.45, f"$x_{name}$", BLUE)
        _arrow(axes, (1.25, height * 0.87), (3.55, height * 0.21), BLUE)
        _node(axes, (2.3, height * 0.57), 0.36, f"$w_{name}$", RED)
    _node(axes, total, 0.8, r"$\Sigma$", ORANGE, 20)
    axes.text(4.3, 1.8, "bias $b$", ha="center")
    _arrow(axes, (4.3, 1.65), (4.3, 0.8), INK)
    _arrow(axes, (5.1, 0), (6.1, 0), INK)
    axes.text(5.55, 0.2, "$z$", ha="center", fontsize=12)
    axes.add_patch(Rectangle((6.1, -0.7), 1.4, 1.4, fill=False, ec=GREEN, lw=3))
    axes.plot([6.3, 6.8, 6.8, 7.3], [-0.35, -0.35, 0.35, 0.35], color=INK)
    _arrow(axes, (7.5, 0), (8.7, 0), PURPLE)
    _node(axes, (9.2, 0), 0.5, r"$\hat{y}$", PURPLE)
    _label(axes, "inputs", (0.8, -2.7), (0.8, -2.05))
    _label(axes, "weights", (2.3, 2.6), (2.3, 1.3))
    _label(axes, "weighted sum", (4.3, -2.7), (4.3, -0.8))
    _label(axes, "activation", (6.8, 2.6), (6.8, 0.7))
    _label(axes, "output", (9.2, -2.7), (9.2, -0.5))


def _stroke(
    axes: Axes, start: Point, angle: float, length: float, colour: str, width: float
) -> Point:
    """Draws a straight branch, and returns where it ends."""
    end = start[0] + length * np.cos(angle), start[1] + length * np.sin(angle)
    axes.plot(*np.transpose([start, end]), color=colour, lw=width, solid_capstyle="round")
    return end


def _node(axes: Axes, at: Point, radius: float, text: str, colour: str, size: int = 12) -> None:
    axes.add_patch(Circle(at, radius, fc="white", ec=colour, lw=2.5, zorder=4))
    axes.text(*at, text, ha="center", va="center", fontsize=size, zorder=5)


def _arrow(axes: Axes, start: Point, end: Point, colour: str) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 1.8})


def _label(axes: Axes, text: str, at: Point, part: Point) -> None:
    pointer = {"arrowstyle": "-", "color": style.GREY}
    axes.annotate(text, part, at, ha="center", va="center", arrowprops=pointer, zorder=6)
