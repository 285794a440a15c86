"""The claims behind `compare` and `order`. In words: docs/proofs/decisions.md."""

import contextvars
import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, permutations, product
from typing import Any

import numpy as np

from cuinference.decisions import comparison, verdict
from cuinference.decisions.comparison import Comparison
from cuinference.decisions.order import checkpoints
from cuinference.decisions.pairs import Pairing, pair_arms
from cuinference.decisions.study import open_study
from cuinference.decisions.verdict import OTHER_SEEDS
from cuinference.errors import PremiseWarning
from cuinference.kinds import Booleans, Floats
from cuinference.tables.scores import ArmScores, ScoreTable
from theory.proof import Claim, Effort, Outcome, enumeration, for_all, monte_carlo, search
from theory.proof.claim import OURS
from theory.theorems import decisions as theorems
from validation.catalogue.rates import rate_at_most
from validation.catalogue.records import from_zero

Compare = Callable[..., Comparison]
DELTA = 0.05
_IID = "Items are independent draws from one distribution, and ground scores lie in a known range."
_FINITE = "The method for one mean has a finite-sample guarantee."
_NOT_DERIVED = (
    "That the code shares the rate and reports its intervals as stated is tested on runs, and not "
    "derived. That each interval keeps its share has only a written proof, which needs the "
    "following."
)


def _table(ground: Floats, coarse: Floats, labelled: Booleans) -> ScoreTable:
    """Each argument has a row for each arm."""
    items = np.array([str(item) for item in range(ground.shape[1])], dtype=object)
    rows = enumerate(zip(np.where(labelled, ground, np.nan), coarse, strict=True))
    return ScoreTable(tuple(ArmScores(f"arm {k}", items, *row) for k, row in rows), binary=True)


def _equal_arms(rng: np.random.Generator, arms: int, items: int) -> tuple[Floats, Floats]:
    """Every mean is 0.7, and the judge favours the first arm by 0.3."""
    ground = (rng.random((arms, items)) < 0.7).astype(float)
    coarse = ground + rng.normal(0, 0.3, ground.shape)
    coarse[0] += 0.3
    return ground, coarse


def _covers_zero(result: Comparison) -> bool:
    return all(pair.low <= 0 <= pair.high for pair in result.pairs)


def _spent(result: Comparison) -> float:
    """The error rate behind Hoeffding intervals, read back from their widths.

    Unpaired arms must have equally many labels. Then a difference's half-width h gives the
    same expression for one paired interval (range 2) as for each of its two arms (radius h/2).
    """
    rates = {
        subject: 2 * math.exp(-pair.n_ground * pair.high**2 / 2)
        for pair in result.pairs
        if pair.n_ground
        for subject in ([(pair.a, pair.b)] if pair.paired else [pair.a, pair.b])
    }
    return sum(rates.values())


def _pairing(table: ScoreTable, **options: Any) -> Pairing:
    settings = {"value_range": None, "rng": 0, "sd_ratio_bound": None, **options}
    return pair_arms(open_study(table, method="hoeffding", confidence_level=1 - DELTA, **settings))


def _design(pairing: Pairing) -> dict[str, Any]:
    """Which intervals the shipped code asks for, and at which error rates."""
    names = [arm.name for arm in pairing.study.table.arms]
    rates = {key: s.request.miss_low + s.request.miss_high for key, s in pairing.subjects.items()}
    return {
        "K": len(names),
        "m": len(pairing.pairs),
        "delta": DELTA,
        "a": [names.index(a) + 1 for a, _ in pairing.pairs],
        "b": [names.index(b) + 1 for _, b in pairing.pairs],
        "paired": [pair in rates for pair in pairing.pairs],
        "alone": [(name,) in rates for name in names],
        "epsilon_D": [rates.get(pair, 0) for pair in pairing.pairs],
        "epsilon": [rates.get((name,), 0) for name in names],
    }


def _subjects(pairing: Pairing) -> dict[str, list[tuple[str, ...]]]:
    """The pairs and the arms, by the ending of their symbols."""
    return {"_D": [*pairing.pairs], "": [(arm.name,) for arm in pairing.study.table.arms]}


def _ends(pairing: Pairing, names: tuple[str, ...]) -> tuple[float, float]:
    ends = pairing.ends(names) if names in pairing.subjects else None
    return (ends.low, ends.high) if ends else (math.nan, math.nan)


def _reported(result: Comparison, pairing: Pairing) -> Floats:
    """The low ends and the high ends, in the order of the pairs."""
    found = {(d.a, d.b): d for pair in result.pairs for d in (pair, pair.reversed())}
    return np.array([(found[pair].low, found[pair].high) for pair in pairing.pairs]).T


def _comparisons(compare: Compare, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """Arms that are labelled on the same items are paired, and the others are not."""
    for thirds in (0, 0, 0), (0, 0, 1), (0, 1, 1, 2):
        labelled = np.arange(300) % 3 == np.array(thirds)[:, None]
        table = _table(*_equal_arms(rng, *labelled.shape), labelled)
        pairing = _pairing(table)
        record = _design(pairing)
        for mark, subjects in _subjects(pairing).items():
            ends = np.array([_ends(pairing, names) for names in subjects])
            record[f"l{mark}"], record[f"h{mark}"] = ends.T
        record["L"], record["U"] = _reported(compare(table, method="hoeffding"), pairing)
        yield record


@enumeration("The widths show $\\delta$ spent in all, for every split of up to five arms in two.")
def _spends_delta(compare: Compare) -> Outcome:
    def holds(halves: tuple[int, ...]) -> bool:
        labelled = np.arange(200) % 2 == np.array(halves)[:, None]
        table = _table(np.full(labelled.shape, 0.5), np.full(labelled.shape, np.nan), labelled)
        return math.isclose(_spent(compare(table, method="hoeffding")), DELTA, rel_tol=1e-6)

    return for_all((h for arms in range(2, 6) for h in product((0, 1), repeat=arms)), holds)


@monte_carlo("Six equal arms, one favoured by the judge, with 300 labels among 900 items.")
def _equal_arms_tie(compare: Compare, rng: np.random.Generator, effort: Effort) -> Outcome:
    runs, labelled = effort(200, least=20), np.arange(900) % 3 == 0
    tables = (_table(*_equal_arms(rng, 6, 900), labelled) for _ in range(runs))
    return rate_at_most(sum(not _covers_zero(compare(table)) for table in tables), runs, DELTA)


def _quiet(table: ScoreTable, **options: Any) -> Comparison:
    """With no warning, and no time spent on whether another seed would change the verdict."""
    context = contextvars.copy_context()
    context.run(OTHER_SEEDS.set, 0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PremiseWarning)
        result: Comparison = context.run(lambda: comparison.compare(table, **options))
    return result


def _without_multiplicity(table: ScoreTable, **options: Any) -> Comparison:
    pairs = math.comb(len(table.arms), 2)
    return _quiet(table, confidence_level=1 - DELTA * pairs, **options)


def _judge_as_truth(table: ScoreTable, **options: Any) -> Comparison:
    filled = [np.where(a.labelled, a.ground, np.clip(a.coarse, 0, 1)) for a in table.arms]
    ground = np.array(filled)
    return _quiet(_table(ground, np.full_like(ground, np.nan), ~np.isnan(ground)), **options)


SIMULTANEOUS = Claim(
    id="decisions-simultaneous",
    paper=OURS,
    title="Simultaneous differences",
    statement="If each interval for one mean keeps its share of the error rate, then those for all "
    r"pairs of arms cover at once with probability at least $1 - \delta$, however they depend on "
    "each other.",
    assumptions=[
        _NOT_DERIVED,
        _IID,
        "Which items an arm has, and which are labelled, does not depend on the scores.",
        _FINITE,
    ],
    uses=["betting-fixed", "gaffke"],
    implemented_by=["cuinference.decisions.pairs.pair_arms"],
    parts={"compare": _quiet, "failure": "delta"},
    derivation=theorems.simultaneous,
    runs=_comparisons,
    checks=[_spends_delta, _equal_arms_tie],
    faults={
        "every pair gets the whole error rate": {"compare": _without_multiplicity},
        "the judge's scores stand in for missing labels": {"compare": _judge_as_truth},
        "the error rate halved": {"failure": "delta/2"},
    },
)


def _covering_ends(rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """Small whole numbers, so that means tie and ends fall on 0."""
    for _ in range(20):
        means = rng.integers(3, size=4)
        lows = means[:, None] - means - rng.integers(2, size=(4, 4))
        yield {"K": 4, "b": range(1, 5), "mu": means, "L": lows, "U": -lows.T}


@enumeration("Three arms with means in $\\{0,1,2\\}$, and every set of covering ends within 1.")
def _keeps_the_best(unbeaten: Callable[..., Any], shortfall: Callable[..., float]) -> Outcome:
    names = "abc"
    pairs = list(permutations(names, 2))

    def holds(case: tuple[tuple[int, ...], tuple[int, ...]]) -> bool:
        means = dict(zip(names, case[0], strict=True))
        leads = {(a, b): means[a] - means[b] - s for (a, b), s in zip(pairs, case[1], strict=True)}
        gaps = {name: max(means.values()) - mean for name, mean in means.items()}
        kept = all(gap or name in unbeaten(names, leads) for name, gap in gaps.items())
        return kept and all(gap <= shortfall(name, names, leads) for name, gap in gaps.items())

    return for_all(product(product(range(3), repeat=3), product((0, 1), repeat=6)), holds)


MAY_BE_BEST = Claim(
    id="decisions-may-be-best",
    paper=OURS,
    title="Arms that may be best",
    statement="Whenever all the intervals cover, every best arm is kept, and no arm trails the "
    "best by more than is reported.",
    uses=[SIMULTANEOUS.id],
    implemented_by=[
        "cuinference.decisions.verdict.unbeaten",
        "cuinference.decisions.verdict.shortfall",
    ],
    parts={"unbeaten": verdict.unbeaten, "shortfall": verdict.shortfall, "test": "L[a,b] <= 0"},
    derivation=theorems.may_be_best,
    runs=_covering_ends,
    checks=[_keeps_the_best],
    faults={
        "only ends below 0 keep an arm": {"test": "L[a,b] < 0"},
        "a tie rules an arm out": {
            "unbeaten": lambda names, leads: verdict.unbeaten(
                names, {pair: lead + 1e-9 for pair, lead in leads.items()}
            )
        },
        "the shortfall uses the wrong end": {
            "shortfall": lambda name, names, leads: max(
                0, *(leads[other, name] for other in names if other != name)
            )
        },
    },
)


def _look(
    compare: Compare, scores: tuple[Floats, Floats], labelled: Booleans, **options: Any
) -> Comparison:
    return compare(_table(*scores, labelled), order=range(labelled.shape[-1]), **options)


def _readings(compare: Compare, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """Arms at uneven depths, with labels that skip ahead. The last has items of its own."""
    size, arms = 40, 3
    rows, scores = np.arange(size), _equal_arms(rng, arms, size)
    points, order = (0, *checkpoints(size)), [*map(str, range(2 * size))]

    def table(labelled: Booleans) -> ScoreTable:
        *shared, last = _table(*scores, labelled).arms
        own = replace(last, items=np.array(order[size:], dtype=object))
        return ScoreTable((*shared, own), binary=True)

    # Before the first checkpoint one label is hidden, since a table with none is refused.
    tidy = [_pairing(table(rows < max(point, 1)), order=order) for point in points]
    depths = rng.integers(1, size + 1, (8, arms))
    ahead = (rows > depths[..., None]) & (scores[0] > 0)
    looks = map(table, (rows < depths[..., None]) | ahead)
    reported = [_reported(compare(t, method="hoeffding", order=order), tidy[0]) for t in looks]
    record = _design(tidy[0]) | {"mu": [0.7] * arms}
    record["L"], record["U"] = np.stack(reported, axis=-1)
    record["c"] = reached = np.searchsorted(points, depths.T, side="right") - 1
    record["c_D"] = [np.minimum(*reached[[a, b]]) for a, b in combinations(range(arms), 2)]
    for mark, subjects in _subjects(tidy[0]).items():
        ends = np.array([[_ends(pairing, names) for pairing in tidy] for names in subjects])
        record[f"J{mark}"] = [len(points) - 1] * len(subjects)
        record[f"l{mark}"], record[f"h{mark}"] = map(from_zero, np.moveaxis(ends, -1, 0))
    yield record


@enumeration("All the distinct intervals that a pool can show spend $\\delta$ between them.")
def _looks_spend_delta(compare: Compare) -> Outcome:
    def holds(size: int) -> bool:
        scores = np.full((2, size), 0.5), np.full((2, size), np.nan)
        looks = (np.arange(size) < depth for depth in range(1, size + 1))
        results = (_look(compare, scores, look, method="hoeffding") for look in looks)
        spent = sum({result.pairs[0].n_ground: _spent(result) for result in results}.values())
        return math.isclose(spent, DELTA, rel_tol=1e-6)

    return for_all((20, 21, 64, 130), holds)


@search("Labels beyond a gap, or in one arm of a pair alone, never move that pair's interval.")
def _only_the_prefix_counts(compare: Compare, rng: np.random.Generator, effort: Effort) -> Outcome:
    rows = np.arange(300)

    def holds(depths: Any) -> bool:
        scores = _equal_arms(rng, 3, len(rows))
        ahead = (rows > depths[:, None]) & (rng.random((3, len(rows))) < scores[0] / 2)
        hasty = _look(compare, scores, (rows < depths[:, None]) | ahead).pairs
        for a, b in combinations(range(3), 2):
            tidy = _look(compare, scores, rows < min(depths[a], depths[b])).pairs
            ends = [
                (p.low, p.high) if p.a < p.b else (-p.high, -p.low)
                for p in (*hasty, *tidy)
                if {p.a, p.b} == {f"arm {a}", f"arm {b}"}
            ]
            if ends[0] != ends[1]:
                return False
        return True

    return for_all(rng.integers(1, len(rows), (effort(60, least=5), 3)), holds)


@monte_carlo("Two equal arms, read every 40 items, while labels that favour one skip ahead.")
def _peeking_finds_no_winner(compare: Compare, rng: np.random.Generator, effort: Effort) -> Outcome:
    runs, rows, hits = effort(200, least=10), np.arange(400), 0
    for _ in range(runs):
        scores = _equal_arms(rng, 2, len(rows))
        looks = ((rows < depth) | (scores[0][0] > scores[0][1]) for depth in range(40, 401, 40))
        hits += all(_covers_zero(_look(compare, scores, look)) for look in looks)
    return rate_at_most(runs - hits, runs, DELTA)


def _looks_are_free(table: ScoreTable, **options: Any) -> Comparison:
    looks = len(checkpoints(len(table.arms[0].ground)))
    return _quiet(table, confidence_level=1 - DELTA * looks, **options)


FIXED_POOL = Claim(
    id="decisions-fixed-pool",
    paper=OURS,
    title="Looking while labelling",
    statement="If the interval at each checkpoint keeps its share of the error rate, then with "
    r"probability at least $1 - \delta$ every reported interval covers at every reading of the "
    "pool, whichever checkpoints have been reached by then and for whatever reason.",
    assumptions=[
        _NOT_DERIVED,
        _IID,
        "The order, and which items an arm has, do not depend on the scores.",
        "The pool, the order, the options and the scores already entered do not change.",
        _FINITE,
    ],
    uses=[SIMULTANEOUS.id],
    implemented_by=[
        "cuinference.decisions.order.at_checkpoint",
        "cuinference.decisions.study.Study.ends",
    ],
    parts={"compare": _quiet, "paid": "epsilon_D[j]/J_D[j]"},
    derivation=theorems.fixed_pool,
    runs=_readings,
    checks=[_looks_spend_delta, _only_the_prefix_counts, _peeking_finds_no_winner],
    faults={
        "each checkpoint has a pair's whole share": {"paid": "epsilon_D[j]"},
        "the checkpoints are not paid for": {"compare": _looks_are_free},
        "every label is used at once": {"compare": lambda t, order, **rest: _quiet(t, **rest)},
    },
)


CLAIMS = (SIMULTANEOUS, MAY_BE_BEST, FIXED_POOL)
