"""A table with the method and the way of looking at it. Proofs: docs/proofs/decisions.md."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cuinference.arguments import finite, whole
from cuinference.decisions import order as ordering
from cuinference.errors import InputError
from cuinference.intervals.mean import make_request
from cuinference.intervals.methods import Method, MethodLike, find_method
from cuinference.intervals.sample import Ends, Request, Sample
from cuinference.kinds import Alternative, Guarantee, Integers
from cuinference.tables.read import TableSource, read_table
from cuinference.tables.scores import ArmScores, ScoreTable


@dataclass(frozen=True)
class Study:
    """`codes` number the items across arms.

    With `pool`, each arm's rows are in labelling order, and `places` has each code's place in it.
    """

    table: ScoreTable
    codes: list[Integers] | None
    method: Method
    request: Request
    places: Integers | None
    range_assumed: bool

    @property
    def pool(self) -> bool:
        return self.places is not None

    @property
    def growing(self) -> bool:
        """Whether the guarantee is for a file that gains rows."""
        return self.method.guarantee == "anytime" and not self.pool

    @property
    def guarantee(self) -> Guarantee:
        """What holds if the premises do."""
        own = self.method.guarantee
        return "anytime" if self.pool and own == "finite-sample" else own

    @property
    def counted_arms(self) -> list[ArmScores]:
        return [self.counted(arm) for arm in self.table.arms]

    def counted(self, scores: ArmScores) -> ArmScores:
        """The scores without the labels that this look may not use."""
        return ordering.at_checkpoint(scores) if self.pool else scores

    def shared(self, share: float, *, difference: bool = False) -> Request:
        """The request for one arm, or one difference, that gets a share of the error rate."""
        request, span = self.request, self.request.high - self.request.low
        request = replace(request, low=-span, high=span) if difference else request
        return _with_share(request, share)

    def ends(self, scores: ArmScores, request: Request) -> Ends:
        """The interval that this look gives. With no label to use, it is the whole range."""
        if self.pool:
            request = at_one_checkpoint(request, len(scores.ground))
        scores = self.counted(scores).scored()
        if not scores.labelled.any():
            return Ends(math.nan, request.low, request.high)
        sample = Sample(scores.ground, scores.coarse, scores.items)
        return self.method.ends(sample, request).inside(request)


def open_study(
    table: TableSource,
    *,
    value_range: tuple[float, float] | None,
    method: MethodLike,
    confidence_level: float,
    rng: int,
    sd_ratio_bound: float | None,
    alternative: Alternative = "two-sided",
    anytime: bool = False,
    order: "ordering.OrderSource | None" = None,
    by: str | None = None,
) -> Study:
    """Read the table, and check every option once."""
    pool, codes, places = anytime or order is not None, None, None
    chosen, seed = method_run(method, pool=pool), whole("rng", rng, least=0)
    request = make_request((0, 1), confidence_level, alternative, seed, sd_ratio_bound)
    scores = read_table(table, by=by)
    if by is not None and scores.arms[0].groups is None:
        raise InputError(f"{scores.name} was read with no groups. Give by={by!r} to read_table.")
    if not any(arm.labelled.any() for arm in scores.arms):
        raise InputError(
            f"{scores.name} has no ground score, and the judge's scores alone guarantee nothing. "
            "`cuinference order` says which items to label."
        )
    if value_range is None and not scores.binary and not chosen.needs_range:
        low, high = -math.inf, math.inf
    else:
        low, high = scores.ground_range(value_range)
        scores = scores.inside((low, high))
    if pool or scores.arms[0].items is not None:
        items, codes = ordering.item_codes(scores)
        if pool:
            places = ordering.positions(items, order, seed)
            scores, codes = _in_order(scores, codes, places)
        elif chosen.guarantee == "anytime":
            scores = replace(scores, arms=tuple(map(_steadily_judged, scores.arms)))
            ordered, _ = _in_order(scores, codes, ordering.positions(items, None, seed))
            if any(map(_follows_the_order, ordered.arms)):
                raise InputError(
                    f"These labels were filled in along the labelling order, and {chosen.name} is "
                    "for files that only gain rows. Use --anytime or --order in place of --method."
                )
        else:
            scores = replace(scores, arms=tuple(map(_judged_beside_labels, scores.arms)))
    request = replace(request, low=low, high=high)
    return Study(scores, codes, chosen, request, places, value_range is None and scores.binary)


def checked_tolerance(tolerance: float, study: Study) -> float:
    if finite("tolerance", tolerance) < 0:
        raise InputError(f"tolerance must be 0 or more, not {tolerance:g}.")
    check_margin("tolerance", tolerance, study.request.high - study.request.low, study.request)
    return float(tolerance)


def check_margin(name: str, margin: float, limit: float, request: Request) -> None:
    """Refuse a margin so wide that it holds with no data. It is usually a percentage."""
    if margin >= limit:
        scaled = margin / 100 * (request.high - request.low)
        hint = f" For {margin:g}% of the range, write {scaled:g}." * (scaled < limit)
        raise InputError(
            f"A {name} of {margin:g} is met with no labels at all, since scores run from "
            f"{request.low:g} to {request.high:g}. Give one below {limit:g}, in the units of the "
            f"ground score.{hint}"
        )


def method_run(method: MethodLike, *, pool: bool) -> Method:
    """The method to run on a table. A pool's checkpoints pay for looking again, so it need not."""
    chosen = find_method(method)
    if chosen.needs_covariance:
        raise InputError(
            f"{chosen.name} needs the true covariance, which a table does not give. "
            "Choose another method."
        )
    return (chosen.for_one_look or chosen) if pool else chosen


def _steadily_judged(arm: ArmScores) -> ArmScores:
    return arm if arm.steady is None else replace(arm, coarse=arm.steady)


def _judged_beside_labels(arm: ArmScores) -> ArmScores:
    """For one look alone, since a label that came later would change its item's coarse score."""
    return arm if arm.beside is None else replace(arm, coarse=arm.beside)


def _in_order(
    table: ScoreTable, codes: list[Integers], places: Integers
) -> tuple[ScoreTable, list[Integers]]:
    rows = [np.argsort(places[code]) for code in codes]
    arms = tuple(arm.take(row) for arm, row in zip(table.arms, rows, strict=True))
    return replace(table, arms=arms), [code[row] for code, row in zip(codes, rows, strict=True)]


def at_one_checkpoint(request: Request, pool_size: int) -> Request:
    return _with_share(request, 1 / len(ordering.checkpoints(pool_size)))


def _with_share(request: Request, share: float) -> Request:
    return replace(request, miss_low=request.miss_low * share, miss_high=request.miss_high * share)


def _follows_the_order(arm: ArmScores) -> bool:
    """Whether labels put at random would hardly ever fill so much of the top of the order."""
    steps = np.arange(ordering.labelled_depth(arm))
    return bool(np.prod((arm.labelled.sum() - steps) / (len(arm.ground) - steps)) < 1e-9)
