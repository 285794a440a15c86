"""Worklists, out and back."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

# What Excel makes of these ids.
MANGLED = {"007": "7", "1e5": "1.00E+05", "3-4": "04-Mar", "true": "TRUE", "é": "?"}
MANGLED |= dict.fromkeys(["12345678901234567891", "12345678901234567892"], "1.23457E+19")


def test_a_worklist_has_the_text_and_no_judge_and_no_formula(bench):
    bench.start()
    rows = bench.filled()
    assert list(rows) == ["key", "arm", "item", "response", "ground"]
    assert len(rows) == 20
    assert rows["response"].str.startswith("'=SUM").all()
    assert rows["item"].ne(rows["item"].shift()).sum() > 15  # An item's arms do not stay together.
    bench("next", "--out", "list.xlsx")
    _, *cells = openpyxl.load_workbook("list.xlsx").active
    assert {cell.data_type for row in cells for cell in row[:-1]} == {"s"}
    expected = bench.table.set_index(["arm", "item"])["response"]
    assert [row[0].value for row in cells] == list(rows["key"])
    assert all(expected[arm.value, item.value] == text.value for _, arm, item, text, _ in cells)


def test_long_text_is_parted_and_control_characters_are_shown(bench):
    bench.table.assign(response="x" * 40_000 + "\x1b", key="k").to_csv("table.csv", index=False)
    bench.start()
    bench("next", "--size", 1, "--out", "list.xlsx")
    [row] = bench.read("list.xlsx").to_dict("records")
    parts = [text for heading, text in row.items() if heading.startswith("response")]
    assert ("".join(parts), row["key (table)"]) == ("x" * 40_000 + "\ufffd", "k")
    assert max(map(len, parts)) < 32_767


def test_labels_come_back_however_they_are_saved(bench):
    bench.start()
    rows = bench.filled("--size", 120)
    assert set(MANGLED) <= set(rows["item"])
    asked = bench.state
    bench.add(rows)
    expected = bench("status", "--json").json
    words = rows["ground"].map({1: " Yes", 0: "no"})
    saves = {
        "mangled.csv": lambda p: rows.replace({"item": MANGLED}).to_csv(p, index=False),
        "german.csv": lambda p: rows.astype({"ground": float}).to_csv(p, sep=";", decimal=","),
        "words.txt": lambda p: rows.assign(ground=words).to_csv(p, sep="\t", encoding="utf-16"),
        "sorted.xlsx": lambda p: rows.sort_values("ground").iloc[:, ::-1].assign(x=1).to_excel(p),
        "blind.csv": lambda p: rows[["key", "ground"]].to_csv(p, index=False),
        "own.jsonl": lambda p: rows.drop(columns="key").to_json(p, orient="records", lines=True),
    }
    for name, save in saves.items():
        Path("audit.json").write_bytes(asked)
        save(name)
        assert bench("add", name, "--json").json["added"] == 120, name
        assert bench("status", "--json").json == expected, name


def test_parts_in_any_order_and_a_second_time(bench):
    bench.start()
    rows = bench.filled()
    asked = bench.state
    whole = bench.add(rows, "--json").json
    Path("audit.json").write_bytes(asked)
    part = bench.add(rows.assign(ground=rows["ground"].where(rows.index >= 12)))
    assert "Added 8 labels from back.csv. Found 12 rows with no label yet." in part.out
    assert bench.add(rows[:12][::-1], "--json").json["arms"] == whole["arms"]
    once = bench.state
    assert "Added nothing" in bench.add(rows).out
    assert bench.state == once


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ({"ground": 7}, "row 21, column 'ground': the label 7 is outside"),
        ({"ground": "maybe"}, "row 21, column 'ground': 'maybe' is not a score"),
        ({"key": "k00000x1"}, "row 21: the key 'k00000x1' is not of this audit"),
        ({"arm": "other"}, "row 21: it has arm 'other'"),
        ({"key": "", "item": "q99"}, "row 21: There is no item 'q99'"),
        ({"key": "", "item": ""}, "row 21: there is a label, but no key"),
    ],
)
def test_a_bad_row_is_named_and_its_file_adds_nothing(bench, last, words):
    bench.start()
    rows = bench.filled().astype(object)
    rows.loc[19, list(last)] = list(last.values())
    assert words in bench.refused(rows)


def test_an_unasked_cell_or_a_half_sorted_sheet_is_refused(bench):
    bench.start()
    rows = bench.filled()
    item = next(f"q{n}" for n in range(51) if f"q{n}" not in set(rows["item"]))
    stray = pd.DataFrame({"arm": ["poor"], "item": [item], "ground": [1]})
    assert repr(item) in bench.refused(pd.concat([rows, stray]))
    assert "only some columns were sorted" in bench.refused(rows.assign(item=sorted(rows["item"])))
    rows.to_csv("sound.csv")
    assert "back.csv" in bench.refused(stray, "sound.csv")


def test_a_label_beside_another_rows_text_is_refused(bench):
    bench.start()
    rows = bench.filled()
    moved = rows.sort_values("ground").assign(key=rows["key"].to_numpy())
    assert "belongs to another row" in bench.refused(moved.drop(columns=["arm", "item"]))
    assert bench.add(rows.assign(response="#NAME?"), "--json").json["added"] == 20


def test_a_key_does_not_give_its_arm_away(bench):
    bench.start()
    rows = bench.filled("--size", 120)
    odd = rows["key"].str[-1].astype(int) % 2 == 1
    assert 0.25 < (odd == (rows["arm"] == "poor")).mean() < 0.75


def test_a_label_changes_only_as_a_correction(bench):
    bench.start()
    rows = bench.filled()
    asked = bench.state
    right = bench.add(rows, "--json").json
    Path("audit.json").write_bytes(asked)
    bench.add(rows.assign(ground=rows["ground"].where(rows.index > 0, 1 - rows["ground"])))
    assert "--correct" in bench.refused(rows)
    corrected = bench.add(rows, "--correct", "--json").json
    assert (corrected["added"], corrected["corrected"]) == (1, 1)
    assert corrected["arms"] == right["arms"]


def test_a_cell_that_nobody_can_label_is_not_asked_again(bench):
    bench.start()
    rows = bench.filled().astype(object)
    rows.loc[0, "ground"] = " Skip"
    assert bench.add(rows, "--json").json["unlabellable"] == 1
    assert rows["key"][0] not in set(bench.filled()["key"])


def test_a_lost_worklist_can_be_had_again(bench):
    bench.start()
    path = Path(bench("next", "--size", 30, "--json").json["worklist"])
    first = path.read_bytes()
    path.unlink()
    assert "An earlier worklist had 30 of them" in bench("next").out
    assert path.read_bytes() == first
    other = bench.filled("--new")
    assert path.read_bytes() == first
    assert set(other["key"]).isdisjoint(bench.read(path)["key"])


def test_nobodys_work_is_overwritten(bench):
    def is_kept(rows, *words):
        rows.to_csv("list.csv", index=False)
        before = Path("list.csv").read_bytes(), bench.state
        bench("next", "--out", "list.csv", *words, status=2)
        return (Path("list.csv").read_bytes(), bench.state) == before

    bench.start()
    rows = bench.filled("--out", "list.csv")
    begun = rows.assign(ground=rows["ground"].where(rows.index == 3))
    assert is_kept(begun)
    assert is_kept(rows.assign(ground="?"))
    assert is_kept(bench.table)
    bench.add(begun)
    assert is_kept(begun)
    bench.add(rows)
    assert is_kept(rows.assign(remark="mine"))
    rows.to_csv("list.csv", index=False)
    assert set(bench.filled("--out", "list.csv")["key"]).isdisjoint(rows["key"])


def test_worklists_are_numbered_and_one_with_labels_must_be_added_first(bench):
    bench.start()
    bench.filled().to_csv("audit-worklist-1.csv", index=False)
    assert "has labels that the audit lacks" in bench("next", status=2).err
    bench("add", "audit-worklist-1.csv")
    corrected = bench.read("audit-worklist-1.csv")[:1].replace({"ground": {"0": "1", "1": "0"}})
    bench.add(corrected, "--correct")
    assert bench("next").out.endswith("cuinference audit add audit-worklist-2.csv\n")
