"""The table's other columns: which of them a worklist shows, and their text for each cell.

A labeller who sees a judge's opinion leans towards it. Which columns would give it away is a
heuristic, so the user is told what is left out, and may choose.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.kinds import Integers
from cuinference.tables.glimpses import TEXT, as_text
from cuinference.tables.options import heading_key
from cuinference.tables.rows import Rows
from cuinference.tables.scores import Names

BETWEEN_ROWS = "\n\n-----\n\n"
_SAMPLE = 2000
_JUDGES = re.compile(r"\b(judg\w*|grad(e|er|ing)|scor(e|er|ing)|rating|verdict|coarse|reward)s?\b")
_OPINIONS = re.compile(
    r"\b(label|rationale|reason|reasoning|explanation|justification|critique|feedback|comment|note"
    r"|review|analysis|assessment|eval\w*|metric|confidence|correct|pass|passed|success|winner"
    r"|why)s?\b"
)
_MATERIAL = re.compile(
    r"\b(prompt|question|instruction|input|source|context|passage|response|answer|output|text"
    r"|completion|generation|prediction|translation|summary|reference|target|truth|gold)s?$"
)
_NUMBER = r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?"


@dataclass(frozen=True)
class Texts:
    """The columns with no role, by row. `cells` has each row's cell, or -1."""

    name: str
    columns: dict[str, "pd.Series[Any]"]
    cells: Integers

    @classmethod
    def of(cls, rows: Rows, arms: Names, cells: Integers) -> "Texts":
        columns: dict[str, pd.Series[Any]] = {}
        for heading, column in rows.others.reset_index(drop=True).items():
            while heading in columns:
                heading += " (again)"
            columns[heading] = column
        if len(arms) > 1 and "arm" in rows.frame:
            _stack(columns, arms, np.asarray(rows.frame["arm"]))
        return cls(rows.name, columns, cells)

    def codes(self, heading: str) -> Integers:
        """For each row, a number that equal texts share, or -1 where there is none."""
        text = as_text(self._find(heading)).str.strip()
        codes: Integers = pd.factorize(text.mask(text == ""))[0]
        return codes

    def sort_out(self, judges: pd.DataFrame) -> tuple[list[str], list[str]]:
        """The headings to show, and those to hide. An empty column is neither."""
        rows = np.random.default_rng(0).permutation(len(judges))[:_SAMPLE]
        shown: list[str] = []
        hidden: list[str] = []
        for heading, column in self.columns.items():
            sample = as_text(column.iloc[rows]).str.strip().reset_index(drop=True)
            if (sample != "").any() or (as_text(column) != "").any():
                telling = _tells(heading, sample, judges.iloc[rows].reset_index(drop=True))
                (hidden if telling else shown).append(heading)
        return shown, hidden

    def by_cell(self, headings: Sequence[str]) -> pa.Table:
        """One row for each cell, in order. A cell of several rows gets each of their texts."""
        return pa.table({heading: self._by_cell(self._find(heading)) for heading in headings})

    def _by_cell(self, column: "pd.Series[Any]") -> pa.Array:
        codes, distinct = pd.factorize(as_text(column))
        texts = pa.chunked_array(pa.array(distinct, pa.large_string())).combine_chunks()
        codes, cells = codes[self.cells >= 0], self.cells[self.cells >= 0]
        own = np.empty(cells.max() + 1, dtype=int)
        own[cells] = codes
        if (differ := np.isin(cells, cells[own[cells] != codes])).any():
            groups = pd.Series(distinct[codes[differ]], dtype=object).groupby(cells[differ])
            joined = groups.agg(lambda own: BETWEEN_ROWS.join(sorted({*own} - {""})))
            own[joined.index] = len(texts) + np.arange(len(joined))
            texts = pa.concat_arrays([texts, pa.array(joined.tolist(), pa.large_string())])
        return pa.DictionaryArray.from_arrays(own, texts)

    def _find(self, heading: str) -> "pd.Series[Any]":
        alike = [h for h in self.columns if heading_key(h) == heading_key(heading)]
        if not alike:
            raise InputError(
                f"{self.name} has no column {heading!r} beside its arms, items and scores. Its "
                f"other columns are: {listed(map(repr, self.columns), 12) or 'none'}."
            )
        return self.columns[heading if heading in alike else alike[0]]


def _stack(columns: dict[str, "pd.Series[Any]"], arms: Names, arm_of_row: Names) -> None:
    """A wide table's `a_response` and `b_response` become one `response`, each in its own rows."""
    names = "|".join(re.escape(arm) for arm in sorted(arms, key=len, reverse=True))
    parts: dict[str, dict[str, str]] = {}
    for heading in columns:
        if found := re.fullmatch(rf"({names})[\s_.:\-]+(.+)", heading):
            parts.setdefault(found[2], {})[found[1]] = heading
        elif found := re.fullmatch(rf"(.+?)[\s_.:\-]+({names})", heading):
            parts.setdefault(found[1], {})[found[2]] = heading
    for word, own in parts.items():
        if len(own) == len(arms) and word not in columns:
            pieces = [as_text(columns.pop(h)[arm_of_row == arm]) for arm, h in own.items()]
            columns[word] = pd.concat(pieces).sort_index().astype(TEXT)


def _tells(heading: str, texts: "pd.Series[str]", judges: pd.DataFrame) -> bool:
    """Whether a column looks like a score or an opinion, by its heading or by its cells."""
    words = re.sub(r"[\W\d_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)).lower().strip()
    if not heading or _JUDGES.search(words):
        return True
    if _MATERIAL.search(words):
        return False
    texts = texts[texts != ""].str.lower()
    if _OPINIONS.search(words) or texts.str.fullmatch(rf"{_NUMBER}%?|true|false|yes|no|na").all():
        return True
    marks = [rf"({_NUMBER})", rf"({_NUMBER})\D*$", r"^\W*(\w+)", r"(\w+)\W*$"]
    ends = texts.str[:200] + " " + texts.str[-200:]
    parts = [ends.str.extract(mark, expand=False) for mark in marks]
    return any(_explains(part, scores) for part in parts for _, scores in judges.items())


def _explains(part: "pd.Series[str]", scores: "pd.Series[float]") -> bool:
    """Whether a piece of the text accounts for most of the variance of a judge's scores."""
    both = pd.DataFrame({"part": part, "score": scores}).dropna()
    if len(both) < max(len(part) / 2, 10) or min(both.nunique()) < 2:
        return False
    numbers = pd.to_numeric(both["part"].str.replace(",", "."), errors="coerce").astype(float)
    ranks = both["score"].rank()
    if numbers.notna().all() and numbers.nunique() > 1 and abs(numbers.rank().corr(ranks)) > 0.8:
        return True
    within = (ranks - ranks.groupby(both["part"]).transform("mean")).var()
    return bool(both["part"].nunique() <= min(12, len(both) / 5) and within < ranks.var() / 2)
