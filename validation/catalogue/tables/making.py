"""Whole tables of known truth, with the features that the manual allows, in combination."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cuinference.kinds import Booleans, Floats, Integers

_GOOD = np.array([0.45, 0.6])  # The share of good outputs in each arm of a pair.
_SLIPS = 0.03  # A rater's.
MEANS = _GOOD * (1 - _SLIPS) + (1 - _GOOD) * _SLIPS


class Design(NamedTuple):
    repeats: str
    judge: str
    ragged: bool
    clustered: bool
    rows: str
    looks: str


FEATURES: dict[str, tuple[Any, ...]] = {
    "repeats": (
        "none",
        "no ids",
        "raters, each with a judge call",
        "raters, with the judge's score copied",
        "raters in rows of their own",
        "raters in a file of their own",
        "raters, joined to two judge calls",
        "runs, labelled by the row",
        "three runs of every item",
        "three answers, one labelled",
    ),
    "judge": ("none", "sound", "fails by the score", "mostly fails"),
    "ragged": (False, True),
    "clustered": (False, True),
    "rows": ("as drawn", "shuffled", "sorted by score"),
    "looks": ("one", "a pool is labelled", "items are appended"),
}


def is_plain(d: Design) -> bool:
    """Whether only the repeats and the judge are in play. Their faults show most clearly there."""
    return d[2:] == (False, False, "as drawn", "one")


def _allowed(d: Design) -> bool:
    appended_whole = d.looks != "items are appended" or (d.rows == "as drawn" and not d.ragged)
    return appended_whole and (d.repeats != "no ids" or d.looks != "a pool is labelled")


DESIGNS = [d for d in map(Design._make, product(*FEATURES.values())) if _allowed(d)]


class Look(NamedTuple):
    """What a user has at one time, with the options of `read_table` and of `compare`."""

    table: pd.DataFrame
    reading: dict[str, Any]
    options: dict[str, Any]


def looks_at(design: Design, pairs: int, rng: np.random.Generator) -> Iterator[Look]:
    """One table over time. Arms 2k and 2k + 1 share their items' luck; other arms do not."""
    units = 1200 if is_plain(design) else 160 if design.clustered else 320
    runs = np.full(units, 3 if "three" in design.repeats else 2 if "two" in design.repeats else 1)
    if "by the row" in design.repeats:
        runs = rng.integers(1, 5, units)
    # Where rows are picked at random, an item with more of them is likelier to have a label.
    chosen = rng.random(units) < (
        0.25 if design.clustered else 1 - (1 - 0.25 / runs.mean()) ** runs
    )
    table = pd.concat(
        _arm(design, 2 * pair + role, luck, runs, chosen, rng)
        for pair, luck in enumerate(rng.random((pairs, units)))
        for role in range(2)
    )
    if design.rows == "shuffled":
        table = table.sample(frac=1, random_state=rng)
    elif design.rows == "sorted by score":
        table = table.sort_values(["ground", "coarse"], kind="stable")
    if design.looks == "one":
        yield _filed(design, table, {})
    elif design.looks == "items are appended":
        for seen in (units // 3, 2 * units // 3, units):
            yield _filed(design, table[table["unit"] < seen], {"method": "betting-anytime"})
    else:
        order = np.lexsort((rng.random(units), ~chosen))
        present = order[np.isin(order, table["unit"])]
        for depth in (chosen.sum() // 2, chosen.sum()):
            entered = table["ground"].where(table["unit"].isin(order[:depth]))
            yield _filed(design, table.assign(ground=entered), {"order": present})


def _arm(
    design: Design,
    number: int,
    luck: Floats,
    runs: Integers,
    chosen: Booleans,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """A unit is an item, or a cluster of them. Lucky clusters are larger."""
    kept = np.flatnonzero(rng.random(len(luck)) < (0.5 if design.ragged else 1))
    unit = np.repeat(kept, 1 + 4 * (luck[kept] < 0.5) * design.clustered)
    own = np.where(rng.random(len(unit)) < 0.8, luck[unit], rng.random(len(unit)))
    good = own < _GOOD[number % 2]
    rated = chosen[unit] * ("raters" in design.repeats)
    item = np.repeat(np.arange(len(unit)), np.where(rated, 6, runs[unit]))
    first = np.append(True, np.diff(item) > 0)
    ground = np.where(chosen[unit[item]], good[item] ^ (rng.random(len(item)) < _SLIPS), np.nan)
    coarse = _judge(design.judge, good[item], number % 2, rng)
    if "answers" in design.repeats:  # Each is good or bad by itself.
        others = _judge(design.judge, rng.permutation(good[item]), number % 2, rng)
        ground, coarse = np.where(first, ground, np.nan), np.where(first, coarse, others)
    if "copied" in design.repeats:
        coarse = coarse[first][item]
    elif "joined" in design.repeats:
        starts = np.flatnonzero(first)[item]
        coarse = coarse[starts + (np.arange(len(item)) - starts) % 2]
    elif "their own" in design.repeats:
        ground[first], coarse[~first] = np.nan, np.nan
    elif "runs" in design.repeats:
        ground[~first & (rng.random(len(item)) < 0.75)] = np.nan
    ids = item if design.clustered else unit[item]
    columns = {"unit": unit[item], "item": ids, "ground": ground, "coarse": coarse}
    return pd.DataFrame({"arm": f"arm {number:02}", "called": first} | columns)


def _judge(kind: str, good: Booleans, role: int, rng: np.random.Generator) -> Floats:
    """It favours a pair's first arm. It fails on that one's bad outputs, and the other's good."""
    hard = good == bool(role)
    failures = {
        "none": 1.0,
        "sound": 0.0,
        "fails by the score": 0.8 * hard,
        "mostly fails": 0.8 + 0.17 * hard,
    }
    scores = good + rng.normal(0.3 * (1 - role), 0.15, len(good))
    return np.where(rng.random(len(good)) < failures[kind], np.nan, scores)


def _filed(design: Design, table: pd.DataFrame, options: dict[str, Any]) -> Look:
    keys = ["arm", *["unit"] * design.clustered, *["item"] * (design.repeats != "no ids")]
    reading: dict[str, Any] = {"cluster": "unit"} if design.clustered else {}
    if "their own" in design.repeats:  # A rater's row appears with its label.
        table = table[table["called"] | table["ground"].notna()]
    if "file" in design.repeats:
        reading["labels"] = table.loc[~table["called"], [*keys, "ground"]]
        return Look(table.loc[table["called"], [*keys, "coarse"]], reading, options)
    return Look(table[[*keys, "ground", "coarse"]], reading, options)
