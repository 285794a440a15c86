"""The labels that have come back, in the user's units, and the checks on each new one."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cuinference.audit.table import Benchmark
from cuinference.errors import InputError
from cuinference.kinds import Integers


@dataclass
class Answers:
    """By cell. NaN says that nobody can label it. A correction is a cell, its old and new label."""

    labels: dict[int, float] = field(default_factory=dict)
    corrections: list[tuple[int, float, float]] = field(default_factory=list)

    def update(self, news: dict[int, float]) -> None:
        self.corrections += [
            (cell, self.labels[cell], label)
            for cell, label in news.items()
            if not math.isnan(self.labels.get(cell, math.nan))
        ]
        self.labels |= news


def read_news(
    frame: pd.DataFrame,
    benchmark: Benchmark,
    value_range: tuple[float, float],
    asked: Integers,
    answers: Answers,
    *,
    correct: bool,
) -> dict[int, float]:
    """The frame's answers that are new or changed. One bad row refuses them all."""
    arms, items, labels = _answered_rows(frame, benchmark)
    first = arms if benchmark.same is None else benchmark.same[arms, items]
    cells = first * len(benchmark.items) + items
    low, high = value_range
    told: dict[int, float] = {}
    rows = zip(arms, items, cells.tolist(), labels, np.isin(cells, asked), strict=True)
    for arm, item, cell, label, was_asked in rows:
        name = f"arm {benchmark.arms[arm]!r} on item {benchmark.items[item]!r}"
        given = benchmark.ground[arm, item]
        if label < low or label > high:
            raise InputError(
                f"The label of {name} is {label:g}, outside the range {low:g} to {high:g}. "
                "Correct it. If the range is what is wrong, start a new audit."
            )
        if label == given:
            continue
        if not math.isnan(given):
            raise InputError(
                f"The table already has the label {given:g} for {name}. To change it, edit the "
                "table and start a new audit."
            )
        if not was_asked:
            raise InputError(
                f"The audit did not ask for {name}. Leave it out: labels chosen in any other way "
                "count only if they are in the table when an audit starts."
            )
        if not _equal(told.setdefault(cell, label), label):
            raise InputError(
                f"There are two answers for {name}, or for an identical output: "
                f"{_shown(told[cell])} and {_shown(label)}. Keep one."
            )
        old = answers.labels.get(cell, math.nan)
        if not (correct or math.isnan(old) or old == label):
            raise InputError(
                f"The audit has the label {old:g} for {name}, not {_shown(label)}. "
                "To replace it, give --correct (correct=True)."
            )
    return {c: v for c, v in told.items() if not _equal(answers.labels.get(c, math.inf), v)}


def _answered_rows(
    frame: pd.DataFrame, benchmark: Benchmark
) -> tuple[Integers, Integers, list[float]]:
    """Arms, items and labels. A blank is no answer, unless the row is marked unlabellable."""
    needed = ["arm", "item", "ground"]
    if isinstance(frame, pd.DataFrame) and "arm" not in frame and len(benchmark.arms) == 1:
        frame = frame.assign(arm=benchmark.arms[0])
    if not isinstance(frame, pd.DataFrame) or any([*frame.columns].count(c) != 1 for c in needed):
        raise InputError("Give the labels as a DataFrame with the columns arm, item and ground.")
    arms, items = benchmark.locate(frame["arm"], frame["item"])
    marks = frame.get("unlabellable", [False] * len(frame))
    rows, labels = [], []
    for row, (ground, mark) in enumerate(zip(frame["ground"], marks, strict=True)):
        name = f"arm {benchmark.arms[arms[row]]!r} on item {benchmark.items[items[row]]!r}"
        if not _blank(mark) and mark not in (True, False):
            raise InputError(f"unlabellable must be True or False, not {mark!r}, for {name}.")
        try:
            label = math.nan if _blank(ground) else float(ground)
        except (TypeError, ValueError):
            raise InputError(f"The label of {name} must be a number, not {ground!r}.") from None
        lost = not _blank(mark) and mark
        if lost and not math.isnan(label):
            raise InputError(f"There is a label for {name}, which is marked unlabellable.")
        if lost or not math.isnan(label):
            rows.append(row)
            labels.append(label)
    return arms[rows], items[rows], labels


def _blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else bool(np.all(pd.isna([value])))


def _equal(one: float, other: float) -> bool:
    return one == other or (math.isnan(one) and math.isnan(other))


def _shown(label: float) -> str:
    return "unlabellable" if math.isnan(label) else f"{label:g}"
