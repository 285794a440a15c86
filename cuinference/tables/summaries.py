"""Heuristics for rows that sum up other rows, such as a total. An option overrules them.

A word alone proves nothing, since an item may be called `mean`. The score must bear it out.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cuinference.kinds import Booleans, Floats, Integers
from cuinference.tables.glimpses import SHOWN, as_text, is_numeric
from cuinference.tables.offers import offer
from cuinference.tables.sheet import Sheet

_SUMS = (
    "(?:sub|grand )?-?totals?|sum|overall|all|gesamt|summe|totale|totaal|suma|итого|合計|合计|总计"
)
_MEANS = "mean|average|avg|overall|all|accuracy|mittelwert|moyenne|media|promedio|среднее|平均"
_OTHERS = "median|std|stdev|sd|count|min|max|summary"
_WORD = f"(?:{_SUMS}|{_MEANS}|{_OTHERS})"
# The word comes first or last among a few: `Total (n = 4)`, `model A mean`.
_LABEL = rf"(?i)[*]*(?:{_WORD}[:.*]*(?: \S+){{0,3}}|(?:\S+ ){{1,3}}[(]?{_WORD}[):.*]*)"
_MOST_LABELS = 5_000


class _Label(NamedTuple):
    """A word such as Total. It is `numbered` if the column's other cells are such as 7 or q7."""

    heading: str
    text: str
    numbered: bool


@dataclass(frozen=True)
class _Rows:
    """`scores` has a column for each column of scores. `plain` rows are under no suspicion."""

    scores: Floats
    arms: Integers
    plain: Booleans

    @cached_property
    def _running(self) -> tuple[Floats, Integers]:
        known = ~np.isnan(self.scores) & self.plain[:, None]
        start = ((1, 0), (0, 0))
        sums = np.pad(np.where(known, self.scores, 0).cumsum(axis=0), start)
        return sums, np.pad(known.cumsum(axis=0), start)

    @cached_property
    def _by_arm(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        groups = pd.DataFrame(np.where(self.plain[:, None], self.scores, np.nan)).groupby(self.arms)
        return groups.sum(), groups.count()

    @cached_property
    def _runs(self) -> tuple[Integers, Integers]:
        """The first and last rows of each run of plain rows of one arm."""
        goes_on = self.plain[:-1] & self.plain[1:] & (self.arms[:-1] == self.arms[1:])
        starts, ends = (self.plain & ~np.pad(goes_on, side) for side in ((1, 0), (0, 1)))
        return np.flatnonzero(starts), np.flatnonzero(ends)

    @cached_property
    def _usual(self) -> list[Floats]:
        return [np.unique(column[self.plain]) for column in self.scores.T]

    def summed_up(self, row: int) -> Iterator[tuple[Floats, Integers]]:
        """The sums and counts that a summary here could be of: run, arm and whole table."""
        (sums, counts), (starts, ends) = self._running, self._runs
        run = max(int(np.searchsorted(starts, row)) - 1, 0)
        start, end = starts[run], ends[run] + 1
        yield sums[end] - sums[start], counts[end] - counts[start]
        yield tuple(part.loc[self.arms[row]].to_numpy() for part in self._by_arm)
        yield sums[-1], counts[-1]

    def matches(self, row: int, *, sums: bool = True, means: bool = True) -> bool:
        """Whether each of the row's scores is a sum or a mean of other rows, as far as it shows."""
        scores = self.scores[row]
        given, slack = ~np.isnan(scores), np.array([_rounding(score) for score in scores])
        for total, count in self.summed_up(row):
            is_sum = sums & (np.abs(total - scores) <= slack)
            is_mean = means & (np.abs(total / np.maximum(count, 1) - scores) <= slack)
            if ((is_sum | is_mean) & (count > 1))[given].all():
                return True
        return False

    def unusual(self, row: int) -> bool:
        """Whether the row has a score that no plain row has."""
        return any(
            not np.isnan(score) and score not in usual[np.searchsorted(usual, score) :][:1]
            for score, usual in zip(self.scores[row], self._usual, strict=True)
        )

    def beyond(self, row: int) -> bool:
        """Whether the row ends its arm with a score far above the rest, or a lone fraction."""
        return self.at_an_end(row) and any(
            len(known := usual[~np.isnan(usual)]) > 1
            and (score > 2 * known[-1] > 0 or (score % 1 > 0 and not (known % 1).any()))
            for score, usual in zip(self.scores[row], self._usual, strict=True)
        )

    def at_an_end(self, row: int) -> bool:
        """Whether the row is first or last in its arm, but for other suspects."""
        first, last = self._extents.get(self.arms[row], (row, row))
        return not first < row < last

    @cached_property
    def _extents(self) -> dict[int, tuple[int, int]]:
        rows = pd.Series(np.flatnonzero(self.plain)).groupby(self.arms[self.plain])
        return {arm: (first, last) for arm, first, last in rows.agg(["min", "max"]).itertuples()}


def summary_rows(
    sheet: Sheet, scores: pd.DataFrame, arms: Integers, has_id: Booleans, *, skip: bool
) -> Booleans:
    """Which rows are summaries. Unless they are to be skipped, the first of them is refused."""
    values, found = scores.to_numpy(dtype=float), np.zeros(len(scores), dtype=bool)
    if not values.size:
        return found
    scored = ~np.isnan(values).all(axis=1)
    # A total's word stands where names do: under a heading in use, or at the left.
    places = [
        place
        for place, heading in enumerate(sheet.headings)
        if heading not in scores and (place < 3 or heading in sheet.cells)
    ]
    labels: dict[int, _Label] = {}
    anonymous = ~has_id
    for place in places:
        heading, cells = sheet.headings[place], sheet.column(place)
        blank = cells.isna()
        if not is_numeric(cells):
            texts = as_text(cells).str.strip()
            labels, blank = _labels(heading, texts, arms, scored) | labels, texts == ""
        if heading not in sheet.cells:
            anonymous &= blank.to_numpy(dtype=bool)
    causes = dict(_labelled_summaries(values, arms, labels))
    beside_names = has_id.any() or any(sheet.headings[place] not in sheet.cells for place in places)
    bare = _bare_summaries(values, arms, anonymous & scored, bool(beside_names))
    for row, column in bare.items():
        causes.setdefault(row, (scores.columns[column], f"{values[row, column]:g}"))
    found[list(causes)] = True
    if causes and not skip:
        heading, cell = causes[min(causes)]
        raise sheet.fault(
            sheet.cells.index[min(causes)],
            heading,
            f"{cell} looks like a summary of other rows. "
            + offer(
                ("to leave such rows out", {"summary_rows": "skip"}),
                ("if they are data", {"summary_rows": "keep"}),
            ),
        )
    sheet.note_rows(sheet.cells.index[found], "summing up others")
    return found


def _labels(
    heading: str, texts: "pd.Series[str]", arms: Integers, scored: Booleans
) -> dict[int, _Label]:
    """The rows with a word such as Total, unless the word goes on, as an arm's or a task's does."""
    short = pa.array(texts[texts.str.len() <= SHOWN])  # pandas would parse the pattern each time.
    if not pc.any(pc.match_substring_regex(short, f"(?i){_WORD}")).as_py():
        return {}
    codes, distinct = pd.factorize(texts)
    worded = np.asarray(distinct.str.fullmatch(_LABEL) & (distinct.str.len() <= SHOWN), dtype=bool)
    goes_on = (codes[:-1] == codes[1:]) & (arms[:-1] == arms[1:])
    rows = worded[codes] & scored & ~np.pad(goes_on, (1, 0)) & ~np.pad(goes_on, (0, 1))
    if rows.sum() > min(_MOST_LABELS, (~worded[codes]).sum()):
        return {}
    rest = distinct[~worded]
    numbered = bool(rest.str.fullmatch(r"\D{0,12}[0-9.]+|").all())
    return {
        int(row): _Label(heading, distinct[codes[row]], numbered) for row in np.flatnonzero(rows)
    }


def _labelled_summaries(
    scores: Floats, arms: Integers, labels: dict[int, _Label]
) -> Iterator[tuple[int, tuple[str, str]]]:
    plain = np.ones(len(arms), dtype=bool)
    plain[list(labels)] = False
    if not plain.any():
        return
    rows = _Rows(scores, arms, plain)
    uses: defaultdict[_Label, list[int]] = defaultdict(list)
    for row, label in labels.items():
        uses[label].append(row)
    for label, own in uses.items():  # One of an arm's many rows may match by chance.
        if 2 * sum(_bears_out(rows, row, label) for row in own) > len(own):
            yield from ((row, (label.heading, repr(label.text))) for row in own)


def _bears_out(rows: _Rows, row: int, label: _Label) -> bool:
    if rows.unusual(row):
        stands_out = label.numbered and bool(re.fullmatch(rf"(?i)\W*{_WORD}\W*", label.text))
        return rows.matches(row) or (stands_out and rows.beyond(row))
    sums, means = (
        bool(re.search(rf"(?i)\b(?:{words})\b", label.text)) for words in (_SUMS, _MEANS)
    )
    return rows.at_an_end(row) and rows.matches(row, sums=sums, means=means)


def _bare_summaries(
    scores: Floats, arms: Integers, anonymous: Booleans, beside_names: bool
) -> dict[int, int]:
    """The last rows of arms, if most have no name and sum up the rest, with a column that does."""
    ends = np.flatnonzero(np.append(arms[:-1] != arms[1:], True))
    if not len(ends) == arms.max() + 1 <= _MOST_LABELS:  # The arms are interleaved.
        return {}
    found = {
        int(end): column
        for start, end in zip(np.append(0, ends[:-1] + 1), ends, strict=True)
        if anonymous[end]
        for column, own in enumerate(scores[start : end + 1].T)
        if _ends_in_summary(own, stands_out=beside_names and not anonymous[start:end].any())
    }
    return found if 2 * len(found) > len(ends) else {}


def _ends_in_summary(scores: Floats, *, stands_out: bool) -> bool:
    """With no word to go by, the last score must be the sum of several, or their mean written
    more finely than any of them. Either will do if its row alone has no name.
    """
    score, above = scores[-1], scores[:-1][~np.isnan(scores[:-1])]
    if len(above) < 3 or np.isnan(score) or score in above:
        return False
    if math.isclose(above.sum(), score):
        return stands_out or bool(len(above) > 3 and (above > 0).sum() > 2 and above.min() >= 0)
    return abs(above.mean() - score) <= _rounding(score) and (stands_out or _finer(score, above))


def _finer(score: float, others: Floats) -> bool:
    """Whether the score has two decimals more than any other, or any beside many whole numbers."""
    places = _decimals(score) - (1 if len(others) >= 20 and not (others % 1).any() else 2)
    return 0 <= places < 15 and len(others) > 3 and bool((others.round(places) == others).all())


def _decimals(score: float) -> int:
    return max(-int(Decimal(repr(float(score))).normalize().as_tuple().exponent), 0)


def _rounding(score: float) -> float:
    """How far a score may be from what it stands for, given the decimals that it shows."""
    if math.isnan(score):
        return 0.0
    return min(0.5 * 10.0 ** -_decimals(score), 0.02 * abs(score)) + 1e-9 * abs(score)
