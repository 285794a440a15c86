"""A document as one HTML file that needs no network, no script and no installed font."""

import base64
import itertools
import re
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from cuinference.display import Cell, Math, Summary, plain_text
from validation.documents.figures import PlotRenderer, render_plot
from validation.documents.layout import column_widths
from validation.documents.mathml import mathml
from validation.documents.model import Document, Plot
from validation.documents.tones import tone_of

_ASSETS = files("validation.documents") / "assets"


def render_html(document: Document, render: PlotRenderer = render_plot) -> str:
    plots = itertools.count(1)
    pages = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters |= {
        "text": _text,
        "formula": lambda latex: mathml(latex, display=True),
        "svg": lambda plot: _inline_svg(plot, render(plot, "svg").decode(), f"p{next(plots)}-"),
        "least_width": lambda table: round(sum(column_widths(table, _phone_line(table)))),
        "kind": lambda block: type(block).__name__,
    }
    return pages.from_string((_ASSETS / "page.html").read_text("utf-8")).render(
        document=document,
        style=Markup((_ASSETS / "page.css").read_text("utf-8")),
        font=base64.b64encode((_ASSETS / "math.woff2").read_bytes()).decode(),
        tone_of=tone_of,
    )


def _phone_line(table: Summary) -> int:
    """In characters. Sentences get room to be read, though the table must then be scrolled."""
    has_sentences = any(len(plain_text(cell)) > 60 for row in table.rows for cell in row)
    return 90 if has_sentences else 45


def _text(cell: Cell) -> Markup:
    if isinstance(cell, tuple):
        return Markup().join(map(_text, cell))
    return mathml(cell.latex) if isinstance(cell, Math) else escape(plain_text(cell))


def _inline_svg(plot: Plot, svg: str, prefix: str) -> Markup:
    """Matplotlib reuses ids from one figure to the next, so each figure gets a prefix."""
    svg = re.sub(r"<!--.*?-->|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub("<[^>]*>", lambda tag: _own_tag(tag[0], prefix), svg)
    label = escape(plain_text(plot.caption))
    opening = f'<svg role="img" aria-label="{label}" style="--full:{plot.size[0] * 1.2:.2f}in"'
    return Markup(re.sub(r"\s+", " ", svg).replace("<svg", opening, 1))


def _own_tag(tag: str, prefix: str) -> str:
    tag = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{prefix}", tag)
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", tag).replace("xlink:href", "href")
