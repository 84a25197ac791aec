"""Draws a figure again and again, quickly: axes, ticks and legends take most of a figure's time."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DPI = 90


class Canvas:
    """Keeps the figure as a background, which is drawn anew only when its axes change."""

    def __init__(self, figure: Figure) -> None:
        figure.set_dpi(DPI)
        self._figure, self._axes = figure, figure.findobj(Axes)
        self._agg: Any = FigureCanvasAgg(figure)
        self._lasting = set(self._contents())
        self._background: Any = None
        self._views: list[Any] | None = None

    def frame(self, draw: Callable[[], object]) -> bytes:
        """A PNG of the figure with what `draw` adds to its axes, which is then taken off again."""
        try:
            draw()
            self._paint(sorted(self._added(), key=Artist.get_zorder))
        finally:
            for artist in self._added():
                artist.remove()
            for axes in self._axes:
                axes.containers.clear()
                axes.set_prop_cycle(None)
        pixels, png = self._agg.buffer_rgba(), io.BytesIO()
        image = Image.frombuffer("RGBA", self._agg.get_width_height(), pixels, "raw", "RGBA", 0, 1)
        image.convert("RGB").save(png, "png", compress_level=1)
        return png.getvalue()

    def _paint(self, added: list[Artist]) -> None:
        titles = [*(axes.title for axes in self._axes), *self._figure.texts]
        if (views := list(map(_view, self._axes))) != self._views:
            shown = [artist for artist in added if artist.get_visible()]
            for title in titles:
                title.set_animated(True)  # not drawn, but given room
            for artist in shown:
                artist.set_visible(False)
            self._agg.draw()
            for artist in shown:
                artist.set_visible(True)
            self._background, self._views = self._agg.copy_from_bbox(self._figure.bbox), views
        self._agg.restore_region(self._background)
        for artist in (*added, *titles):
            self._figure.draw_artist(artist)

    def _contents(self) -> list[Artist]:
        kinds = "images", "collections", "patches", "lines", "texts", "tables", "artists"
        return [artist for axes in self._axes for kind in kinds for artist in getattr(axes, kind)]

    def _added(self) -> list[Artist]:
        return [artist for artist in self._contents() if artist not in self._lasting]


def _view(axes: Axes) -> tuple[Any, ...]:
    """What the background shows of these axes."""
    legend = axes.get_legend()
    entries = [text.get_text() for text in legend.get_texts()] if legend else []
    return axes.get_xlim(), axes.get_ylim(), axes.get_xlabel(), axes.get_ylabel(), entries
