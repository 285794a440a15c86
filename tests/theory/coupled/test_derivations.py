import itertools
import math

import latex2mathml.converter
import numpy as np
import pytest
import sympy as sp
from scipy.optimize import brentq, minimize_scalar

from cuinference import inequalities
from cuinference.intervals import estimators
from cuinference.intervals.moments import ArmMoments, sample_moments
from theory.coupled import symbols as s
from theory.coupled.constants import (
    coupled_log_term,
    derive_constants,
    ground_log_term,
    joint_threshold,
    radius,
)
from theory.coupled.derivations import constants_table, derivations
from theory.coupled.gaussian_divergence import derive_divergence
from theory.coupled.regret import COUPLED, GROUND_ONLY
from theory.coupled.variance import derive_variance

ARM = ArmMoments(0.5, 0.5, 0.21, 0.25, 0.1)
AT = {s.ground_variance: 0.21, s.coarse_variance: 0.25, s.covariance: 0.1, s.fraction: 0.4}


def test_the_papers_constants_come_out_of_the_chain():
    chain = derive_constants()
    names = "bernstein anytime oracle limiting labels_variance gap_variance free_range free_root"
    values = [getattr(chain, name).value for name in names.split()]
    assert values == [3, 6, 7, 8, 32, 128, 132, 23]
    assert chain.true_sd.value == sp.Rational(9, 5)
    assert float(chain.bernstein.needed) == pytest.approx(2.879, abs=5e-4)
    assert float(chain.anytime.needed) == pytest.approx(5.828, abs=5e-4)
    assert float(chain.free_root.needed) == pytest.approx(22.627, abs=5e-4)


def test_the_chain_without_losses_is_never_worse():
    stated, sharp = vars(derive_constants()), vars(derive_constants(sharp=True))
    assert all(sharp[name].value <= stated[name].value for name in stated)
    assert sharp["gap_variance"].value == 32


def test_the_derived_variance_is_the_variance_of_the_shipped_estimator():
    """Every sample of two paired and three coarse-only rows, with its probability."""
    pairs = {(1, 1): 0.25, (1, 0): 0.05, (0, 1): 0.25, (0, 0): 0.45}
    samples = list(itertools.product(pairs, repeat=5))
    chances = [math.prod(pairs[row] for row in sample) for sample in samples]
    rows = np.array(samples, dtype=float)
    rows[:, 2:, 0] = np.nan
    estimates = estimators.weighted_estimate(sample_moments(rows[..., 0], rows[..., 1]), 0.3)
    derived = derive_variance().weighted_variance.subs({**AT, s.weight: 0.3})
    assert np.dot(chances, estimates) == pytest.approx(0.3)
    assert 2 * np.dot(chances, (estimates - 0.3) ** 2) == pytest.approx(float(derived))
    assert estimators.true_variance(ARM, 0.3, 0.4) == pytest.approx(float(derived))


def test_the_derived_optimum_is_the_shipped_one():
    found = derive_variance()
    assert estimators.optimal_weight(ARM, 0.4) == pytest.approx(float(found.best_weight.subs(AT)))
    reduced = estimators.optimal_variance(ARM, 0.4)
    assert reduced == pytest.approx(float(found.reduced_variance.subs(AT)))
    at = {**AT, s.correlation: 0.1 / math.sqrt(0.21 * 0.25)}
    assert float(found.complexity.subs(at)) == pytest.approx(reduced / 0.4)
    assert float(found.complexity_ground_only.subs(at)) == pytest.approx(0.21 / 0.4)


@pytest.mark.parametrize(
    ("name", "log", "shipped", "counts", "ratio"),
    [
        ("bennett", sp.log(2 / s.delta), inequalities.bennett_radius, (40,), (1.5,)),
        ("bernstein", sp.log(8 / s.delta), inequalities.empirical_bernstein_radius, (40,), (1.5,)),
        ("anytime", coupled_log_term(), inequalities.coupled_anytime_radius, (40, 300), (1.5,)),
        ("oracle", coupled_log_term(), inequalities.coupled_anytime_ceiling, (40, 300), (1.5,)),
        ("bernstein", ground_log_term(), inequalities.ground_anytime_radius, (40,), ()),
        ("ground_oracle", ground_log_term(), inequalities.ground_anytime_ceiling, (40,), ()),
    ],
)
def test_the_derived_radii_are_the_shipped_ones(name, log, shipped, counts, ratio):
    at = {s.variance: 0.3, s.n_ground: 40, s.pulls: 300, s.delta: 0.07, s.span: 2}
    derived = radius(getattr(derive_constants(), name).value).subs(s.log_term, log)
    derived = derived.subs({**at, s.ratio_bound: sum(ratio)})
    assert shipped(0.3, *counts, 0.07, 2, *ratio) == pytest.approx(float(derived), rel=1e-12)


def test_the_derived_constants_are_those_of_the_numeric_bounds():
    chain = {name: float(found.value) for name, found in vars(derive_constants()).items()}
    assert COUPLED.log_bound(500, 1 / 500) == pytest.approx(4 * math.log(1000))
    assert 4 * COUPLED.variance_constant == chain["gap_variance"]
    assert 4 * COUPLED.range_constant == chain["gap_range"]
    assert 4 * COUPLED.free_range_constant == chain["free_range"]
    assert 2 * COUPLED.root_constant == chain["free_root"]
    assert GROUND_ONLY.variance_constant == chain["labels_variance"]
    assert GROUND_ONLY.range_constant == chain["ground_labels_range"]


def test_reference_crossovers_of_lemma_5_2():
    """Fair binary scores with correlation 0.8, a tenth of the rows paired, and delta = 0.05."""

    def coupled(n):
        return inequalities.coupled_anytime_radius(0.106, n, 10 * n, 0.05)

    def alone(n):
        return inequalities.ground_anytime_radius(0.25, n, 0.05)

    gaps = (
        lambda n: coupled(n) - 1,
        lambda n: coupled(n) - 0.5,
        lambda n: alone(n) - 0.5,
        lambda n: coupled(n) - alone(n),
    )
    assert [math.ceil(brentq(gap, 2, 3e6)) for gap in gaps] == [423, 964, 173, 582_603]


def test_the_least_divergence_matches_a_numeric_search():
    precision = np.linalg.inv([[0.21, 0.1], [0.1, 0.25]])

    def per_pull(shift):
        move = np.array([0.2, shift])
        return 0.4 * move @ precision @ move / 2 + 0.6 * shift**2 / (2 * 0.25)

    derived = derive_divergence().least.subs({**AT, s.gap: 0.2})
    assert float(derived) == pytest.approx(minimize_scalar(per_pull).fun)


def test_every_step_can_be_typeset():
    formulas = [step.latex for derivation in derivations() for step in derivation.steps]
    for latex in formulas:
        assert "\\" not in latex2mathml.converter.convert(latex)
    assert any(latex.startswith(r"\lambda^{*} = \frac{{(1-\alpha)}") for latex in formulas)
    assert [row[3] for row in constants_table().rows] == [3, 6, 7, 8, 32, 128, 132, 23]


def test_the_joint_threshold_keeps_the_whole_radius_within_half_the_gap():
    rng = np.random.default_rng(0)
    symbols = s.variance, s.gap, s.span, s.ratio_bound, s.log_term
    labels = sum(joint_threshold(sp.sqrt(s.variance), sp.Integer(5))) * s.log_term
    share = sp.lambdify(symbols, radius(5).subs(s.n_ground, labels) / s.gap, dummify=True)
    shares = share(*10 ** rng.uniform(-3, 3, (5, 2000)))
    assert 0.499 < shares.max() <= 0.5 + 1e-12
