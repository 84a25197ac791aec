"""Pictures for the digits lab. They train on the first 1,000 images, and show the others."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from labkit.checking.values import Array
from labkit.plots import style
from labkit.plots.explorer import Explorer, slider
from labkit.plots.style import Answer, picture

Examples = tuple[Array, Array]  # X (m, 64) from 0 to 1, and the digits (m,)

_TRAINING, _FULL_INK = 1000, 16
_RATE, _STEPS = 1.0, 500
_MOST_SHOWN = 24


@picture
def gallery(images: Array, labels: Array) -> Figure:
    figure, grid = _grid(4, 10, (9.2, 4))
    for digit, column in enumerate(grid.T):
        column[0].set_title(f"label {digit}", fontsize=11)
        for axes, image in zip(column, images[np.ravel(labels) == digit], strict=False):
            _ink(axes, image, _FULL_INK)
    return figure


@picture
def pixel_spread(images: Array) -> Figure:
    pixels = np.reshape(images, (-1, 8, 8))
    figure, (mean, spread) = style.panels("The average image", "How much each pixel varies")
    figure.colorbar(_ink(mean, np.average(pixels, axis=0), _FULL_INK), label="ink")
    changes = np.abs(np.diff(pixels.astype(float), axis=0))
    shades = spread.imshow(np.average(changes, axis=0), cmap="Blues", vmin=0)
    figure.colorbar(shades, label="typical difference in ink")
    rows, columns = np.nonzero(~changes.any(axis=0))
    label = f"never varies: {len(rows)} of the 64 pixels"
    spread.plot(columns, rows, "x", color=style.RED, ms=11, mew=2.5, label=label)
    style.legend(spread)
    for axes in (mean, spread):
        axes.set(xticks=range(8), yticks=range(8), xlabel="column", ylabel="row")
        axes.spines[:].set_visible(True)
    return figure


@picture
def pair_weights(train_pair: Answer) -> Figure:
    (X, y), (X_new, y_new) = map(_threes_and_eights, _examples())
    W, b = train_pair(X, y, _RATE, _STEPS)
    W = np.reshape(W, (64, 1))
    figure, ((three, eight, weights),) = _grid(1, 3, (9.2, 3.3))
    for axes, label, title in ((three, 0, "The average 3"), (eight, 1, "The average 8")):
        axes.set_title(title, fontsize=11)
        _ink(axes, np.average(X[y.ravel() == label], axis=0))
    weights.set_title("Your neuron's weights", fontsize=11)
    _weights(figure, [weights], W, "ink here\nsuggests 3", "ink here\nsuggests 8")
    figure.suptitle(_score(X_new @ W + b >= 0, y_new))
    return figure


@picture
def ten_weights(fit: Answer) -> Figure:
    W, b, (X, y) = _fitted(fit)
    figure, grid = _grid(2, 5, (9.2, 4.1))
    for digit, axes in enumerate(grid.flat):
        axes.set_title(f"Weights for {digit}", fontsize=11)
    _weights(figure, list(grid.flat), W, "ink here\ncounts against", "ink here\ncounts for")
    figure.suptitle(_score(np.argmax(X @ W + b, axis=1), y))
    return figure


@picture
def confusion_matrix(fit: Answer, confusion: Answer) -> Figure:
    W, b, (X, y) = _fitted(fit)
    predicted = np.argmax(X @ W + b, axis=1)
    counts = np.reshape(confusion(y, predicted, 10), (10, 10))
    figure, (axes,) = style.panels(_score(predicted, y), width=5.5, height=5)
    # On one scale with the diagonal, a single error would be too faint to see.
    right = np.eye(10, dtype=bool)
    for cells, colours in ((right, "Blues"), (~right, "Oranges")):
        shown = np.where(cells & (counts > 0), counts, np.nan)
        most = max(counts[cells].max(), 1)
        axes.imshow(shown, cmap=colours, vmin=-0.5 * most, vmax=2.5 * most)
    for (row, column), count in np.ndenumerate(counts):
        colour = style.INK if count else "#BBBBBB"
        axes.text(column, row, f"{count:g}", ha="center", va="center", color=colour)
    axes.set(xticks=range(10), yticks=range(10), xlabel="predicted digit", ylabel="true digit")
    return figure


@picture
def misread(fit: Answer) -> Figure:
    W, b, (X, y) = _fitted(fit)
    predicted = np.argmax(X @ W + b, axis=1)
    wrong = np.flatnonzero(predicted != y)
    shown = wrong[:_MOST_SHOWN]
    rows = -(-len(shown) // 8)
    figure = Figure((9.2, 0.45 + 1.5 * rows), layout="constrained")
    for place, index in enumerate(shown, 1):
        axes = figure.add_subplot(rows, 8, place, xticks=[], yticks=[])
        axes.set_title(f"{y[index]} read as {predicted[index]}", fontsize=10)
        axes.set_xlabel(f"image {_TRAINING + index}", fontsize=9)
        _ink(axes, X[index])
    title = f"Your model misreads {len(wrong) or 'none'} of {len(y)} new images"
    figure.suptitle(
        title + (f". Here are the first {len(shown)}" if len(shown) < len(wrong) else "")
    )
    return figure


@picture
def explore_digit(fit: Answer, softmax: Answer) -> Explorer:
    """Change an image, and watch the ten probabilities."""
    W, b, (X, y) = _fitted(fit)
    speckles = np.random.RandomState(0).randn(*X.shape)
    figure = Figure((9.2, 3.6), layout="constrained")
    paper, bars = figure.subplots(1, 2, width_ratios=(3, 5))
    paper.set(xlim=(-0.6, 7.6), ylim=(7.6, -0.6), xticks=[], yticks=[], aspect="equal")
    bars.set(xlim=(-0.6, 9.6), ylim=(0, 1.1), xticks=range(10))
    bars.set(xlabel="digit", ylabel="probability")
    bars.spines[["top", "right"]].set_visible(False)

    def frame(image: int, sideways: int, up: int, ink: float, noise: float) -> None:
        row = image - _TRAINING
        pixels = np.clip(ink * _shifted(X[row], sideways, up) + noise * speckles[row], 0, 1)
        scores = pixels.reshape(1, 64) @ W + b
        chances, read = np.ravel(softmax(scores)), int(np.argmax(scores))
        paper.pcolormesh(range(8), range(8), pixels.reshape(8, 8), cmap="gray_r", vmin=0, vmax=1)
        paper.title.set_text(f"Image {image}, labelled {y[row]}")
        verdict, colour = ("right", style.BLUE) if read == y[row] else ("wrong", style.RED)
        bars.title.set_text(f"Your model reads {read}: {verdict}")
        colours = [colour if digit == read else style.GREY for digit in range(10)]
        bars.vlines(range(10), 0, chances, colors=colours, linewidth=26)
        for digit in np.flatnonzero(chances >= 0.01):
            bars.text(digit, chances[digit] + 0.02, style.percent(chances[digit]), ha="center")

    return Explorer(
        figure,
        frame,
        image=slider(_TRAINING, _TRAINING, _TRAINING + len(X) - 1),
        sideways=slider(0, -3, 3),
        up=slider(0, -3, 3),
        ink=slider(1, 0, 2, 0.05),
        noise=slider(0, 0, 1, 0.02),
    )


def _examples() -> tuple[Examples, Examples]:
    """The images to train on, and the new ones."""
    with np.load("digits.npz") as data:
        X, y = data["images"].reshape(-1, 64) / _FULL_INK, data["labels"].astype(int)
    return (X[:_TRAINING], y[:_TRAINING]), (X[_TRAINING:], y[_TRAINING:])


def _threes_and_eights(examples: Examples) -> tuple[Array, Array]:
    X, y = examples
    kept = np.isin(y, (3, 8))
    return X[kept], (y[kept] == 8).astype(int).reshape(-1, 1)


def _fitted(fit: Answer) -> tuple[Array, Array, Examples]:
    """The student's W and b, and images that they were not fitted to."""
    training, new = _examples()
    W, b = fit(*training)
    return np.asarray(W, float), np.ravel(b), new


def _score(predicted: Array, y: Array) -> str:
    return f"On {len(y)} new images: {style.percent_right(predicted, y)}"


def _shifted(pixels: Array, right: int, up: int) -> Array:
    """Ink that leaves the square is lost."""
    return np.roll(np.pad(pixels.reshape(8, 8), 8), (-up, right), (0, 1))[8:16, 8:16].ravel()


def _grid(rows: int, columns: int, size: tuple[float, float]) -> tuple[Figure, Any]:
    figure, bare = Figure(size, layout="constrained"), {"xticks": (), "yticks": ()}
    return figure, figure.subplots(rows, columns, squeeze=False, subplot_kw=bare)


def _ink(axes: Axes, pixels: Array, full: float = 1) -> AxesImage:
    return axes.imshow(np.reshape(pixels, (8, 8)), cmap="gray_r", vmin=0, vmax=full)


def _weights(figure: Figure, panels: list[Axes], W: Array, low: str, high: str) -> None:
    """A panel for each column of W, all on one scale with white at 0."""
    # After scaling, a pixel that is seldom inked can have a weight that would bleach all others.
    reach = float(np.percentile(np.abs(np.nan_to_num(W)), 97)) or 1
    for axes, column in zip(panels, W.T, strict=True):
        shades = axes.imshow(column.reshape(8, 8), cmap="RdBu", vmin=-reach, vmax=reach)
    bar = figure.colorbar(shades, ax=panels, shrink=0.85, pad=0.02, extend="both")
    bar.set_ticks([-reach, 0, reach], labels=[f"{-reach:.2g}: {low}", "0", f"{reach:.2g}: {high}"])
