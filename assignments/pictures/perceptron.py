"""Pictures for the perceptron lab. An answer may change its arguments, so it gets copies."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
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
        axes.plot(z, np.asarray(step(z.copy(), theta), float), color=style.BLUE)
        axes.plot(theta, float(step(np.array([theta]), theta)[0]), "o", color=style.RED, ms=9)
        axes.set(xlabel="weighted sum z", ylabel="output", yticks=(0, 1))
    return figure


@picture
def sliding_line(weighted_sum: Answer, with_ones: Answer) -> Figure:
    figure, (axes,) = style.panels("Where z = 0, for w1 = 2 and w2 = 1", width=5.2, height=4.3)
    _square(axes, -3, 3)

    def z(w0: float) -> style.Surface:
        return lambda X: weighted_sum(np.asarray(with_ones(X)), np.array([w0, 2.0, 1.0]), 0.0)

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
    _plane(axes, predict, w, X, np.asarray(predict(X.copy(), w.copy())), (-3, 3))
    return figure


@picture
def one_update(predict: Answer, update: Answer) -> Figure:
    x, before = np.array([1.0, 2.0]), np.array([0.0, 1.0, -1.5])
    prediction = int(predict(np.array([x]), before.copy())[0])
    after = np.ravel(update(x.copy(), 1, prediction, before.copy(), 1.0))
    titles = f"Before: {_triple(before)}", f"After: {_triple(after)}"
    figure, row = style.panels(*titles, height=4.5)
    for axes, w in zip(row, (before, after), strict=True):
        _plane(axes, predict, w, np.array([x]), np.array([1]), (-3, 3))
    return figure


@picture
def explore_learning(predict: Answer, train_epoch: Answer, gate: str = "AND") -> Explorer:
    """Scrub through the learning of a gate, one example at a time."""

    def frame(gate: str, step: int) -> Figure:
        X, y = _gate(gate)
        path = _path(train_epoch, X, y)
        w, (epoch, row) = path[step], divmod(step - 1, len(X))
        title = "Before the first example"
        if step:
            verdict = "right, no change" if (w == path[step - 1]).all() else "wrong, so it learns"
            title = f"Epoch {epoch + 1}, ({X[row, 0]:g}, {X[row, 1]:g}): {verdict}"
        figure, (plane, curves) = style.panels(title, f"Step {step}: {_triple(w)}", height=4.5)
        _plane(plane, predict, w, X, y, (-1.6, 2.6), scale=0.4)
        if step:
            plane.plot(*X[row], "o", ms=20, mfc="none", color=style.INK, zorder=4)
        _weight_curves(curves, path, step)
        return figure

    gates = choice(*GATES)
    gates.value = gate.upper()
    return Explorer(frame, gate=gates, step=slider(4, 0, _STEPS))


@picture
def two_points(predict: Answer, train: Answer) -> Figure:
    X, y = _TWO_POINTS
    figure, row = style.panels("", "", height=4.7)
    for axes, start in zip(row, (np.zeros(3), np.array([9.0, 5.0, -4.0])), strict=True):
        w = np.ravel(train(X.copy(), y.copy(), start.copy(), 1.0, 20)[0])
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
        path.append(np.ravel(train_epoch(X[rows], y[rows], path[-1].copy(), 1.0)[0]))
    return np.array(path)


def _weight_curves(axes: Axes, path: Array, step: int) -> None:
    """A strip for each weight, since whole numbers on shared axes would hide one another."""
    axes.set_axis_off()
    for index, values in enumerate(path.T):
        strip = axes.inset_axes((0, 0.69 - 0.345 * index, 1, 0.29))
        strip.plot(values, ".-", color=style.BLUE)
        strip.plot(step, values[step], "o", color=style.RED)
        strip.set(ylabel=f"w{index}", xticks=range(0, _STEPS + 1, 4), ymargin=0.2)
        strip.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        strip.tick_params(labelbottom=index == 2)
        strip.spines[["top", "right"]].set_visible(False)
        strip.grid(axis="x", alpha=0.4)
    strip.set_xlabel("step (an epoch ends at each grid line)")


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
    style.regions(axes, lambda grid: predict(grid, w.copy()))
    style.boundary(axes, line(w), 0)
    if w[1:].any():
        # The arrow stands on the point of the boundary that is nearest the middle of the view.
        middle = np.full((1, 2), np.mean(view))
        foot = middle[0] - line(w)(middle) * w[1:] / np.sum(w[1:] ** 2)
        _arrow(axes, foot, scale * w[1:], "(w1, w2)" if scale == 1 else f"{scale} × (w1, w2)")
    style.legend(axes)


def _square(axes: Axes, low: float, high: float) -> None:
    """Equal scales, without which a right angle does not look like one."""
    axes.set(xlim=(low, high), ylim=(low, high), aspect="equal", xlabel="x1", ylabel="x2")


def _arrow(axes: Axes, foot: Array, vector: Array, label: str) -> None:
    to_scale: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1}
    axes.quiver(*foot, *vector, color=style.RED, width=0.012, zorder=5, **to_scale)
    axes.plot([], [], color=style.RED, marker=r"$\rightarrow$", ms=16, ls="", label=label)


def _triple(w: Array) -> str:
    return "w = ({:g}, {:g}, {:g})".format(*w)
