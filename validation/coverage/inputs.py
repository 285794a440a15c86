"""Whatever a user passes as `on`, as a list of sources."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from cuinference.arguments import ordered_pair, positive
from cuinference.coupled.arms import Arm, FiniteArm
from cuinference.coupled.feedback import FractionLike, exact_fraction
from cuinference.coupled.instance import CoupledInstance
from cuinference.errors import InputError
from cuinference.instances.loading import EXAMPLES, load_instance, names_instance
from cuinference.kinds import Floats
from cuinference.tables.scores import ScoreTable
from validation.coverage import families
from validation.coverage.sources import (
    Estimand,
    Source,
    Support,
    covariance_of,
    from_distribution,
    from_sampler,
    from_support,
    with_estimand,
)
from validation.user_code import load_object, names_a_file


def as_sources(
    on: Any,
    *,
    estimand: Estimand = "mean",
    value_range: tuple[float, float] | None = None,
    ground_fraction: FractionLike | None = None,
    sd_ratio_bound: float | None = None,
) -> list[Source]:
    """The sources in `on`, with the settings that were given in place of their own."""
    changes: dict[str, Any] = {}
    if value_range is not None:
        changes["value_range"] = ordered_pair("value_range", value_range)
    if ground_fraction is not None:
        changes["ground_fraction"] = exact_fraction(ground_fraction)
    if sd_ratio_bound is not None:
        changes["sd_ratio_bound"] = positive("sd_ratio_bound", sd_ratio_bound)
    sources = _read(on, estimand)
    if not sources:
        raise InputError("`on` is empty. Name at least one source of data, such as bernoulli:0.1.")
    if value_range is not None:
        for source in sources:
            _check_range(source, *changes["value_range"])
    return [with_estimand(dataclasses.replace(s, **changes), estimand) for s in sources]


def names_a_table(text: str) -> bool:
    if families.names_a_family(text) or names_a_file(text) or names_instance(text):
        return False
    return text == "-" or Path(text).suffix[1:].isalpha() or Path(text).exists()


def _read(on: Any, estimand: Estimand) -> list[Source]:
    if isinstance(on, Source):
        return [on]
    if isinstance(on, str | os.PathLike):
        return _from_text(os.fspath(on), estimand)
    if isinstance(on, CoupledInstance):
        return [
            dataclasses.replace(
                _from_arm(arm), value_range=on.value_range, sd_ratio_bound=on.sd_ratio_bound
            )
            for arm in on.arms
        ]
    if isinstance(on, Arm):
        return [_from_arm(on)]
    if isinstance(on, ScoreTable) or hasattr(on, "columns"):
        return _from_table(on)
    if hasattr(on, "support") and hasattr(on, "mean"):
        return [from_distribution(on)]
    if callable(on):
        if isinstance(estimand, str) or callable(estimand):
            raise InputError("A sampler's truth is not known. Give it as a number: estimand=0.3.")
        return [from_sampler(on, estimand)]
    if isinstance(on, Mapping):
        return [
            dataclasses.replace(source, name=f"{name}: {source.name}" if group[1:] else str(name))
            for name, member in on.items()
            for group in [_read(member, estimand)]
            for source in group
        ]
    if isinstance(on, Iterable):
        members = list(on)
        if members and all(isinstance(member, Real | np.bool_) for member in members):
            return [_resampled(np.array(members, dtype=float), f"{len(members):,} scores")]
        return [source for member in members for source in _read(member, estimand)]
    raise InputError(
        f"Cannot draw data from a {type(on).__name__}. Give a family such as 'bernoulli:0.1', a "
        "scipy.stats distribution, a sampler, a coupled instance, a table or a list of scores."
    )


def _from_text(text: str, estimand: Estimand) -> list[Source]:
    if families.names_a_family(text):
        return families.parse_family(text)
    if names_a_file(text):
        sources = _read(load_object(text), estimand)
    elif names_a_table(text):
        sources = _from_table(text)
    elif text in EXAMPLES or (names_instance(text) and Path(text).suffix):
        sources = _read(load_instance(text), estimand)
    else:
        raise InputError(
            f"{text!r} is not a file, a name from `cuinference examples` or a family. "
            f"The families: {families.usage()}."
        )
    return [s if s.text else dataclasses.replace(s, code=repr(text)) for s in sources]


def _from_arm(arm: Arm) -> Source:
    if isinstance(arm, FiniteArm):
        source = from_support(Support.of(arm.outcomes, arm.probabilities), arm.name)
        return dataclasses.replace(source, ground_fraction=arm.ground_fraction)
    return Source(
        name=arm.name,
        draw=arm.sample,
        truth=arm.moments.ground_mean,
        code="the_same_data",
        value_range=arm.extremes[0],
        coupled=True,
        ground_fraction=arm.ground_fraction,
        covariance=covariance_of(arm.moments),
    )


def _from_table(given: Any) -> list[Source]:
    """Each arm's paired rows or, if it has none, its labels."""
    from cuinference.tables.read import read_table

    table = read_table(given)
    sources = []
    for arm in table.arms:
        if not arm.labelled.any():
            raise InputError(f"Arm {arm.name!r} has no ground score to resample. Leave it out.")
        paired = arm.labelled & arm.judged
        rows = np.c_[arm.ground, arm.coarse][paired] if paired.any() else arm.ground[arm.labelled]
        sources.append(_resampled(rows, arm.name))
    ratio = max(source.sd_ratio_bound or 0 for source in sources) or None
    shared: dict[str, Any] = {"value_range": (0.0, 1.0) if table.binary or table.in_unit else None}
    return [dataclasses.replace(source, sd_ratio_bound=ratio, **shared) for source in sources]


def _resampled(rows: Floats, name: str) -> Source:
    """The range of a user's scores is never taken from the scores, unless all are 0 or 1."""
    binary = np.isin(rows, (0, 1)).all()
    source = from_support(Support.of(rows), name)
    return dataclasses.replace(source, value_range=(0.0, 1.0) if binary else None)


def _check_range(source: Source, low: float, high: float) -> None:
    if source.support is not None:
        scores = source.support.outcomes[:, 0]
        least, greatest = scores.min(), scores.max()
    elif source.ground_law is not None:
        least, greatest = source.ground_law().support()
    else:
        least, greatest = source.value_range or (low, high)
    if least < low or greatest > high:
        raise InputError(
            f"{source.name} has scores from {least:g} to {greatest:g}, outside the value range "
            f"[{low:g}, {high:g}]. Widen the range, or choose a bounded distribution."
        )
