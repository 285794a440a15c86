"""The indices of *Learning with Coupled Uncertainty*, and our two betting indices."""

import math

from cuinference.compiled import formula
from cuinference.coupled.algorithm import Algorithm
from cuinference.coupled.players.factored import Coefficients, FactoredIndex
from cuinference.coupled.state import BET, FLOOR, Setting
from cuinference.inequalities import coupled_anytime_radius, ground_anytime_radius
from cuinference.intervals.betting.scale import MARGIN
from cuinference.intervals.estimators import plug_in
from cuinference.intervals.moments import CoupledMoments, all_coarse


@formula
def _tuned(setting: Setting, mean: float, variance: float, n: float) -> Coefficients:
    """Appendix C.1's variance-adaptive index, with ζ = 1/2."""
    share = 1 / n
    return mean, math.sqrt(2 * variance * share), 0.5 * (setting.high - setting.low) * share


@formula
def _ucb(setting: Setting, m: CoupledMoments) -> Coefficients:
    return m.ground_mean, (setting.high - setting.low) / math.sqrt(m.n_ground), 0.0


UCB = Algorithm(
    FactoredIndex(_ucb),
    "ucb",
    description="UCB on ground scores, as tuned in Appendix C.1",
    colour=7,
)


@formula
def _ucb_v(setting: Setting, m: CoupledMoments) -> Coefficients:
    return _tuned(setting, m.ground_mean, m.ground_variance, m.n_ground)


UCB_V = Algorithm(
    FactoredIndex(_ucb_v),
    "ucb-v",
    description="UCB-V on ground scores, as tuned in Appendix C.1",
    colour=4,
)


@formula
def _ucb_v_coarse(setting: Setting, m: CoupledMoments) -> Coefficients:
    mean, variance = all_coarse(m)
    return _tuned(setting, mean, variance, m.n_ground + m.n_coarse_only)


UCB_V_COARSE = Algorithm(
    FactoredIndex(_ucb_v_coarse),
    "ucb-v-coarse",
    description="UCB-V on coarse scores alone",
    needs=["coarse_scores", "coarse_in_range"],
    colour=3,
)


@formula
def _ucb_v_proved(setting: Setting, m: CoupledMoments) -> Coefficients:
    span = setting.high - setting.low
    radius = ground_anytime_radius(m.ground_variance, m.n_ground, setting.delta, span)
    return m.ground_mean + radius, 0.0, 0.0


UCB_V_PROVED = Algorithm(
    FactoredIndex(_ucb_v_proved),
    "ucb-v-proved",
    guarantee="anytime",
    description="UCB-V on ground scores, by bound (15)",
    rests_on=["lemma-a.1-upper", "lemma-a.1-lower", "bound-15", "bound-15-ceiling"],
    colour=5,
)


@formula
def _cuucb(setting: Setting, m: CoupledMoments) -> Coefficients:
    span, ratio = setting.high - setting.low, setting.sd_ratio_bound
    _, estimate, variance = plug_in(m, ratio)
    pulls = m.n_ground + m.n_coarse_only
    radius = coupled_anytime_radius(variance, m.n_ground, pulls, setting.delta, span, ratio)
    return estimate + radius, 0.0, 0.0


CUUCB = Algorithm(
    FactoredIndex(_cuucb),
    "cuucb",
    guarantee="anytime",
    description="CUUCB with index (3), from Lemma 5.2",
    needs=["coarse_in_range", "sd_ratio_bound"],
    rests_on=[
        *("lemma-5.1", "lemma-b.1-upper", "lemma-b.1-lower", "lemma-b.2"),
        *("lemma-5.2", "lemma-5.2-ceiling"),
    ],
    colour=6,
)


@formula
def _cuucb_tuned(setting: Setting, m: CoupledMoments) -> Coefficients:
    _, estimate, variance = plug_in(m, setting.sd_ratio_bound)
    return _tuned(setting, estimate, variance, m.n_ground)


CUUCB_TUNED = Algorithm(
    FactoredIndex(_cuucb_tuned),
    "cuucb-tuned",
    description="CUUCB, as tuned in Appendix C.1",
    needs=["sd_ratio_bound"],
    colour=1,
)


@formula
def _cuucb_betting(setting: Setting, upper: float) -> Coefficients:
    return setting.high - (1 - upper) * (setting.high - setting.low), 0.0, 0.0


CUUCB_BETTING = Algorithm(
    FactoredIndex(_cuucb_betting, BET),
    "cuucb-betting",
    guarantee="anytime",
    description="CUUCB with a betting index",
    colour=0,
)


@formula
def _cuucb_bounded(setting: Setting, floor: float) -> Coefficients:
    return setting.high - (floor - MARGIN) * (setting.high - setting.low), 0.0, 0.0


CUUCB_BOUNDED = Algorithm(
    FactoredIndex(_cuucb_bounded, FLOOR),
    "cuucb-bounded",
    guarantee="anytime",
    description="CUUCB with fixed bets, whose regret is bounded",
    colour=2,
)
