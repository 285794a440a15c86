"""The order in which to label a fixed pool, and the depths at which its intervals are renewed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from cuinference.arguments import whole
from cuinference.cautions import Caution, announce
from cuinference.decisions.premises import selection_warnings
from cuinference.decisions.views import Drawable
from cuinference.display import Brief, Summary, counted
from cuinference.errors import InputError
from cuinference.kinds import Booleans, Integers
from cuinference.tables.names import as_name
from cuinference.tables.orders import read_order
from cuinference.tables.read import TableSource, read_table
from cuinference.tables.scores import ArmScores, Names, ScoreTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Round numbers about a quarter apart. Changing them, or the hash below, would void the guarantee
# of every labelling that is under way.
_DECADE = (20, 25, 30, 40, 50, 60, 80, 100, 120, 150)
_SHOWN = 20


@dataclass(frozen=True)
class LabellingOrder(Drawable):
    """Every item of the pool, first to last. `labelled` says which have a label in every arm."""

    items: tuple[str, ...]
    labelled: tuple[bool, ...]
    checkpoints: tuple[int, ...]
    seed: int
    notes: tuple[str, ...] = ()
    warnings: tuple[Caution, ...] = ()

    def summary(self) -> Summary:
        return Summary(
            f"The order in which to label {counted(len(self.items), 'item')} (seed {self.seed})",
            ["position", "item"],
            list(enumerate(self.items, start=1)),
            self.notes,
        )

    def summaries(self) -> list[Summary]:
        full = self.summary()
        waiting = [row for row, done in zip(full.rows, self.labelled, strict=True) if not done]
        notes = [note for note in self.notes if note not in map(str, self.warnings)]
        title = f"The next to label (seed {self.seed})"
        return [replace(full, title=title * bool(waiting), rows=waiting[:_SHOWN], notes=notes)]

    def brief(self) -> Brief:
        items, left = counted(len(self.items), "item"), self.labelled.count(False)
        if not left:
            return Brief([f"All {items} have their labels.", *map(str, self.warnings)])
        first = self.items[self.labelled.index(False)]
        lead = f"Label item {first!r} next: {left:,} of the {items} in this random order are left."
        step = (
            "After each batch, give this order to --order in `cuinference compare` or `interval`. "
            "You may stop as soon as the answer is clear."
        )
        return Brief([lead, *map(str, self.warnings)], [step])

    def draw(self, axes: "Axes") -> None:
        from cuinference.decisions.plots import draw_order

        draw_order(axes, self.labelled, self.checkpoints)


OrderSource: TypeAlias = "TableSource | LabellingOrder | Sequence[object]"


def labelling_order(
    table: TableSource, *, rng: int = 0, ignore_labels: bool = False
) -> LabellingOrder:
    """A random order of the table's items. Make it once, keep it, and pass it as `order=`.

    Items that already have labels come first, so that a pilot counts from the start. That takes
    the pilot to be a random sample. If it was not, set `ignore_labels`.
    """
    scores, seed = read_table(table, require_ground=False), whole("rng", rng, least=0)
    pool, codes = item_codes(scores)
    rows, labels = np.zeros((2, len(pool)), dtype=int)
    for arm, places in zip(scores.arms, codes, strict=True):
        rows[places] += 1
        labels[places] += arm.labelled
    done, started = labels == rows, labels > 0
    keys: list[Integers | Booleans] = [shuffle_keys(pool, seed)]
    notes, cautions = list(scores.notes), list(scores.warnings)
    if started.any() and not ignore_labels:
        keys += [~started, ~done]
        cautions += selection_warnings(scores.arms)
        notes.append(
            f"The {counted(int(started.sum()), 'item')} with labels went first. If those were not "
            "picked at random, use --ignore-labels."
        )
    announce(cautions)
    notes.append("Label from the top, in every arm. Keep this order for --order, and add no items.")
    order = np.lexsort(keys)
    return LabellingOrder(
        tuple(pool[order]),
        tuple(done[order].tolist()),
        checkpoints(len(pool)),
        seed,
        tuple(dict.fromkeys([*map(str, cautions), *notes])),
        tuple(cautions),
    )


def checkpoints(pool_size: int) -> tuple[int, ...]:
    """The numbers of labels at which an interval is renewed. The last is the whole pool."""
    depths = (step * 10**power for power in range(len(str(pool_size))) for step in _DECADE)
    return (*(depth for depth in depths if depth < pool_size), pool_size)


def labelled_depth(scores: ArmScores) -> int:
    """How many rows are labelled before the first gap."""
    return int(np.argmin(np.append(scores.labelled, False)))


def at_checkpoint(scores: ArmScores) -> ArmScores:
    """Rows in labelling order, as they stood at the last checkpoint reached without a gap."""
    depth, size = labelled_depth(scores), len(scores.ground)
    reached = max((point for point in checkpoints(size) if point <= depth), default=0)
    return replace(scores, ground=np.where(np.arange(size) < reached, scores.ground, np.nan))


def shuffle_keys(items: Names, seed: int) -> Integers:
    """Sorting by these shuffles the items alike in any file, release or machine."""
    digests = (hashlib.blake2b(f"{seed}:{item}".encode(), digest_size=8) for item in items)
    return np.frombuffer(b"".join(digest.digest() for digest in digests), dtype="<i8")


def item_codes(table: ScoreTable) -> tuple[Names, list[Integers]]:
    """The distinct items, sorted, and each arm's rows as places among them."""
    columns = [arm.items for arm in table.arms if arm.items is not None]
    if not columns:
        raise InputError(
            f"{table.name} has no item column, and a labelling order needs an id for each item. "
            "Add one, or name it with --item."
        )
    codes, pool = pd.factorize(np.concatenate(columns), sort=True)
    return pool, np.split(codes, np.cumsum([len(column) for column in columns])[:-1])


def positions(pool: Names, order: "OrderSource | None", seed: int) -> Integers:
    """Where each item of the pool stands in the given order, or else in the seed's."""
    if order is None:
        return np.argsort(np.argsort(shuffle_keys(pool, seed), kind="stable"))
    ordered = pd.Index(_ordered_items(order, pool), dtype=object)
    for item in ordered[ordered.duplicated()][:1]:
        raise InputError(f"The order lists item {item!r} twice. List each item once.")
    places: Integers = ordered.get_indexer(pool)
    strays = [f"{item!r} is in the table but not in the order" for item in pool[places < 0][:1]]
    strays += [f"{i!r} is in the order but not in the table" for i in ordered.difference(pool)[:1]]
    if strays:
        raise InputError(
            f"Item {strays[0]}. The guarantee is for a pool that does not change: restore the "
            "pool for which the order was made."
        )
    return places


def _ordered_items(order: OrderSource, pool: Names) -> Sequence[str]:
    if isinstance(order, LabellingOrder):
        return order.items
    if isinstance(order, list | tuple | range | np.ndarray | pd.Series | pd.Index):
        return [as_name(item) for item in order]
    return read_order(order, pool)
