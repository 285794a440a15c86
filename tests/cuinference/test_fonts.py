import functools
import io

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from cuinference import fonts
from validation.documents.figures import render_plot
from validation.documents.html import render_html
from validation.documents.model import Document, Plot, Section
from validation.documents.pdf import render_pdf

NAME = '模 href="#a" <b>'
PLOT = Plot("a", "", lambda figure: figure.text(0.1, 0.5, NAME), (2, 1))
DOCUMENT = Document(NAME, "", [], [Section("", [PLOT])])


@pytest.fixture
def installed(monkeypatch):
    """The machine's fonts, which are none at first."""
    files = []
    monkeypatch.setattr(fonts, "_installed", lambda: files)
    for name in ("_file_with", "tell_of_lacking"):
        monkeypatch.setattr(fonts, name, functools.cache(getattr(fonts, name).__wrapped__))
    monkeypatch.setattr("cuinference.plotting.tell_of_lacking", fonts.tell_of_lacking)
    return files


def one_glyph_font():
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 900))
    pen.lineTo((900, 0))
    pen.closePath()
    font, names = FontBuilder(1000), [".notdef", "mould"]
    font.setupGlyphOrder(names)
    font.setupCharacterMap({ord("模"): "mould"})
    font.setupGlyf(dict.fromkeys(names, pen.glyph()))
    font.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Lent", "styleName": "Regular", "psName": "Lent"})
    font.setupOS2()
    font.setupPost()
    font.save(saved := io.BytesIO())
    return saved.getvalue()


def test_with_no_font_a_page_leaves_the_name_to_the_browser(installed, caplog):
    page = render_html(DOCUMENT)
    assert '模 href="#a" &lt;b&gt;</text>' in page
    assert [record.args for record in caplog.records] == [("模",)]


def test_an_installed_font_is_embedded(installed, caplog, tmp_path):
    (tmp_path / "lent.ttf").write_bytes(one_glyph_font())
    (tmp_path / "damaged.ttf").write_bytes(b"no font")
    installed += [str(tmp_path / "damaged.ttf"), str(tmp_path / "lent.ttf")]
    assert b"Lent" in render_plot(PLOT, "pdf")
    assert b"Lent" in render_plot(PLOT, "svg")
    assert b"Lent" in render_pdf(DOCUMENT)
    assert not caplog.records
