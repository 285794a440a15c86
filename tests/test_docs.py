"""The manual's examples print what it shows, and its links lead somewhere."""

import re

import pytest

from tests.figures import saved_blank
from tests.manual.outputs import agrees
from tests.manual.pages import PAGES, ROOT
from tests.manual.running import run_page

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


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page for page in PAGES[1:] if str(page.relative_to(ROOT)) not in readme] == []


def test_the_readmes_headline_repeats_the_benchmarks_figures():
    headline = (
        PAGES[0].read_text("utf-8").split("## How the intervals compare")[1].split("\n## ")[0]
    )
    rows = [line for line in headline.splitlines() if line.startswith(("|", "Where we lose"))]
    assert len(rows) > 5
    assert set(rows) <= set((ROOT / "docs/reference/speed.md").read_text("utf-8").splitlines())
