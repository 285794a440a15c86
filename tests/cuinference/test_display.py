import json
import math

import numpy as np
import pytest

from cuinference.display import Brief, Code, Math, Measured, Summary, prose
from cuinference.errors import InputError
from cuinference.storage import from_json, to_json, write_atomically

NAMES = ["<script>", "=1+1", "[bold]x[/bold]", "a_b & $c", "\x1b[31m"]
TABLE = Summary("Title", ["name", "score"], [[name, Measured(-0.5, 0.25)] for name in NAMES])


def test_names_stay_text_in_every_view():
    assert "[bold]x[/bold]" in TABLE.to_text()
    assert "\x1b" not in TABLE.to_text()
    assert "&lt;script&gt;" in TABLE.to_html()
    assert "\n'=1+1,-0.5,0.25\n" in TABLE.to_csv()
    assert prose("$x^{2}$ for {arm}", arm="$y$") == (Math("x^{2}"), " for $y$")


def test_a_frame_holds_unrounded_numbers():
    frame = Summary("", ["a"], [[Measured(math.pi, 0.1)]]).to_frame()
    assert frame.to_dict("records") == [{"a": math.pi, "a (standard error)": 0.1}]


def test_json_is_strict_and_versioned():
    text = to_json("demo", {"values": np.array([1, np.inf, np.nan])})
    assert json.loads(text, parse_constant=pytest.fail)["values"] == [1, None, None]
    assert from_json(text, "demo")["format_version"] == 1
    for wrong, message in [(text, "'cuinference/policy' is needed"), ("[]", "not written by")]:
        with pytest.raises(InputError, match=message):
            from_json(wrong, "policy")


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match="Cannot write"):
        write_atomically(tmp_path / "taken", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_the_answer_leads_the_evidence_and_the_next_step_ends_it():
    command = "cuinference compare " + "x" * 60 + " --tolerance 0.1"
    brief = Brief(["<A> is [b]best[/b]."], ["Label more:", Code(command)], {"arm": "a model."})
    table = Summary("Means", ["arm"], [["A"]])
    text, page = brief.to_text([table], width=40), brief.to_html([table])
    for view in (text, page):
        places = [view.index(part) for part in ("[b]best", "Means", "arm: a model.", command)]
        assert places == sorted(places)
    assert text.startswith("<A> is")
    assert "<A>" not in page
