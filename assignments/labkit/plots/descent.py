"""Pictures of one neuron's training, for the labs that share them."""

from inspect import unwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.checking.calling import replaced
from labkit.checking.values import Array
from labkit.data import noisy_gate
from labkit.plots import style
from labkit.plots.style import Answer, picture

# A poor start, so that there is something to learn and the pictures are the same on each run.
START = np.array([[0.9], [0.4]]), np.array([-0.6])


@picture
def trained_on_xor(artificial_neuron: Answer, model: Answer) -> Figure:
    X, y = noisy_gate("XOR")
    W, b, losses = train(artificial_neuron, X, y, 0.5, 1000)
    figure, (curve, plane) = style.panels("The loss stalls", "XOR: " + triple(np.append(b, W)))
    style.curves(curve, {"loss": losses}, "step", "cost")
    curve.set_ylim(bottom=0)
    style.points(plane, X, y)
    classify(plane, model, W, b)
    return figure


def train(answer: Answer, *args: Any) -> Any:
    """Calls an answer that trains, with START in place of what `initialization` gives."""
    start = {"initialization": lambda *_, **__: tuple(map(np.copy, START))}
    with replaced(unwrap(answer).__globals__, start, ()):
        return answer(*args)


def classify(axes: Axes, model: Answer, W: Array, b: Array, label: str = "boundary") -> None:
    style.regions(axes, lambda X: model(X, W, b))
    style.boundary(axes, lambda X: model(X, W, b), label=label)
    style.legend(axes)


def triple(weights: Array) -> str:
    return "(w0, w1, w2) = ({:.2f}, {:.2f}, {:.2f})".format(*weights)
