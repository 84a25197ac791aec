"""A picture with controls. Where widgets cannot show, its first frame does."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from labkit.plots.style import attempt, png


class Explorer:
    """Calls `draw` with the value of each control, by name, whenever one changes."""

    def __init__(self, draw: Callable[..., Figure], **controls: Any) -> None:
        self._draw, self._controls = draw, controls
        self._image = widgets.Image(value=self._frame(), layout={"max_width": "100%"})
        self._status = widgets.Label()
        for name, control in controls.items():
            control.description = control.description or name
            control.observe(self._redraw, "value")
        row = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
        self._box = widgets.VBox([row, widgets.Box([self._image]), self._status])

    def _frame(self) -> bytes:
        return png(self._draw(**{name: control.value for name, control in self._controls.items()}))

    def _redraw(self, change: Any) -> None:
        frame = attempt(self._frame)
        self._status.value = frame if isinstance(frame, str) else ""
        if isinstance(frame, bytes):
            self._image.value = frame

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = {"image/png": bytes(self._image.value), "text/plain": "An explorer"}
        return self._box._repr_mimebundle_(**options) | still


def slider(value: float, low: float, high: float, step: float = 1) -> Any:
    """Redraws on release: a frame takes too long to follow a drag."""
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step, continuous_update=False)


def choice(*options: str) -> Any:
    return widgets.Dropdown(options=options)
