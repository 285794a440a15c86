"""A document as PDF, through Typst: it needs no TeX and no network."""

import importlib.util
import re
import tempfile
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import matplotlib as mpl

from cuinference.display import Cell, Code, Math, Summary, plain_text
from cuinference.errors import InputError
from cuinference.fonts import borrow_fonts, tell_of_lacking
from validation.documents.figures import PlotRenderer, render_plot
from validation.documents.formulas import loosened, parse, pieces
from validation.documents.layout import column_widths
from validation.documents.model import (
    Aside,
    Block,
    Bullets,
    Callout,
    Document,
    Formula,
    Labelled,
    Paragraph,
    Plot,
    Section,
    Statement,
)
from validation.documents.tones import tone_of
from validation.documents.typst_math import quoted, typst_math

MISSING_EXTRA = "A PDF needs the pdf extra: pip install '.[pdf]', in the clone."
_TALLEST_PLOT = 9.0  # Inches, which leaves room for a caption on the page.
_TALL_PLOT = 4.5
_TABLE_POINTS = 9.0
_LINE_CHARACTERS = 112  # What a line holds at that size.


def can_render_pdf() -> bool:
    return importlib.util.find_spec("typst") is not None


def render_pdf(document: Document, render: PlotRenderer = render_plot) -> bytes:
    if not can_render_pdf():
        raise InputError(MISSING_EXTRA)
    import typst

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "main.typ"
        text = _Writer(Path(folder), render).document(document)
        source.write_text(text, "utf-8")
        # Typst's own fonts have the signs of mathematics.
        borrowed, lacking = borrow_fonts("".join(filter(_is_writing, set(text))))
        tell_of_lacking(lacking)
        fonts = [Path(mpl.get_data_path()) / "fonts" / "ttf", *(Path(f).parent for f in borrowed)]
        pdf = typst.compile(str(source), font_paths=[*map(str, fonts)], ignore_system_fonts=True)
    assert isinstance(pdf, bytes)
    return pdf


def _is_writing(character: str) -> bool:
    return character.isalpha() and not unicodedata.name(character, "").startswith("MATHEMATICAL")


@dataclass
class _Writer:
    """Writes Typst source, and saves the plots that it names in `folder`."""

    folder: Path
    render: PlotRenderer
    plots: int = 0

    def document(self, document: Document) -> str:
        title, authors = quoted(document.title), quoted(document.authors)
        findings = _array(map(_text, document.findings))
        return "\n\n".join(
            [
                (files("validation.documents") / "assets" / "page.typ").read_text("utf-8"),
                f"#set document(title: {title}, date: none)",
                f"#opening({title}, {authors}, {quoted(document.subtitle)}, {findings})",
                self.blocks(document.preface, 3),
                "#contents",
                "#pagebreak(weak: true)" * document.has_cover,
                self.blocks(document.sections, 1),
            ]
        )

    def blocks(self, blocks: Iterable[Block], level: int) -> str:
        return "\n\n".join(self.block(block, level) for block in blocks)

    def block(self, block: Block, level: int) -> str:
        match block:
            case Section(title, blocks):
                inner = self.blocks(blocks, level + 1)
                return f"#heading(level: {level}, {_text(title)})\n\n{inner}"
            case Statement(blocks):
                return f"#statement[{self.blocks(blocks, level)}]"
            case Labelled(items):
                pairs = (f"({quoted(name)}, [{self.blocks(body, level)}])" for name, body in items)
                return f"#labelled({_array(pairs)})"
            case Paragraph(text, lead):
                return f"#strong({_text(lead)}) " * bool(lead) + f"#{_text(text)}"
            case Callout(paragraphs):
                return f"#callout({_array(map(_text, paragraphs))})"
            case Aside(text):
                return f"#aside({_text(text)})"
            case Bullets(items):
                return f"#list(..{_array(map(_text, items))})"
            case Formula(latex):
                return _formula(latex)
            case Code(text):
                return f"#code({quoted(text)})"
            case Plot():
                self.plots += 1
                name = f"plot-{self.plots}.svg"
                (self.folder / name).write_bytes(self.render(block, "svg"))
                width, tall = _fitted_width(*block.size), str(block.size[1] > _TALL_PLOT).lower()
                return f"#plot({quoted(name)}, {width:.2f}in, {tall}, {_text(block.caption)})"
        return _table(block)


def _fitted_width(width: float, height: float) -> float:
    return width * min(1.0, _TALLEST_PLOT / height)


def _array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def _text(cell: Cell) -> str:
    parts = cell if isinstance(cell, tuple) else (cell,)
    return f"[{''.join(_inline(p.latex) if isinstance(p, Math) else _words(p) for p in parts)}]"


def _words(cell: Cell) -> str:
    """Text in which a word too long for any column may break."""
    breakable = re.sub(
        r"[^\s.]{30}(?=[^\s.]{6})|\S{20,}?\.(?=\w)", "\\g<0>\u200b", plain_text(cell)
    )
    return f"#{quoted(breakable)};"


def _inline(latex: str) -> str:
    tree = parse(latex)
    return f"#raw({quoted(latex)});" if tree is None else f"${typst_math(tree)}$"


def _formula(latex: str) -> str:
    tree = parse(loosened(latex))
    if tree is None:
        return f"#code({quoted(latex)})"
    parts = (f"$display(zws/**/{typst_math(piece)})$" for piece in pieces(tree, also_at="+−"))
    return f"#formula($display({typst_math(tree)})$, {_array(parts)})"


def _table(table: Summary) -> str:
    def cell(row: int, column: int) -> str:
        tone, content = tone_of(table, row, column), _text(table.rows[row][column])
        return f'text(fill: rgb("{tone}"), weight: "bold", {content})' if tone else content

    widths = column_widths(table, _LINE_CHARACTERS)
    wide = sum(widths) > _LINE_CHARACTERS / 2
    columns = range(len(table.columns))
    arguments = (
        _text(table.title) if table.title else "none",
        f"{_TABLE_POINTS * _LINE_CHARACTERS / max(sum(widths), _LINE_CHARACTERS):.2f}pt",
        _array(f"{width:.2f}fr" if wide else f"{width * 0.6:.2f}em" for width in widths),
        _array("right" if table.is_numeric(column) else "left" for column in columns),
        _array(map(_text, table.columns)),
        _array(cell(row, column) for row in range(len(table.rows)) for column in columns),
        _array(map(_text, table.notes)),
    )
    return f"#summary({', '.join(arguments)})"
