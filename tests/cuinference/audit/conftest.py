from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cuinference.audit import cache

IDS = [
    "007",
    "7",
    "1e5",
    "3-4",
    "12345678901234567891",
    "12345678901234567892",
    "=1+1",
    "true",
    "é",
]


class Bench:
    """A small table in the working folder, with the labels that its raters would give."""

    def __init__(self, cli):
        rng, self.cli = np.random.default_rng(0), cli
        items = [*IDS, *(f"q{n}" for n in range(51))]
        self.table = pd.DataFrame({"arm": np.repeat(["good", "poor"], 60), "item": items * 2})
        labels = (rng.random(120) < np.repeat([0.9, 0.4], 60)).astype(int)
        self.table["response"] = [f'=SUM(A{n}); "so", 模\n-{n}' for n in range(120)]
        self.table["coarse"] = (labels + rng.normal(0, 0.4, 120)).round(4)
        self.table.to_csv("table.csv", index=False)
        self.truth = dict(zip(self.table["response"], labels, strict=True))

    def __call__(self, *words, status=0):
        outcome = self.cli("audit", *words)
        assert outcome.status == status, outcome.err
        return outcome

    def start(self, *words):
        return self("start", "table.csv", "--tolerance", 0.05, *words)

    def filled(self, *words):
        """The next worklist with its labels, which is not saved yet."""
        rows = self.read(self("next", "--json", *words).json["worklist"])
        return rows.assign(ground=[self.truth[text.lstrip("'")] for text in rows["response"]])

    def add(self, rows, *words, status=0):
        rows.to_csv("back.csv", index=False)
        return self("add", "back.csv", *words, status=status)

    def refused(self, rows, *words):
        before = self.state
        error = self.add(rows, *words, status=2).err
        assert self.state == before
        return error

    @staticmethod
    def read(path):
        read = pd.read_excel if str(path).endswith("xlsx") else pd.read_csv
        return read(path, dtype=str, keep_default_na=False)

    @property
    def state(self):
        return Path("audit.json").read_bytes()


@pytest.fixture
def bench(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cache, "WORTH_CACHING", 0)  # It is quicker.
    return Bench(cli)


@pytest.fixture
def uncached(bench, monkeypatch):
    monkeypatch.setattr(cache, "WORTH_CACHING", 10**9)
