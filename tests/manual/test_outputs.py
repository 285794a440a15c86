import pytest

from tests.manual.__main__ import refresh
from tests.manual.outputs import agrees, refreshed

PRINTED = "Best: a, in 1.5 s\n\narm   mean   n\n──────────────\na    0.812  20\nb    0.7    30\n"


@pytest.mark.parametrize(
    "shown",
    [
        PRINTED,
        "Best: a,\nin 12 s\narm mean n\n──\na 0.813 20\nb 0.699 30\n",
        "Best: a, in 1.5 s\n...\n",
        "...\narm mean n\n...\nb 0.7 30\n",
    ],
)
def test_layout_times_last_digits_and_gaps_are_forgiven(shown):
    assert agrees(shown, PRINTED)


@pytest.mark.parametrize(
    "shown",
    [
        "",
        PRINTED.replace("0.812", "0.814"),
        PRINTED.replace("0.812", "-0.812"),
        PRINTED.replace("0.812", "0.8"),
        PRINTED.replace("20", "21"),
        PRINTED.replace("Best", "Worst"),
        PRINTED + "c 0.1 40\n",
        "Best: a, in 1.5 s\n",
        "arm mean n\n...\n",
        "...\narm mean n\n",
        "...\nb 0.7 30\n...\na 0.812 20\n...\n",
    ],
)
def test_any_other_difference_is_caught_and_can_be_refreshed(shown):
    assert not agrees(shown, PRINTED)
    assert agrees(refreshed(shown, PRINTED), PRINTED)


def test_a_refreshed_page_keeps_its_gaps(tmp_path):
    page = tmp_path / "page.md"
    code = "```python slow\nprint('one 1', 'two 2', 'three 3', 'four 4', sep='\\n')\n```\n\n"
    page.write_text(f"{code}```text output\n...\nthree 0\n...\n```\n")
    assert refresh(page)
    assert page.read_text() == f"{code}```text output\n...\nthree 3\n...\n```\n"
    assert not refresh(page)
