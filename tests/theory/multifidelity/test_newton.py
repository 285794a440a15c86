import numpy as np
import pytest

from cuinference.multifidelity.examples import example
from theory.multifidelity import newton, tight


def parts(seed):
    rng = np.random.default_rng(seed)
    arms, count = rng.integers(2, 12), rng.integers(1, 6)
    bounds = np.append(np.sort(rng.uniform(0, 0.4, count - 1))[::-1], 0)
    means = rng.uniform(0, 1, (arms, 1)) + bounds * rng.uniform(-1, 1, (arms, count))
    return means, bounds, np.cumprod(rng.uniform(1.1, 8, count)), 0.3


@pytest.mark.parametrize("seed", range(6))
def test_newton_agrees_with_the_cutting_planes_from_below(seed, monkeypatch):
    slow = tight._solve(*parts(seed))
    monkeypatch.delattr(tight, "_solve")
    quick = tight.quick_complexity(*parts(seed))
    assert slow.value * (1 - 1e-9) <= quick <= slow.upper * (1 + 1e-14)


def test_the_cutting_planes_take_over_where_newton_does_not_converge(monkeypatch):
    monkeypatch.setattr(newton, "_MOST_STEPS", 1)
    instance = example("three-arms")
    found = tight.quick_complexity(instance.means, instance.bias_bounds, instance.costs, 1)
    assert found == pytest.approx(92.250052)
