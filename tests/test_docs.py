"""The manual's examples print what it shows, and its links and names lead somewhere."""

import functools
import pkgutil
import re

import pytest
import typer

from cuinference.cli import app
from tests.figures import saved_blank
from tests.manual.outputs import agrees
from tests.manual.pages import FENCE, PAGES, ROOT
from tests.manual.running import run_page

PACKAGES = ("cuinference", "theory", "validation")
WORD = re.compile(r"--[\w-]+|\w+")
NAME = re.compile(r"(--[\w-]+|[a-z]{2,}_[a-z_]{2,}|[A-Z][a-z]+[A-Z]\w+)($|[ (=])")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*%?")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
@saved_blank
def test_examples_print_what_is_shown(page, tmp_path):
    for example, printed in run_page(page.read_text("utf-8"), tmp_path, slow=False):
        assert not example.output or agrees(example.output[3], printed), (
            f"{example.code}\n{printed}\nRun: python -m tests.manual {page.relative_to(ROOT)}"
        )


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)$", linked.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{target}#{anchor}"


@functools.cache
def known_words():
    """Every word in the code, and every flag of every command."""
    files = [file for folder in (*PACKAGES, "tests") for file in (ROOT / folder).rglob("*.py")]
    files += ROOT.glob("tests/fixtures/interface-*")  # Some JSON keys are in no source file.
    texts = [file.read_text("utf-8") for file in files]
    return set(WORD.findall(" ".join(texts))) | set(flags(typer.main.get_command(app)))


def flags(command):
    for option in command.params:
        yield from (*option.opts, *option.secondary_opts)
    for inner in getattr(command, "commands", {}).values():
        yield from flags(inner)


@each_page
def test_every_name_that_a_page_mentions_exists(page):
    text = page.read_text("utf-8")
    own = set(WORD.findall(" ".join(fence[3] for fence in FENCE.finditer(text))))
    unknown = []
    for code in re.findall(r"`([^`\n]+)`", FENCE.sub("", text)):
        if re.fullmatch(rf"({'|'.join(PACKAGES)})(\.\w+)+", code):
            pkgutil.resolve_name(code)
        elif re.fullmatch(rf"({'|'.join(PACKAGES)}|tests|docs|examples)/[\w./-]*", code):
            assert (ROOT / code).exists(), code
        elif name := NAME.match(code):
            unknown += {name[1]} - known_words() - own
    assert unknown == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page for page in PAGES[1:] if str(page.relative_to(ROOT)) not in readme] == []


def test_each_headline_figure_is_on_the_page_that_it_cites():
    section = PAGES[0].read_text("utf-8").split("## Headline figures")[1].split("\n## ")[0]
    headlines = section.split("\n- ")[1:]
    assert headlines
    for headline in headlines:
        cited = (ROOT / re.search(r"\]\(([^)#]+)", headline)[1]).read_text("utf-8")
        assert set(NUMBER.findall(headline)) <= set(NUMBER.findall(cited)), headline
