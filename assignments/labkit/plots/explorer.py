"""A picture with controls. The picture is an ordinary output, so a saved notebook keeps it."""

import html
from base64 import b64encode
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import IPython.display
import ipywidgets as widgets
from matplotlib.figure import Figure

from labkit.plots.answers import Answers, CannotDraw
from labkit.plots.canvas import DPI, Canvas

_ASLEEP = "Run the cells above and then this one to use the controls."
# Controls die with their kernel. JupyterLab then shows "model not found", which this rewords.
_DEAD = ".jp-OutputArea:has(.neuronlab-explorer) .jp-OutputArea-output.jupyter-widgets:not(:has(*))"
_STYLE = (
    f"<style>{_DEAD} {{font-size: 0}} "
    f'{_DEAD}::after {{font-size: 13px; content: "{_ASLEEP}"}}</style>'
)


class Explorer:
    """Calls `draw` with the value of each control, by name, whenever one changes.

    `draw` adds to the figure's axes and sets their titles. What it adds lasts for one frame.
    """

    def __init__(self, figure: Figure, draw: Callable[..., object], **controls: Any) -> None:
        self._canvas, self._draw, self._controls = Canvas(figure), draw, controls
        # With its size known, the page does not jump while a frame loads.
        self._size = {"width": int(figure.get_figwidth() * DPI)}
        self._size["height"] = int(figure.get_figheight() * DPI)
        self._id, self._note = uuid4().hex, ""

    def show(self, answers: Answers) -> None:
        def redraw(change: Any) -> None:
            # A browser sends a control's next value only once the kernel is idle: no frames queue.
            try:
                self._show_picture(answers.run(self._frame), update=True)
                note = answers.warning
            except CannotDraw as reason:
                note = str(reason)
            if note != self._note:
                self._show_note(note, update=True)

        first = answers.run(self._frame)
        for name, control in self._controls.items():
            control.description = control.description or name
            control.observe(redraw, "value")
        row = widgets.HBox(list(self._controls.values()), layout={"flex_flow": "row wrap"})
        view = {"model_id": row.model_id, "version_major": 2, "version_minor": 0}
        self._show_note(answers.warning, update=False)
        IPython.display.display(
            {"application/vnd.jupyter.widget-view+json": view, "text/plain": _ASLEEP}, raw=True
        )
        self._show_picture(first, update=False)

    def _frame(self) -> bytes:
        values = {name: control.value for name, control in self._controls.items()}
        # A browser's slider can give 1e-16 where it shows 0.
        values = {k: round(v, 10) if isinstance(v, float) else v for k, v in values.items()}
        return self._canvas.frame(lambda: self._draw(**values))

    def _show_note(self, note: str, update: bool) -> None:
        self._note = note
        page = f'{_STYLE}<div class="neuronlab-explorer">{html.escape(note)}</div>'
        bundle = {"text/html": page, "text/plain": note}
        IPython.display.display(bundle, raw=True, display_id=f"{self._id}-note", update=update)

    def _show_picture(self, png: bytes, update: bool) -> None:
        bundle = {"image/png": b64encode(png).decode(), "text/plain": "An explorer"}
        IPython.display.display(
            bundle, raw=True, metadata={"image/png": self._size}, display_id=self._id, update=update
        )


def slider(value: float, low: float, high: float, step: float = 1) -> Any:
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step)


def choice(*options: str, value: str | None = None) -> Any:
    return widgets.Dropdown(options=options, value=value or options[0])
