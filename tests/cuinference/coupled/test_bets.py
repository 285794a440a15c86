"""The index of cuucb-bounded, beside its definition."""

import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import logsumexp

from cuinference import InputError, Policy
from cuinference.coupled import ground_schedule
from cuinference.coupled.bets import (
    CUSHIONS,
    FLOOR,
    SHARES,
    TRIGGER,
    WEALTH,
    WEIGHTS,
    bet_on,
    new_bets,
)

SAVED = Path(__file__).parents[2] / "fixtures" / "policy-v2-bounded.json"


def indices(ground, coarse, fraction, delta=0.01, value_range=(0, 1)):
    policy = Policy(
        1, "cuucb-bounded", value_range=value_range, ground_fraction=fraction, delta=delta
    )
    for label, score in zip(ground, coarse, strict=True):
        label = label if policy.ask().wants_ground else None
        policy.tell(ground=label, coarse=score, judge_failed=score is None)
        yield policy.indices["arm 1"]


def roots(ground, coarse, fraction, wealth):
    """After each label, the greatest mean loss against which the bets have ever had this wealth."""
    labels = np.flatnonzero(ground_schedule(len(ground), fraction))
    logs, root = np.log(SHARES), 0.0
    for n, (before, label) in enumerate(itertools.pairwise([-1, *labels]), 1):
        excess = coarse[label] - coarse[before + 1 : label].mean() if label > before + 1 else 0
        logs = logs + np.log(CUSHIONS[:, None] + 1 - ground[label] + WEIGHTS * excess)

        def surplus(mean, logs=logs, n=n):
            return logsumexp(logs - n * np.log(CUSHIONS[:, None] + mean)) - math.log(wealth)

        root = brentq(surplus, root, 2) if surplus(root) > 0 else root
        yield label, root


@pytest.mark.parametrize("fraction", ["1", "2/3", "0.37", "0.1"])
def test_the_index_lies_between_the_roots_of_its_definition(fraction):
    rng = np.random.default_rng(0)
    coarse = rng.random(math.ceil(60 / Fraction(fraction)))
    ground = (coarse + rng.random(len(coarse)) / 5 > 0.7).astype(float)
    floors = 1 - np.array([*indices(ground, coarse, fraction)])
    assert floors[-1] > 0.2
    for label, root in roots(ground, coarse, fraction, 100):
        assert floors[label] <= root
    for label, root in roots(ground, coarse, fraction, 100 * TRIGGER):
        assert floors[label] >= root - 2e-9


def test_no_bet_can_be_ruined_and_the_shares_do_not_overspend():
    assert (abs(WEIGHTS) < CUSHIONS[:, None]).all()
    assert SHARES.min() > 0
    assert math.fsum(SHARES.ravel()) < 1


def test_no_bet_is_lost_to_underflow():
    bets = new_bets(0.01)
    for n, loss in enumerate([1] * 20 + [0] * 1000, 1):
        bet_on(bets, loss, 0, n, 0.01)
    assert bets[FLOOR] > 0.5  # So the boldest bet kept under 1/30 of its wealth, 1,000 times.
    assert bets[WEALTH:].min() > 0


def test_a_range_too_wide_for_floats_is_refused():
    with pytest.raises(InputError, match="Rescale"):
        Policy(2, "cuucb-bounded", value_range=(-1e308, 1e308))


def test_coarse_scores_are_clipped_and_a_failed_judge_gives_the_low_end():
    rng = np.random.default_rng(1)
    ground, coarse = rng.uniform(-2, 3, 300), rng.uniform(-9, 9, 300)
    raw = [None if score < -5 else score for score in coarse]
    on_unit_scale = np.array([*indices((ground + 2) / 5, (coarse.clip(-2, 3) + 2) / 5, "1/3")])
    assert [*indices(ground, raw, "1/3", value_range=(-2, 3))] == pytest.approx(
        5 * on_unit_scale - 2
    )


def played(policy, steps):
    arms = []
    for step in range(policy.rounds, policy.rounds + steps):
        arm, _, wants_ground = policy.ask()
        score = float(step * 37 % 101 < 70 - 40 * arm)
        policy.tell(ground=score if wants_ground else None, coarse=(score + step % 3 / 2) / 2)
        arms.append(arm)
    return arms


def test_a_saved_policy_resumes_with_the_same_decisions():
    fresh = Policy(2, "cuucb-bounded", value_range=(0, 1), ground_fraction=0.37, delta=0.1)
    played(fresh, 101)
    saved = Policy.from_json(SAVED.read_text())
    assert played(saved, 300) == played(fresh, 300)
    assert saved.indices == pytest.approx(fresh.indices, rel=1e-9)


@pytest.mark.parametrize("place", [0, 1, 2, 3, -1])
@pytest.mark.parametrize("number", ["-7", "1e12", "nan"])
def test_a_damaged_number_is_refused(place, number):
    saved = json.loads(SAVED.read_text())
    saved["state"]["bets"][0][place] = number
    with pytest.raises(InputError, match="damaged"):
        Policy.from_json(json.dumps(saved))
