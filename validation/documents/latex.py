"""A document's parts, ready for a paper that pdflatex sets in one column or two."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from pylatexenc.latexencode import unicode_to_latex

from cuinference.display import Cell, Math, Summary, plain_text
from validation.documents.figures import PlotRenderer, render_plot
from validation.documents.formulas import loosened, parse
from validation.documents.layout import column_widths, walk, word_lengths
from validation.documents.model import Aside, Block, Document, Formula, Labelled, Paragraph, Plot

PACKAGES = "amsmath,amssymb,array,booktabs,graphicx"
INDEX = "exhibits.tex"
BREAK = "\u200b"  # Where a word may break, if it must.
_LINE_CHARACTERS = 88  # What a line holds in small type.
_COLUMN_CHARACTERS = 52  # And a line of one column in two.
_COLUMN_SIGNS = 18  # The most that brackets keep together there.
_CHARACTER_EMS = 0.5
_PAGE_LINES = 40
FIT = r"width=\linewidth,height=.85\textheight,keepaspectratio"

_BREAKS = re.compile(r"\\q?quad(?![a-zA-Z])|[,:]\s*\\[; ]|\\text\{ [^{}]* \}")
_NOT_MATHEMATICS = re.compile(
    r"\^\^|\\(def|let|(re)?new[a-z]+|Declare[A-Za-z]+|href|url|verb|tag|label)(?![a-zA-Z])"
    r"|\\(begin|end)\s*\{(?!(cases|aligned|array|[pbvBV]?matrix)\})"
)
# pylatexenc also knows characters that need other packages or fonts. These need only PACKAGES.
_SETTABLE = re.compile(r"(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[\xa0-ſΑ-ωϑϕϵ‐-’“”†-…′€™←-↕⇐-⇕∀-∞∧-∫≈≠-≥⊂-⊇⌈-⌋]")
# In place of pylatexenc's: signs that also suit a formula, and ASCII that LaTeX would misread.
_SIGNS = {"|": "|", "×": r"\times", "·": r"\cdot", "→": r"\to", "²": "{}^2", "³": "{}^3"}
_OWN = {c: rf"\ensuremath{{{code}}}" for c, code in _SIGNS.items()}
_OWN |= {c: f"{{{c}}}" for c in "[]*"} | {"\n": " ", "`": r"\`{}", "′": r"\ensuremath{{}'}"}
_OWN[BREAK] = r"\penalty5000{}"
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u030c\u0327", "`'^~=\"rvc", strict=True)
)


def paper_files(
    document: Document, first: Sequence[str] = (), render: PlotRenderer = render_plot
) -> dict[str, str | bytes]:
    """Each table and figure in a file, and an article that sets them after the files `first`."""
    made: dict[str, str | bytes] = {}
    body = [rf"\input{{{path}}}" for path in first]
    for block in walk([*document.preface, *document.sections]):
        if isinstance(block, Summary) and block.rows and block.title:
            path = free_path("tables", plain_text(block.title), "tex", made)
            made[path] = latex_table(block)
            body.append(rf"\input{{{path}}}")
        elif isinstance(block, Plot):
            path = free_path("figures", block.name, "pdf", made)
            made[path] = render(block, "pdf")
            body.append(
                rf"\begin{{figure}}[htbp]\centering\includegraphics[{FIT}]{{{path}}}"
                rf"\caption{{{latex_text(block.caption)}}}\end{{figure}}"
            )
    made[INDEX] = "\n".join(
        [
            r"\documentclass{article}",
            r"\usepackage[margin=25mm]{geometry}",
            rf"\usepackage{{{PACKAGES}}}",
            r"\begin{document}",
            rf"\section*{{{latex_text(document.title)}}}",
            # LaTeX holds only so many floats at a time.
            *(line + "\n\\clearpage" * (count % 12 == 0) for count, line in enumerate(body, 1)),
            "\\end{document}\n",
        ]
    )
    return made


def latex_table(table: Summary) -> str:
    """A float for each page that the table fills. A wide one spans both columns of two."""
    widths = column_widths(table, _LINE_CHARACTERS)
    columns = "".join(
        rf">{{\ragged{'left' if table.is_numeric(index) else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr{width * _CHARACTER_EMS:.1f}em-2\tabcolsep\relax}}"
        for index, width in enumerate(widths)
    )
    kind = "table*" if sum(widths) > _COLUMN_CHARACTERS else "table"
    notes = [rf"\par\noindent {n}.~{latex_text(note)}\par" for n, note in enumerate(table.notes, 1)]
    pages = list(_pages(table, widths))
    lines = [f"% Needs \\usepackage{{{PACKAGES}}}"]
    for index, page in enumerate(pages):
        head, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in (table.columns, *page))
        title = latex_text(table.title) + " (continued)" * bool(index)
        lines += [
            rf"\begin{{{kind}}}[htbp]\footnotesize\setlength{{\tabcolsep}}{{4pt}}",
            r"\addtocounter{table}{-1}" * bool(index) + rf"\caption{{{title}}}\smallskip",
            r"\centerline{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}}\smallskip",
            *(notes if page is pages[-1] else ()),
            rf"\end{{{kind}}}",
        ]
    return "\n".join([*lines, ""])


def _pages(table: Summary, widths: Sequence[float]) -> Iterator[list[Sequence[Cell]]]:
    page: list[Sequence[Cell]] = []
    used = 0
    for row in table.rows:
        height = max(math.ceil(sum(word_lengths(c)) / w) for c, w in zip(row, widths, strict=True))
        if page and used + height > _PAGE_LINES:
            yield page
            page, used = [], 0
        page.append(row)
        used += height
    yield page


def latex_prose(blocks: Iterable[Block]) -> str:
    """Paragraphs, formulas and labelled lists, in nothing but LaTeX's own commands."""
    return "\n".join(map(_prose, blocks))


def _prose(block: Block) -> str:
    match block:
        case Paragraph(text, lead):
            bold = rf"\textbf{{{latex_text(lead)}}} " * bool(lead)
            return rf"\noindent {bold}{latex_text(text)}\par"
        case Aside(text):
            return rf"\noindent{{\footnotesize {latex_text(text)}\par}}"
        case Formula(latex):
            return _displayed(latex)
        case Labelled(items):  # Ragged, since a narrow line full of formulas cannot be justified.
            return "\n".join([r"{\raggedright", *starmap(_item, items), "}"])
    raise TypeError(f"{type(block).__name__} is not prose.")


def _item(label: str, body: Sequence[Block]) -> str:
    gap = r"\par\nobreak" if isinstance(body[0], Formula) else r"\enspace"
    return rf"\smallskip\noindent\textit{{{latex_text(label)}}}{gap} {latex_prose(body)}"


def _displayed(latex: str) -> str:
    """Set within a centred paragraph, where TeX may break it to fit a column."""
    if not _is_settable(latex):
        return _prose(Paragraph(latex))
    return rf"{{\smallskip\centering\lineskip3pt $\displaystyle {_math(latex)}$\par\smallskip}}"


def latex_text(cell: Cell) -> str:
    """Plain ASCII in which text stays text. A character that pdflatex lacks shows its code."""
    if isinstance(cell, tuple):
        return "".join(map(latex_text, cell))
    if isinstance(cell, Math) and _is_settable(cell.latex):
        return f"${_math(cell.latex)}$"
    text = "".join(map(_character, unicodedata.normalize("NFC", plain_text(cell))))
    text = re.sub(r"(?<![\w-])-(?=\d)", r"\\ensuremath{-}", text)
    return re.sub("-(?=-)", "-{}", text)  # Or --seed would be set with a dash.


def _is_settable(latex: str) -> bool:
    """Whether it is a formula and nothing else, such as a command hidden in \\text."""
    tree, bare = parse(latex), re.sub(r"\\.", "", latex)
    if tree is None or "\\" in "".join(tree.itertext()) or _NOT_MATHEMATICS.search(latex):
        return False
    balanced = bare.count("{") == bare.count("}") and not set(bare) & set("%#$")
    return balanced and "".join(latex.split()).isprintable()


def _math(latex: str) -> str:
    latex = _BREAKS.sub(r"\g<0>\\penalty0 ", loosened(latex, _COLUMN_SIGNS))
    return re.sub(r"([_^]\s*)?([^\0-\x7f])", _symbol, " ".join(latex.split()) + " ")


def _symbol(found: re.Match[str]) -> str:
    """A character inside a formula. Braces make it one argument, but would close up a relation."""
    script, character = found.groups("")
    code = _character(character)
    if not code.startswith(r"\ensuremath"):
        return rf"{script}{{\text{{{code}}}}}"
    return f"{script}{{{code}}}" if script or character.isalpha() else code


@functools.cache
def _character(character: str) -> str:
    if character in _OWN:
        return _OWN[character]
    if " " <= character <= "~" or _SETTABLE.match(character):
        code = str(unicode_to_latex(character, unknown_char_warning=False))
        if code.isascii():
            return code
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def free_path(folder: str, title: str, suffix: str, taken: dict[str, str | bytes]) -> str:
    stem = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:8])[:60] or "untitled"
    names = (stem, *(f"{stem}-{count}" for count in range(2, len(taken) + 3)))
    return next(path for name in names if (path := f"{folder}/{name}.{suffix}") not in taken)
