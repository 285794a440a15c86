"""The look that every plot shares. Importing this loads Matplotlib."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.text import Text

from cuinference.display import plain_text
from cuinference.fonts import Borrowed, borrow_fonts, family_of, tell_of_lacking

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C6D31")
BLUE, RED, GREEN = COLOURS[:3]
GREY = "#777777"
SPARE_COLOURS = ("#882255", "#332288", "#999933", "#44AA99")  # From Paul Tol's muted palette.

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": mpl.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "svg.hashsalt": "cuinference",
    "text.usetex": False,
}


class _AnyScriptFigure(Figure):
    """Borrows glyphs from installed fonts. If none has them, an SVG leaves them to its reader."""

    def draw(self, renderer: RendererBase) -> None:
        texts, (files, lacking) = self._unusual()
        for text in texts if files else ():
            text.set_fontfamily([*dict.fromkeys([*text.get_fontfamily(), *map(family_of, files)])])
        tell_of_lacking(lacking)
        with mpl.rc_context({"svg.fonttype": "none"} if lacking else {}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # A borrowed font need not be TrueType, which is all that the usual embedding can hold.
        with mpl.rc_context({"pdf.fonttype": 3} if self._unusual()[1].files else {}):
            super().savefig(*arguments, **options)

    def _unusual(self) -> tuple[list[Text], Borrowed]:
        texts = [text for text in self.findobj(Text) if not text.get_text().isascii()]
        return texts, borrow_fonts("".join(text.get_text() for text in texts))


@contextmanager
def styled_figure(size: tuple[float, float] = (7.0, 3.6)) -> Iterator[Figure]:
    """A figure in the house style. Draw on it, and save it, inside the block."""
    with mpl.rc_context(_STYLE):
        yield _AnyScriptFigure(figsize=size)


def label(text: str) -> str:
    """A user's text, kept from being read as mathematics or hidden from a legend."""
    shown = plain_text(text).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown
