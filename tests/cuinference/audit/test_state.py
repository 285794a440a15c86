"""The state file: nothing is lost, and nothing is bent."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from cuinference import Audit, InputError
from cuinference.audit import cache, state

FIXTURES = Path(__file__).parents[2] / "fixtures"
STORED = {"labels": 39, "pending": 50, "unlabellable": 1, "corrected": 1, "given": 3}
BOUNDS = [2.911, 4.725, 1.8, 1.625, 4.094, 2.8, 1.325, 4.225, 3.4]  # As when it was written.
pytestmark = pytest.mark.usefixtures("uncached")


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX")
def test_writers_that_are_killed_or_write_at_once_lose_nothing(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "WORTH_CACHING", 0)
    bench.start()
    rows = bench.filled()
    for part in range(3):
        rows[part::3].to_csv(f"part-{part}.csv", index=False)
    rows.to_csv("back.csv", index=False)
    shutil.copytree(tmp_path, tmp_path / "start", ignore=shutil.ignore_patterns("start"))
    before = bench.state
    bench("add", "back.csv")
    after = bench.state
    subprocess.run([sys.executable, Path(__file__).with_name("writers.py")], check=True)
    assert Path("rivals/audit.json").read_bytes() == after
    found, drafts = set(), 0
    for folder in tmp_path.glob("killed-*"):
        os.chdir(folder)
        found.add(bench.state)
        drafts += any(folder.glob(".*.part"))
        bench("add", "back.csv")
        assert bench.state == after
        assert not any(folder.glob(".*.part"))
    assert found == {before, after}
    assert drafts


def test_the_first_format_opens_and_takes_its_worklist(bench):
    for path in FIXTURES.glob("audit-*v1*"):
        shutil.copy(path, path.name)
    Path("audit-v1.json").rename("audit.json")
    found = bench("status", "--json", status=3).json
    assert {key: found[key] for key in STORED} == STORED
    bounds = [arm[key] for arm in found["arms"] for key in ("low", "high", "behind_at_most")]
    assert bounds == pytest.approx(BOUNDS, abs=1e-3)
    assert bench("add", "audit-worklist-v1.csv", "--json").json["verdict"] == "pass"


def test_python_and_the_terminal_share_a_state_and_neither_undoes_the_other(bench):
    audit = Audit("table.csv", tolerance=0.05)
    asked = audit.ask(20)
    audit.save("audit.json")
    rows = bench.filled()
    assert set(rows["item"].str.lstrip("'")) == set(asked["item"])
    bench.add(rows)
    audit.tell(rows[:3])
    with pytest.raises(InputError, match="another writer has added"):
        audit.save("audit.json")
    audit.tell(rows)
    opened = Audit.open("audit.json")
    assert opened.result().to_dict() == audit.result().to_dict()
    pd.testing.assert_frame_equal(opened.ask(20), audit.ask(20))
    opened.save("audit.json")
    assert bench("status", "--json", status=3).json["pending"] == 20


def test_an_audit_of_a_dataframe_needs_it_again(bench):
    Audit(bench.table, tolerance=0.05).save("audit.json")
    with pytest.raises(InputError, match="came from no file"):
        Audit.open("audit.json")
    assert Audit.open("audit.json", bench.table[::-1]).result().labels == 0
    bench("next", "--table", "table.csv")


@pytest.mark.parametrize("name", ["table.csv", "audit.json", "."])
def test_a_file_that_exists_is_not_overwritten(bench, name):
    bench.start("--seed", 1)
    before = Path("table.csv").read_bytes(), bench.state
    assert "exists" in bench("start", "table.csv", "--state", name, status=2).err
    with pytest.raises(InputError, match="another file"):
        Audit("table.csv", tolerance=0.05).save(name)
    assert (Path("table.csv").read_bytes(), bench.state) == before


def test_a_table_may_move_but_not_change(bench):
    bench.start()
    Path("table.csv").unlink()
    assert "is no longer at table.csv" in bench("next", status=2).err
    bench.table[::-1].to_parquet("moved.parquet", index=False)
    rows = bench.filled("--table", "moved.parquet")
    Path("folder").mkdir()
    for name in ("audit.json", "moved.parquet"):
        shutil.copy(name, "folder")
    bench.table.loc[119, "coarse"] += 0.01
    bench.table.to_parquet("moved.parquet")
    assert "'coarse' of arm 'poor', on item 'q50'" in bench.refused(rows)
    bench.add(rows, "--state", "folder/audit.json")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "damaged, or was edited"),
        (lambda text: text.replace("0.05", "0.5"), "damaged, or was edited"),
        (lambda text: text.replace('"worklists"', '"lists"'), "damaged, or was edited"),
        (lambda text: text.replace('"format_version":1', '"format_version":9'), "Upgrade"),
        (lambda text: "", "cannot be opened as an audit"),
        (lambda text: "[]", "cannot be opened as an audit"),
    ],
)
def test_a_damaged_state_gets_one_message(bench, damage, words):
    bench.start()
    Path("audit.json").write_text(damage(bench.state.decode()))
    for step in ("next", "status"):
        assert words in bench(step, status=2).err


def test_a_state_may_be_laid_out_anew(bench):
    bench.start()
    Path("audit.json").write_text(json.dumps(json.loads(bench.state), indent=2), newline="\r\n")
    bench("status", status=3)


def test_the_cache_spares_the_reading_and_changes_nothing(bench, monkeypatch):
    bench.table["ground"] = bench.table["response"].map(bench.truth)[:5]
    bench.table.assign(twin=[*range(60), 0, 1, *range(60, 118)]).to_csv("table.csv")
    bench.start("--same", "twin")
    expected, started = bench.filled(), bench.state
    monkeypatch.setattr(cache, "WORTH_CACHING", 0)
    monkeypatch.setattr(cache, "_GROUP", 50)
    readings, read = [], state.read_benchmark
    monkeypatch.setattr(
        state, "read_benchmark", lambda *a, **k: readings.append(1) or read(*a, **k)
    )
    for _ in range(2):
        pd.testing.assert_frame_equal(bench.filled(), expected)
    assert (len(readings), bench.state) == (1, started)
    [kept] = Path().glob(".*cache")
    kept.write_bytes(kept.read_bytes()[:30] + bytes(9) + kept.read_bytes()[39:])
    pd.testing.assert_frame_equal(bench.filled(), expected)
    assert len(readings) == 2
    Path("table.csv").write_text(Path("table.csv").read_text().replace("A1)", "A2)"))
    assert "has changed" in bench("next", status=2).err
