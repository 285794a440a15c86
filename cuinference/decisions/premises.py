"""Signs in a table that the labels were not picked at random, or that its rows are sorted."""

from collections.abc import Iterable, Sequence

from cuinference.cautions import Caution, Kind
from cuinference.display import listed
from cuinference.intervals.premises import FALSE_ALARMS, out_of_order, selection_p_value
from cuinference.kinds import Floats
from cuinference.tables.scores import ArmScores, ScoreTable

NO_ARM = "all"  # The name that a table with no arm column gives its one arm.
_AT_RANDOM = "Label in a random order (cuinference order --ignore-labels)."


def selection_warnings(arms: Sequence[ArmScores]) -> list[Caution]:
    """Where the labelled rows are unlike the others, in the judge's eyes or as clusters."""
    level = FALSE_ALARMS / len(arms)
    return [
        *_about(
            (a for a in arms if _unlike(a, a.coarse, level)),
            "labels-not-random",
            "The labels do not look drawn at random: the judge scores the labelled rows of {} "
            f"unlike the rest. There is no guarantee. {_AT_RANDOM}",
        ),
        *_about(
            (a for a in arms if _unlike(a, a.sizes, level)),
            "labels-not-random",
            "The labelled clusters of {} differ in size from the rest, as when items are picked "
            "at random and not clusters. There is no guarantee. Label some items of every "
            "cluster, or pick whole clusters at random.",
        ),
        *_about(
            (a for a in arms if _unlike(a, a.judged_shares, level)),
            "labels-not-random",
            "In {} the judge scored another share of the labelled clusters' items than of the "
            "rest, which can bias the mean. There is no guarantee. Send every item to the judge, "
            "and give rows that only hold labels with --labels.",
        ),
    ]


def pair_warnings(difference: ArmScores, pairs: int) -> tuple[Caution, ...]:
    """Labels picked by the judge's preference may not show in either arm's scores alone."""
    if selection_p_value(difference.ground, difference.coarse) >= FALSE_ALARMS / pairs:
        return ()
    text = (
        "The labels do not look drawn at random: the judge's differences on the labelled items "
        f"are unlike the rest. There is no guarantee. {_AT_RANDOM}"
    )
    return (Caution("labels-not-random", text),)


def order_warnings(table: ScoreTable) -> list[Caution]:
    """For a bet that reads the rows as they come, and that never takes a step back."""
    if not table.in_order:
        text = (
            "Some labels have no row among the judge's, so their place in the order is unknown, "
            "and this method has no guarantee. Give each a row there, with its score left empty."
        )
        return [Caution("rows-not-random", text)]
    return _about(
        (arm for arm in table.arms if out_of_order(arm.ground, arm.coarse)),
        "rows-not-random",
        "The rows of {} look sorted or drifting, and this method reads them in order, so there "
        "is no guarantee. Restore the order of arrival, or use the default method.",
    )


def _unlike(arm: ArmScores, trait: Floats | None, level: float) -> bool:
    return trait is not None and selection_p_value(arm.ground, trait) < level


def _about(suspects: Iterable[ArmScores], kind: Kind, template: str) -> list[Caution]:
    names = listed("the table" if arm.name == NO_ARM else repr(arm.name) for arm in suspects)
    return [Caution(kind, template.format(names))] if names else []
