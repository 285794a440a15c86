import gzip
import io
import json
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuinference.errors import InputError
from cuinference.tables import read, sheet, sources
from cuinference.tables.read import read_table
from cuinference.tables.scores import ScoreTable
from cuinference.tables.text import decode_text

CLEAN = "arm,item,ground,coarse\nBéta,1,1,0.5\nBéta,2,,-0.25\nNA,1,0,0.125\nNA,2,1,\n"
EXPECTED = {
    "Béta": [("1", 1, 0.5), ("2", None, -0.25)],
    "NA": [("1", 0, 0.125), ("2", 1, None)],
}
FRAME = pd.DataFrame(
    [(arm, *row) for arm, rows in EXPECTED.items() for row in rows],
    columns=["arm", "item", "ground", "coarse"],
)


def contents(table):
    def known(values):
        return [None if np.isnan(value) else value for value in values]

    return {
        arm.name: list(zip(arm.items, known(arm.ground), known(arm.coarse), strict=True))
        for arm in table.arms
    }


@pytest.fixture
def saved(tmp_path):
    def save(content, name="scores.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


AS_SAVED = {
    "clean": CLEAN,
    **{code: CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "title": "Scores by arm, item and judge\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "headings": CLEAN.replace("arm,item,ground", ' Arm ,"ITEM" , Ground'),
    "spaces": CLEAN.replace(",", " , "),
    **{gap: CLEAN.replace(",,", f",{gap},") for gap in ("NA", "None", "-", "—", "#N/A", "null")},
    "words": CLEAN.replace("1,1,", "1,Pass,").replace("1,0,", "1,no,").replace("2,1,", "2,TRUE,"),
    "minus sign": CLEAN.replace("-", "−"),
    "percent": CLEAN.replace("0.5", "50%").replace("-0.25", "-25 %"),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "joined files": CLEAN.replace("NA,1", "arm,item,ground,coarse\n# second run\nNA,1"),
    "wide": "item,Béta_ground,coarse.Béta,NA ground,NA_Coarse\n1,1,0.5,0,0.125\n2,,-0.25,1,\n",
    "json lines": "// run 7\n" + FRAME.to_json(orient="records", lines=True),
    **{o: FRAME.to_json(orient=o) for o in ("records", "columns", "split", "index", "table")},
    "parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("kind", AS_SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(saved, kind):
    assert contents(read_table(saved(AS_SAVED[kind]))) == EXPECTED


def test_frames_and_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    floats = FRAME.astype({"item": float, "ground": "boolean", "arm": "category"})
    for source in ("-", FRAME, floats, FRAME.set_index(["arm", "item"]), FRAME.to_dict("list")):
        assert contents(read_table(source)) == EXPECTED


def test_a_workbook_is_searched_for_its_table_and_two_tables_need_a_choice(tmp_path):
    path = tmp_path / "scores.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": ["notes"]}).to_excel(book, sheet_name="Cover")
        FRAME.to_excel(book, sheet_name="March", startrow=2, index=False)
    assert contents(read_table(path)) == EXPECTED
    with pd.ExcelWriter(path, engine="openpyxl", mode="a") as book:
        FRAME[:1].to_excel(book, sheet_name="April")
    with pytest.raises(InputError, match=r"--sheet March\s+--sheet April$"):
        read_table(path)
    assert contents(read_table(path, sheet="April")) == {"Béta": [("1", 1, 0.5)]}


def test_columns_are_named_by_option_and_may_be_nested(saved):
    record = {"Model": "a", "id": 7, "scores": {"human": True, "judge": 3}}
    path = saved(json.dumps(record))
    table = read_table(path, arm="model", item="ID", ground="scores.human", coarse="scores.judge")
    assert contents(table) == {"a": [("7", 1, 3)]}
    assert "'scores.judge' went unused" in read_table(path, ground="scores.human").notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("базовая модель,новая модель", "cp1251"), ("新しいモデル,古いモデル", "cp932")],
)
def test_windows_code_pages_of_other_scripts(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234,5", "2"], [1234.5, 2]),
        (["1.234", "2"], [1.234, 2]),
        (["0,75", "0.5"], [0.75, 0.5]),
    ],
)
def test_the_rest_of_a_column_settles_its_decimal_mark(cells, scores):
    assert read_table({"ground": cells}).arms[0].ground.tolist() == scores


@given(st.lists(st.floats(-1e50, 1e50), min_size=1), st.sampled_from(".,"))
def test_numbers_survive_being_written(scores, mark):
    cells = [f"{score:.17e}".replace(".", mark) for score in scores]
    assert read_table({"ground": cells}).arms[0].ground.tolist() == scores


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.125", "good"), "row 4, column 'coarse': 'good' is not a score"),
        ("Title\n\n" + CLEAN.replace("0.125", "inf"), "row 6, column 'coarse': 'inf'"),
        ('arm,ground\na,"1,234"\n', "row 2, column 'ground': '1,234' is ambiguous"),
        ("ground\n50%\n70\n", "row 3, column 'ground': '70' has no % sign"),
        (CLEAN.replace("0.125", "0,125"), "row 4: it has 5 cells"),
        (CLEAN.replace("NA,1", '"NA,1'), "row 4: a quoted cell is not closed"),
        (CLEAN + "NA,,1,0.5\n", "row 6, column 'item': the row has a score but no item"),
        (CLEAN.replace("Béta,2", "béta,2"), "item '2': the arm 'béta' looks like 'Béta'"),
        ("item,gpt,llama\n1,0,1\n", "(?s)no column .*--arm-column gpt --arm-column llama$"),
        ("Ground,GROUND\n1,0\n", "2 columns called 'ground'"),
        ('{"ground": 1}\n{"ground": }\n', "not valid JSON.*line 2"),
        ('{"ground": [1, 0], "coarse": [1]}', "'ground' has 2 and 'coarse' has 1"),
        ("arm,item,ground\n", "no rows"),
        ("\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not text"),
        (b"PAR1 cut short", "damaged Parquet"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content))


@pytest.mark.parametrize(("ids", "read"), [("1.0 2.0", "1 2"), ("1.0 1.1", "1.0 1.1")])
def test_whole_ids_saved_as_floats_are_the_same_ids(saved, ids, read):
    [arm] = read_table(saved("item,ground\n" + "".join(f"{i},1\n" for i in ids.split()))).arms
    assert arm.items.tolist() == read.split()


def test_no_row_is_dropped_silently(saved):
    notes = read_table(saved("My scores\n" + CLEAN + "# the end\nExported today\nNA,3,,\n")).notes
    for words in ("above the header (at 1)", "(at 7)", "(at 8)", "1 row with neither score"):
        assert any(words in note for note in notes)


def test_repeats_with_different_scores_count_once_by_their_mean():
    table = read_table(
        {"item": [1, 1, 1, 2, 2, 2], "ground": [1, 0, None, 1, 1, 1], "coarse": [2, 2, 5, 1, 1, 1]}
    )
    assert contents(table) == {"all": [("1", 0.5, 3), ("2", 1, 1)]}
    assert table.ground_range(None) == (0, 1)
    assert "4 rows repeated" in table.notes[0]


def test_unequal_repeats_leave_every_items_coarse_score_with_one_law():
    """Items with more rows are likelier to have a label, so their judge must not be steadier."""
    rng, counts = np.random.default_rng(0), np.tile([2, 8], 2000)
    items = np.repeat(np.arange(4000), counts)
    frame = pd.DataFrame({"item": items, "ground": 1.0, "coarse": rng.normal(size=len(items))})
    table = read_table(frame)
    for coarse in table.arms[0].coarse.reshape(-1, 2).T:
        assert (coarse.mean(), coarse.var()) == pytest.approx((0, 1), abs=0.1)
    assert any("from one row" in note for note in table.notes)
    other = read_table(frame.assign(ground=None).sort_values("coarse")).arms[0]
    assert other.coarse[other.items.astype(int).argsort()] == pytest.approx(table.arms[0].coarse)


def test_labels_are_joined_from_a_second_file(saved):
    judged = FRAME.dropna(subset="coarse").drop(columns="ground")
    labels = saved("Item;Arm;Ground\n2;NA;1\n1;NA;0\n1;Béta;1\n")
    table = read_table(judged, labels=labels)
    assert contents(table) == EXPECTED
    assert "1 label with no row" in table.notes[0]
    with pytest.raises(InputError, match="'BÉTA' looks like 'Béta'"):
        read_table(judged, labels=FRAME.replace("Béta", "BÉTA"))
    with pytest.raises(InputError, match="different ground scores for arm 'NA', item '1'"):
        read_table(FRAME, labels=FRAME.assign(ground=1))
    with pytest.raises(InputError, match=r"No label in .* matches"):
        read_table(judged, labels=FRAME.assign(item=FRAME["item"] + "x"))


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(sheet, "MAX_ROWS", 3), (read, "MAX_ARMS", 1), (sources, "MAX_BYTES", 9)],
)
def test_each_limit_is_enforced(saved, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match="limit"):
        read_table(saved(CLEAN))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("arm item ground coarse\na 1 1 1\na 2  1\n", "row 3: .*which cell is empty"),
        ("arm item ground coarse\na 1 1 1\na 2  1 \n", "row 3: .*which cell is empty"),
        ('answer\tground\n"To be\t1\nor not\t0\nit is 5"\t1\n', "row 2: .*swallow.* 2 lines"),
    ],
)
def test_cells_that_may_have_slipped_are_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content))


def test_spaces_tabs_and_quotes_that_are_clear_are_read(saved):
    spaced = FRAME.to_string(index=False, na_rep="NA") + "\n\n# end\n"
    tabbed = FRAME.assign(answer='two\nlines, a\t and a "').to_csv(sep="\t", index=False)
    assert contents(read_table(saved(spaced))) == contents(read_table(saved(tabbed))) == EXPECTED


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("arm,item,ground,coarse\na,1,1,1\na,2,1\n", "1 row with too few cells (at 3)"),
        ('{"ground": 1}\n{"Ground": 0}\n', "'Ground' went unused, since 'ground'"),
        ("item,a_ground,b_ground,a_judge,b_judge\n1,1,0,1,1\n", "'b_judge' went unused"),
    ],
)
def test_no_score_is_passed_over_silently(saved, content, words):
    assert any(words in note for note in read_table(saved(content)).notes)


def test_a_wide_table_must_have_the_columns_that_were_named(saved):
    with pytest.raises(InputError, match="no column 'jugde'"):
        read_table(saved("item,a_ground,b_ground,a_judge,b_judge\n1,1,0,1,1\n"), coarse="jugde")


def test_a_workbook_says_which_scores_it_could_not_use(tmp_path):
    path = tmp_path / "scores.xlsx"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        FRAME.to_excel(book, sheet_name="judged", index=False)
        FRAME.drop(columns="coarse").to_excel(book, sheet_name="more", index=False)
    notes = " ".join(read_table(path).notes)
    assert "scores on 'more' were not read" in notes


def test_an_id_with_a_hash_is_no_comment_and_a_comment_is_no_arm(saved):
    pool = read_table(saved("item,ground\n#1,1\n# to do\n#2,\n"))
    assert list(pool.arms[0].items) == ["#1", "#2"]
    assert contents(read_table(saved(CLEAN + "# run 1, seed 3\n"))) == EXPECTED


def test_averaging_does_not_hide_a_score_outside_the_range():
    ratings = pd.DataFrame({"item": [1, 1, 2], "ground": [-1, 5, 3]})
    for table in read_table(ratings), read_table({"item": [1, 2]}, labels=ratings):
        with pytest.raises(InputError, match="-1, outside the range 1 to 5"):
            table.ground_range((1, 5))


def crossed(**columns):
    frame = pd.MultiIndex.from_product(columns.values(), names=list(columns)).to_frame(index=False)
    return frame.assign(ground=np.arange(len(frame)) % 2, judge=np.arange(len(frame)) / 7)


def test_systems_are_not_averaged_for_want_of_an_arm_column():
    frame = crossed(item=range(9), model=["a", "b", "c"])
    with pytest.raises(InputError, match=r"(?s)--arm model\n.*--repeats model"):
        read_table(frame)
    assert len(read_table(frame, arm="model").arms) == 3
    assert len(read_table(frame.drop(columns="model")).arms[0].ground) == 9


def test_declared_repeats_are_averaged_and_excuse_no_other_column():
    frame = crossed(item=range(9), rater=["x", "y"])
    assert read_table(frame, repeats="Rater").arms[0].ground.tolist() == [0.5] * 9
    with pytest.raises(InputError, match="--arm model"):
        read_table(crossed(item=range(9), rater=["x", "y"], model=["a", "b"]), repeats="rater")


@pytest.mark.parametrize("rule", ["|---|---|---|", "| :-- | :-: | --: |"])
def test_a_markdown_rule_is_no_arm(tmp_path, rule):
    path = tmp_path / "scores.md"
    path.write_text(f"| arm | item | ground |\n{rule}\n| a | 1 | 1 |\n| a | 2 | 0 |\n")
    assert [(arm.name, arm.ground.tolist()) for arm in read_table(path).arms] == [("a", [1, 0])]


@pytest.mark.parametrize(
    ("cells", "options", "blamed"),
    [
        (["4", "ERROR"], {"words": ["ERROR=0"]}, "--word error=0 reads 'ERROR' as 0"),
        (["4", "ERROR"], {"words": ["*=9"]}, "--word '*=9' reads 'ERROR' as 9"),
        ([4, None], {"words": ["empty=0"]}, "--word empty=0 reads"),
        ([4, -1], {"words": ["-1=0"]}, "--word -1=0 reads '-1' as 0"),
        (["4", "-"], {"dash": "zero"}, "--dash zero reads '-' as 0"),
        (["4", "fail"], {}, "--word fail=gap"),
        (["4", "0,5"], {}, "--word 0,5=gap"),
        ([1, 0], {"item": "id"}, "--word 0=gap"),
    ],
)
def test_a_score_outside_the_range_is_blamed_on_its_origin(cells, options, blamed):
    frame = {"id": ["q", "q"], "ground": cells}
    with pytest.raises(InputError, match="outside the range 1 to 5") as refusal:
        read_table(frame, **options).ground_range((1, 5))
    assert blamed in str(refusal.value)
    if blamed.endswith("=gap"):
        assert read_table(frame, words=blamed.split()[1:], **options).ground_range((1, 5)) == (1, 5)


@pytest.mark.parametrize(("cells", "worst"), [("1 0 oops", "0"), ("4 5 oops", "N")])
def test_a_wrong_answer_is_offered_zero_only_on_a_pass_fail_scale(cells, worst):
    with pytest.raises(InputError, match=f"if the answer was wrong.*--word oops={worst}$"):
        read_table({"ground": cells.split()})


def test_a_table_with_no_labels_has_the_default_range():
    table = read_table({"coarse": [3, 4]}, require_ground=False)
    assert ScoreTable(table.arms).ground_range(None) == table.ground_range(None) == (0, 1)


def test_errors_offer_fixes_that_work():
    with pytest.raises(InputError, match=r"(?s)read_table, as ground='human'.*--ground human$"):
        read_table({"human": [1, 0]})
    with pytest.raises(InputError, match=r"no label: --word 0=gap$"):
        read_table({"ground": [4, 0]}).ground_range((1, 5))
