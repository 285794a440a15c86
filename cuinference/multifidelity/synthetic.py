"""The random instances of *Multi-Fidelity Best-Arm Identification*, drawn as it describes."""

from collections.abc import Sequence

import numpy as np

from cuinference.kinds import Seed
from cuinference.multifidelity.instance import MultiFidelityInstance


def synthetic_a(seed: Seed = 0) -> MultiFidelityInstance:
    """An instance like the paper's Synthetic A: 2,000 arms and four fidelities."""
    costs = (1, 10, 100, 1000)
    return _draw("synthetic-a", 2000, costs, (1, 0.2, 0.01, 0), (0.3, 0.05, 0.001, 0), seed)


def synthetic_b(seed: Seed = 0) -> MultiFidelityInstance:
    """An instance like the paper's Synthetic B: 1,000 arms and five fidelities."""
    costs, shifts = (16, 64, 256, 1024, 4096), (1, 0.4, 0.1, 0.01, 0)
    return _draw("synthetic-b", 1000, costs, shifts, (0.3, 0.1, 0.01, 0.001, 0), seed)


def _draw(
    name: str,
    n_arms: int,
    costs: Sequence[float],
    shifts: Sequence[float],
    spreads: Sequence[float],
    seed: Seed,
) -> MultiFidelityInstance:
    rng = np.random.default_rng(seed)
    shift, spread = np.array(shifts), np.array(spreads)
    true_means = rng.standard_normal((n_arms, 1))
    offsets = rng.uniform(-0.5, 0.5, (n_arms, len(costs)))
    offsets[0], offsets[1] = -0.5, 0.5  # These two make each spread exact.
    return MultiFidelityInstance(
        name=name,
        means=true_means - shift + offsets * spread,
        costs=np.array(costs),
        bias_bounds=shift + spread / 2,
        bias_spreads=spread,
        variance=1.0,
    )
