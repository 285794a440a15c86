"""An interval for the ground scores' mean, by any method."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from cuinference.arguments import choose, positive, probability, whole
from cuinference.cautions import Caution, announce, what_stands
from cuinference.display import Brief, Result, Summary
from cuinference.errors import InputError
from cuinference.intervals import premises, wording
from cuinference.intervals.methods import Method, MethodLike, find_method
from cuinference.intervals.sample import (
    ASSUMED_RANGE,
    Ends,
    Request,
    Sample,
    as_sample,
    resolve_range,
)
from cuinference.kinds import Alternative, Floats, Guarantee, Seed

# The shares of the miss probability that go to the low end and to the high end.
_SIDES = {"two-sided": (0.5, 0.5), "greater": (1.0, 0.0), "less": (0.0, 1.0)}
_SELECTED = Caution(
    "labels-not-random",
    "The labels do not look drawn at random: the judge scores the labelled rows unlike the rest. "
    "There is no guarantee. Pick the rows to label at random.",
)
_OUT_OF_ORDER = Caution(
    "rows-not-random",
    "The rows look sorted or drifting, and this method reads them in order, so there is no "
    "guarantee. Restore the order of arrival, or use the default method.",
)


@dataclass(frozen=True)
class Interval(Result):
    """An interval for a mean, with the guarantee it has.

    `extra_labels` estimates how many more labels would have given this width with no coarse
    scores. It is negative where they cost width, and None where they were not used. `warnings`
    each have a `kind` and a `text`. If one contradicts a premise, `guarantee` is "none". With
    `range_assumed`, the guarantee rests on a guess that no score can lie outside [0, 1].
    """

    estimate: float
    low: float
    high: float
    guarantee: Guarantee
    method: str
    confidence_level: float
    alternative: Alternative
    value_range: tuple[float, float]
    n_ground: int
    n_coarse_only: int
    extra_labels: float | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[Caution, ...] = ()
    range_assumed: bool = False

    def summary(self) -> Summary:
        worth = None if self.extra_labels is None else round(self.extra_labels)
        return Summary(
            wording.title("The mean", "{} interval", self),
            ["estimate", "low", "high", "labels", "coarse-only rows", "worth in extra labels"],
            [[self.estimate, self.low, self.high, self.n_ground, self.n_coarse_only, worth]],
            self.notes,
        )

    def summaries(self) -> list[Summary]:
        return [wording.worded(self.summary(), self.brief())]

    def brief(self) -> Brief:
        claim = f"The mean is {wording.extent(self.low, self.high, self.alternative)}"
        terms = wording.terms(self, self.n_coarse_only > 0, self.extra_labels is not None)
        return Brief(wording.answer(self, claim), terms=terms)


def mean_interval(
    ground: ArrayLike,
    coarse: ArrayLike | None = None,
    *,
    value_range: tuple[float, float] | None = None,
    method: MethodLike = "auto",
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    rng: Seed | None = 0,
    sd_ratio_bound: float | None = None,
    covariance: ArrayLike | None = None,
    items: ArrayLike | None = None,
) -> Interval:
    """An interval for the mean ground score, narrowed by the coarse scores.

    Rows must be independent draws from one distribution, and which of them are labelled must not
    depend on their scores.

    Args:
        ground: The expensive scores. NaN marks a coarse-only row.
        coarse: The cheap scores of the same rows. pandas columns are matched by their indexes.
        value_range: The least and greatest ground score possible. [0, 1] if all are 0 or 1.
        method: `auto` is `betting` if there are coarse-only rows, and otherwise `gaffke`. The
            others are `betting-anytime`, `hoeffding`, `bennett`, `empirical-bernstein`,
            `union-anytime` and `clt`.
        confidence_level: The least probability with which the interval covers the mean.
        alternative: "greater" gives a lower bound alone, and "less" an upper bound, as in SciPy.
        rng: Seeds the order in which `betting` reads the rows. Fix it before seeing the result.
        sd_ratio_bound: γ, which `union-anytime` needs when there are coarse scores.
        covariance: The true covariance matrix of (ground, coarse), which `bennett` needs.
        items: Row ids. `betting` then gives the same interval for any order of the rows.
    """
    chosen = find_method(method)
    sample = as_sample(ground, coarse, items)
    if not sample.n_ground:
        raise InputError("There is no ground score. An interval needs at least one label.")
    value_range, assumed = resolve_range(sample.ground, value_range, required=chosen.needs_range)
    request = make_request(
        value_range, confidence_level, alternative, rng, sd_ratio_bound, covariance
    )
    ends = chosen.ends(sample, request)
    ends = replace(ends, warnings=(*_suspicions(sample, chosen), *ends.warnings))
    announce(ends.warnings)
    return finish(ends, request, chosen, sample.n_ground, sample.n_coarse_only, assumed)


def interval_path(
    ground: ArrayLike,
    coarse: ArrayLike | None = None,
    *,
    value_range: tuple[float, float] | None = None,
    method: MethodLike = "betting-anytime",
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    rng: Seed | None = 0,
    sd_ratio_bound: float | None = None,
    covariance: ArrayLike | None = None,
) -> tuple[Floats, Floats]:
    """The low and high ends after every row. Only an anytime method covers at all rows at once.

    It is the whole range until the first label. `betting` starts afresh at each row, so its time
    grows with the square of the length.
    """
    chosen = find_method(method)
    sample = as_sample(ground, coarse)
    value_range, _ = resolve_range(sample.ground, value_range, required=chosen.needs_range)
    request = make_request(
        value_range, confidence_level, alternative, rng, sd_ratio_bound, covariance
    )
    announce(_suspicions(sample, chosen))
    if chosen.path:
        return request.clip(*chosen.path(sample, request))
    lows, highs = np.full((2, len(sample.ground)), [[-np.inf], [np.inf]])
    for row in np.flatnonzero(np.cumsum(~np.isnan(sample.ground))):
        ends = chosen.ends(Sample(sample.ground[: row + 1], sample.coarse[: row + 1]), request)
        lows[row], highs[row] = ends.low, ends.high
    return request.clip(lows, highs)


def make_request(
    value_range: tuple[float, float],
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    rng: Seed | None = 0,
    sd_ratio_bound: float | None = None,
    covariance: ArrayLike | None = None,
) -> Request:
    """Check the options of an interval, for a value range that is already resolved."""
    miss = 1 - probability("confidence_level", confidence_level)
    below, above = choose("alternative", alternative, _SIDES)
    if rng is None:
        rng = np.random.default_rng()
    elif not isinstance(rng, np.random.Generator | np.random.SeedSequence):
        rng = whole("rng", rng, least=0)
    if sd_ratio_bound is not None:
        sd_ratio_bound = positive("sd_ratio_bound", sd_ratio_bound)
    return Request(*value_range, below * miss, above * miss, rng, sd_ratio_bound, covariance)


def finish(
    ends: Ends,
    request: Request,
    method: Method,
    n_ground: int,
    n_coarse_only: int,
    range_assumed: bool,
) -> Interval:
    """A method's ends as a result."""
    ends = ends.inside(request)
    one_sided: Alternative = "greater" if request.miss_low else "less"
    guessed = [ASSUMED_RANGE] if range_assumed else []
    return Interval(
        estimate=ends.estimate,
        low=ends.low,
        high=ends.high,
        guarantee=what_stands(method.guarantee, ends.warnings),
        method=method.credited([ends]),
        confidence_level=round(1 - request.miss_low - request.miss_high, 15),
        alternative="two-sided" if request.miss_low and request.miss_high else one_sided,
        value_range=(request.low, request.high),
        n_ground=n_ground,
        n_coarse_only=n_coarse_only,
        extra_labels=ends.extra_labels,
        notes=(*map(str, ends.warnings), *guessed, *ends.notes),
        warnings=ends.warnings,
        range_assumed=range_assumed,
    )


def _suspicions(sample: Sample, method: Method) -> list[Caution]:
    found = []
    if premises.selection_p_value(sample.ground, sample.coarse) < premises.FALSE_ALARMS:
        found.append(_SELECTED)
    if method.reads_in_order and premises.out_of_order(sample.ground, sample.coarse):
        found.append(_OUT_OF_ORDER)
    return found
