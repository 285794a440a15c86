"""The commands that read a table: interval, compare, plan and order."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from cuinference.decisions.by_arm import arm_intervals
from cuinference.decisions.comparison import compare
from cuinference.decisions.order import labelling_order
from cuinference.decisions.planning import plan

NAMES = ["<script>", "=1+1", "[bold]", "a_b & $c^$"]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    ground = (rng.random((4, 200)) < [[0.95], [0.3], [0.3], [0.3]]).astype(float)
    coarse = ground + rng.normal(0, 0.3, ground.shape)
    ground[:, 100:] = np.nan
    items = np.tile([f"={item}" for item in range(200)], 4)
    columns = np.repeat(NAMES, 200), items, ground.ravel(), coarse.ravel()
    return pd.DataFrame(dict(zip(["arm", "item", "ground", "coarse"], columns, strict=True)))


@pytest.fixture
def path(frame, tmp_path):
    frame.to_csv(tmp_path / "scores.csv", index=False)
    return tmp_path / "scores.csv"


@pytest.mark.parametrize(
    ("flag", "meant"), [("--above", "interval"), ("--judge=x", "--coarse"), ("--by", "--where")]
)
def test_an_option_that_belongs_elsewhere_is_pointed_there(cli, flag, meant):
    refusal = cli("plan", "scores.csv", flag, 1)
    assert refusal.status == 2
    assert meant in refusal.err


def test_json_has_the_promised_keys_and_the_functions_numbers(cli, frame, path):
    arms = cli("interval", path, "--json", "--confidence", 0.9, "--seed", 2).json["arms"]
    assert {"name", "estimate", "low", "high", "n_ground", "n_coarse_only"} <= arms[0].keys()
    assert arms == arm_intervals(frame, confidence_level=0.9, rng=2).to_dict()["arms"]
    compared = cli("compare", path, "--json").json
    assert compared["best"] == ["<script>"]
    assert {"a", "b", "low", "high"} <= compared["pairs"][0].keys()
    assert set(cli("compare", path, "--json", "--lower-is-better").json["best"]) == set(NAMES[1:])
    planned = cli("plan", path, "--json", "--half-width", 0.1, "--method", "hoeffding").json
    assert planned["labels"] == plan(frame, half_width=0.1, method="hoeffding").labels


@pytest.mark.parametrize("command", ["interval", "compare", "plan"])
def test_hostile_names_stay_text_in_the_terminal_and_in_csv(cli, path, command):
    shown = cli(command, path, "--method", "clt").out
    assert all(name in shown for name in NAMES)
    written = cli(command, path, "--method", "clt", "--csv")
    cells = {cell for row in csv.reader(io.StringIO(written.out)) for cell in row}
    assert {"<script>", "'=1+1", "[bold]", "a_b & $c^$"} <= cells
    assert "value range is taken as" in written.err


def test_results_show_in_a_notebook_convert_and_plot_with_hostile_names(frame):
    for function, rows in ((arm_intervals, 4), (compare, 6), (plan, 4)):
        result = function(frame, method="clt")
        assert "&lt;script&gt;" in result._repr_html_()
        assert "<script>" not in result._repr_html_()
        assert len(result.to_frame()) == rows
        figure = result.plot()
        figure.savefig(io.BytesIO(), format="svg")  # Read as mathematics, "$c^$" would raise.
        assert "[bold]" in [tick.get_text() for tick in figure.axes[0].get_yticklabels()]
    order = labelling_order(frame)
    assert order.to_frame()["item"].tolist() == list(order.items)
    assert order.plot().axes[0].lines[0].get_ydata()[-1] == 100


def test_an_order_is_kept_read_back_and_never_overwritten(cli, frame, path, tmp_path):
    kept = tmp_path / "order.csv"
    assert cli("order", path, "--out", kept).status == 0
    assert kept.read_text() == cli("order", path).out
    assert cli("order", path, "--out", kept, "--seed", 1).status == 2
    pd.read_csv(kept).sort_values("item").to_csv(kept, index=False)
    found = cli("compare", path, "--order", kept, "--json").json
    assert found["pairs"] == compare(frame, order=labelling_order(frame)).to_dict()["pairs"]
    assert (found["guarantee"], found["pairs"][0]["n_ground"]) == ("anytime", 100)


def test_a_warning_reaches_standard_error_beside_json(cli, frame, path):
    frame.assign(ground=frame.ground.where(frame.coarse < 0.3)).to_csv(path)
    outcome = cli("interval", path, "--json")
    assert "do not look drawn at random" in outcome.err
    assert outcome.json["notes"][0].startswith("Warning")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--coarse", "judge"], "no column 'judge'"),
        (["--range", 0, 0.5], "outside the range"),
        (["--method", "magic"], "Choose from"),
        (["--confidence", 95], "between 0 and 1"),
        (["--json", "--csv"], "Choose one"),
        (["--labels", "absent.csv"], "Cannot read absent.csv"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(cli, path, arguments, message):
    outcome = cli("compare", path, *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
