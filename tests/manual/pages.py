"""The pages, and the examples on them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Example:
    language: str
    marks: dict[str, str]
    code: str
    output: re.Match[str] | None  # The fence that shows what it prints.


def examples(text):
    fences = list(FENCE.finditer(text))
    for fence, following in zip(fences, [*fences[1:], None], strict=False):
        if "output" not in _marks(fence):
            shown = following and "output" in _marks(following)
            yield Example(fence[1], _marks(fence), fence[3], following if shown else None)


def figures(page):
    return [
        page.parent / path for path in re.findall(r"!\[[^]]*\]\((.*?)\)", page.read_text("utf-8"))
    ]


def _marks(fence):
    return dict(mark.partition("=")[::2] for mark in fence[2].split())
