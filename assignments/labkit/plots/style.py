"""The look that all pictures share, and the pieces that they are drawn from."""

import io
import math
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import IPython.display
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.checking.inspection import is_stub
from labkit.checking.values import Array
from labkit.plots.answers import Answers, CannotDraw
from labkit.plots.canvas import DPI
from labkit.plots.explorer import Explorer

# Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"
INK, GREY = "#222222", "#888888"
CLASS_COLOURS, CLASS_MARKERS = (BLUE, ORANGE, GREEN), ("o", "^", "s")
LINE_COLOURS, CURVE_COLOURS = (INK, RED, GREEN, PURPLE), (BLUE, RED, GREEN, PURPLE)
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
        answers = Answers((*args, *keywords.values()), sys._getframe(1).f_globals)
        tamed: Any = [answers.tamed(arg) for arg in args]
        named: Any = {name: answers.tamed(arg) for name, arg in keywords.items()}
        try:
            shown = answers.run(lambda: draw(*tamed, **named))
            if isinstance(shown, Explorer):
                shown.show(answers)
                return
            if isinstance(shown, Figure):
                shown = IPython.display.Image(answers.run(lambda: png(shown)))
            if answers.warning:
                print(answers.warning)
            IPython.display.display(shown)
        except CannotDraw as reason:
            print(reason)

    return show


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI)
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
    size = 9.5 if len(X) < 10 else 5.5
    for label, name in enumerate(classes):
        look: Any = {"color": CLASS_COLOURS[label], "marker": CLASS_MARKERS[label], "ms": size}
        x1, x2 = X[np.ravel(y) == label].T
        axes.plot(x1, x2, ls="", label=name, mec="white", mew=0.4, zorder=3, **look)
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
    colour, dashes = LINE_COLOURS[style % 4], LINE_STYLES[style % 4]
    if values.min() < level < values.max():
        lines = axes.contour(x1, x2, values, [level], colors=colour, linestyles=dashes)
        lines.set(linewidth=1.8, zorder=2 + style / 10)  # dashes stay visible over a solid line
    axes.plot([], [], color=colour, linestyle=dashes, label=label)


def sample(axes: Axes, surface: Surface, steps: int = 120) -> tuple[Array, Array, Array]:
    """The surface on a grid that covers the view."""
    x1, x2 = np.meshgrid(np.linspace(*axes.get_xlim(), steps), np.linspace(*axes.get_ylim(), steps))
    values = np.asarray(surface(np.column_stack([x1.ravel(), x2.ravel()])), float)
    return x1, x2, values.reshape(x1.shape)


def curves(
    axes: Axes,
    named: dict[str, Any],
    xlabel: str,
    ylabel: str,
    x: Any = None,
    colours: Sequence[str] = CURVE_COLOURS,
) -> None:
    """A line for each name, against x, or else against 0, 1, 2 and so on."""
    for index, (name, values) in enumerate(named.items()):
        colour, dashes = colours[index % 4], LINE_STYLES[index % 4]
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
    return f"{percent(1 - wrong / y.size)} right"


def percent(share: float) -> str:
    """Rounded down, so that it never claims a goal which was just missed."""
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%" if math.isfinite(share) else "nan"


def ceiling(values: Any) -> float:
    """A top for an explorer's axis, which seldom changes from one frame to the next."""
    finite = np.ravel(values)[np.isfinite(np.ravel(values))]
    return 0.75 * 2 ** math.ceil(math.log2(max(finite.max(initial=0) / 0.75, 1)))


def legend(axes: Axes) -> None:
    """Below the axes, where it hides nothing."""
    labels, old = axes.get_legend_handles_labels()[1], axes.get_legend()
    if old and labels == [text.get_text() for text in old.get_texts()]:
        return  # an explorer's next frame
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, -0.17),
        ncols=len(labels) if len(labels) < 4 else 2,
        frameon=False,
        fontsize=9,
    )
