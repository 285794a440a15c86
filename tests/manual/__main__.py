"""Run every example, slow ones too: python -m tests.manual [PAGE ...]

It redraws the figures, and rewrites each shown output that is out of date. If any was, it exits
with 1.
"""

import os
import sys
import tempfile
from pathlib import Path

from cuinference.storage import write_atomically
from tests.manual.outputs import agrees, refreshed
from tests.manual.pages import PAGES, figures
from tests.manual.running import run_page


def refresh(page):
    """Whether the page had to change."""
    text = before = page.read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        for example, printed in reversed(run_page(text, Path(folder), slow=True)):
            if (fence := example.output) and not agrees(fence[3], printed):
                text = text[: fence.start(3)] + refreshed(fence[3], printed) + text[fence.end(3) :]
        for figure in figures(page):
            for drawn in Path(folder).rglob(figure.name):
                write_atomically(figure, drawn.read_bytes())
    if text != before:
        write_atomically(page, text)
        print(f"Rewrote {page}")
    return text != before


if __name__ == "__main__":
    os.environ.setdefault("CUINFERENCE_WORKERS", "1")
    changed = [refresh(page) for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES]
    sys.exit(any(changed))
