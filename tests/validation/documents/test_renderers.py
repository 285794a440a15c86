import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest
import sympy as sp
from pylatexenc.latexencode import get_builtin_uni2latex_dict

from cuinference.display import Code, Math, Measured, Summary
from validation.documents.article import article_files
from validation.documents.folder import write_folder
from validation.documents.formulas import loosened, parse, pieces
from validation.documents.html import render_html
from validation.documents.latex import INDEX, PACKAGES, latex_text, paper_files
from validation.documents.layout import column_widths
from validation.documents.model import (
    Aside,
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
from validation.documents.pdf import render_pdf

NAMES = [
    "<script>alert(1)</script>",
    r"\undefined{x} 100% & $a$ #1 _b ^c ~d",
    '[opt] *star* #panic("x") @ref // \\',
    "{{ 7 * 7 }} naïve α≤β 模型 🙂\n\x00",
    "w" * 150,
]
x = sp.Symbol("x")
FORMULAS = [
    r"\hat V_t' \le \min_{k>m} \sqrt[3]{\frac{\bar x}{\operatorname{Var}^C}} + \binom{n}{k}",
    r"\left. \underbrace{\mathbb{E}\lceil x \rceil}_{\text{<b> a\_b}} \right\}",
    r"\bigl( \tfrac12 \bigr)",
    r"{}^2 x^{} \frac{}{} \quad \, \! \overline{xy} \mathrm{d} \mathcal{H} \sum_{i=1}^K 1{,}000",
    sp.latex(sp.Piecewise((sp.Abs(x), x > 0), (sp.Max(1, sp.floor(x)), True))),
    sp.latex(sp.Matrix([[x, 1], [sp.exp(x), sp.Integral(x, (x, 0, sp.oo))]])),
    " + ".join(["a_i"] * 60),
]
UNREADABLE = [r"\nosuch{x}", r"\frac{1}", "x^", r"\left( x", ""]


@pytest.fixture(scope="module")
def document():
    plot = Plot("../a plot", NAMES[1], lambda figure: figure.subplots().plot([0, 1]), (3, 2))
    rows = [[name, Measured(-1.5, 0.1), "covers"] for name in NAMES]
    blocks = [
        *map(Formula, FORMULAS + UNREADABLE),
        *(plot, plot, Code(NAMES[0]), Bullets(NAMES), Callout(NAMES), Aside(NAMES[2])),
        Summary(NAMES[1], NAMES[:3], rows, NAMES),
        Summary("Long", ["a", "b", "c"], rows * 9),
        Summary("Formulas", ["a"], [[Math(latex)] for latex in FORMULAS + UNREADABLE]),
        Statement([Paragraph(NAMES[0], lead=NAMES[1]), Formula(FORMULAS[0])]),
        Labelled([(name, [Paragraph(name), Aside(name)]) for name in NAMES]),
        Summary("Empty", ["a"], []),
        Section(NAMES[3], [Paragraph(("Inline ", Math(FORMULAS[0]), ".x(1)"))]),
    ]
    return Document(NAMES[0], NAMES[1], NAMES, [Section(NAMES[2], blocks)], NAMES[2], blocks[-2:])


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_in_itself_and_keeps_text_as_text(document):
    source = render_html(document)
    page = Page(source)
    assert {"math", "mfrac", "svg"} <= page.tags
    assert "script" not in page.tags
    assert all(name in page.text for name in (*NAMES[:3], "{{ 7 * 7 }}", "<b>", *UNREADABLE))
    ids = [value for name, value in page.attributes if name == "id"]
    links = [value for name, value in page.attributes if name in ("href", "src")]
    assert len(ids) == len(set(ids))
    assert {link for link in links if link[1:] not in ids} == {"data:,"}
    assert "http:" not in source
    assert "https:" not in source
    assert source == render_html(document)


def test_formulas_are_read_or_else_refused():
    assert all(parse(latex) is not None for latex in FORMULAS)
    assert all(parse(latex) is None for latex in UNREADABLE)
    assert not any("href" in node.attrib for node in parse(r"\href{page}{x}").iter())


def test_a_formula_breaks_only_outside_brackets():
    cut = pieces(parse(r"f(a = b) \le -c + d"), also_at="+−")
    assert ["".join(piece.itertext()) for piece in cut] == ["f(a=b)", "≤−c", "+d"]


def test_sentences_give_way_to_numbers():
    widths = column_widths(Summary("", ["a", "b"], [["word " * 99, Measured(1234, 56)]]), 80)
    assert sum(widths) == pytest.approx(80)
    assert widths[1] > len("1,234 ± 56")


def test_the_pdf_is_the_same_on_every_run(document):
    pdf = render_pdf(document)
    assert pdf.startswith(b"%PDF")
    assert pdf == render_pdf(document)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_the_pdf_keeps_text_as_text_and_inside_its_margins(document, tmp_path):
    (tmp_path / "a.pdf").write_bytes(render_pdf(document))

    def read(*options):
        command = ["pdftotext", *options, tmp_path / "a.pdf", "-"]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    text = read()
    assert '#panic("x")' in text
    assert r"\operatorname" not in text
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', read("-bbox")))) < 545  # Of 595 points.


def test_latex_text():
    assert latex_text("é_1 & -2%") == r"\'e\_1 \& \ensuremath{-}2\%"
    assert latex_text("模") == "{[}U+6A21{]}"
    assert latex_text(r"--ǎ \x") == r"-{}-\v{a} {\textbackslash}x"
    assert latex_text(Math("x_α≤é")) == r"$x_{\ensuremath{\alpha}}\ensuremath{\leq}{\text{\'e}} $"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_character_compiles_in_text_and_in_a_formula(tmp_path):
    characters = [chr(code) for code in sorted({*range(128), *get_builtin_uni2latex_dict()})]
    cells = [c + c for c in characters] + [Math(f"x_{c} {c}") for c in characters if c > "~"]
    lines = [line for line in map(latex_text, cells) if "U+" not in line]
    assert len(lines) > 800
    opening = rf"\documentclass{{article}}\usepackage{{{PACKAGES}}}\begin{{document}}"
    (tmp_path / INDEX).write_text("\n\n".join([opening, *lines, r"\end{document}"]), "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", INDEX]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", timeout=60)
    assert run.returncode == 0, run.stdout[-1500:]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(document, tmp_path):
    files = paper_files(document)
    assert {"figures/a-plot.pdf", "figures/a-plot-2.pdf", "tables/long.tex"} < set(files)
    write_folder(tmp_path, files)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", INDEX]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", timeout=60)
    assert run.returncode == 0, run.stdout[-1500:]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_article_compiles_inside_its_margins(document, tmp_path):
    wide = Summary(
        "Wide", ["WWWWWWWW"] * 16, [["模型一", "JDExploreAcademy", *[Measured(-1234.5, 0.1)] * 14]]
    )
    blocks = [b for b in document.sections[0].blocks if getattr(b, "title", "") != "Formulas"]
    whole = replace(document, sections=[Section("", [*blocks, wide])])
    write_folder(tmp_path, article_files(whole, "a.tex"))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", timeout=60)
    assert run.returncode == 0, run.stdout[-1500:]
    assert not re.findall("Overfull.*\n.*", run.stdout)


def test_a_long_bracket_lets_a_line_break_inside_it():
    inside = r" \text{ and } ".join([r"f\left(a + b\right) \le c"] * 6)
    loose = loosened(rf"P\left({inside}\right)")
    assert loose == rf"P\Bigl({inside}\Bigr)"
    assert len(pieces(parse(loose))) == 12


@pytest.mark.parametrize(
    "latex", [r"\text{\input{a}}", r"\text{^^5cinput a}", r"\newcommand{\a}{b} \a", r"\href{a}{b}"]
)
def test_a_command_in_a_formula_stays_text(latex):
    assert latex_text(Math(latex)) == latex_text(latex)
