"""How Sphinx makes the manual's site: `make docs`. The site loads nothing from the network."""

import importlib
import re

from docutils import nodes
from pygments.lexers import TextLexer
from sphinx.util import logging

import cuinference
from validation.documents.formulas import parse
from validation.documents.mathml import mathml

project = html_title = "cuinference"
release = cuinference.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

source_suffix = {".md": "markdown", ".myst": "markdown"}
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
smartquotes_action = "D"  # Dashes only: the quotes in docstrings are those of Python.

napoleon_use_param = False
default_role = "literal"
add_module_names = toc_object_entries = False
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True

html_theme = "furo"
html_math_renderer = "mathml"
html_css_files = ["site.css"]
html_static_path = [
    "site.css",
    "../../validation/documents/assets/math.woff2",
    "../../validation/documents/assets/math-licence.txt",
]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_show_search_summary = False  # A browser will not fetch the summaries from a file:// address.

_NAMED_FENCE = re.compile(r"^```(\w+) .*?\bfile=(\S+).*$", re.MULTILINE)
_PACKAGE = re.compile(r"^## `([\w.]+)`\n.*?(?=^## )", re.MULTILINE | re.DOTALL)
_MARKUP = re.compile(r"(`[^`]*`|\*\w[\w -]*\w\*(?=[\s,.]))|[|*]")  # Code and titles stay.
_FIRST_CELL = re.compile(r"^\| `[^|]*", re.MULTILINE)


def _with_docstrings(section, homes):
    """A package's section of the API page. A name that two packages export is shown once."""
    package = importlib.import_module(section[1])
    paths = {
        name: homes.setdefault(id(getattr(package, name)), f"{section[1]}.{name}")
        for name in package.__all__
    }
    own = [name for name, path in paths.items() if path == f"{section[1]}.{name}"]

    def linked(cell):
        return re.sub(r"`(\w+)`", lambda name: f"{{py:obj}}`~{paths[name[1]]}`", cell[0])

    directive = f".. automodule:: {section[1]}\n   :members: {', '.join(own)}"
    return f"{_FIRST_CELL.sub(linked, section[0])}```{{eval-rst}}\n{directive}\n```\n\n"


def _prepare(app, name, source):
    source[0] = _NAMED_FENCE.sub(r"```{code-block} \1\n:caption: \2\n", source[0])
    if name == "api":
        homes = {}
        source[0] = _PACKAGE.sub(lambda section: _with_docstrings(section, homes), source[0])


def _escape(app, what, name, value, options, lines):
    """In a docstring, |x| and **point are plain text and not reStructuredText."""
    lines[:] = [_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", line) for line in lines]


def _typeset(writer, node):
    latex, display = node.astext().strip(), isinstance(node, nodes.math_block)
    if parse(latex) is None:
        logging.getLogger(__name__).warning("Cannot typeset %s", latex, location=node)
    typeset = mathml(latex, display=display)
    writer.body.append(f'<div class="formula">{typeset}</div>' if display else str(typeset))
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (_typeset, None), (_typeset, None))
    app.add_lexer("csv", TextLexer)
    app.connect("source-read", _prepare)
    app.connect("autodoc-process-docstring", _escape, priority=100)
