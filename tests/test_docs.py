"""Every example in the README and the docs runs, top to bottom, a page in an empty folder.

A fence marked `file=NAME` is written to that file. `sh` lines that start with `cuinference` or
`pytest` are run, and must exit with 0 or with the fence's `exit=N`. Fences marked `slow` run only
when CUINFERENCE_SLOW is set. Figures are drawn, and saved blank.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.figures import saved_blank

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
@pytest.mark.filterwarnings("ignore::cuinference.PremiseWarning")
@saved_blank
def test_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, marks, body in FENCE.findall(page.read_text("utf-8")):
        options = dict(mark.partition("=")[::2] for mark in marks.split())
        if "slow" in options and not os.environ.get("CUINFERENCE_SLOW"):
            continue
        if "file" in options:
            Path(options["file"]).write_text(body, "utf-8")
        elif language == "python":
            exec(compile(body, page.name, "exec"), namespace)
        elif language == "sh":
            for line in body.replace("\\\n", " ").splitlines():
                run_line(shlex.split(line, comments=True), int(options.get("exit", 0)), cli)


def run_line(words, expected, cli):
    if words[:1] == ["pytest"]:
        done = subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)
        assert done.returncode == expected, done.stdout
    elif words[:1] == ["cuinference"]:
        redirected = ">" in words
        outcome = cli(*words[1 : -2 if redirected else None])
        assert outcome.status == expected, f"{shlex.join(words)}\n{outcome.err}"
        if redirected:
            Path(words[-1]).write_text(outcome.out, "utf-8")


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
