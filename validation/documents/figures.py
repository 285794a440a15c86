"""A plot as vector graphics, with the same bytes on every run."""

import io
from collections.abc import Callable
from typing import Literal, TypeAlias

from matplotlib.figure import Figure

from cuinference.plotting import styled_figure
from validation.documents.model import Plot

_UNSTAMPED = {
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
}

# Several renderers of one document can share a cached `render_plot`.
PlotRenderer: TypeAlias = Callable[[Plot, Literal["svg", "pdf"]], bytes]


def render_plot(plot: Plot, kind: Literal["svg", "pdf"]) -> bytes:
    drawn = io.BytesIO()
    with styled_figure(plot.size) as figure:
        if isinstance(plot.draw, Figure):
            figure = plot.draw
        else:
            plot.draw(figure)
        figure.savefig(drawn, format=kind, metadata=_UNSTAMPED[kind])
    return drawn.getvalue()
