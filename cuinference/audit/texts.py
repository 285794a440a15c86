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
from cuinference.tables.words import GAPS

BETWEEN_ROWS = "\n\n-----\n\n"
_SAMPLE = 2000
_MANY = 12
_OPINIONS = re.compile(
    r"\b(judg\w*|grad(e|er|ing)|scor(e|er|ing)|rating|verdict|coarse|reward|assert\w*|eval\w*"
    r"|rationale|reason|reasoning|why|explanation|justification|critique|feedback|comment|note"
    r"|analysis|assessment|metric|confidence|winner|event|usage)s?\b"
    r"|\b(label|review|correct|pass|passed|success)s?$"
)
_MATERIAL = re.compile(
    r"\b(prompt|question|instruction|input|source|context|passage|response|answer|output|text"
    r"|completion|generation|prediction|translation|summary|reference|target|truth|gold"
    r"|message|conversation|resp)s?( raw)?$|^(vars|doc) (?!id$|hash$)"
)
_NUMBER = r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?"
_SCORES = rf"{_NUMBER}%?|\[[\s\d.,e+-]*\]|true|false|yes|no|n/?a"
_NESTED = r"""['"](?:score|grade|rating|verdict|judge)\w*['"]\s*:"""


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
        """For each row, a number that equal texts share, or -1 for a gap, such as NA."""
        text = as_text(self._find(heading)).str.strip()
        codes: Integers = pd.factorize(text.mask(text.str.lower().isin(GAPS)))[0]
        return codes

    def sort_out(self, judges: pd.DataFrame) -> tuple[list[str], list[str]]:
        """The headings to show, and those to hide. An empty or binary column is neither.

        Of as many columns as a log has, only those that look like input or output are shown.
        """
        rows = np.random.default_rng(0).permutation(len(judges))[:_SAMPLE]
        scores, samples = judges.iloc[rows].reset_index(drop=True), {}
        for heading, column in self.columns.items():
            sample = column.iloc[rows].reset_index(drop=True)
            if sample.dtype == object and any(isinstance(cell, bytes) for cell in sample):
                continue
            if (as_text(sample) != "").any() or (as_text(column) != "").any():
                samples[heading] = as_text(sample).str.strip()
        shown = [
            heading
            for heading, sample in samples.items()
            if (len(samples) <= _MANY or _MATERIAL.search(_words(heading)))
            and not _tells(heading, sample, scores)
        ]
        return shown, [heading for heading in samples if heading not in shown]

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


def _words(heading: str) -> str:
    return re.sub(r"[\W\d_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)).lower().strip()


def _tells(heading: str, texts: "pd.Series[str]", judges: pd.DataFrame) -> bool:
    """Whether a column looks like a score or an opinion, by its heading or by its cells."""
    filled = (texts != "").astype(str)
    words, texts = _words(heading), texts[texts != ""].str.lower()
    if not heading or _OPINIONS.search(words) or texts.str.contains(_NESTED).any():
        return True
    are_scores = texts.str.fullmatch(_SCORES).all()
    if _MATERIAL.search(words):  # An answer may be a number.
        return bool(are_scores) and any(_explains(texts, own, 0.9) for _, own in judges.items())
    if are_scores:
        return True
    marks = [rf"({_NUMBER})", rf"({_NUMBER})\D*$", r"^\W*(\w+)", r"(\w+)\W*$"]
    ends = texts.str[:200] + " " + texts.str[-200:]
    parts = [filled, ends, *(ends.str.extract(mark, expand=False) for mark in marks)]
    return any(_explains(part, scores, 0.5) for part in parts for _, scores in judges.items())


def _explains(part: "pd.Series[str]", scores: "pd.Series[float]", share: float) -> bool:
    """Whether a piece of the text accounts for this share of the variance of a judge's scores."""
    both = pd.DataFrame({"part": part, "score": scores}).dropna()
    if len(both) < max(len(part) / 2, 10) or min(both.nunique()) < 2:
        return False
    numbers = pd.to_numeric(both["part"].str.replace(",", "."), errors="coerce").astype(float)
    ranks = both["score"].rank()
    if numbers.notna().all() and numbers.nunique() > 1 and numbers.rank().corr(ranks) ** 2 > share:
        return True
    within = (ranks - ranks.groupby(both["part"]).transform("mean")).var()
    return bool(
        both["part"].nunique() <= min(12, len(both) / 5) and within < ranks.var() * (1 - share)
    )
