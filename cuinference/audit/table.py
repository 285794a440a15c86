"""The audit's table: every arm on every item, with the judges' scores and the labels so far."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cuinference.arguments import check_keys
from cuinference.audit.texts import Texts
from cuinference.display import counted, listed
from cuinference.errors import InputError
from cuinference.kinds import Floats, Integers
from cuinference.tables.names import as_name
from cuinference.tables.options import reading_of
from cuinference.tables.read import MAX_ARMS, read_table
from cuinference.tables.rows import Rows, read_rows
from cuinference.tables.scores import ArmScores, Doubt, Names, ScoreTable, are_binary

MAX_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Benchmark:
    """Arms and items are sorted, so that the order of a file's rows does not matter.

    `coarse` is by judge, arm and item, and `ground` by arm and item, with NaN for a gap. `same`
    gives, for each cell, the first arm that has the identical output on that item.

    `text` gives the columns that a worklist shows, for cells numbered item by item, as `numbers`
    does, and `hidden` names those left out. `source` and `options` read the table again. The rest
    are as in `ScoreTable`; `in_unit` labels need no range.
    """

    arms: tuple[str, ...]
    items: Names
    judges: tuple[str, ...]
    coarse: Floats
    ground: Floats
    same: Integers | None = None
    notes: tuple[str, ...] = ()
    name: str = "the table"
    in_unit: bool = False
    extremes: tuple[float, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    text: Callable[[Integers], pa.Table] | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    hidden: tuple[str, ...] = ()
    source: Any = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def ground_range(self, value_range: tuple[float, float] | None) -> tuple[float, float]:
        """The declared range, checked against the labels. The default is 0 to 1."""
        rows = zip(self.arms, self.ground, strict=True)
        arms = tuple(ArmScores(arm, self.items, labels, labels) for arm, labels in rows)
        table = ScoreTable(arms, in_unit=self.in_unit, extremes=self.extremes, doubts=self.doubts)
        return table.ground_range(value_range)

    def arm_named(self, name: object) -> str:
        """The arm that has this name, or that was read from this file."""
        return text if (text := as_name(name)) in self.arms else self.aliases.get(text, text)

    def locate(self, arms: Iterable[object], items: Iterable[object]) -> tuple[Integers, Integers]:
        """The places of these arms and of these items."""
        return self._places("arm", self.arms, arms), self._places("item", self.items, items)

    def numbers(self, cells: pd.DataFrame) -> Integers:
        arms, items = self.locate(cells["arm"], cells["item"])
        return items * len(self.arms) + arms

    def _places(self, role: str, known: Any, given: Iterable[object]) -> Integers:
        known, names = np.asarray(known, dtype=object), np.array([*map(as_name, given)], object)
        places = np.minimum(np.searchsorted(known, names), len(known) - 1)
        for name in names[known[places] != names][:1]:
            raise InputError(
                f"There is no {role} {name!r} in {self.name}. Spell it as the table does, such as "
                f"{known[0]!r}."
            )
        return places


def read_benchmark(
    table: Any,
    *,
    coarse: str | Sequence[str] | None = None,
    same: str | None = None,
    show: str | Sequence[str] | None = None,
    common_items: bool = False,
    labels: Any = None,
    **options: Any,
) -> Benchmark:
    """Read a path or a DataFrame, with the options of `read_table`.

    `coarse` may name several judges. Where the column `same` agrees on an item, the outputs are
    identical. `show` names the text columns for worklists. With `common_items`, an item that some
    arm lacks is left out.
    """
    if isinstance(table, Benchmark):
        return table
    _check_options(table, options)
    judges = _as_list(coarse)
    first, further = next(iter(judges), None), judges[1:]
    reading = reading_of(**options, coarse=first, judges=further, keep=show != [] or bool(same))
    named = ["arm"] * bool(options.get("arm"))
    named += ["ground"] * bool(options.get("ground") and labels is None)
    rows = read_rows(table, reading, ["item", *named, *reading.scores[1 : 1 + len(judges)]])
    grid = _Grid.of(rows, common_items)
    roles = [role for role in reading.scores[1:] if role in rows.frame]
    scores = np.array([grid.means(rows.frame[role]) for role in roles]).reshape(-1, *grid.shape)
    ground, parts = grid.means(_ratings(rows)), [rows]
    if labels is not None:
        more = read_rows(labels, reading_of(**options).for_labels(rows.reading), ["ground", "item"])
        ground, parts = _joined(ground, grid, rows, more), [rows, more]
    ratings = np.concatenate([*map(_ratings, parts)])
    ratings = ratings[~np.isnan(ratings)]
    texts = Texts.of(rows, grid.arms, grid.cells)
    twins = None if same is None else _twins(texts.codes(same), grid)
    if twins is not None:
        ground = _shared(ground, twins, rows.notes)
    shown, hidden = texts.sort_out(rows.frame[roles]) if show is None else (_as_list(show), [])
    own = {"coarse": judges, "same": same, "common_items": common_items, "labels": labels}
    given = {name: value for name, value in own.items() if value is not None}
    return Benchmark(
        tuple(grid.arms),
        grid.items,
        tuple(rows.reading.roles[role][0] for role in roles),
        scores,
        ground,
        twins,
        text=texts.by_cell(shown).take if shown else None,
        hidden=tuple(hidden),
        notes=tuple(str(note) for part in parts for note in (*part.warnings, *part.notes)),
        name=rows.name,
        in_unit=are_binary(ratings) or all(p.in_unit for p in parts if "ground" in p.frame),
        extremes=(float(ratings.min()), float(ratings.max())) if len(ratings) else (),
        doubts=tuple(doubt for part in parts for doubt in part.doubts),
        aliases=rows.aliases,
        source=table,
        options=options | given | {"coarse": judges or None, "show": shown},
    )


def _check_options(table: object, options: Mapping[str, Any]) -> None:
    if isinstance(table, ScoreTable):
        raise InputError("Give the audit the path or the DataFrame, with read_table's options.")
    if options.get("cluster") is not None:
        raise InputError(
            "An audit assumes nothing about the items, so it needs no clusters, and each item has "
            "the same weight. Leave out --cluster."
        )
    if options.get("distinct_answers"):
        raise InputError(
            "In an audit, make each answer an item, as in --item item --item sample. Leave out "
            "--distinct-answers."
        )
    known = {**inspect.signature(read_table).parameters, "same": 0, "show": 0, "common_items": 0}
    foreign = ("source", "require_ground", "by", "distinct_answers")
    check_keys("The audit", options, (), [name for name in known if name not in foreign])


def _as_list(names: str | Sequence[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def _ratings(rows: Rows) -> Floats:
    frame = rows.frame
    return np.asarray(frame["ground"]) if "ground" in frame else np.full(len(frame), np.nan)


def _arm_names(rows: Rows) -> Names:
    frame = rows.frame
    return (
        np.asarray(frame["arm"]) if "arm" in frame else np.full(len(frame), rows.sole_arm, object)
    )


def _sorted_codes(names: Names) -> tuple[Integers, Names]:
    codes, distinct = pd.factorize(names)
    order = np.argsort(distinct := np.asarray(distinct, dtype=object))
    return np.argsort(order)[codes], distinct[order]


@dataclass(frozen=True)
class _Grid:
    """`cells` has the number of each row's cell, or -1 if its item is left out."""

    arms: Names
    items: Names
    cells: Integers

    @classmethod
    def of(cls, rows: Rows, common_items: bool) -> "_Grid":
        if rows.frame.empty:
            raise InputError(f"{rows.name} has a header but no rows.")
        arm, arms = _sorted_codes(_arm_names(rows))
        item, items = _sorted_codes(np.asarray(rows.frame["item"]))
        if len(arms) > MAX_ARMS or len(arms) * len(items) > MAX_CELLS:
            raise InputError(
                f"{rows.name} has {len(arms):,} arms and {len(items):,} items, and the limits are "
                f"{MAX_ARMS:,} arms and {MAX_CELLS:,} cells. Check that the arm column names the "
                "systems, and that they share their items' ids."
            )
        counts = np.bincount(item * len(arms) + arm, minlength=len(arms) * len(items))
        counts = counts.reshape(len(items), len(arms))
        whole = counts.min(axis=1) > 0
        if not whole.all():
            rows.notes.append(_missing_cells(rows.name, counts == 0, arms, items, common_items))
        if repeated := int((counts[whole] > 1).sum()):
            rows.notes.append(
                f"{rows.name} has several rows for {counted(repeated, 'cell')}. Their scores are "
                "averaged, and one label stands for them all. To label each row by itself, add "
                "the column that tells them apart as a further --item."
            )
        cells = np.where(whole[item], (np.cumsum(whole) - 1)[item] * len(arms) + arm, -1)
        return cls(arms, items[whole], cells)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.arms), len(self.items)

    def means(self, scores: Any) -> Floats:
        return _means(np.asarray(scores), self.cells, self.shape)


def _means(scores: Floats, cells: Integers, shape: tuple[int, ...]) -> Floats:
    """By arm and item. Neither the rows' order nor rounding moves a mean of equal scores."""
    used = (cells >= 0) & ~np.isnan(scores)
    scores, cells = scores[used], cells[used]
    means = np.full(shape[0] * shape[1], np.nan)
    means[cells] = scores
    if (differ := np.isin(cells, cells[means[cells] != scores])).any():
        groups = pd.Series(scores[differ], cells[differ]).sort_values().groupby(level=0)
        merged = groups.mean().clip(groups.min(), groups.max())
        means[merged.index] = merged
    return np.ascontiguousarray(means.reshape(shape[::-1]).T)


def _missing_cells(name: str, missing: Any, arms: Names, items: Names, common_items: bool) -> str:
    """The note on items that are left out, if they may be."""
    partial = missing.any(axis=1)
    item, arm = np.unravel_index(np.argmax(missing), missing.shape)
    example = f"arm {arms[arm]!r} has no row for item {items[item]!r}"
    if partial.all():
        raise InputError(
            f"{name}: no item has a row for every arm ({listed(map(repr, arms))}); {example}. An "
            "audit compares arms on the same items, so give those the same ids in every arm."
        )
    if not common_items:
        raise InputError(
            f"{name}: {example} ({counted(int(missing.sum()), 'cell')} missing in all). Add such "
            "rows, with the worst label if the arm failed to answer. Or give --common-items "
            f"(common_items=True) to audit only the {(~partial).sum():,} items that every arm has."
        )
    return (
        f"The verdict leaves out {counted(int(partial.sum()), 'item')} that some arm lacks: "
        f"{example}."
    )


def _joined(ground: Floats, grid: _Grid, rows: Rows, more: Rows) -> Floats:
    """The labels of the table, and those of a second file."""
    ratings, arms, items = _ratings(more), _arm_names(more), np.asarray(more.frame["item"])
    if "arm" not in more.frame and len(grid.arms) > 1:
        raise InputError(f"{more.name} has no arm column, and {rows.name} has several arms.")
    arms = arms if "arm" in more.frame else np.repeat(grid.arms, len(arms))
    arm, item = pd.Index(grid.arms).get_indexer(arms), pd.Index(grid.items).get_indexer(items)
    stray = (arm < 0) | ~pd.Index(items).isin(rows.frame["item"])
    for row in np.flatnonzero(stray & ~np.isnan(ratings))[:1]:
        raise InputError(
            f"{more.name} has a label for arm {arms[row]!r} on item {items[row]!r}, which has no "
            f"row in {rows.name}. Spell the arms and items alike in both."
        )
    further = _means(ratings, np.where(item < 0, -1, item * len(grid.arms) + arm), grid.shape)
    for a, i in np.argwhere(np.abs(further - ground) > 0)[:1]:
        raise InputError(
            f"{rows.name} and {more.name} give different labels for arm {grid.arms[a]!r} on item "
            f"{grid.items[i]!r}. Keep only one."
        )
    return np.where(np.isnan(ground), further, ground)


def _twins(outputs: Integers, grid: _Grid) -> Integers:
    """A cell is like no other if its output is -1, or if its rows have several."""
    used, arms = grid.cells >= 0, len(grid.arms)
    outputs, cells = outputs[used], grid.cells[used]
    own = np.empty(arms * len(grid.items), dtype=int)
    own[cells] = outputs
    own[cells[own[cells] != outputs]] = -1
    numbers = np.arange(len(own))
    keys = np.where(own < 0, -1 - numbers, own * len(grid.items) + numbers // arms)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.ascontiguousarray((firsts[groups] % arms).reshape(-1, arms).T)


def _shared(ground: Floats, twins: Integers, notes: list[str]) -> Floats:
    """Labels of identical outputs are ratings of one thing, so each cell takes their mean."""
    items = np.arange(ground.shape[1])
    shared: Floats = _means(ground, items * len(ground) + twins, ground.shape)[twins, items]
    if differing := int((np.abs(shared - ground) > 0).any(axis=0).sum()):
        notes.append(
            f"On {counted(differing, 'item')}, identical outputs have different labels. Each "
            "takes their mean."
        )
    return shared
