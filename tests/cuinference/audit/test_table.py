"""Reading an audit's table, choosing its text, and telling when it has changed."""

import numpy as np
import pandas as pd
import pytest

from cuinference.audit.fingerprint import Fingerprint
from cuinference.audit.table import read_benchmark
from cuinference.errors import InputError

NAN = np.nan


def frame(**columns):
    return pd.DataFrame({"arm": list("bbbaaa"), "item": list("zyxzyx"), **columns})


def texts(benchmark):
    return benchmark.text(np.arange(benchmark.ground.size)).to_pydict()


def test_judges_on_any_scale_with_gaps_and_some_labels():
    table = frame(
        j=[1, 2, 3, 4, None, 6],
        k=["yes", "no", "", "n/a", "pass", "fail"],
        ground=[None, 1, None, 0, None, None],
    )
    found = read_benchmark(table, coarse=["j", "k"])
    assert (found.arms, list(found.items), found.judges) == (("a", "b"), list("xyz"), ("j", "k"))
    np.testing.assert_equal(found.coarse, [[[6, NAN, 4], [3, 2, 1]], [[0, 1, NAN], [NAN, 0, 1]]])
    np.testing.assert_equal(found.ground, [[NAN, NAN, 0], [NAN, 1, NAN]])


@pytest.mark.parametrize("columns", [{}, {"ground": [None] * 6}, {"ground": [""] * 6}])
def test_neither_a_judge_nor_a_label_is_needed(columns):
    found = read_benchmark(frame(**columns))
    assert found.coarse.shape == (0, 2, 3)
    assert np.isnan(found.ground).all()
    assert found.ground_range(None) == (0, 1)


def test_a_missing_cell_is_refused_or_its_item_left_out():
    table = frame(coarse=range(6)).drop(index=1)
    with pytest.raises(InputError, match=r"arm 'b' has no row for item 'y'.*--common-items"):
        read_benchmark(table)
    found = read_benchmark(table, common_items=True)
    assert (list(found.items), found.coarse.tolist()) == (["x", "z"], [[[5, 3], [2, 0]]])
    assert "leaves out 1 item" in found.notes[0]


def test_repeated_rows_are_one_cell_that_shows_each_text():
    table = frame(coarse=range(6), ground=[1] * 6, response=list("uvwuvw"))
    again = table[:1].assign(coarse=3, ground=0, response="t")
    found = read_benchmark(pd.concat([table, again]), same="response")
    assert (found.coarse[0, 1, 2], found.ground[1, 2]) == (1.5, 0.5)
    assert texts(found)["response"][-1] == "t\n\n-----\n\nu"
    assert found.same.tolist() == [[0, 0, 0], [0, 0, 1]]


def test_identical_outputs_share_a_label_only_within_an_item():
    table = frame(text=["p", "q", "", "p", "p", ""], ground=[1, None, 0, None, None, None])
    found = read_benchmark(table, same="text")
    assert found.same.tolist() == [[0, 0, 0], [1, 1, 0]]
    np.testing.assert_equal(found.ground, [[NAN, NAN, 1], [0, NAN, 1]])


def test_a_wide_table_shows_each_arm_its_own_text():
    wide = {"item": [1, 2], "a_coarse": [1, 2], "b_coarse": [3, 4], "prompt": ["p", "q"]}
    found = read_benchmark(pd.DataFrame(wide | {"a_answer": ["r", "s"], "b_answer": ["t", "u"]}))
    assert found.coarse.tolist() == [[[1, 2], [3, 4]]]
    assert texts(found) == {"prompt": list("ppqq"), "answer": list("rtsu")}


def test_labels_from_a_second_table():
    labels = pd.DataFrame({"arm": ["b"], "item": ["x"], "ground": [4]})
    assert read_benchmark(frame(), labels=labels).ground[1, 0] == 4
    with pytest.raises(InputError, match="different labels for arm 'b' on item 'x'"):
        read_benchmark(frame(ground=[1] * 6), labels=labels)
    with pytest.raises(InputError, match="arm 'b' on item 'w', which has no row"):
        read_benchmark(frame(), labels=labels.assign(item="w"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"coarse": ["coarse", "other"]}, "no column 'other'.*--coarse NAME"),
        ({"ground": "human"}, "no column 'human'"),
        ({"show": "coarse"}, "no column 'coarse' beside"),
        ({"same": "hash"}, "no column 'hash'"),
        ({"cluster": "item"}, "Leave out --cluster"),
        ({"tolerence": 1}, "unknown key 'tolerence'"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        read_benchmark(frame(coarse=range(6)), **options)


def test_whatever_gives_a_judge_away_is_left_out():
    scores = np.random.default_rng(0).integers(1, 6, 200)
    table = pd.DataFrame({"item": range(200), "coarse": scores}).assign(
        topic=["maths", "law"] * 100,
        answer=range(200),
        request=[f"Write {n} lines" for n in range(200)],
        judge_output="It is so.",
        rationale="It is so.",
        bleu=0.5,
        prediction=scores / 5,
        critique_text="It is so.",
        trace=[[{"score": 1}]] * 200,
        picture=b"\x89PNG",
        tier=np.where(scores > 3, "good", "bad"),
        extra=[f"Line {n} reads well. [[{score}]]" for n, score in enumerate(scores)],
    )
    found = read_benchmark(table)
    assert list(texts(found)) == ["topic", "answer", "request"]
    assert found.hidden == tuple(table.columns[5:].drop("picture"))
    assert list(texts(read_benchmark(table, show=["bleu"]))) == ["bleu"]
    marks = {"tick": np.where(scores > 3, "✓", "✗"), "flaw": np.where(scores > 3, "", "It errs.")}
    assert read_benchmark(table.iloc[:, :5].assign(**marks)).hidden == ("tick", "flaw")


BASE = frame(coarse=np.arange(6) / 7, ground=[1, *[None] * 5], prompt=[f"é\n{c}" for c in "uvwuvw"])


def change(table):
    old, new = read_benchmark(BASE), read_benchmark(table)
    return Fingerprint.of(old).change(Fingerprint.of(new), new)


def test_a_table_that_is_saved_again_is_the_same(tmp_path):
    BASE.to_excel(tmp_path / "t.xlsx", index=False)
    BASE[::-1].to_csv(tmp_path / "t.csv", sep=";", decimal=",", float_format="%.15g", index=False)
    BASE.assign(prompt=BASE["prompt"].str.replace("é\n", "e\u0301\r\n")).to_parquet(
        tmp_path / "t.parquet"
    )
    assert [change(path) for path in tmp_path.iterdir()] == [None] * 3


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (BASE.replace({"coarse": {0.0: 1e-3}}), "scores in 'coarse' of arm 'b', on item 'z'"),
        (BASE.fillna({"ground": {4: 0}}), "the labels of arm 'a', on item 'y'"),
        (BASE.replace("é\nw", "b"), "text in 'prompt' of arm 'b', on item 'x'"),
        (BASE.replace({"arm": {"b": "c"}}), "it lacks arm 'b' and it has gained arm 'c'"),
        (BASE[BASE["item"] != "y"], "it had 3 items, and has 2"),
        (BASE.replace({"item": {"y": "y2"}}), "at or before 'y2'"),
        (BASE.drop(columns="coarse"), "it had the labels and the scores in 'coarse'"),
    ],
)
def test_a_change_is_named(table, words):
    assert words in change(table)
