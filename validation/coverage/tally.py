"""What is kept of any number of runs, in a fixed amount of memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import betainc

from cuinference.kinds import Booleans, Floats, Integers, Numbers
from validation.verdicts import BAR_LEVEL

KEPT_INTERVALS = 200
# Factors by which an interval's two arms might be scaled about its centre.
_STEP = 0.002
_SCALES = np.arange(2501) * _STEP
_MILESTONES = np.outer(10 ** np.arange(8), [1, 1.5, 2, 3, 4, 5, 7]).astype(np.int64).ravel()


@dataclass
class Answers:
    """Ends and estimates by (run, column), NaN where none was given, and what was raised.

    The columns are the looks along a path, or the several intervals of one run.
    """

    low: Floats
    high: Floats
    estimate: Floats
    errors: dict[int, str] = field(default_factory=dict)
    warning: str | None = None


@dataclass(frozen=True)
class Trouble:
    """One example of each kind of failure, and the first warning."""

    kinds: dict[str, str] = field(default_factory=dict)
    warning: str | None = None

    def __add__(self, other: "Trouble") -> "Trouble":
        return Trouble(other.kinds | self.kinds, self.warning or other.warning)

    def notes(self, rule: str = "Failures count as misses") -> Iterator[str]:
        if self.kinds:
            yield f"{rule}: {'; '.join(kind.rstrip('.') for kind in self.kinds.values())}."
        if self.warning:
            yield f"It warned, which is not counted against it. The first: {self.warning:.200}"


@dataclass
class Tally:
    """Sums of weights: 1 for a simulated run, and its probability for an enumerated sample.

    `truths` holds the least and the greatest, and `examples` rows of (low, high, truth). If a run
    gives several intervals, this counts them all at once, and `parts` each on its own.
    """

    runs: int
    failures: int
    sums: Counter[str]
    needed_scales: Floats
    milestones: list[int]
    missed_by: Floats
    truths: tuple[float, float]
    examples: Floats
    trouble: Trouble
    parts: dict[str, "Tally"] = field(default_factory=dict)

    def __add__(self, other: "Tally") -> "Tally":
        sums = self.sums.copy()
        sums.update(other.sums)
        return Tally(
            self.runs + other.runs,
            self.failures + other.failures,
            sums,
            self.needed_scales + other.needed_scales,
            self.milestones,
            self.missed_by + other.missed_by,
            _extremes([*self.truths, *other.truths]),
            np.concatenate([self.examples, other.examples])[:KEPT_INTERVALS],
            self.trouble + other.trouble,
            {name: part + other.parts[name] for name, part in self.parts.items()},
        )

    @property
    def truth(self) -> float:
        """NaN, unless it is one number."""
        return self.truths[0] if self.truths[0] == self.truths[1] else np.nan

    def rate(self, name: str) -> float:
        return self.sums[name] / self.sums["all"]

    def mean(self, name: str) -> tuple[float, float]:
        """The mean over the runs that gave an interval, and its standard error."""
        count = self.sums["answered"]
        if not count or self.parts or (name == "error" and self.sums["uncentred"]):
            return np.nan, np.nan
        mean = self.sums[name] / count
        spread = self.sums[f"{name} squared"] / count - mean * mean
        return mean, float(np.sqrt(max(spread, 0) / (count - 1))) if count > 1 else np.nan

    def spare_width(
        self, nominal: float, *, exact: bool, looks: int = 1
    ) -> tuple[float, float, float]:
        """How much narrower the intervals could have been, with an order-statistic error bar."""
        total = self.sums["all"]
        if self.sums["uncentred"]:
            return np.nan, np.nan, np.nan
        covered = np.cumsum(self.needed_scales)[:-1]

        def at_first(enough: Booleans) -> float:
            return round(1 - float(_SCALES[enough.argmax()]), 3) if enough.any() else -np.inf

        spare = at_first(covered >= nominal * total * (1 - 1e-12))
        if exact:
            return spare, spare, spare
        tail = (1 - BAR_LEVEL) / looks / 2
        surely = betainc(covered, total - covered + 1, nominal) <= tail
        perhaps = betainc(total - covered, covered + 1, 1 - nominal) > tail
        return spare, at_first(surely & (covered > 0)), at_first(perhaps | (covered == total))


@np.errstate(all="ignore")
def count(
    answers: Answers,
    truth: Numbers,
    *,
    scale: float = 0.0,
    looks: Integers | None = None,
    weights: Floats | None = None,
) -> Tally:
    """A run misses if any column fails or excludes its truth, and is classed by the first.

    `scale` is the size of the scores, where known, and `looks` the sample size at each column.
    """
    low, high = answers.low, answers.high
    runs = np.arange(len(low))
    weight = np.ones(len(low)) if weights is None else weights
    allowance, truths = rounding_allowance(truth, scale), np.broadcast_to(truth, low.shape)

    broken = ~(low <= high)
    too_high, too_low = low > truth + allowance, high < truth - allowance
    wrong = broken | too_high | too_low
    first = wrong.argmax(axis=1)
    missed, failed = wrong[runs, first], broken[runs, first]

    centre = np.where(np.isnan(answers.estimate), (low + high) / 2, answers.estimate)
    arm = np.where(truth > centre, high - centre, centre - low)
    distance = np.abs(truth - centre) - allowance
    needed = np.where(distance <= 0, 0, distance / np.maximum(arm, 0))
    # An estimate outside its interval, or an endless arm, must not change hit into miss or back.
    needed = np.where(wrong, np.fmax(needed, 1 + _STEP), np.fmin(needed, 1))
    needed = np.where(broken, np.inf, needed).max(axis=1)
    scale_bin = np.minimum(np.ceil(needed / _STEP), len(_SCALES)).astype(np.int64)

    answered = ~broken[:, -1] & (weight > 0)
    width = (high[:, -1] - low[:, -1])[answered]
    error = (centre[:, -1] - truths[:, -1])[answered]
    kept = weight[answered]
    sums = {
        "all": weight.sum(),
        "missed": weight[missed].sum(),
        "too high": weight[too_high[runs, first] & ~failed].sum(),
        "too low": weight[too_low[runs, first] & ~failed].sum(),
        "failed": weight[failed].sum(),
        "returned": (~broken).sum(),
        "answered": kept.sum(),
        "uncentred": kept[~np.isfinite(error)].sum(),
        "by midpoint": kept[np.isnan(answers.estimate[:, -1])[answered]].sum(),
        "width": (kept * width).sum(),
        "width squared": (kept * width * width).sum(),
        "error": (kept * error).sum(),
        "error squared": (kept * error * error).sum(),
    }
    marks, missed_by = [], np.empty(0)
    if looks is not None:
        between = _MILESTONES[(looks[0] < _MILESTONES) & (looks[-1] > _MILESTONES)]
        marks = sorted({int(looks[0]), *between.tolist(), int(looks[-1])})
        reached = np.searchsorted(marks, looks[first[missed]])
        missed_by = np.cumsum(np.bincount(reached, weight[missed], len(marks)), dtype=float)
    shown = runs[:KEPT_INTERVALS], np.where(missed, first, -1)[:KEPT_INTERVALS]
    return Tally(
        runs=len(low),
        failures=int(failed.sum()),
        sums=Counter({name: float(value) for name, value in sums.items()}),
        needed_scales=np.bincount(scale_bin, weight, len(_SCALES) + 1).astype(float),
        milestones=marks,
        missed_by=missed_by,
        truths=_extremes(truth),
        examples=np.stack([low[shown], high[shown], truths[shown]], axis=1),
        trouble=Trouble(
            _failure_kinds(answers, failed, first) if failed.any() else {}, answers.warning
        ),
    )


def count_runs(answers: Answers, truth: Floats, names: Sequence[str] = ()) -> Tally:
    """With a truth for each answer. If there are several `names`, each column is a part too."""
    known = np.isfinite(truth)
    truth = np.where(known, truth, np.nan)
    lost = np.flatnonzero((~known & ~np.isnan(answers.low)).any(axis=1)).tolist()
    errors = dict.fromkeys(lost, "the truth was NaN or infinite") | answers.errors
    fields = np.where(known, answers.low, np.nan), answers.high, answers.estimate
    tally = count(Answers(*fields, errors, answers.warning), truth)
    for column, name in enumerate(names if len(names) > 1 else ()):
        low, high, estimate, own = (array[:, [column]] for array in (*fields, truth))
        tally.parts[name] = count(Answers(low, high, estimate), own)
    return tally


def rounding_allowance(truth: Numbers, scale: float = 0.0) -> Numbers:
    """An end this close to the truth has not missed it."""
    size = np.abs(truth)
    # A range far wider than the scores must not excuse real misses.
    return 16 * np.finfo(float).eps * np.minimum(np.maximum(size, scale), 1e6 * np.maximum(size, 1))


def _extremes(values: Numbers) -> tuple[float, float]:
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def _failure_kinds(answers: Answers, failed: Booleans, first: Integers) -> dict[str, str]:
    """One example of each kind of failure."""
    kinds: dict[str, str] = {}
    reversed_ends = (answers.low > answers.high)[np.arange(len(first)), first]
    silent = failed & ~reversed_ends
    for run, error in answers.errors.items():
        if silent[run]:
            silent[run] = False
            kinds.setdefault(error.partition(":")[0], error)
    if silent.any():
        kinds["NaN"] = "an end was NaN"
    if reversed_ends.any():
        kinds["reversed"] = "low was above high"
    return kinds
