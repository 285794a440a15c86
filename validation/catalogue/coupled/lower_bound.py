"""The Gaussian lower-bound constant, with Theorem 5.3 and measured regret set against it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from cuinference.coupled.examples import synthetic_instance
from cuinference.display import Measured, Summary, number, plain_text, prose
from theory.coupled import symbols as s
from theory.coupled.bounds import coupled_bounds
from theory.coupled.gaussian_divergence import coarse_shift, derive_divergence
from theory.coupled.regret import RegretBounds, regret_bounds
from theory.coupled.symbols import correlation, fraction, gap, pulls
from theory.coupled.variance import by_correlation
from theory.proof import (
    Claim,
    Effort,
    Fact,
    Finding,
    Outcome,
    argued,
    at_most,
    cited,
    for_all,
    identity,
    search,
    symbolic,
)
from theory.proof.claim import OURS
from validation.catalogue import references
from validation.catalogue.coupled.estimator import REDUCED
from validation.catalogue.coupled.shipped import Formula
from validation.coupled.regret import regret_study
from validation.documents.model import Block, Plot
from validation.engine import Engine

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FRACTION = 0.2
_HORIZONS = (10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000)
_ALGORITHMS = {"cuucb": "CUUCB, index (3)", "cuucb-tuned": "CUUCB, tuned (heuristic)"}


@symbolic(
    r"Raise the ground mean by $\Delta$, and the coarse mean by any $s$. The divergence of an "
    "average pull is a convex quadratic in $s$, with this least value."
)
def _hardest(least: sp.Expr) -> Iterator[Fact]:
    found = derive_divergence()
    curvature = sp.factor(found.per_pull.diff(coarse_shift, 2))
    yield identity(found.per_pull.diff(coarse_shift).subs(coarse_shift, found.hardest_shift), 0)
    yield at_most(0, by_correlation(curvature), where={fraction: (0, 1), correlation: (-1, 1)})
    yield identity(found.least, least)


@symbolic(
    "A paired pull has divergence $P$, which is no less than the $Q$ of its coarse score alone. So "
    "by Lemma 4.1, the divergence of $N$ pulls passes $N$ times the average by $P$ at most."
)
def counted() -> Fact:
    paired, lone = sp.symbols("P Q", nonnegative=True)
    total = s.n_ground * paired + (pulls - s.n_ground) * lone
    average = fraction * paired + (1 - fraction) * lone
    region = {
        fraction: (0, 1),
        paired: (lone, None),
        s.n_ground: (None, fraction * (pulls - 1) + 1),
    }
    return at_most(total, pulls * average + paired, where=region)


@search("The shipped constant equals a numerical minimisation of the divergence, arm by arm.")
def _minimised(constant: Formula, rng: np.random.Generator, effort: Effort) -> Outcome:
    from scipy.optimize import minimize_scalar

    def agrees(case: tuple[float, float]) -> bool:
        instance, total = synthetic_instance(*case), 0.0
        for arm, shift in zip(instance.arms, instance.gaps, strict=True):
            _, _, ground, coarse, cross = arm.moments
            mixed = case[1] * np.linalg.inv([[ground, cross], [cross, coarse]])
            mixed[1, 1] += (1 - case[1]) / coarse
            least = minimize_scalar(lambda x, m=mixed, d=shift: [d, x] @ m @ [d, x] / 2).fun
            total += shift / least if shift else 0
        return math.isclose(constant(regret_bounds(instance)[0]), total, rel_tol=1e-6)

    cases = rng.uniform((-0.95, 0.05), (0.95, 0.95), (effort(20, least=2), 2)).round(2)
    return for_all(map(tuple, cases), agrees)


def _comparison(seed: int, effort: Effort, engine: Engine) -> Iterator[Block | Finding]:
    instance, runs = synthetic_instance(0.8, _FRACTION), min(effort(16, least=3), 60)
    horizons = [each for each in _HORIZONS if each <= effort(_HORIZONS[-1], least=_HORIZONS[1])]
    bounds, _ = regret_bounds(instance)
    constant, largest_gap = bounds.gaussian_constant(), float(instance.gaps.max())
    measured: dict[str, list[Measured]] = {name: [] for name in _ALGORITHMS}
    for horizon in horizons:
        study = regret_study(
            instance, list(_ALGORITHMS), horizon=horizon, runs=runs, seed=seed, engine=engine
        )
        for result in study.results:
            measured[result.algorithm].append(Measured(result.mean_regret, result.standard_error))
    lines = {
        "Gaussian yardstick": [constant * math.log(horizon) for horizon in horizons],
        "Theorem 5.3": [bounds.gap_dependent(horizon, 1 / horizon) for horizon in horizons],
        "Trivial bound": [largest_gap * horizon for horizon in horizons],
    }
    setting = prose(
        r"The paper's synthetic instance, with $\rho = 0.8$, $\alpha$ = {share} and "
        r"$\delta = 1/T$. The yardstick is {constant} $\log T$. It is a limit for Gaussian scores, "
        "so regret at a finite horizon, or on these clipped scores, may lie below it. Errors are "
        "one standard error over {runs} runs, with seed {seed}.",
        share=_FRACTION,
        constant=number(constant),
        runs=runs,
        seed=seed,
    )
    caption = (
        "Theorem 5.3 and simulated regret (points, with one standard error) against the Gaussian "
        "lower-bound rate, on the synthetic instance."
    )
    title = "Regret against the Gaussian lower-bound constant"
    rows = list(zip(horizons, *lines.values(), *measured.values(), strict=True))
    yield Summary(title, ("Horizon", *lines, *_ALGORITHMS.values()), rows, [setting])
    yield Plot("coupled-lower-bound", caption, partial(_draw, horizons, lines, measured))

    yardstick = lines["Gaussian yardstick"][-1]
    proved, tuned = (
        plain_text(Measured(each[-1].value / yardstick, each[-1].standard_error / yardstick))
        for each in measured.values()
    )
    start = coupled_bounds(instance).informative_from["regret_gap_dependent"]
    yield Finding(
        f"Theorem 5.3 is loose. On its paper's synthetic instance (ground fraction {_FRACTION}) it "
        f"is vacuous below {start:,} rounds. At {horizons[-1]:,} rounds it is "
        f"{lines['Theorem 5.3'][-1] / yardstick:.0f} times the Gaussian lower-bound rate, where "
        f"CUUCB measures {proved} times that rate, and its unproved tuned form {tuned}. That "
        "rate is a limit for Gaussian scores, and only a yardstick for these."
    )


def _draw(
    horizons: Sequence[int],
    lines: Mapping[str, Sequence[float]],
    measured: Mapping[str, Sequence[Measured]],
    figure: "Figure",
) -> None:
    from cuinference.plotting import BLUE, GREEN, GREY, RED

    axes = figure.subplots()
    styles = (GREEN, "-"), (BLUE, "-"), (GREY, ":")
    for (name, values), (colour, style) in zip(lines.items(), styles, strict=True):
        axes.loglog(horizons, values, style, color=colour, label=name)
    for (name, regrets), colour in zip(measured.items(), (BLUE, RED), strict=True):
        means, errors = np.array([(each.value, each.standard_error) for each in regrets]).T
        axes.errorbar(horizons, means, errors, fmt="o--", color=colour, label=_ALGORITHMS[name])
    axes.set(xlabel="Horizon", ylabel="Expected regret")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


LOWER_BOUND = Claim(
    id="coupled-lower-bound",
    paper=OURS,
    title="Gaussian lower-bound constant",
    statement=r"For Gaussian pairs under rule (2), $$\liminf_{T \to \infty} "
    r"\frac{\mathbb{E}[\mathrm{Regret}]}{\log T} \ge \sum_{\Delta_i > 0} "
    r"\frac{2 V_i^*}{\alpha_i \Delta_i}.$$ The variance term of Theorem 5.3 has the same form, "
    "with 128 for 2.",
    assumptions=[
        r"Each arm's pair is jointly Gaussian, with a known covariance, $|\rho| < 1$, and both "
        "means unknown. Such scores are unbounded, so this is no theorem for the paper's model.",
        "The policy's regret grows more slowly than every power of $T$, on every such instance.",
    ],
    uses=["coupled-lemma-4.1", "coupled-variance"],
    missing="A change of measure between two instances, and a limit. The kernel has one law and no "
    "limits.",
    implemented_by=["theory.coupled.regret.RegretBounds.gaussian_constant"],
    parts={"least": fraction * gap**2 / (2 * REDUCED), "constant": RegretBounds.gaussian_constant},
    proof=[
        cited(
            r"Gaussians with one covariance $\Sigma$ and means $d$ apart have divergence "
            r"$d^T \Sigma^{-1} d / 2$. Such a policy gathers divergence $(1 - o(1)) \log T$ "
            "between an arm and any change of it that would make it the best.",
            "the change-of-measure argument",
            references.LAI,
        ),
        _hardest,
        counted,
        argued(
            "Take a shift just above the gap, so that the arm would be the best. Divide by the "
            "least divergence to bound its expected pulls, multiply by the gap, and sum over arms."
        ),
    ],
    checks=[_minimised],
    faults={
        "the coarse mean taken as known": {
            "least": fraction * gap**2 / (2 * REDUCED.subs(fraction, 0))
        },
        "the code's constant doubled": {"constant": lambda bounds: 2 * bounds.gaussian_constant()},
    },
    exhibits=[_comparison],
)
