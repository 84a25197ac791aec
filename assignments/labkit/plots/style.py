"""The look that all pictures share, and the pieces that they are drawn from."""

import io
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
from IPython.display import Image, display
from IPython.utils.capture import capture_output
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.checking.inspection import is_stub
from labkit.checking.values import Array

# Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"
INK, GREY = "#222222", "#888888"
CLASS_COLOURS, CLASS_MARKERS = (BLUE, ORANGE, GREEN), ("o", "^", "s")
LINE_STYLES = ("-", "--", ":", "-.")

Answer = Callable[..., Any]
Surface = Callable[[Array], Any]  # from points (m, 2) to one value for each

P = ParamSpec("P")


def picture(draw: Callable[P, Any]) -> Callable[P, None]:
    """Shows the figure or explorer that `draw` returns, or says what it is waiting for."""

    @wraps(draw)
    def show(*args: P.args, **keywords: P.kwargs) -> None:
        stubs = [arg for arg in (*args, *keywords.values()) if is_stub(arg)]
        if stubs:
            names = dict.fromkeys(getattr(stub, "__name__", "your answer") for stub in stubs)
            print(f"This picture is waiting for: {', '.join(names)}.")
            return
        shown = attempt(lambda: draw(*args, **keywords))
        if isinstance(shown, str):
            print(shown)
        else:
            display(Image(png(shown)) if isinstance(shown, Figure) else shown)

    return show


def attempt(draw: Callable[[], Any]) -> Any:
    """What `draw` returns, or a polite sentence. The checks explain errors better than we can."""
    try:
        with capture_output(), np.errstate(all="ignore"):
            return draw()
    except Exception as error:
        return (
            "This picture is waiting for the checks above to pass. "
            f"({type(error).__name__}: {str(error)[:120]})"
        )


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=90)
    return buffer.getvalue()


def panels(*titles: str, width: float = 4.6, height: float = 3.9) -> tuple[Figure, list[Axes]]:
    """A row of axes, one for each title."""
    figure = Figure((width * len(titles), height), layout="constrained")
    row = list(figure.subplots(1, len(titles), squeeze=False)[0])
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(title, fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def points(
    axes: Axes,
    X: Array,
    y: Array,
    classes: Sequence[str] = ("class 0", "class 1"),
    labels: Sequence[str] = ("x1", "x2"),
) -> None:
    """Draws the examples, and fixes the view on them."""
    size = 90 if len(X) < 10 else 28
    for label, name in enumerate(classes):
        colour, marker = CLASS_COLOURS[label], CLASS_MARKERS[label]
        x1, x2 = X[np.ravel(y) == label].T
        axes.scatter(x1, x2, size, colour, marker=marker, label=name, ec="white", lw=0.4, zorder=3)
    margin = np.maximum(0.12 * np.ptp(X, axis=0), 0.4)
    xlim, ylim = np.column_stack([X.min(axis=0) - margin, X.max(axis=0) + margin])
    axes.set(xlim=xlim, ylim=ylim, xlabel=labels[0], ylabel=labels[1])


def regions(axes: Axes, surface: Surface, level: float = 0.5) -> None:
    """Tints the view by class: class 1 where the surface reaches the level."""
    x1, x2, values = sample(axes, surface)
    axes.contourf(
        x1, x2, values, [-np.inf, level - 1e-12, np.inf], colors=CLASS_COLOURS, alpha=0.14
    )


def boundary(
    axes: Axes, surface: Surface, level: float = 0.5, label: str = "boundary", style: int = 0
) -> None:
    """Where the surface crosses the level. A contour copes with curves and vertical lines."""
    x1, x2, values = sample(axes, surface)
    colour, dashes = (INK, RED, GREEN, PURPLE)[style % 4], LINE_STYLES[style % 4]
    if values.min() < level < values.max():
        lines = axes.contour(x1, x2, values, [level], colors=colour, linestyles=dashes)
        lines.set(linewidth=1.8, zorder=2 + style / 10)  # dashes stay visible over a solid line
    axes.plot([], [], color=colour, linestyle=dashes, label=label)


def sample(axes: Axes, surface: Surface, steps: int = 120) -> tuple[Array, Array, Array]:
    """The surface on a grid that covers the view."""
    x1, x2 = np.meshgrid(np.linspace(*axes.get_xlim(), steps), np.linspace(*axes.get_ylim(), steps))
    values = np.asarray(surface(np.column_stack([x1.ravel(), x2.ravel()])), float)
    return x1, x2, values.reshape(x1.shape)


def curves(axes: Axes, named: dict[str, Any], xlabel: str, ylabel: str, x: Any = None) -> None:
    """A line for each name, against x, or else against 0, 1, 2 and so on."""
    for index, (name, values) in enumerate(named.items()):
        colour, dashes = (BLUE, RED, GREEN, PURPLE)[index % 4], LINE_STYLES[index % 4]
        heights = np.ravel(list(values))
        axes.plot(
            range(len(heights)) if x is None else x,
            heights,
            color=colour,
            linestyle=dashes,
            label=name,
        )
    axes.set(xlabel=xlabel, ylabel=ylabel)
    if len(named) > 1:
        legend(axes)


def percent_right(labels: Any, y: Array) -> str:
    wrong = np.count_nonzero(np.ravel(labels) != y.ravel())
    return f"{1 - wrong / y.size:.0%} right"


def legend(axes: Axes) -> None:
    """Below the axes, where it hides nothing."""
    count = len(axes.get_legend_handles_labels()[1])
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, -0.17),
        ncols=count if count < 4 else 2,
        frameon=False,
        fontsize=9,
    )
