"""Pictures for the training lab."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from labkit.checking.values import Array
from labkit.data import PLANT_CLASSES, PLANT_FEATURES, plants, truth_table
from labkit.plots import style
from labkit.plots.explorer import Explorer, choice, slider
from labkit.plots.style import Answer, picture

_STRENGTHS = "0", "0.0001", "0.001", "0.01", "0.1", "1"
_EPOCHS = 20


@picture
def or_from_zero(first_step: Answer, model: Answer) -> Figure:
    X, y = truth_table("OR")
    W, b = first_step(X, y, 2.0)
    figure, axes = style.panels("OR, from zero weights", "After your step, at rate 2")
    _or_outputs(axes[0], model(X, np.zeros((2, 1)), np.zeros(1)))
    _or_outputs(axes[1], model(X, W, b))
    return figure


@picture
def two_losses(squared_error: Answer, sigmoid: Answer, cost: Answer, gradients: Answer) -> Figure:
    figure, (heights, slopes) = style.panels("The loss of one example with y = 1", "Its pull on b")
    z, one = np.linspace(-6, 6, 121), np.ones((1, 1))
    outputs = sigmoid(z).reshape(-1, 1, 1)
    squared = [squared_error(A, one, one) for A in outputs]
    losses = {
        "cross-entropy": [cost(A, one) for A in outputs],
        "squared error": [loss for loss, _, _ in squared],
    }
    pulls = {
        "cross-entropy": [-gradients(A, one, one)[1] for A in outputs],
        "squared error": [-db for _, _, db in squared],
    }
    xlabel = "z (sure and wrong on the left)"
    style.curves(heights, losses, xlabel, "loss", z)
    style.curves(slopes, pulls, xlabel, "minus db", z)
    return figure


@picture
def large_logits(logit_cost: Answer, sigmoid: Answer, cost: Answer) -> Figure:
    figure, row = style.panels("One example with y = 0: close up", "From afar")
    y = np.zeros((1, 1))
    for axes, reach in zip(row, (60, 1000), strict=True):
        z = np.linspace(-reach, reach, 401)
        through_A = np.array([cost(sigmoid(Z), y) for Z in z.reshape(-1, 1, 1)])
        costs = {
            "your logit_cost": [logit_cost(Z, y) for Z in z.reshape(-1, 1, 1)],
            "cost(sigmoid(Z), y), where finite": through_A,
        }
        style.curves(axes, costs, "logit z", "cost", z)
        axes.lines[1].set_linewidth(3.5)
        axes.set_xticks(np.linspace(-reach, reach, 5))
    return figure


@picture
def nudge_sizes(numerical_gradients: Answer, model: Answer, gradients: Answer) -> Figure:
    figure, (axes,) = style.panels("How far is a formula from your measurement?", width=5.5)
    (X, y), W, b = plants(), np.array([[0.9], [0.4]]), np.array([-0.6])
    exact = gradients(model(X, W, b), X, y)[0]
    sizes = np.logspace(-14, 0, 43)
    measured = [numerical_gradients(X, y, W, b, h)[0] for h in sizes]
    gaps = {
        name: [abs(np.ravel(dW) - formula.ravel()).max() for dW in measured]
        for name, formula in (("gradients", exact), ("a formula that is 1% off", 1.01 * exact))
    }
    style.curves(axes, gaps, "nudge h", "largest difference in dW", sizes)
    axes.set(xscale="log", yscale="log")
    return figure


@picture
def explore_descent(descend: Answer, model: Answer) -> Explorer:
    """Stochastic, mini-batch and batch descent, side by side."""
    X, y = plants()

    figure, (curve, plane) = style.panels("", "Where each one ends")
    curve.xaxis.set_major_locator(MaxNLocator(integer=True))

    @cache
    def fit(size: int, rate: float, epochs: int) -> Any:
        return descend(X, y, size, rate, epochs)

    def frame(batch_size: int, rate: float, epochs: int) -> None:
        sizes = {"stochastic (1)": 1, "mini-batch": batch_size, "batch (100)": 100}
        curve.title.set_text(f"Loss after each epoch (mini-batches of {batch_size})")
        style.points(plane, X, y, PLANT_CLASSES, PLANT_FEATURES)
        losses = {}
        for index, (name, size) in enumerate(sizes.items()):
            W, b, losses[name] = fit(size, rate, epochs)
            style.boundary(plane, _outputs(model, W, b), 0.5, name, index)
        epoch = np.arange(epochs) + 1
        # In the colours of their boundaries.
        style.curves(curve, losses, "epoch", "cost on all 100 plants", epoch, style.LINE_COLOURS)
        curve.set(xlim=(0, _EPOCHS), ylim=(0, style.ceiling(list(losses.values()))))

    rate, epochs = slider(0.2, 0.1, 5, 0.1), slider(10, 10, _EPOCHS)
    return Explorer(figure, frame, batch_size=slider(16, 2, 99), rate=rate, epochs=epochs)


@picture
def trained_on_or(train: Answer, model: Answer, cost: Answer) -> Figure:
    X, y = truth_table("OR")
    W, b, losses = train(X, y, 0.01, 1000)
    found = "W = ({:.2f}, {:.2f}), b = {:.2f}".format(*np.append(W, b))
    figure, (curve, bars) = style.panels("OR, at rate 0.01", found)
    undecided = [cost(np.full(y.shape, 0.5), y)] * len(losses)
    named = {"what train reports": losses, "cost if every output is 0.5": undecided}
    style.curves(curve, named, "step", "loss")
    curve.set_ylim(0, 0.8)
    _or_outputs(bars, model(X, W, b))
    return figure


@picture
def two_sets(split: Answer) -> Figure:
    X_train, X_test, y_train, y_test = _split_plants(split)
    figure, row = style.panels(f"Training set: {len(X_train)}", f"Test set: {len(X_test)}")
    for axes, X, y in zip(row, (X_train, X_test), (y_train, y_test), strict=True):
        _some_plants(axes, X, y)
        style.legend(axes)
    return figure


@picture
def memorizing(accuracy: Answer, split: Answer, descend: Answer, model: Answer) -> Figure:
    X_train, X_test, y_train, y_test = _split_plants(split)
    train, test = (_bumps(X_train), y_train), (_bumps(X_test), y_test)
    steps = np.geomspace(10, 4000, 10).round().astype(int)
    fits = [descend(*train, len(y_train), 4.0, int(count))[:2] for count in steps]
    figure, (curve, plane) = style.panels(
        "225 features, 80 examples", "The training set, at the end"
    )
    scores = {
        "train": [accuracy(*train, W, b) for W, b in fits],
        "test": [accuracy(*test, W, b) for W, b in fits],
    }
    style.curves(curve, scores, "steps of batch descent", "accuracy", steps)
    curve.set(xscale="log", ylim=(0.5, 1.02))
    _some_plants(plane, X_train, y_train)
    _divide(plane, lambda X: model(_bumps(X), *fits[-1]))
    return figure


@picture
def explore_l2(train_l2: Answer, accuracy: Answer, split: Answer, model: Answer) -> Explorer:
    """Choose the strength, and watch the decision regions and both accuracies."""
    X_train, _, y_train, _ = _split_plants(split)
    sets = {"Training": (X_train, y_train), "Validation": plants(100, seed=5)}
    figure, row = style.panels("", "")

    @cache
    def fit(strength: str) -> Any:
        rate = 4 / (1 + 4 * float(strength))  # a fast step overshoots under a strong penalty
        W, b = train_l2(_bumps(X_train), y_train, float(strength), rate, 4000)
        return W, b, style.sample(row[0], lambda X: model(_bumps(X), W, b))[2]

    def frame(strength: str) -> None:
        for axes, (X, y) in zip(row, sets.values(), strict=True):
            _some_plants(axes, X, y)
        W, b, outputs = fit(strength)
        figure.suptitle(f"Strength {strength}: weights from {np.min(W):.2f} to {np.max(W):.2f}")
        for axes, (name, (X, y)) in zip(row, sets.items(), strict=True):
            axes.title.set_text(f"{name} set: {style.percent(accuracy(_bumps(X), y, W, b))} right")
            _divide(axes, lambda _: outputs)

    return Explorer(figure, frame, strength=choice(*_STRENGTHS, value="0.001"))


@picture
def explore_threshold(precision_recall: Answer, model: Answer) -> Explorer:
    """Move the threshold along the precision-recall curve."""
    X, y = plants(300, seed=4)
    W, b = np.array([[-1.0], [1.0]]), np.zeros(1)
    A = model(X, W, b)

    precisions, recalls = np.transpose([precision_recall(A, y, level) for level in np.unique(A)])
    figure, (plane, curve) = style.panels("", "")
    curve.plot(recalls, precisions, color=style.BLUE, label="every threshold")
    curve.set(xlabel="recall", ylabel="precision", xlim=(0, 1.03), ylim=(0.4, 1.03))

    def frame(threshold: float) -> None:
        precision, recall = precision_recall(A, y, threshold)
        plane.title.set_text(f"Flagged where A ≥ {threshold:.2f}")
        style.points(plane, X, y, PLANT_CLASSES, PLANT_FEATURES)
        _divide(plane, _outputs(model, W, b), threshold)
        title = f"Precision {style.percent(precision)}, recall {style.percent(recall)}"
        curve.title.set_text(title)
        curve.plot(recall, precision, "o", color=style.RED, markersize=9, label="this one")
        style.legend(curve)

    return Explorer(figure, frame, threshold=slider(0.5, 0.02, 0.98, 0.02))


@picture
def three_species(one_hot: Answer, descend: Answer, model: Answer) -> Figure:
    random, species = np.random.RandomState(0), np.arange(120) % 3
    X = np.array([[1.6, -0.9], [-0.2, 1.6], [-1.6, -1.0]])[species] + 0.7 * random.randn(120, 2)
    Y = one_hot(species.reshape(-1, 1), 3)
    fits = [descend(X, Y[:, [k]], 20, 0.5, 30)[:2] for k in range(3)]
    figure, (table, plane) = style.panels("The first rows of your Y", "A neuron for each column")
    table.imshow(Y[:6], cmap="Blues", vmin=0, vmax=2, aspect="auto")
    for (row, column), value in np.ndenumerate(Y[:6]):
        table.text(column, row, f"{value:g}", ha="center", va="center")
    table.set(xlabel="column", ylabel="label y", xticks=range(3))
    table.set_yticks(range(6), map(str, species[:6]))
    style.points(plane, X, species, ("species 0", "species 1", "species 2"), PLANT_FEATURES)
    winners = style.sample(
        plane, lambda X: np.argmax([model(X, *fit) for fit in fits], axis=0), 400
    )
    plane.pcolormesh(*winners, cmap=ListedColormap(style.CLASS_COLOURS), vmin=0, vmax=2, alpha=0.14)
    style.legend(plane)
    return figure


def _or_outputs(axes: Axes, A: Array) -> None:
    X, y = truth_table("OR")
    names = [f"({x1:g}, {x2:g})\ny = {label}" for (x1, x2), (label,) in zip(X, y, strict=True)]
    bars = axes.bar(names, np.ravel(A), color=[style.CLASS_COLOURS[label] for (label,) in y])
    axes.bar_label(bars, fmt="%.2f", padding=2)
    axes.axhline(0.5, color=style.INK, linestyle=":", linewidth=1)
    axes.set(xlabel="corner (x1, x2)", ylabel="output A", ylim=(0, 1.05))


def _outputs(model: Answer, W: Array, b: Array) -> style.Surface:
    return lambda X: model(X, W, b)


def _split_plants(split: Answer) -> tuple[Array, ...]:
    return split(*plants(), np.random.RandomState(0).permutation(100))


def _some_plants(axes: Axes, X: Array, y: Array) -> None:
    """In one fixed view, so that two sets can be compared."""
    style.points(axes, X, y, PLANT_CLASSES, PLANT_FEATURES)
    axes.set(xlim=(-4, 4), ylim=(-3.5, 3.5))


def _bumps(X: Array) -> Array:
    """(m, 225): how near each example is to each point of a 15 by 15 grid."""
    near = np.exp(-2 * (X[:, :, None] - np.linspace(-3.5, 3.5, 15)) ** 2)
    return (near[:, 0, :, None] * near[:, 1, None, :]).reshape(len(X), -1)


def _divide(axes: Axes, outputs: style.Surface, level: float = 0.5) -> None:
    style.regions(axes, outputs, level)
    style.boundary(axes, outputs, level)
    style.legend(axes)
