"""A document in every format that we write, as the files of one folder."""

import functools
from collections.abc import Sequence

from validation.documents.article import article_files
from validation.documents.figures import render_plot
from validation.documents.html import render_html
from validation.documents.latex import paper_files
from validation.documents.model import Document
from validation.documents.pdf import can_render_pdf, render_pdf

PAGE = "index.html"


def document_files(
    document: Document, pdf: str, *, first: Sequence[str] = (), article: str | None = None
) -> dict[str, str | bytes]:
    """The page, the PDF if its extra is installed, and each table and figure in `latex/`.

    `first` is as in `paper_files`. `article` names a LaTeX file for the whole document.
    """
    render = functools.cache(render_plot)
    files: dict[str, str | bytes] = {PAGE: render_html(document, render)}
    if can_render_pdf():
        files[pdf] = render_pdf(document, render)
    latex = paper_files(document, first, render)
    latex |= article_files(document, article, render) if article else {}
    return files | {f"latex/{name}": content for name, content in latex.items()}
