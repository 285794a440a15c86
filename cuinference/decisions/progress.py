"""How far the labelling has come, and how to go on without losing the guarantee."""

from collections.abc import Iterator
from typing import TypeAlias

from cuinference.decisions.order import checkpoints, labelled_depth
from cuinference.decisions.study import Study
from cuinference.display import Code, counted, listed
from cuinference.kinds import Integers
from cuinference.tables.scores import ArmScores

Steps: TypeAlias = tuple[str | Code, ...]

_GAPS_NAMED = 3
NEW_POOL = "An order cannot gain items, so put new ones in a table of their own, with a new order."


def suggest(lead: str, command: str, flags: str) -> Steps:
    """A step with its command. A result does not know the options that its table was read with."""
    return f"{lead}, with the same table options:", Code(f"cuinference {command} TABLE {flags}")


def make_an_order(study: Study, lead: str) -> Steps:
    if study.codes is None:
        return (f"{lead}. That needs an id for each item: add a column, or name it with --item.",)
    return suggest(lead, "order", "--out order.csv")


def how_to_go_on(study: Study) -> Steps:
    """What to do for narrower intervals."""
    if study.growing:
        return ("For narrower intervals, append more items with their labels, and look again.",)
    if all(arm.labelled.all() for arm in study.table.arms):
        done = "Every item has a label, so narrower intervals take new items."
        return (f"{done} {NEW_POOL}" if study.pool else done,)
    if study.pool:
        return (*gaps(study), *next_checkpoint(study))
    return make_an_order(
        study,
        "To keep labelling and looking until the answer is clear, label in a random order, and "
        "give its file to --order here. First make the order",
    )


def gaps(study: Study) -> list[str]:
    """The first blank of each arm that has labels further down the order."""
    held: dict[tuple[int, str], list[ArmScores]] = {}
    for arm, positions in _with_positions(study):
        if arm.items is not None and (depth := labelled_depth(arm)) < arm.labelled.sum():
            held.setdefault((positions[depth], arm.items[depth]), []).append(arm)
    notes = []
    for (position, item), arms in sorted(held.items())[:_GAPS_NAMED]:
        waiting = sum(int(arm.labelled.sum()) - labelled_depth(arm) for arm in arms)
        whose = f" for {listed((a.name for a in arms), 4)}" * (len(study.table.arms) > 1)
        notes.append(
            f"Label item {item!r}{whose}, at position {position:,} of the order. Until then, "
            f"{counted(waiting, 'label')} beyond that gap cannot be used."
        )
    if len(held) > _GAPS_NAMED:
        notes.append(f"Labels wait behind {counted(len(held) - _GAPS_NAMED, 'more gap')} too.")
    if any(arm.labelled.sum() > 2 * _run(arm) for arms in held.values() for arm in arms):
        notes.append(
            "If the labels are a random pilot made before the order, the order command puts them "
            "first: give its file to --order."
        )
    return notes


def next_checkpoint(study: Study) -> list[str]:
    """The position by which every unfinished arm has reached one more."""
    upcoming = [
        positions[point - 1]
        for arm, positions in _with_positions(study)
        for point in [p for p in checkpoints(len(positions)) if p > _once_filled(arm)][:1]
    ]
    return [
        f"Label down to position {position:,} of the order, and look again: new labels count only "
        "at set points."
        for position in sorted(upcoming)[-1:]
    ]


def _once_filled(arm: ArmScores) -> int:
    """The number of labels when the first gap, if there is one, has its own."""
    labels = int(arm.labelled.sum())
    return labels + (labelled_depth(arm) < labels)


def _run(arm: ArmScores) -> int:
    """How many labels stand where a labelling in order would have put them."""
    return int(arm.labelled[: arm.labelled.sum()].sum())


def _with_positions(study: Study) -> Iterator[tuple[ArmScores, Integers]]:
    if study.places is not None and study.codes is not None:
        for arm, codes in zip(study.table.arms, study.codes, strict=True):
            yield arm, study.places[codes] + 1
