"""Logs as tools write them. The expected means are those that each tool reported."""

import gzip
import json
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cuinference import InputError, arm_intervals, compare, mean_interval, read_table

ROOT = Path(__file__).parents[3]
LOGS = ROOT / "tests" / "fixtures" / "logs"
FRAME = pd.DataFrame({"arm": [*"AAABBB"], "item": [1, 2, 3] * 2, "ground": [1, 1, 0, 0, 1, 0]})
BY_ARM = {"A": {"1": 1, "2": 1, "3": 0}, "B": {"1": 0, "2": 1, "3": 0}}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="t.csv"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
    return name


def labels(table):
    return {arm.name: dict(zip(arm.items, arm.ground, strict=True)) for arm in table.arms}


def means(table):
    return {
        arm.name: (pytest.approx(np.nanmean(arm.ground)), len(arm.ground)) for arm in table.arms
    }


def inspect_log():
    return json.loads(gzip.decompress((LOGS / "inspect/epochs.json.gz").read_bytes()))


@pytest.mark.parametrize("name", ["epochs.eval", "epochs.json.gz"])
def test_epochs_are_averaged_as_inspect_averages_them(name):
    reduced = {str(s["sample_id"]): s["value"] for s in inspect_log()["reductions"][0]["samples"]}
    table = read_table(LOGS / "inspect" / name)
    assert labels(table) == {"mockllm/epochs": pytest.approx(reduced)}
    assert table.truth == "scores.match.value"
    assert "'scores.match.value'" in table.notes[0]


def test_an_inspect_log_goes_to_a_verdict_in_one_command(cli):
    old, new = ROOT / "examples/old.eval", ROOT / "examples/new.eval"
    assert cli("interval", new, "--above", 0.6, "--json").json["verdict"] == "pass"
    for baseline, verdict in (old, "pass"), ("old.eval", "pass"), ("mockllm/new", "fail"):
        assert cli("compare", old, new, "--baseline", baseline, "--json").json["verdict"] == verdict


@pytest.mark.parametrize("sign", ["status", "journal"])
def test_a_run_that_did_not_finish_has_no_guarantee(sign):
    log = inspect_log()
    with zipfile.ZipFile("run.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, sample in enumerate(log.pop("samples")):
            archive.writestr(f"samples/{number}.json", json.dumps(sample))
        header = "header.json" if sign == "status" else "_journal/start.json"
        archive.writestr(header, json.dumps(log | {"status": "cancelled"}))
    with pytest.warns(UserWarning, match="did not finish"):
        assert arm_intervals("run.zip", above=0.01).verdict == "undecided"


def test_a_damaged_archive_is_refused():
    content = bytearray((LOGS / "inspect/epochs.eval").read_bytes())
    content[3000] ^= 0xFF
    Path("run.eval").write_bytes(content)
    with pytest.raises(InputError, match="damaged at samples/"):
        read_table("run.eval")


def test_a_log_becomes_the_judge_of_labels_that_have_ids_of_their_own():
    """The labelling tool numbers its tasks 1 to 4 too, in another order."""
    path = "annotations.result.quality.value.rating"
    table = read_table(
        LOGS / "inspect/epochs.eval",
        coarse="scores.match.value",
        labels=LOGS / "label-studio/tasks.json",
        ground=path,
        repeats=path,
    )
    assert labels(table) == {"mockllm/epochs": {"1": 2, "2": 3, "3": 4.5, "4": 5}}
    assert table.arms[0].coarse == pytest.approx([1 / 3, 1 / 3, 1, 2 / 3])


def test_attachments_under_their_hashes_are_no_fields(monkeypatch):
    monkeypatch.setattr("cuinference.tables.records.MAX_FIELDS", 5)
    records = [{"id": n, "score": 1, "attachments": {f"{n:032x}": "text"}} for n in range(9)]
    assert means(read_table(records)) == {"all": (1, 9)}


STARS = {"all": (3.625, 4)}
PATH = "annotations.result.quality.value.rating"
TWO = {"A": (2 / 3, 3), "B": (1 / 3, 3)}
BATTLES = "model_a,model_b,winner / "
REFUSED = [
    ("promptfoo/two.json.gz", "--ground success", {"plain": (1 / 3, 3), "lower": (2 / 3, 3)}),
    (
        "promptfoo/grid.json.gz --where prompt.label=polite",
        "--ground success",
        {"plain": (1 / 3, 3), "lower": (2 / 3, 3)},
    ),
    ("lm-eval/*/*_sums_*", "--ground acc", {"small": (0.5, 8), "large": (0.75, 8)}),
    ("lm-eval --where file=samples_sums", "--ground acc", {"small": (0.5, 8), "large": (0.75, 8)}),
    ("lm-eval --ground acc", "--where file=samples_sums", {"small": (0.5, 8), "large": (0.75, 8)}),
    ("lm-eval/*/*_say_*", "--where filter=strict", {"small": (0, 8), "large": (0, 8)}),
    ("lm-eval/small/*_say_* --ground exact_match", "--where filter=strict", {"all": (0, 8)}),
    ("label-studio/export.csv --repeats annotator", "--ground quality", STARS),
    ("label-studio/export-min.json --ground quality", "--repeats annotator", STARS),
    (f"label-studio/tasks.json --repeats {PATH}", f"--ground {PATH}", STARS),
    (f"label-studio/tasks.json --ground {PATH}", f"--repeats {PATH}", STARS),
    ("item,A,B / 1,1,0 / 2,1,1 / 3,0,0", "--arm-column A --arm-column B", TWO),
    ("id,score / 1,1 / 2, / 3,1 / 4,1", "--word empty=0", {"all": (0.75, 4)}),
    ('{"score": 1} / {"score": null, "error": "x"}', "--word empty=0", {"all": (0.5, 2)}),
    ("item,ground / 1,✓ / 2, / 3,✓ / 4,✓", "--word empty=0", {"all": (0.75, 4)}),
    ("item,ground / 1,1 / 2,error / 3,1 / 4,1", "--word error=0", {"all": (0.75, 4)}),
    (
        "item,ground,coarse / 1,1,1 / 2,0,no idea / 3,1,1",
        "--word 'no idea=gap'",
        {"all": (2 / 3, 3)},
    ),
    ("item,ground / 1,1 / 2,-1 / 3,0", "--word -1=gap", {"all": (0.5, 2)}),
    ("item,score,human / 1,1,0 / 2,1,1", "--ground human", {"all": (0.5, 2)}),
    ("item,judge_score / 1,1 / 2,0", "--ground judge_score", {"all": (0.5, 2)}),
    ("item,score,coarse / 1,1,0 / 2,0,1", "--ground score", {"all": (0.5, 2)}),
    ('{"ground": [1, 0, 1]} / {"ground": [0]}', "--repeats ground", {"all": (1 / 3, 2)}),
    (
        '{"a": [{"ground": 1}], "b": {"c": [{"ground": 0}]}, "d": [{}]}',
        "--records b.c",
        {"all": (0, 1)},
    ),
    (BATTLES + "x,y,a / y,z,a / z,x,tie", "--against z", {"x": (0.5, 1), "y": (1, 1)}),
    (BATTLES + "x,y,1 / x,y,1 / y,x,0", "--word 1=loss --word 0=win", {"x": (0, 3), "y": (1, 3)}),
]


@pytest.mark.parametrize(("source", "option", "expected"), REFUSED, ids=lambda case: str(case)[:30])
def test_a_refusal_ends_a_line_with_the_option_that_works(cli, source, option, expected):
    first, *rest = source.split()
    is_log = any(LOGS.glob(first.replace('"', "")[:60])) and "," not in source
    given = [LOGS / first, *rest] if is_log else [saved(source)]
    command = ["interval", *given, "--range", 0, 5, "--method", "hoeffding"]
    refusal = cli(*command)
    assert refusal.status == 2
    assert any(line.endswith(option) for line in refusal.err.splitlines()), refusal.err
    arms = cli(*command, *shlex.split(option), "--json").json["arms"]
    assert {a["name"]: (pytest.approx(a["estimate"]), a["n_ground"]) for a in arms} == expected


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        ("C I P N", [1, 0, 0.5, 0]),
        ("Win tie LOSS", [1, 0.5, 0]),
        ("✓ ✗ ✔️ ❌", [1, 0, 1, 0]),
        ("WAHR FALSCH vrai", [1, 0, 1]),
    ],
)
def test_words_with_a_known_scale_need_no_range(cells, scores):
    table = read_table({"ground": cells.split()})
    assert table.arms[0].ground.tolist() == scores
    assert table.ground_range(None) == (0, 1)


@pytest.mark.parametrize("cells", ["P F", "P N", "A B C", "C F", "W T L", "1 __invalid__"])
def test_words_that_may_mean_something_else_are_refused(cells):
    with pytest.raises(InputError, match="is not a score"):
        read_table({"ground": cells.split()})


def test_a_users_words_outrank_ours_and_leave_the_range_open():
    given = {"Good": 1, "n": 0.5, "99": None, "*": "gap"}
    columns = {"ground": ["good", "N", "99.0", "Error 7"], "coarse": [99, 1, 2, 3]}
    table = read_table(columns, words=given)
    np.testing.assert_equal(table.arms[0].ground, [1, 0.5, np.nan, np.nan])
    np.testing.assert_equal(table.arms[0].coarse, [np.nan, 1, 2, 3])
    with pytest.raises(InputError, match="--range"):
        table.ground_range(None)


def test_a_judges_failure_is_a_gap_with_a_note():
    table = read_table({"ground": [1, 0], "coarse": ["__invalid__", "7"]})
    np.testing.assert_equal(table.arms[0].coarse, [np.nan, 7])
    assert "failed call" in table.notes[0]


def test_each_battle_counts_once_whichever_side_came_first():
    rng = np.random.default_rng(0)
    x_scores, swapped = rng.choice([0, 0.5, 1], 60, p=[0.2, 0.2, 0.6]), rng.random(60) < 0.5
    winners = np.select([x_scores == 1, x_scores == 0], ["x", "y"], "tie (bothbad)")
    sides = {"left": np.where(swapped, "y", "x"), "right": np.where(swapped, "x", "y")}
    table = read_table(sides | {"winner": winners}, versus=["left", "right"])
    [pair] = compare(table, method="hoeffding").pairs
    direct = mean_interval(2 * x_scores - 1, value_range=(-1, 1), method="hoeffding")
    assert (pair.a, pair.paired, pair.n_ground) == ("x", True, 60)
    assert (pair.low, pair.high) == pytest.approx((direct.low, direct.high))


def test_battles_with_one_reference_are_win_rates_against_it():
    text = "id,model_a,model_b,winner / 1,x,ref,A / 1,ref,x,A / 1,ref,y,model_b / 2,y,ref,loss"
    table = read_table(saved(text))
    assert labels(table) == {"x": {"1": 0.5}, "y": {"1": 1, "2": 0}}
    assert any("chance to beat 'ref'" in note for note in table.notes)


def test_a_judges_battles_are_joined_with_labelled_ones():
    judged = saved("id,model_a,model_b,judge / 1,x,ref,A / 2,ref,x,A / 1,y,ref,tie")
    people = saved("id,model_a,model_b,winner / 2,x,ref,x", "people.csv")
    x, y = read_table(judged, coarse="judge", labels=people).arms
    np.testing.assert_equal([x.coarse, x.ground, y.coarse], [[1, 0], [np.nan, 1], [0.5]])


def test_of_unequal_repeats_both_sides_take_the_same_call_at_random():
    """The judge always favours the first side, and x comes first in each item's first row."""
    calls = [(item, *"xy", 1) for item in range(401)] + [(item, *"yx", 1) for item in range(400)]
    frame = pd.DataFrame(calls, columns=["item", "model_a", "model_b", "coarse"])
    x, y = read_table(frame.assign(ground="tie")).arms
    assert (x.coarse + y.coarse == 1).all()
    assert x.coarse.mean() == pytest.approx(0.5, abs=0.1)


def test_a_battle_written_once_for_each_side_is_not_two():
    rows = saved("arm,opponent,ground / x,y,win / y,x,loss / x,y,win / y,x,loss")
    with pytest.raises(InputError, match="each battle twice"):
        read_table(rows)


@pytest.mark.parametrize(
    "paths",
    [
        ["A.csv", "B.csv"],
        ["A/run_2026-01-01T10-00-00.csv", "B/run_2026-01-02T11-00-00.csv"],
        ["arm=A/part-0.csv", "arm=B/part-0.csv"],
        ["model=A/x.csv", "model=B/y.csv"],
    ],
)
def test_files_are_arms_named_by_what_tells_them_apart(paths):
    paths = [f"runs/{path}" for path in paths]
    for path, (_, rows) in zip(paths, FRAME.groupby("arm"), strict=True):
        saved(rows.drop(columns="arm").to_csv(index=False), path)
    saved("{}", "runs/summary.json")
    for source in paths, "runs", "runs/**/*.csv":
        assert labels(read_table(source)) == BY_ARM
    assert "summary.json" in " ".join(read_table("runs").notes)


def test_parts_of_one_table_are_not_arms_and_do_not_merge_their_items():
    FRAME.rename(columns={"arm": "task"}).to_parquet("tasks", partition_cols=["task"])
    with pytest.raises(InputError, match="--item task --item item"):
        read_table("tasks")
    assert means(read_table("tasks", item=["task", "item"])) == {"all": (0.5, 6)}
    files = [saved("arm,item,ground / A,1,1", "law.csv"), saved("arm,item,ground / A,1,0", "m.csv")]
    with pytest.raises(InputError, match=r"(?s)m\.csv, row 2.*--item file --item item"):
        read_table(files)
    assert labels(read_table(files, item=["file", "item"])) == {"A": {"law/1": 1, "m/1": 0}}
    with pytest.raises(InputError, match="--arm file"):
        read_table([saved(f"item,ground / 1,{n}", f"part{n}.csv") for n in (0, 1)])
    with pytest.raises(InputError, match="has no rows"):
        read_table([*files, saved("arm,item,ground", "none.csv")])
    with pytest.raises(InputError, match="given twice"):
        read_table([*files, "./m.csv"])


def test_merged_names_fill_their_rows_and_merged_scores_do_not():
    FRAME.set_index(["arm", "item"]).to_excel("names.xlsx")
    assert labels(read_table("names.xlsx")) == BY_ARM
    FRAME.set_index(["arm", "ground", "item"]).to_excel("scores.xlsx")
    np.testing.assert_equal(read_table("scores.xlsx").arms[0].ground, [1, np.nan, 0])


@pytest.mark.parametrize(("gap", "quote"), [(" ", '"'), ("\t", '"'), (" ", "")])
def test_rows_with_names_as_r_writes_them(gap, quote):
    said = r'"a \"b\" c"' if quote else "a"
    rows = [f"'{n + 1}' '{arm}' {i} {g} @" for n, arm, i, g in FRAME.itertuples()]
    text = "\n".join(["'arm' 'item' 'ground' 'said'", *rows]).replace(" ", gap)
    assert labels(read_table(saved(text.replace("'", quote).replace("@", said)))) == BY_ARM


def test_a_heading_missing_at_the_end_is_not_taken_for_row_names():
    with pytest.raises(InputError, match="it has 3 cells"):
        read_table(saved("item\tground / 1\t1\t0.7 / 2\t0\t0.2"))


def test_empty_rows_and_repeated_headers_change_no_guess():
    log = saved("model,id,score / a,1,C /  / model,id,score / b,1,I / ,, / ")
    assert labels(read_table(log)) == {"a": {"1": 1}, "b": {"1": 0}}


def test_a_rounding_error_is_forgiven_and_no_more():
    assert arm_intervals({"ground": [1 + 2e-16, -1e-17, 1]}).arms == (
        arm_intervals({"ground": [1, 0, 1]}).arms
    )
    with pytest.raises(InputError, match=r"score 1\.00001, outside"):
        arm_intervals({"ground": [1.00001, 0]}, value_range=(0, 1))


def test_a_table_with_a_ground_column_is_not_second_guessed():
    table = read_table(
        {"model": [*"abab"], "id": [1, 1, 2, 2], "score": [0] * 4, "ground": [1] * 4}
    )
    assert (means(table), table.arms[0].items) == ({"all": (1, 4)}, None)
