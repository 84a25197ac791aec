"""Pictures for the xor lab."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.checking.rules import numbers
from labkit.checking.values import Array
from labkit.data import CORNERS, noisy_gate, truth_table
from labkit.gates import corner_outputs, z_at
from labkit.plots import style
from labkit.plots.descent import trained_on_xor as trained_on_xor
from labkit.plots.explorer import Explorer, choice, slider
from labkit.plots.gates import line
from labkit.plots.style import Answer, picture

Network = list[Array]  # W1, b1, W2 and b2

_RATE, _STEPS, _STRIDE = 2.0, 1000, 20


@picture
def curved_boundary(add_product: Answer, artificial_neuron: Answer, model: Answer) -> Figure:
    X, y = noisy_gate("XOR")
    W, b, losses = artificial_neuron(add_product(X), y, _RATE, _STEPS)
    named = {"x1, x2 and x1·x2": losses, "x1 and x2": artificial_neuron(X, y, _RATE, _STEPS)[2]}
    figure, (curve, plane) = style.panels("One neuron's loss", "")
    _losses(curve, named)
    _one_neuron(plane, "With your feature", lambda X: model(add_product(X), W, b))
    return figure


@picture
def product_by_hand(product_weights: Any, add_product: Answer) -> Figure:
    weights = numbers(product_weights, "product_weights", (4,), "four numbers")
    figure, (plane,) = style.panels("", width=5.5)
    _one_neuron(plane, "Your weights", lambda X: add_product(X) @ weights[1:] + weights[0], 0)
    return figure


@picture
def wiring(xor_wiring: Any) -> Figure:
    *hidden, output = numbers(xor_wiring, "xor_wiring", (3, 3), "three triples")

    def answers(X: Array) -> Array:
        return line(output)(np.column_stack([line(unit)(X) >= 0 for unit in hidden])) >= 0

    titles = "What the hidden units see", "What the output unit sees"
    figure, (inputs, middle) = style.panels(*titles)
    style.points(inputs, *noisy_gate("XOR"))
    style.regions(inputs, answers)
    for number, unit in enumerate(hidden, 1):
        style.boundary(inputs, line(unit), 0, f"hidden unit {number}", number)
    style.legend(inputs)
    _moved_corners(middle, np.column_stack([corner_outputs(unit) for unit in hidden]), output)
    return figure


@picture
def layers(forward: Answer) -> Figure:
    """Three hidden units fence in a triangle, and the output unit asks for all three."""
    W1 = np.array([[0.0, 5, -5], [6, -3, -3]])
    network = [W1, np.full((1, 3), 5.0), np.full((3, 1), 8.0), np.full((1, 1), -20.0)]
    titles = *(f"Hidden unit {unit + 1}: A1[:, {unit}]" for unit in range(3)), "Output: A2"
    figure, row = style.panels(*titles, width=2.6, height=2.7)
    for column, axes in enumerate(row):
        axes.set(xlim=(-2.5, 2.5), ylim=(-2.5, 2.5), xlabel="x1", ylabel="x2")
        grid = style.sample(axes, _unit(forward, network, column))
        shades = axes.contourf(*grid, np.linspace(0, 1, 11), cmap="cividis")
    figure.colorbar(shades, label="activation")
    return figure


@picture
def blame(hidden_error: Answer) -> Figure:
    figure, (axes,) = style.panels("Three units' errors, when A2 = 0.9 and y = 0", width=5.5)
    A, W2 = np.linspace(0, 1, 51).reshape(-1, 1), np.array([[2.0], [0.5], [-1.0]])
    E1 = hidden_error(np.tile(A, 3), np.full_like(A, 0.9), np.zeros_like(A), W2)
    axes.axhline(0, color=style.GREY, linewidth=0.8)
    for unit, colour in enumerate((style.BLUE, style.RED, style.GREEN)):
        dashes, label = style.LINE_STYLES[unit], f"weight in W2: {W2[unit, 0]:g}"
        axes.plot(A, E1[:, unit], color=colour, linestyle=dashes, label=label)
    axes.set(xlabel="the unit's activation, in A1", ylabel="its error, in E1")
    style.legend(axes)
    return figure


@picture
def slopes(forward: Answer, backward: Answer, cost: Answer) -> Figure:
    """The cost as one parameter moves, with the student's gradient drawn as a slope."""
    X, y = noisy_gate("XOR")
    names = "W1", "b1", "W2", "b2"
    figure, row = style.panels(*(f"Your d{name}" for name in names), width=2.6, height=3.1)

    def measure(which: int, value: float) -> tuple[float, float]:
        network = _start(2, 0)
        network[which][0, 0] = value
        A1, A2 = forward(X, *network)
        return cost(A2, y), np.ravel(backward(X, A1, A2, y, network[2])[which])[0]

    values, reach = np.linspace(-4, 4, 41), np.array([-1, 0, 1])
    for which, (name, axes) in enumerate(zip(names, row, strict=True)):
        costs, gradients = np.transpose([measure(which, value) for value in values])
        axes.plot(values, costs, color=style.BLUE)
        for at in (7, 20, 33):
            tangent = values[at] + reach, costs[at] + gradients[at] * reach
            axes.plot(*tangent, "o--", color=style.RED, markevery=[1])
        axes.set(xlabel=f"{name}[0, 0]", ylabel="cost")
    figure.legend(
        row[0].lines[:2], ["cost", "your slope"], loc="outside lower center", ncols=2, frameon=False
    )
    return figure


@picture
def training(train_network: Answer, forward: Answer) -> Explorer:
    """Scrub through training, and watch the hidden units' lines move."""

    @cache
    def history(units: int, start: int) -> tuple[list[Network], list[Any]]:
        """Trained once and in stages, so that scrubbing only has to draw."""
        networks, losses = [_start(units, start)], []
        for _ in range(_STEPS // _STRIDE):
            *network, more = _train(train_network, networks[-1], _STRIDE)
            networks.append(network)
            losses.extend(more)
        return networks, losses

    figure, (curve, plane) = style.panels("Loss", "", height=4.3)

    def frame(step: int, units: str, start: int) -> None:
        networks, losses = history(int(units), start)
        network = networks[step // _STRIDE]
        style.curves(curve, {"loss": losses}, "step", "cost")
        # Without the first steps, which fall from a height of their own, every start has one view.
        curve.set(xlim=(-30, _STEPS + 30), ylim=(0, style.ceiling(losses[_STRIDE:])))
        curve.axvline(step, color=style.GREY, linestyle=":")
        # Tints alone show the boundary: as a line, it would cover the hidden units' lines.
        _classify(plane, f"After {step} steps", _unit(forward, network, -1))
        for unit in range(int(units)):
            label = f"hidden unit {unit + 1}"
            style.boundary(plane, _unit(forward, network, unit), label=label, style=unit + 1)
        style.legend(plane)

    step, units = slider(_STEPS, 0, _STEPS, _STRIDE), choice("1", "2", "3", value="2")
    return Explorer(figure, frame, step=step, units=units, start=slider(0, 0, 9))


@picture
def zero_start(train_network: Answer) -> Figure:
    random = _start(2, 0)
    starts = {"random start": random, "all zeros": [np.zeros_like(array) for array in random]}
    figure, (axes,) = style.panels("Two hidden units on noisy XOR", width=5.5)
    _losses(axes, {name: _train(train_network, starts[name], 2000)[4] for name in starts})
    return figure


def _start(units: int, seed: int) -> Network:
    random = np.random.RandomState(seed)
    return [random.randn(*shape) for shape in ((2, units), (1, units), (units, 1), (1, 1))]


def _train(train_network: Answer, network: Network, steps: int) -> Any:
    return train_network(*noisy_gate("XOR"), *network, _RATE, steps)


def _unit(forward: Answer, network: Network, column: int) -> style.Surface:
    """One unit's activation. The hidden units come first, and the output unit last."""
    return lambda X: np.hstack(forward(X, *network))[:, column]


def _losses(axes: Axes, named: dict[str, Any]) -> None:
    style.curves(axes, named, "step", "cost")
    axes.set_ylim(bottom=0)


def _classify(axes: Axes, title: str, surface: style.Surface, level: float = 0.5) -> None:
    X, y = noisy_gate("XOR")
    share = style.percent_right(np.ravel(surface(X)) >= level, y)
    axes.title.set_text(f"{title}: {share}")
    style.points(axes, X, y)
    style.regions(axes, surface, level)


def _one_neuron(axes: Axes, title: str, surface: style.Surface, level: float = 0.5) -> None:
    _classify(axes, title, surface, level)
    style.boundary(axes, surface, level)
    style.legend(axes)


def _moved_corners(axes: Axes, pairs: Array, output: Array) -> None:
    """Each corner at its (h1, h2), labelled with where it came from."""
    y = truth_table("XOR")[1]
    style.points(axes, pairs, y, labels=("h1", "h2"))
    axes.set(xlim=(-0.6, 1.6), ylim=(-0.6, 1.6), xticks=(0, 1), yticks=(0, 1))
    for pair in np.unique(pairs, axis=0):
        answer = z_at(output, *pair) >= 0
        names = [
            f"from ({x1:g}, {x2:g})" + (": wrong" if answer != wanted else "")
            for (x1, x2), moved, wanted in zip(CORNERS, pairs, y.ravel(), strict=True)
            if (moved == pair).all()
        ]
        axes.text(pair[0], pair[1] - 0.1, "\n".join(names), ha="center", va="top", fontsize=9)
    style.regions(axes, line(output), 0)
    style.boundary(axes, line(output), 0, "output unit")
    style.legend(axes)
