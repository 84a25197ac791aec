"""Pictures for the perceptron lab."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from labkit.checking.values import Array
from labkit.data import GATES, truth_table
from labkit.plots import style
from labkit.plots.anatomy import two_neurons as two_neurons
from labkit.plots.explorer import Explorer, choice, slider
from labkit.plots.gates import explore_gates as explore_gates
from labkit.plots.gates import line
from labkit.plots.style import Answer, picture

_TWO_POINTS = np.array([[10.0, -8.0], [10.0, 5.0]]), np.array([0, 1])
_STEPS = 24  # enough for AND, the slowest gate that settles
# By whether the prediction was right, and whether the weights moved.
_VERDICTS = {
    (True, False): "right, no change",
    (False, True): "wrong, so it learns",
    (False, False): "wrong, but w did not change",
    (True, True): "right, but w changed",
}


@picture
def sums(weighted_sum: Answer) -> Figure:
    figure, (axes,) = style.panels("z for w = (2, 1), b = -1", width=5.2, height=4.4)
    _square(axes, -3, 3)
    grid = style.sample(axes, lambda X: weighted_sum(X, np.array([2.0, 1.0]), -1.0))
    shades = axes.contourf(*grid, 10, cmap="cividis", alpha=0.6)
    figure.colorbar(shades, label="weighted sum z")
    _arrow(axes, np.zeros(2), np.array([2.0, 1.0]), "(w1, w2)")
    style.legend(axes)
    return figure


@picture
def steps(step: Answer) -> Figure:
    thresholds = 0.0, 1.5
    figure, row = style.panels(*(f"Your step, theta = {t:g}" for t in thresholds), height=2.8)
    z = np.linspace(-3, 3, 601)
    for axes, theta in zip(row, thresholds, strict=True):
        axes.plot(z, step(z, theta), color=style.BLUE)
        axes.plot(theta, float(step(np.array([theta]), theta)[0]), "o", color=style.RED, ms=9)
        axes.set(xlabel="weighted sum z", ylabel="output", yticks=(0, 1))
    return figure


@picture
def sliding_line(weighted_sum: Answer, with_ones: Answer) -> Figure:
    figure, (axes,) = style.panels("Where z = 0, for w1 = 2 and w2 = 1", width=5.2, height=4.3)
    _square(axes, -3, 3)

    def z(w0: float) -> style.Surface:
        return lambda X: weighted_sum(with_ones(X), np.array([w0, 2.0, 1.0]), 0.0)

    for number, w0 in enumerate((0, -4, 4)):
        style.boundary(axes, z(w0), 0, f"w0 = {w0}", number)
    axes.plot(0, 0, "+", color=style.INK, ms=14)
    style.legend(axes)
    return figure


@picture
def two_sides(predict: Answer) -> Figure:
    w = np.array([2.0, 2.0, 1.0])
    figure, (axes,) = style.panels(f"Your predictions for {_triple(w)}", width=5.2, height=4.5)
    X = np.random.RandomState(0).uniform(-2.8, 2.8, (40, 2))
    _plane(axes, predict, w, X, predict(X, w), (-3, 3))
    return figure


@picture
def one_update(predict: Answer, update: Answer) -> Figure:
    x, before = np.array([1.0, 2.0]), np.array([0.0, 1.0, -1.5])
    prediction = int(predict(np.array([x]), before)[0])
    after = np.ravel(update(x, 1, prediction, before, 1.0))
    titles = f"Before: {_triple(before)}", f"After: {_triple(after)}"
    figure, row = style.panels(*titles, height=4.5)
    for axes, w in zip(row, (before, after), strict=True):
        _plane(axes, predict, w, np.array([x]), np.array([1]), (-3, 3))
    return figure


@picture
def explore_learning(predict: Answer, train_epoch: Answer, gate: str = "AND") -> Explorer:
    """Scrub through the learning of a gate, one example at a time."""

    figure, (plane, curves) = style.panels("", "", height=4.5)
    strips = _weight_strips(curves)

    @cache
    def path_of(gate: str) -> Array:
        return _path(train_epoch, *_gate(gate))

    def frame(gate: str, step: int) -> None:
        (X, y), path = _gate(gate), path_of(gate)
        w, (epoch, row) = path[step], divmod(step - 1, len(X))
        title = "Before the first example"
        if step:
            right = predict(X[[row]], path[step - 1])[0] == y[row]
            verdict = _VERDICTS[bool(right), not np.array_equal(w, path[step - 1])]
            title = f"Epoch {epoch + 1}, ({X[row, 0]:g}, {X[row, 1]:g}): {verdict}"
            plane.plot(*X[row], "o", ms=20, mfc="none", color=style.INK, zorder=4)
        plane.title.set_text(title)
        curves.title.set_text(f"Step {step}: {_triple(w)}" + ("" if w[1:].any() else ", no line"))
        _plane(plane, predict, w, X, y, _view_of(path), scale=0.4)
        for strip, values in zip(strips, path.T, strict=True):
            strip.plot(values, ".-", color=style.BLUE)
            strip.plot(step, values[step], "o", color=style.RED)
            strip.set_ylim(values.min() - 0.6, values.max() + 0.6)

    gates = choice(*GATES, value=gate.upper())
    return Explorer(figure, frame, gate=gates, step=slider(4, 0, _STEPS))


@picture
def two_points(predict: Answer, train: Answer) -> Figure:
    X, y = _TWO_POINTS
    figure, row = style.panels("", "", height=4.7)
    for axes, start in zip(row, (np.zeros(3), np.array([9.0, 5.0, -4.0])), strict=True):
        w = np.ravel(train(X, y, start, 1.0, 20)[0])
        axes.set_title(f"From {_triple(start)} to {_triple(w)}", fontsize=11)
        _plane(axes, predict, w, X, y, (-16, 16))
    return figure


@picture
def learned_gates(predict: Answer, train: Answer) -> Figure:
    figure, row = style.panels("", "", height=4.5)
    for axes, gate in zip(row, ("AND", "OR"), strict=True):
        w, history = train(*_gate(gate), np.zeros(3), 1.0, 20)
        axes.set_title(f"{gate}, after {len(history)} epochs", fontsize=11)
        _plane(axes, predict, np.ravel(w), *_gate(gate), (-1.1, 2.1), scale=0.4)
    return figure


@picture
def mistakes_by_epoch(train: Answer) -> Figure:
    figure, row = style.panels(*GATES, width=3.1, height=2.9)
    for axes, gate in zip(row, GATES, strict=True):
        history = np.ravel(train(*_gate(gate), np.zeros(3), 1.0, 12)[1])
        axes.plot(np.arange(len(history)) + 1, history, "o-", color=style.BLUE)
        axes.set(xlabel="epoch", ylabel="mistakes", xlim=(0, 13), ylim=(-0.3, 4.3))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _gate(gate: str) -> tuple[Array, Array]:
    X, y = truth_table(gate)
    return X, y.ravel()


def _path(train_epoch: Answer, X: Array, y: Array) -> Array:
    """The weights at every step from zero. An epoch over a single example is one step."""
    path = [np.zeros(3)]
    for step in range(_STEPS):
        rows = [step % len(X)]
        path.append(np.ravel(train_epoch(X[rows], y[rows], path[-1], 1.0)[0]))
    return np.array(path)


def _view_of(path: Array) -> tuple[float, float]:
    """Around the corners, and wide enough for the line of every step."""
    reach = max([2.1, *(abs(_foot(w, 0.5) - 0.5).max() + 0.8 for w in path if w[1:].any())])
    return 0.5 - reach, 0.5 + reach


def _foot(w: Array, middle: float) -> Array:
    """The point of the boundary that is nearest the middle of the view."""
    return middle - line(w)(np.full((1, 2), middle)) * w[1:] / np.sum(w[1:] ** 2)


def _weight_strips(axes: Axes) -> list[Axes]:
    """A strip for each weight, since whole numbers on shared axes would hide one another."""
    axes.set_axis_off()
    strips = [axes.inset_axes((0, 0.69 - 0.345 * index, 1, 0.29)) for index in range(3)]
    for index, strip in enumerate(strips):
        strip.set(ylabel=f"w{index}", xticks=range(0, _STEPS + 1, 4), xlim=(-1, _STEPS + 1))
        strip.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        strip.tick_params(labelbottom=index == 2)
        strip.spines[["top", "right"]].set_visible(False)
        strip.grid(axis="x", alpha=0.4)
    strip.set_xlabel("step (an epoch ends at each grid line)")
    return strips


def _plane(
    axes: Axes,
    predict: Answer,
    w: Array,
    X: Array,
    y: Array,
    view: tuple[float, float],
    scale: float = 1,
) -> None:
    """The examples, what is predicted around them, the boundary and the weight vector."""
    style.points(axes, X, y)
    _square(axes, *view)
    style.regions(axes, lambda grid: predict(grid, w))
    style.boundary(axes, line(w), 0)
    foot = _foot(w, sum(view) / 2) if w[1:].any() else np.full(2, np.nan)
    _arrow(axes, foot, scale * w[1:], "(w1, w2)" if scale == 1 else f"{scale} × (w1, w2)")
    style.legend(axes)


def _square(axes: Axes, low: float, high: float) -> None:
    """Equal scales, without which a right angle does not look like one."""
    axes.set(xlim=(low, high), ylim=(low, high), aspect="equal", xlabel="x1", ylabel="x2")


def _arrow(axes: Axes, foot: Array, vector: Array, label: str) -> None:
    if vector.any():
        look: Any = {"arrowstyle": "-|>", "color": style.RED, "lw": 2, "shrinkA": 0, "shrinkB": 0}
        axes.add_artist(
            FancyArrowPatch(tuple(foot), tuple(foot + vector), mutation_scale=16, zorder=5, **look)
        )
    axes.plot([], [], ">-", color=style.RED, label=label)


def _triple(w: Array) -> str:
    return "w = ({:g}, {:g}, {:g})".format(*w)
