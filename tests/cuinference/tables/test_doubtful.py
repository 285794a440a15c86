"""Tables that could mean two things are refused, and tables that only look so are read."""

import io
import json
import shlex
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from cuinference import arm_intervals, labelling_order
from cuinference.cli import main
from cuinference.decisions.order import positions
from cuinference.errors import InputError
from cuinference.tables.read import read_table


@pytest.fixture
def saved(tmp_path):
    """In text, ` / ` is a line break."""

    def save(content, name="scores"):
        data = content.replace(" / ", "\n").encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def labels(source, value_range=None, **options):
    table = read_table(source, **options)
    table.ground_range(value_range)
    return {arm.name: arm.ground[arm.labelled].tolist() for arm in table.arms}


def run(capsys, command):
    with pytest.raises(SystemExit) as stop:
        main(shlex.split(command))
    return stop.value.code, *capsys.readouterr()


SUBTASKS = (
    "arm,task,item,ground / A,law,0,1 / A,law,1,1 / A,law,2,1 / A,math,0,0 / A,chem,0,0 / A,bio,0,0"
)


def subtasks(sizes, heading="task", raters=1):
    rows = [
        (arm, f"t{task}", item, item // 3, f"r{rater}", (task + item) % 2)
        for arm in "AB"
        for task, size in enumerate(sizes)
        for item in range(size)
        for rater in range(raters)
    ]
    return pd.DataFrame(rows, columns=["arm", heading, "item", "group", "rater", "ground"])


def test_ids_that_restart_are_refused_and_the_option_that_is_named_works(saved, capsys):
    path = saved(SUBTASKS)
    status, _, message = run(capsys, f"interval {path}")
    assert status == 2
    assert "row 5, column 'task'" in message
    assert "--item task --item item" in message
    status, out, _ = run(
        capsys, f"interval {path} --item task --item item --json --method hoeffding"
    )
    assert json.loads(out)["arms"][0]["estimate"] == pytest.approx(0.5)
    assert labels(path, repeats="task") == {"A": [0.25, 1, 1]}


@pytest.mark.parametrize("heading", ["task", "exam"])
@pytest.mark.parametrize("sizes", [(6, 6), (200, 2), (30, 9, 1, 1)])
@pytest.mark.parametrize("raters", [1, 2])
@pytest.mark.parametrize("arms", [True, False])
def test_subtasks_of_any_sizes_and_by_any_name(heading, sizes, raters, arms):
    frame = subtasks(sizes, heading, raters)
    frame = frame if arms else frame[frame["arm"] == "A"].drop(columns="arm")
    for options in {"repeats": "rater"}, {"repeats": "rater", "cluster": "group"}, *[{}] * arms:
        with pytest.raises(
            InputError, match=f"(?s)column '{heading}'.*--item {heading} --item item"
        ):
            read_table(frame, **options)
    table = read_table(frame, item=[heading, "item"], repeats="rater")
    assert {len(arm.ground) for arm in table.arms} == {sum(sizes)}


def test_ids_may_restart_in_each_cluster():
    assert len(read_table(subtasks((4, 4, 2)), cluster="task").arms[0].ground) == 3


@pytest.mark.parametrize(
    "extra",
    [
        {"rater": ["ann", "bob"] * 20},
        {"AnnotatorID": [1, 2] * 20, "country": ["fr", "de"] * 20},
        {"seed": [0, 1] * 20},
        {"when": ["2026-03-01", "2026-03-02"] * 20},
        {"x": [f"2026-03-01 10:{minute:02}" for minute in range(40)]},
        {"x": [f"a long remark, {'much the same ' * 5}{row}" for row in range(40)]},
        {"comment": ["first look", "second look"] * 20},
        {"x": ["", "checked again"] * 20},
        {"x": np.random.default_rng(0).integers(2, size=40)},
        {"task": np.repeat(["law", "math"] * 5, 4)},
        {"task_id": range(40)},
    ],
)
def test_what_differs_between_true_repeats_is_no_subtask(extra):
    frame = pd.DataFrame({"arm": "A", "item": np.repeat(range(20), 2), "ground": [0, 1] * 20})
    assert labels(frame.assign(**extra)) == {"A": [0.5] * 20}


@given(st.lists(st.tuples(*[st.text("a/\\", min_size=1, max_size=3)] * 2), min_size=1, unique=True))
@settings(max_examples=10, deadline=None)
def test_ids_of_several_columns_never_collide(pairs):
    pairs = list(dict.fromkeys([*pairs, ("a/a", "a"), ("a", "a/a"), ("a\\", "/a"), ("a\\/", "a")]))
    table = read_table(pd.DataFrame(pairs, columns=["t", "i"]).assign(ground=1), item=["t", "i"])
    assert len(set(table.arms[0].items)) == len(pairs)


def test_ids_of_several_columns_with_labels_wide_tables_and_orders(saved, capsys):
    wide = saved("task,item,a_coarse,b_coarse / law,0,1,0 / law,1,1,1 / a/b,0,0,1")
    marks = saved("item;task;arm;ground / 0.0;a/b;b;1 / 1.0;law;a;0", "labels")
    a, b = read_table(wide, labels=marks, item=["task", "item"]).arms
    assert a.items.tolist() == ["law/0", "law/1", "a\\/b/0"]
    np.testing.assert_equal([a.ground, b.ground], [[np.nan, 0, np.nan], [np.nan, np.nan, 1]])
    single = read_table(marks, item=["task"]).arms[0]
    assert single.items.tolist() == ["a/b"]
    options, order = f"--labels {marks} --item task --item item", wide.with_name("order")
    assert run(capsys, f"order {wide} {options} --out {order}")[0] == 0
    assert run(capsys, f"interval {wide} {options} --order {order}")[0] == 0
    with pytest.raises(InputError, match="row 3, column 'task': the row has a score but no item"):
        read_table(saved("task,item,ground / law,0,1 / ,1,1"), item=["task", "item"])
    with pytest.raises(InputError, match="no column 'tsak'"):
        read_table(wide, item=["tsak", "item"], require_ground=False)


@pytest.mark.parametrize("ids", [["a\nb", "a\\nb", "c\td", "e\rf", "\0", "g\x1a", "\x85x\x7f"]])
def test_an_order_is_read_back_whatever_its_ids_hold(saved, ids):
    ids = [*ids, "=1+1", "-1", "# c", "item", "NA", 'q" ,r', "h\ufeffi", "\ud83d", "j\u2028k", "新"]
    table = read_table([{"item": item, "ground": 1} for item in ids])
    order = labelling_order(table, ignore_labels=True)
    pool = np.array(order.items, dtype=object)
    places = positions(pool, saved(order.summary().to_csv().encode()), 0)
    assert places.tolist() == list(range(len(ids)))


SCORES = "1,4 / 2,9 / 3,2 / 4,5"
ARMS = "A,1,4 / A,2,9 / A,3,2 / {} / B,1,1 / B,2,0 / B,3,7 / {}"
ONE, TWO = {"all": [4, 9, 2, 5]}, {"A": [4, 9, 2], "B": [1, 0, 7]}


@pytest.mark.parametrize(
    ("text", "row", "right"),
    [
        (f"id,ground / {SCORES} / Total,20", 6, ONE),
        (f"item,ground / {SCORES} / Total,20", 6, ONE),
        (f"item,ground / {SCORES} / Average,5", 6, ONE),
        (f"item,ground / {SCORES} /  / TOTAL:,20 / Mean,5 / Median,4.5", 7, ONE),
        (f"item,ground / Overall,5 / {SCORES}", 2, ONE),
        (f"item,ground / {SCORES} / Total,31", 6, ONE),
        (f"id,ground / {SCORES} / ,20", 6, ONE),
        (f"item,ground / {SCORES} / ,20", 6, ONE),
        ("ground / 4 / 9 / 2 / 5 / 20", 6, ONE),
        ("item,ground / a,1 / b,0 / c,1 / mean,0.67", 5, {"all": [1, 0, 1]}),
        ("arm,item,ground / " + ARMS.format("A,Total,15", "B,Total,8"), 5, TWO),
        ("arm,id,ground / " + ARMS.format("A,mean,5", "B,mean,2.667"), 5, TWO),
        ("arm,id,ground / " + ARMS.format("A Total,,15", "B Total,,8 / Grand Total,,23"), 5, TWO),
        ("arm,item,ground / " + ARMS.format("", "A,avg,5 / B,avg,2.7"), 9, TWO),
        (
            "item,A_ground,B_ground / 1,4,1 / 2,9,0 / 3,2,7 / Sum,15,8",
            5,
            TWO,
        ),
    ],
)
def test_a_summary_row_is_refused_until_it_is_skipped_or_kept(saved, text, row, right):
    with pytest.raises(InputError, match=f"(?s)row {row}, column .*--summary-rows skip"):
        read_table(saved(text))
    assert labels(saved(text), (0, 100), summary_rows="skip") == right
    if "item" not in text or " ,20" not in text:
        assert labels(saved(text), (0, 100), summary_rows="keep") != right


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("item,ground / kind,1 / nice,1 / mean,1 / cruel,0", 4),
        ("item,ground / kind,1 / nice,0 / mean,1", 3),
        ("item,ground / Shell,4 / BP,9 / Total,7", 3),
        ("item,ground / 1,4 / 2,9 / Total,7", 3),
        ("item,ground / 1,1 / 2,1 / 3,1 / Total,1", 4),
        ("arm,item,ground / a,1,4 / a,2,6 / mean,1,4 / mean,2,6 / Total,1,10 / Total,2,5", 6),
        ("task,item,ground / add,1,1 / add,2,1 / sum,3,1 / sum,4,2", 4),
        ("item,ground / 1,4 / 2,9 / 3,2 / 4,5 / 5,20", 5),
        ("id,ground / 1,4 / 2,9 / 3,2 / 4,5 / 5,20", 5),
        ("ground / 1 / 2 / 4 / 5 / 3", 5),
        ("ground / 0 / 0 / 1 / 0 / 1", 5),
    ],
)
def test_a_row_that_only_sounds_like_a_summary_is_data(saved, text, count):
    assert sum(map(len, labels(saved(text), (0, 100)).values())) == count


@pytest.mark.parametrize("layout", ["shuffled", "by item", "by arm"])
def test_chance_makes_no_summary_in_a_large_table(layout):
    rng = np.random.default_rng(0)
    arms = ["a", "mean", "Total", "b"] if layout == "by item" else ["a", "mean"]
    frame = pd.DataFrame({"arm": arms * 1000, "item": np.repeat(range(1000), len(arms))})
    frame["ground"] = rng.geometric(0.3, len(frame)) - 1.0
    if layout == "by item":
        frame["ground"] = rng.normal(size=len(frame)).round(3)
    elif layout == "shuffled":
        frame = frame.sample(frac=1, random_state=0).drop(columns="item")
    else:
        frame = frame.assign(arm=np.repeat(range(400), 5)).drop(columns="item")
    assert sum(len(arm.ground) for arm in read_table(frame).arms) == len(frame)


@pytest.mark.parametrize(
    ("cells", "value_range", "gaps"),
    [("1 / - / 1", None, [1, 1]), ("3 / – / 2", (0, 10), [3, 2]), ("pass / $ - / 1", None, [1, 1])],
)
def test_dashes_without_a_zero_beside_them_may_be_zeros(saved, cells, value_range, gaps):
    path = saved("ground / " + cells)
    with pytest.raises(InputError, match=r"(?s)row 3, column 'ground'.*gap or a zero.*--dash gap"):
        labels(path, value_range)
    assert labels(path, value_range, dash="gap") == {"all": gaps}
    assert labels(path, value_range, dash="zero") == {"all": [gaps[0], 0, gaps[1]]}


def test_dashes_are_gaps_beside_a_zero_or_on_a_scale_without_one(saved):
    assert labels(saved("ground / 1 / - / 0")) == {"all": [1, 0]}
    assert labels(saved("item,ground / ,- / 1,1 / 2,1")) == {"all": [1, 1]}
    assert labels(saved("ground / 4 / - / 2"), (1, 5)) == {"all": [4, 2]}
    assert labels(saved("item,a_ground,b_ground / 1,1,0 / 2,-,-")) == {"a": [1], "b": [0]}


@pytest.mark.parametrize(
    ("text", "option", "grouped"),
    [
        ("arm;item;ground / A;1;1.250 / A;2;980 / A;3;2.500", "comma", [1250, 980, 2500]),
        ("arm\titem\tground / A\t1\t1.250 / A\t2\t980 / A\t3\t2.500", "comma", [1250, 980, 2500]),
        ("arm;item;ground / A;1;1,250 / A;2;980 / A;3;2,500", "point", [1250, 980, 2500]),
        ("arm;item;ground / A;1;1.250 / A;2;2.500", "comma", [1250, 2500]),
    ],
)
def test_a_mark_that_may_group_thousands_is_refused(saved, text, option, grouped):
    with pytest.raises(InputError, match=r"(?s)row 2, column 'ground'.* is ambiguous.*--decimal"):
        labels(saved(text), (0, 5000))
    assert labels(saved(text), (0, 5000), decimal=option) == {"A": grouped}
    other = {"comma": "point", "point": "comma"}[option]
    assert labels(saved(text), (0, 5000), decimal=other)["A"][0] == 1.25


def test_the_range_or_a_typed_cell_settles_the_decimal_mark(saved):
    for mark in ".,":
        text = "item;ground / 1;1.250 / 2;4 / 3;2.500".replace(".", mark)
        assert labels(saved(text), (1, 5)) == {"all": [1.25, 4, 2.5]}
    mixed = {"ground": [1.234, "2.500", None]}
    assert labels(mixed, (0, 5000), decimal="comma") == {"all": [1.234, 2500]}


def workbook(rows, number_format="General"):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell in book.active["B"]:
        cell.number_format = number_format
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    ["item,ground / 1,90% / 2,40%", workbook([["item", "ground"], [1, 0.9], [2, 0.4]], "0%")],
    ids=["text", "workbook"],
)
def test_percentages_against_a_range_of_another_scale(saved, content):
    for value_range in (0, 100), (20, 100):
        with pytest.raises(InputError, match=r"row 2, column 'ground'.*0 to 1 .*range is .* 100"):
            arm_intervals(saved(content), value_range=value_range)
    for value_range in (0, 1), (0, 2):
        assert labels(saved(content), value_range) == {"all": [0.9, 0.4]}


def test_small_percentages_and_a_judge_in_percent_are_read(saved):
    assert labels(saved("ground / 0.5% / 1%"), (0, 1)) == {"all": [0.005, 0.01]}
    assert labels(saved("ground,coarse / 90,80% / 40,5%"), (0, 100)) == {"all": [90, 40]}


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("Model A / item,ground / 1,1 / 2,1 / Model B / item,ground / 4,0 / 5,0", 5),
        ("Model A, / item,ground / a,1 / b,1 / , / Model B, / item,ground / a,0 / b,0", 6),
        ("Model A / id,ground / 1,1 / 2,1 / Model B / id,ground / 4,0 / 5,0", 5),
        ("Model A / ground,coarse / 1,1 / 1,1 / Model B / ground,coarse / 0,1 / 0,1", 5),
        ("item,ground / Model A / q1,1 / q2,1 / q3, / Model B / q1,0 / q2,0", 6),
        ("item,ground / Model A / 1,1 / 2,1 / Model B / 1,0 / 2,0", 5),
    ],
)
def test_stacked_blocks_are_refused_until_their_titles_have_a_role(saved, text, row):
    with pytest.raises(InputError, match=f"(?s)row {row}, .*'Model B' starts another.*--arm block"):
        read_table(saved(text))
    assert labels(saved(text), arm="block") == {"Model A": [1, 1], "Model B": [0, 0]}
    assert np.mean(labels(saved(text), repeats="block")["all"]) == 0.5


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Scores / item,ground / 1,1 / Scores / item,ground / 2,0", "1 2"),
        ("# Monday / item,ground / 1,1 / # Tuesday / item,ground / 2,0", "1 2"),
        ("item,ground / a,1 / b, / item,ground / c,0", "a b c"),
        ("Model A / arm,item,ground / A,1,1 / Model B / arm,item,ground / B,1,0", "1"),
        ("item,ground / 1,1 / extra, / 2,0", "1 extra 2"),
    ],
)
def test_joined_files_are_not_stacked_arms(saved, text, items):
    assert read_table(saved(text)).arms[0].items.tolist() == items.split()


def test_blocks_under_comments_are_refused_if_their_ids_restart(saved):
    with pytest.raises(InputError, match="--arm block"):
        read_table(saved("# A / item,ground / 1,1 / 2,1 / # B / item,ground / 1,0 / 2,0"))


def with_formulas(heading, values):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["item", "judge", heading])
        for row, value in enumerate(values, start=1):
            page.write_row(row, 0, [row, row % 2])
            page.write_formula(row, 2, f"=IF(A{row + 1}=B{row + 1},1,0)", None, value)
    return file.getvalue()


def test_formulas_that_were_never_calculated_are_refused_where_they_are_used(saved):
    by_openpyxl = workbook([["item", "judge", "ground"], [1, 1, "=1-0"], [2, 0, "=1-1"]])
    for content in with_formulas("ground", [0, 0]), by_openpyxl:
        with pytest.raises(InputError, match="row 2, column 'ground': the formula in C2 was never"):
            read_table(saved(content))
        assert labels(saved(content), ground="judge") == {"all": [1, 0]}


def rewritten(content, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


def test_formulas_with_their_values_are_read(saved):
    assert labels(saved(with_formulas("ground", [1, 0]))) == {"all": [1, 0]}
    calculated = rewritten(with_formulas("ground", [0, 0]), b' fullCalcOnLoad="1"', b"")
    assert labels(saved(calculated)) == {"all": [0, 0]}


@pytest.mark.parametrize("damage", [(b"<v>7</v>", b"<v>NaN</v>"), (b"</sheetData>", b"")])
def test_a_damaged_sheet_is_refused_with_its_row(saved, damage):
    content = workbook([["item", "ground"], [1, 1], [2, 7]])
    with pytest.raises(InputError, match=r"damaged after row [23]"):
        read_table(saved(rewritten(content, *damage)))


def test_large_ids_beside_a_gap_stay_distinct(saved, tmp_path):
    ids = [2**62 + k for k in range(4)]
    columns = {"item": [*ids, None], "ground": [1, 0, 1, 0, None], "x": list("abcde")}
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    pq.write_table(pa.table(columns), tmp_path / "parquet")
    by_row = {key: dict(enumerate(cells)) for key, cells in columns.items()}
    files = [saved(json.dumps(v), str(k)) for k, v in enumerate([columns, records, by_row])]
    frames = (
        pd.DataFrame(columns, dtype=object),
        pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    )
    for source in tmp_path / "parquet", pa.table(columns), columns, records, *files, *frames:
        assert read_table(source).arms[0].items.tolist() == list(map(str, ids))
    rows = [["item", "ground"], *([item, 1] for item in ids)]
    exported = saved("item,ground / 4.61169E+18,1 / 4.61169E+18,0", "exported")
    for rounded in pd.DataFrame(columns), saved(workbook(rows)), exported:
        with pytest.raises(InputError, match=r"row \d, column 'item': .*lost digits"):
            read_table(rounded)


@pytest.mark.parametrize("option", ["encoding", "decimal", "dash", "summary_rows"])
def test_an_unknown_value_of_an_option_is_refused(option):
    with pytest.raises(InputError, match=r"Unknown .*'rot13'"):
        read_table({"ground": [1]}, **{option: "rot13"})
