"""Pictures for the neuron lab."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.checking.values import Array
from labkit.data import PLANT_CLASSES, PLANT_FEATURES, noisy_gate, plants
from labkit.gates import weights_of
from labkit.plots import style
from labkit.plots.descent import START, classify, train, triple
from labkit.plots.descent import trained_on_xor as trained_on_xor
from labkit.plots.explorer import Explorer, slider
from labkit.plots.gates import explore_gates as explore_gates
from labkit.plots.gates import gate_line as gate_line
from labkit.plots.gates import line
from labkit.plots.style import Answer, picture


@picture
def leaves() -> Figure:
    figure, (axes,) = style.panels("100 plants", width=5.5)
    _plants(axes)
    style.legend(axes)
    return figure


@picture
def starting_lines(initialization: Answer) -> Figure:
    figure, (axes,) = style.panels("Three untrained neurons", width=5.5)
    _plants(axes)
    for number in range(3):
        W, b = initialization(plants()[0])
        weights = np.append(b, W)
        style.boundary(axes, line(weights), 0, f"start {number + 1}", number)
    style.legend(axes)
    return figure


@picture
def activations(model: Answer) -> Figure:
    figure, (curve, plane) = style.panels("Your sigmoid", "A for W = (-1, 1), b = 0")
    z = np.linspace(-7, 7, 200).reshape(-1, 1)
    A = model(np.hstack([z, 0 * z]), np.array([[1.0], [0.0]]), np.zeros(1))
    curve.plot(z, np.reshape(A, z.shape), color=style.BLUE)
    curve.set(xlabel="weighted sum Z", ylabel="activation A")
    _plants(plane)
    grid = style.sample(plane, lambda X: model(X, np.array([[-1.0], [1.0]]), np.zeros(1)))
    shades = plane.contourf(*grid, np.linspace(0, 1, 11), cmap="cividis", alpha=0.45)
    figure.colorbar(shades, label="activation A")
    style.legend(plane)
    return figure


@picture
def cost_of_one_example(cost: Answer) -> Figure:
    figure, (axes,) = style.panels("Sure and wrong costs the most", width=5.5)
    A = np.linspace(0.01, 0.99, 99)
    for label in (0, 1):
        costs = [cost(np.array([[a]]), np.array([[label]])) for a in A]
        colour, dashes = style.CLASS_COLOURS[label], style.LINE_STYLES[label]
        axes.plot(A, costs, color=colour, linestyle=dashes, label=f"y = {label}")
    axes.set(xlabel="activation A", ylabel="cost")
    style.legend(axes)
    return figure


@picture
def landscape(model: Answer, cost: Answer, gradients: Answer) -> Figure:
    figure, (axes,) = style.panels("Minus your gradient points downhill (b = 0)", width=5.5)
    X, y = plants()
    _cost_contours(axes, model, cost)
    w1, w2 = (grid.ravel() for grid in np.meshgrid(*[np.linspace(-2.5, 2.5, 7)] * 2))
    starts = np.column_stack([w1, w2]).reshape(-1, 2, 1)
    slopes = np.array([np.ravel(gradients(model(X, W, np.zeros(1)), X, y)[0]) for W in starts])
    axes.quiver(w1, w2, *-slopes.T, color=style.INK, angles="xy")
    return figure


@picture
def step_sizes(update: Answer) -> Figure:
    figure, (axes,) = style.panels("One step from (1, 1), with dW = (2, -1)", width=5.5)
    for rate, colour in ((0.8, style.GREEN), (0.4, style.RED), (0.1, style.BLUE)):
        W, _ = update(np.array([[2.0], [-1.0]]), 0.0, np.ones((2, 1)), np.zeros(1), rate)
        axes.plot([1, W[0, 0]], [1, W[1, 0]], "o-", color=colour, markevery=[1])
        axes.annotate(f"rate {rate}", (W[0, 0], W[1, 0]), (8, 4), textcoords="offset points")
    axes.set(xlabel="w1", ylabel="w2", xlim=(-1, 3), ylim=(0, 2))
    return figure


@picture
def untrained(predict: Answer) -> Figure:
    X, y = plants()
    accuracy = style.percent_right(predict(X, *START), y)
    figure, (axes,) = style.panels(f"An untrained neuron: {accuracy}", width=5.5)
    _plants(axes)
    style.regions(axes, lambda X: predict(X, *START))
    style.legend(axes)
    return figure


@picture
def training(artificial_neuron: Answer, model: Answer, predict: Answer) -> Explorer:
    """Scrub through training, step by step."""
    X, y = plants()

    figure, (curve, plane) = style.panels("Loss", "")

    @cache
    def trained(rate: float, steps: int) -> Any:
        return train(artificial_neuron, X, y, rate, steps)

    def frame(step: int, rate: float) -> None:
        losses = trained(rate, 100)[2]
        W, b = trained(rate, step)[:2] if step else START
        style.curves(curve, {"loss": losses}, "step", "cost")
        curve.set(xlim=(-3, 103), ylim=(0, style.ceiling(losses)))
        curve.axvline(step, color=style.GREY, linestyle=":")
        plane.title.set_text(f"After {step} steps: {style.percent_right(predict(X, W, b), y)}")
        _plants(plane)
        classify(plane, model, W, b)

    # In tens, as an answer that reports every n_iter // 10 steps cannot take fewer.
    return Explorer(figure, frame, step=slider(100, 0, 100, 10), rate=slider(0.1, 0.02, 1, 0.02))


@picture
def boundary_line(decision_boundary: Answer) -> Figure:
    figure, (axes,) = style.panels("Your line should lie where the tints meet", width=5.5)
    W, b = np.array([[-1.5], [2.0]]), np.array([-0.5])
    _plants(axes)
    style.regions(axes, line(np.append(b, W)), 0)
    x1 = np.linspace(*axes.get_xlim(), 20)
    axes.plot(x1, decision_boundary(x1, W, b), color=style.INK, label="your line")
    style.legend(axes)
    return figure


@picture
def by_hand_and_trained(and_weights: Any, artificial_neuron: Answer, model: Answer) -> Figure:
    X, y = noisy_gate("AND")
    W, b, _ = train(artificial_neuron, X, y, 0.5, 1000)
    figure, (axes,) = style.panels("AND, trained: " + triple(np.append(b, W)), width=5.5)
    style.points(axes, X, y)
    style.boundary(axes, line(weights_of(and_weights, "and_weights")), 0, "by hand", 1)
    classify(axes, model, W, b, "trained")
    return figure


@picture
def fitted_or(or_fit: Answer) -> Figure:
    weights = weights_of(train(or_fit, *noisy_gate("OR")), "The result")
    figure, (axes,) = style.panels("OR, fresh examples: " + triple(weights), width=5.5)
    style.points(axes, *noisy_gate("OR", seed=1))
    style.regions(axes, line(weights), 0)
    style.boundary(axes, line(weights), 0)
    style.legend(axes)
    return figure


def _plants(axes: Axes) -> None:
    style.points(axes, *plants(), PLANT_CLASSES, PLANT_FEATURES)


def _cost_contours(axes: Axes, model: Answer, cost: Answer) -> None:
    X, y = plants()
    axes.set(xlim=(-3, 3), ylim=(-3, 3), xlabel="w1", ylabel="w2")

    def costs(weights: Array) -> list[Any]:
        return [cost(model(X, W.reshape(2, 1), np.zeros(1)), y) for W in weights]

    shades = axes.contourf(*style.sample(axes, costs, 30), 12, cmap="cividis", alpha=0.5)
    axes.figure.colorbar(shades, label="cost")
