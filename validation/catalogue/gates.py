"""The claims behind the gates and `--by`. In words: docs/proofs/decisions.md."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from scipy import stats

from cuinference.decisions.by_arm import arm_intervals
from cuinference.decisions.comparison import compare
from cuinference.decisions.gate import Gate, Limits, Quantity, Ruling, misses
from cuinference.decisions.study import open_study
from cuinference.intervals.sample import Ends
from cuinference.kinds import Floats
from cuinference.tables.scores import ArmScores, ScoreTable
from theory.proof import Claim, Outcome, enumeration, for_all
from theory.proof.claim import OURS
from theory.theorems import decisions as theorems

DELTA = 0.05
_LABELS = 16
_ASSUMED = [
    "That the code shares the rate and decides as stated is tested on runs, and not derived. That "
    "each bound keeps its share has only a written proof, which needs the following.",
    "Items are independent draws from one distribution, and ground scores lie in a known range.",
    "In a group, which items an arm has, and which are labelled, does not depend on the scores.",
    "The method for one mean has a finite-sample or an anytime guarantee.",
]


def _arm(name: str, ground: Floats) -> ArmScores:
    items = np.arange(len(ground)).astype(str).astype(object)
    return ArmScores(name, items, ground, np.full(len(ground), np.nan))


@cache
def _with_passes(count: int) -> Quantity:
    table = ScoreTable((_arm("", (np.arange(_LABELS) < count).astype(float)),), binary=True)
    options: dict[str, Any] = {"value_range": None, "rng": 0, "sd_ratio_bound": None}
    study = open_study(table, method="gaffke", confidence_level=1 - DELTA, **options)
    return Quantity(str(count), study, study.table.arms)


def _rulings(gate: type[Gate], limits: Limits, arms: int) -> dict[tuple[int, ...], Ruling]:
    """For every count of passes in each arm. An arm's bounds depend only on its own count."""
    own = gate([_with_passes(0)] * arms, limits, 1 - DELTA)
    bounds = [own.bounds(_with_passes(count)) for count in range(_LABELS + 1)]
    counts = product(range(_LABELS + 1), repeat=arms)
    return {case: own.rule([bounds[count] for count in case]) for case in counts}


@enumeration(
    "Three arms of 16 pass-or-fail labels, with each limit and with both: the exact chances of a "
    "wrong pass, a wrong fail and a wrongly judged arm, for means on, near and far from the limits."
)
def _exact_error_rates(gate: type[Gate]) -> Outcome:
    every = Limits(above=0.45), Limits(below=0.55), Limits(0.2, 0.8)
    found = {limits: list(_rulings(gate, limits, 3).values()) for limits in every}

    def holds(case: tuple[Limits, tuple[float, ...]]) -> bool:
        limits, means = case
        laws = (stats.binom.pmf(range(_LABELS + 1), _LABELS, mean) for mean in means)
        chances, rulings = np.einsum("i,j,k", *laws).ravel(), found[limits]
        within = [bool(limits.cleared(mean, mean)) for mean in means]
        errors = ["fail" if own else "pass" for own in within]
        wrong = [r.verdict == ("fail" if all(within) else "pass") for r in rulings]
        rows = [r.verdict != "pass" and any(map(str.__eq__, r.verdicts, errors)) for r in rulings]
        return bool(max(chances @ wrong, chances @ rows) <= DELTA)

    def cases() -> Iterator[tuple[Limits, tuple[float, ...]]]:
        for limits in every:
            safe = 0.5 if len(limits.given) == 2 else float(limits.above > 0)
            for mean in (x + shift for x in limits.given for shift in (-1e-9, 0, 1e-9)):
                yield from ((limits, (mean, other, other)) for other in (mean, safe))

    return for_all(cases(), holds)


def _looks(gate: type[Gate], rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """Each requirement's bounds as margins, at eight looks."""
    for limits, arms in (Limits(above=0.4), 3), (Limits(below=0.6), 1), (Limits(0.15, 0.85), 2):
        counts = [[8] * arms, [0] * arms, [_LABELS] * arms, *rng.integers(17, size=(5, arms))]
        gates = [gate([_with_passes(int(c)) for c in own], limits, 1 - DELTA) for own in counts]
        found = [[own.bounds(quantity) for quantity in own.quantities] for own in gates]
        verdicts = [own.rule(bounds).verdict for own, bounds in zip(gates, found, strict=True)]
        alone, joint = (
            np.transpose(
                [[m for both in look for m in _margins(both[i], limits)] for look in found]
            )
            for i in (0, 1)
        )
        epsilon, eta = misses(limits, arms, 1 - DELTA)
        yield {
            "n": arms * len(limits.given),
            "delta": DELTA,
            "epsilon": epsilon,
            "eta": eta,
            "l": alone[0],
            "L": joint[0],
            "U": joint[1],
            "passes": [verdict == "pass" for verdict in verdicts],
            "fails": [verdict == "fail" for verdict in verdicts],
        }


def _margins(ends: Ends, limits: Limits) -> list[tuple[float, float]]:
    above = ends.low - limits.above, ends.high - limits.above
    below = limits.below - ends.high, limits.below - ends.low
    return [margin for margin in (above, below) if math.isfinite(margin[0])]


class _FailsAtTheWholeRate(Gate):
    def bounds(self, quantity: Quantity, seed: int | None = None) -> tuple[Ends, Ends]:
        return (super().bounds(quantity, seed)[0],) * 2


class _PassesAtTwiceTheRate(Gate):
    def bounds(self, quantity: Quantity, seed: int | None = None) -> tuple[Ends, Ends]:
        return quantity.ends(2 * DELTA), super().bounds(quantity, seed)[1]


class _OnePassIsEnough(Gate):
    def rule(self, found: Any) -> Ruling:
        ruling = super().rule(found)
        return replace(ruling, verdict="pass") if "pass" in ruling.verdicts else ruling


GATE = Claim(
    id="decisions-gate",
    paper=OURS,
    title="Gates",
    statement=r"A gate passes with probability at most $\delta$ if any requirement is unmet, with "
    r"no union bound, and fails with probability at most $\delta$ if none is broken. Its wider "
    r"bounds judge every requirement rightly at once with probability at least $1 - \delta$.",
    assumptions=_ASSUMED,
    uses=["betting-fixed", "gaffke"],
    implemented_by=["cuinference.decisions.gate.Gate", "cuinference.decisions.gate.misses"],
    parts={"gate": Gate, "passing": "delta", "failing": "delta"},
    derivation=theorems.gate,
    runs=_looks,
    checks=[_exact_error_rates],
    faults={
        "a fail has no union bound": {"gate": _FailsAtTheWholeRate},
        "a pass has twice the error rate": {"gate": _PassesAtTwiceTheRate},
        "one arm that passes is enough": {"gate": _OnePassIsEnough},
        "a wrong pass is half as likely": {"passing": "delta/2"},
    },
)


def _rates(find: Callable[..., Any], arms: int, groups: int) -> list[float]:
    """The error rate of each Hoeffding interval, read back from its width."""
    names = np.array([str(item % groups) for item in range(900)], dtype=object)
    columns = (replace(_arm(str(arm), np.full(900, 0.5)), groups=names) for arm in range(arms))
    result = find(ScoreTable(tuple(columns), binary=True), method="hoeffding")
    if hasattr(result, "groups"):
        pairs = (pair for own in result.groups.values() for pair in own.pairs)
        return [2 * math.exp(-pair.n_ground * pair.high**2 / 2) for pair in pairs]
    return [2 * math.exp(-2 * arm.n_ground * (arm.high - 0.5) ** 2) for arm in result.arms]


def _shares(intervals: Callable[..., Any], compare: Callable[..., Any]) -> Iterator[dict[str, Any]]:
    for find, arms, groups in product((intervals, compare), (2, 3), (1, 2, 7)):
        rates = _rates(find, arms, groups)
        yield {"G": len(rates), "delta": DELTA, "epsilon": rates}


def _each_group_alone(find: Callable[..., Any]) -> Callable[..., Any]:
    def broken(table: ScoreTable, **options: Any) -> Any:
        groups = len(set(np.ravel(table.arms[0].groups)))  # type: ignore[arg-type]
        return find(table, confidence_level=1 - DELTA * groups, **options)

    return broken


BY_GROUP = Claim(
    id="decisions-by-group",
    paper=OURS,
    title="All groups at once",
    statement="If each interval keeps its share of the error rate, then those of all arms or "
    r"pairs, in all groups, cover at once with probability at least $1 - \delta$.",
    assumptions=[*_ASSUMED, "For a comparison, an item is in the same group in every arm."],
    uses=["betting-fixed", "gaffke"],
    implemented_by=[
        "cuinference.decisions.groups.split",
        "cuinference.decisions.by_group.rank_by_group",
    ],
    parts={"intervals": arm_intervals, "compare": compare, "failure": "delta"},
    derivation=theorems.by_group,
    runs=_shares,
    faults={
        "each group's intervals have the whole rate": {
            "intervals": _each_group_alone(arm_intervals)
        },
        "each group's comparison has the whole rate": {"compare": _each_group_alone(compare)},
        "the error rate halved": {"failure": "delta/2"},
    },
)

CLAIMS = (GATE, BY_GROUP)
