"""A whole document as one LaTeX article, which pdflatex sets with nothing beyond the margin."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from cuinference.display import Cell, Code, Math, Summary, plain_text
from validation.documents.figures import PlotRenderer, render_plot
from validation.documents.latex import BREAK, FIT, PACKAGES, free_path, latex_prose, latex_text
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

_HEADINGS = ("section", "subsection", "subsubsection")
_TABLE_POINTS = 8.0
_LINE_CHARACTERS = 95  # What a line holds at that size.
# Words that may be wider than their letters suggest: long ones, capitals and other scripts.
_WIDE_WORD = re.compile(r"\S{15,}|(?=\S{8})\S*[A-Z]\S*[A-Z]\S*|\S*(?:[A-Zmw@%]{4}|[^\s\0-⋿])\S*")


def article_files(
    document: Document, name: str, render: PlotRenderer = render_plot
) -> dict[str, str | bytes]:
    """The article, in the file `name`, and the figures that it includes."""
    writer = _Writer(render)
    lines = [
        r"\RequirePackage{fix-cm}",
        r"\documentclass[a4paper]{article}",
        r"\usepackage[margin=25mm]{geometry}",
        rf"\usepackage{{{PACKAGES},longtable}}",
        r"\setlength{\parskip}{\medskipamount}\setcounter{secnumdepth}{0}\raggedbottom",
        r"\begin{document}\raggedright",
        rf"{{\LARGE\bfseries {_text(document.title)}\par}}",
        *(rf"{_text(line)}\par" for line in (document.authors, document.subtitle) if line),
        writer.blocks([Bullets(document.findings), *document.preface], 1),
        r"\clearpage" * document.has_cover,
        writer.blocks(document.sections, 0),
        "\\end{document}\n",
    ]
    return {name: "\n".join(lines)} | writer.figures


@dataclass
class _Writer:
    render: PlotRenderer
    figures: dict[str, str | bytes] = field(default_factory=dict)

    def blocks(self, blocks: Iterable[Block], level: int) -> str:
        return "\n\n".join(self.block(block, level) for block in blocks)

    def block(self, block: Block, level: int) -> str:
        match block:
            case Section(title, blocks):
                heading = _HEADINGS[min(level, len(_HEADINGS) - 1)]
                return f"\\{heading}*{{{_text(title)}}}\n{self.blocks(blocks, level + 1)}"
            case Callout([first, *rest]):
                rule = r"\medskip\hrule\medskip"
                lines = [rf"{{\large\bfseries {_text(first)}\par}}", *map(_text, rest)]
                return "\n\n".join([rule, *lines, rule])
            case Statement(blocks):
                return self.blocks(blocks, level)
            case Labelled(items):
                return "\n\n".join(
                    rf"\textit{{{_text(name)}}}\enspace {self.blocks(body, level)}"
                    for name, body in items
                )
            case Paragraph(text, lead):
                return rf"\textbf{{{_text(lead)}}} " * bool(lead) + _text(text)
            case Aside(text):
                return _small(_text(text))
            case Bullets(items):
                return _list("itemize", items)
            case Code(text):
                return "\n".join(_small(rf"\ttfamily {_text(line)}") for line in text.split("\n"))
            case Formula():
                return latex_prose([block])
            case Plot():
                return self._figure(block)
        assert isinstance(block, Summary)
        return _table(block)

    def _figure(self, plot: Plot) -> str:
        path = free_path("figures", plot.name, "pdf", self.figures)
        self.figures[path] = self.render(plot, "pdf")
        fit = FIT if plot.size[0] > 6 else FIT.replace(r"\linewidth", f"{plot.size[0]}in")
        return (
            rf"\begin{{minipage}}{{\linewidth}}\centering\includegraphics[{fit}]{{{path}}}\par"
            rf"\smallskip\raggedright{_small(_text(plot.caption))}\end{{minipage}}\par"
        )


def _table(table: Summary) -> str:
    """It stays where it is written, and runs on over pages."""
    title = rf"\textbf{{{_text(table.title)}}}"
    notes = _small(_list("enumerate", table.notes)) if table.notes else ""
    if not table.rows:
        return rf"{title}\par\nobreak {notes}"
    widths = column_widths(table, _LINE_CHARACTERS)
    line = max(sum(widths), _LINE_CHARACTERS)
    points = _TABLE_POINTS * _LINE_CHARACTERS / line
    columns = "".join(
        rf">{{\ragged{'left' if table.is_numeric(index) else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr{0.999 * width / line:.5f}\linewidth-2\tabcolsep\relax}}"
        for index, width in enumerate(widths)
    )
    head, *rows = (" & ".join(map(_text, row)) + r" \\" for row in (table.columns, *table.rows))
    caption = rf"\makebox[0pt][l]{{\parbox[b]{{.98\linewidth}}{{\raggedright\small {title}}}}}"
    lines = [
        rf"{{\fontsize{{{points:.2f}}}{{{1.25 * points:.2f}}}\selectfont"
        r"\setlength{\tabcolsep}{.5em}\setlength{\LTpost}{0pt}",
        rf"\begin{{longtable}}[l]{{{columns}}}",
        rf"\multicolumn{{1}}{{@{{}}l}}{{{caption}}} \\[2pt]",
        *(r"\toprule", head, r"\midrule\endhead", r"\bottomrule\endfoot", *rows),
        r"\end{longtable}}",
    ]
    return "\n".join([*lines, notes])


def _list(kind: str, items: Iterable[Cell]) -> str:
    lines = "".join(f"\\item {_text(item)}\n" for item in items)
    return lines and f"\\begin{{{kind}}}\\itemsep0pt\n{lines}\\end{{{kind}}}"


def _small(latex: str) -> str:
    return rf"{{\footnotesize {latex}\par}}"


def _text(cell: Cell) -> str:
    if isinstance(cell, tuple):
        return "".join(map(_text, cell))
    if isinstance(cell, Math):
        return latex_text(cell)
    text = unicodedata.normalize("NFC", plain_text(cell))
    return latex_text(_WIDE_WORD.sub(lambda word: BREAK.join(word[0]), text))
