"""Rows that are not independent: an item's repeats, and a cluster's items. Each counts once.

The judge helps without bias only if the coarse score of a labelled item has the law of an
unlabelled one's, though labelled items often have more rows. Proof 0 of
docs/proofs/decisions.md shows that it has.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cuinference.cautions import Caution
from cuinference.display import counted, listed
from cuinference.kinds import Booleans, Floats, Integers, Numbers

KEYS = ("arm", "cluster", "item", "group")
COUNTS = ("rows", "ratings")
_FALSE_ALARMS = 0.001
_ABOUT_THE_ITEM = (
    "Each label stands on one of its item's judged rows, and is taken to be about the whole item. "
    "If the rows are different answers, and the labelled one was picked blind to every score, "
    "--distinct-answers can give a narrower interval."
)
_ABOUT_THE_ROW = (
    "Each label is taken to be about its own row, so a single look uses one coarse score an item. "
    "That needs an item's rows to be alike, and the labelled one to be picked blind to every score."
)


def merge_repeats(
    rows: pd.DataFrame, notes: list[str], *, distinct_answers: bool = False
) -> pd.DataFrame:
    """One row an item. If any was repeated, it has counts of `rows` and `ratings` too.

    `steady` is then a coarse score that other items cannot change, for a file that grows. With
    `distinct_answers`, `beside` is one that goes with the label, for a single look.
    """
    if "item" not in rows:
        return rows
    names, scores, codes = _group(rows, KEYS)
    if len(names) == len(rows):
        return rows
    groups = scores.groupby(codes)
    least, most, counts, sizes = groups.min(), groups.max(), groups.count(), np.bincount(codes)
    differing = int((most > least).any(axis=1).sum())
    notes.append(
        f"{counted(len(rows) - len(names), 'row')} repeated an earlier {listed(names)}. Each item "
        "counts once"
        + (f"; where its scores differed ({differing:,}), by their mean." if differing else ".")
    )
    ratings = counts["ground"].to_numpy() if "ground" in rows else 0 * sizes
    if np.ptp(sizes) or len(np.unique(ratings[ratings > 0])) > 1:
        notes.append(
            "Items have unequal numbers of repeats. The guarantee needs that an item's number "
            "does not depend on its scores."
        )
    merged = _means(groups.mean(), least, most)
    if "coarse" in rows:
        steady = _one_row_each(names, codes, rows)
        coarse = merged["coarse"]
        if counts["coarse"].max() > 1:
            arms = names["arm"] if "arm" in names else np.zeros(len(names))
            even = pd.Series(sizes).groupby(arms).transform("nunique") == 1
            coarse = np.where(even, np.where(counts["coarse"] == sizes, coarse, np.nan), steady)
        notes += _judge_notes(merged["coarse"], coarse, counts["coarse"].max())
        merged |= {"coarse": coarse, "steady": steady}
        if counts["coarse"].max() > 1 and ratings.max() == 1:
            beside = _beside_the_labels(names, codes, rows)
            notes += [_ABOUT_THE_ROW if distinct_answers else _ABOUT_THE_ITEM] * bool(beside)
            merged |= beside if distinct_answers else {}
    return names.assign(**merged, rows=sizes, ratings=ratings)


def _beside_the_labels(
    names: pd.DataFrame, codes: Integers, rows: pd.DataFrame
) -> dict[str, Floats]:
    """The coarse score of each labelled row, and of one row like it for every other item.

    If the rows are different answers, their mean coarse score says little about the one labelled.
    """
    labelled = rows["ground"].notna().to_numpy()
    if rows["coarse"][labelled].isna().all():
        return {}
    first = labelled
    if "repeat" in rows or "row" in rows:  # One call may have scored several arms or items.
        calls = rows["repeat" if "repeat" in rows else "row"].to_numpy()
        whole = "repeat" in rows and "cluster" in rows
        units = _group(rows, ("cluster", "group") if whole else KEYS[1:])[2]
        if "repeat" in rows and len(pd.unique(calls[labelled])) == 1:
            units = 0 * units
        if pd.Series(calls[labelled]).groupby(units[labelled]).nunique().max() > 1:
            return {}
        first = pd.Series(labelled).groupby([units, calls]).transform("any").to_numpy()
    return {"beside": _one_row_each(names, codes, rows, ~first)}


def _one_row_each(
    names: pd.DataFrame, codes: Integers, rows: pd.DataFrame, *last: Booleans
) -> Floats:
    """The coarse score of one row of each item, picked by hashes that no score or order can move.

    An empty cell may be picked like any other: a second try at a failed call would favour the
    items with more rows. One call may have scored several arms, or a whole cluster, so those pick
    the same `repeat`, and in a wide table the same `row`. Rows marked in `last` give way to others.
    """
    coarse, sizes = rows["coarse"].to_numpy(), np.bincount(codes)
    starts, items = np.cumsum(sizes) - sizes, names.drop(columns="arm", errors="ignore")
    if "row" in rows:
        lots = [_hashes({"of": _hashes(items)[codes], "place": rows["row"].to_numpy()})]
    else:
        places, by_score = np.empty(len(rows), dtype=int), np.lexsort((coarse, codes))
        places[by_score] = np.arange(len(rows)) - starts[codes[by_score]]
        lots = [_hashes({"of": _hashes(names)[codes], "place": places})]
    if "repeat" in rows:
        units = _hashes(items.iloc[:, :1])  # The cluster if there is one, and else the item.
        lots.append(_hashes({"of": units[codes], "repeat": rows["repeat"].to_numpy()}))
    picked: Floats = coarse[np.lexsort((*lots, *last, codes))[starts]]
    return picked


def _hashes(columns: Any) -> Numbers:
    """One for each row. pandas joins columns' hashes almost linearly, so they are hashed again."""
    joined = pd.util.hash_pandas_object(pd.DataFrame(columns), index=False)
    return pd.util.hash_array(joined.to_numpy())


def _judge_notes(means: Floats, used: Floats, most_scores: int) -> list[str]:
    if most_scores == 1:
        return [
            "No item has two coarse scores, so the judge is taken to have run once an item. The "
            "guarantee needs that the empty cells beside a score are not failed calls."
        ]
    notes = []
    if (np.abs(used - means) > 0).any():
        notes.append(
            "Items have unequal numbers of rows. To keep them alike, each takes its coarse score "
            "from one row, picked at random."
        )
    if lost := int((np.isnan(used) & ~np.isnan(means)).sum()):
        notes.append(
            f"The coarse score of {counted(lost, 'item')} went unused, since a row that it needs "
            "has none and counts as a failed call. If such rows only hold labels, give them "
            "with --labels."
        )
    if notes:
        notes.append(
            "If one call to the judge scored several arms or items at once, the guarantee needs "
            "each to have a row for every call, and --repeats to name the column of calls."
        )
    return notes


def merge_clusters(items: pd.DataFrame, heading: str, notes: list[str]) -> pd.DataFrame:
    """One row a cluster, as if it were an item: the means of its items' scores.

    Its `size` counts its items, and `judged` is the share of them that have a coarse score.
    """
    names, scores, codes = _group(items, ("arm", "cluster", "group"))
    groups = scores.groupby(codes)
    notes.append(
        f"Each value of {heading!r} is a cluster, and counts as one item. The mean is over "
        "clusters: each has the same weight, however many items it holds. Pick the clusters to "
        "label at random, whatever their size, and enter a cluster's labels together."
    )
    merged = _means(groups.mean(), groups.min(), groups.max()) | {"size": np.bincount(codes)}
    merged["judged"] = groups["coarse"].count().to_numpy() / merged["size"]
    return names.rename(columns={"cluster": "item"}).assign(**merged)


def _group(rows: pd.DataFrame, keys: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame, Integers]:
    """The distinct keys in their order of arrival, the scores, and each row's place in the keys."""
    present = [key for key in keys if key in rows]
    codes = rows.groupby(present, sort=False).ngroup().to_numpy()
    names = rows[present].iloc[np.unique(codes, return_index=True)[1]].reset_index(drop=True)
    return names, rows.filter(["ground", "coarse", "steady", "beside"]), codes


def _means(means: pd.DataFrame, least: pd.DataFrame, most: pd.DataFrame) -> dict[str, Numbers]:
    """Rounding must not carry a mean of equal scores off them, and perhaps out of the range."""
    return {c: np.clip(*(table[c].to_numpy() for table in (means, least, most))) for c in means}


def repeat_warnings(rows: pd.DataFrame) -> list[Caution]:
    """Where merging these rows, one an item, would bias the mean."""
    return _repeats_follow_scores(rows) + _labels_skip_groups(rows)


def _labels_skip_groups(rows: pd.DataFrame) -> list[Caution]:
    """A few labels in a cluster reach a group more often the more items the cluster has there."""
    if not {"cluster", "group", "ground"} <= {*rows}:
        return []
    arm = ["arm"] * ("arm" in rows)
    parts = rows.groupby([*arm, "cluster", "group"], sort=False)["ground"].agg(["count", "size"])
    labels, sizes = parts["count"], parts["size"]
    picked = labels.groupby([*arm, "cluster"]).transform("sum") > 0
    uneven = sizes.groupby([*arm, "group"]).transform("nunique") > 1
    skipped = parts.index[picked & uneven & (labels == 0)]
    if skipped.empty or not ((labels > 0) & (labels < sizes)).any():
        return []
    *_, cluster, group = skipped[0]
    text = (
        f"Cluster {cluster!r} has labels, but none in the group {group!r}. A few labels in a "
        "cluster favour its larger groups, which can bias their means, so there is no guarantee. "
        "In each labelled cluster, label a random item of every group that has none."
    )
    return [Caution("labels-not-random", text)]


def _repeats_follow_scores(rows: pd.DataFrame) -> list[Caution]:
    """A warning if items are repeated by their scores, as when failures get a second opinion."""
    counts = [count for count in COUNTS if count in rows]
    if not counts or "ground" not in rows:
        return []
    labelled = rows[rows["ground"].notna()].fillna(dict.fromkeys(counts, 1))
    keys = [key for key in ("arm", "group") if key in rows]
    arms = list(labelled.groupby(keys, sort=False)) if keys else [(("all",), labelled)]
    suspects = [
        " in ".join(map(str, name))
        for name, arm in arms
        if any(_p_value(arm, c) < _FALSE_ALARMS / 2 / len(arms) for c in counts)
    ]
    if not suspects:
        return []
    text = (
        f"In {listed(map(repr, suspects))} the number of repeats goes with the ground score, "
        "which can bias the mean, so there is no guarantee. Keep each item's first rating alone, "
        "and pick the items to label at random, not the rows."
    )
    return [Caution("repeats-follow-scores", text)]


def _p_value(arm: pd.DataFrame, count: str) -> float:
    """A rough test of zero covariance, with the larger of the plain and the robust variance."""
    if arm[count].nunique() < 2 or arm["ground"].nunique() < 2:
        return 1.0
    x, y = ((arm[column] - arm[column].mean()).to_numpy() for column in (count, "ground"))
    terms = np.bincount(pd.factorize(arm["cluster"])[0], x * y) if "cluster" in arm else x * y
    variance = max(terms @ terms, (x @ x) * (y @ y) / len(x), np.finfo(float).tiny)
    return 2 * math.exp(-((x @ y) ** 2) / variance / 2)
