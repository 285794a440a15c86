"""Run bandits on an instance of either model, once their guarantees have been checked on it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cuinference.coupled.instance import CoupledInstance
from cuinference.instances.loading import Instance, refuse_other_models_options
from theory.bound import Bound
from theory.bounds.own import BoundsLike
from theory.bounds.problems import users_bounds
from validation.coupled.run import CoupledRun, run_coupled
from validation.engine import Engine
from validation.multifidelity.study import CostStudy, run_study
from validation.options import RunOptions
from validation.user_code import load_algorithms, load_bounds, names_a_file


def run_bandits(
    instance: Instance,
    algorithms: Sequence[Any] | None = None,
    *,
    horizon: int | None = None,
    delta: float | None = None,
    epsilon: float | None = None,
    cost_cap: float | None = None,
    runs: int | None = None,
    seed: int = 0,
    engine: Engine | None = None,
    skip_checks: bool = False,
    bounds: BoundsLike = (),
) -> CoupledRun | CostStudy:
    """Mean regret on a coupled instance, or mean cost on a multi-fidelity one.

    Each algorithm is a name, `FILE.py:NAME`, or a value that the instance's model takes. One that
    claims a guarantee runs only if its checks pass. The result's `failures` says which did not,
    and why.

    `bounds` are your own, as in `theory.instance_bounds`. Each is tested against the algorithms
    that it covers, which run by default. `bound_checks` has the verdicts, and a violation is a
    failure.
    """
    refuse_other_models_options(instance, horizon=horizon, epsilon=epsilon, cost_cap=cost_cap)
    chosen, own = load_entrants(instance, algorithms, bounds)
    options = RunOptions(
        chosen, horizon, delta, epsilon, cost_cap, runs, seed, engine, skip_checks, own
    )
    if isinstance(instance, CoupledInstance):
        return run_coupled(instance, options)
    return run_study(instance, options)


def load_entrants(
    instance: Instance, algorithms: Sequence[Any] | None, bounds: BoundsLike
) -> tuple[Sequence[Any], tuple[Bound[Any], ...]]:
    """The algorithms to run, by default those that the user's bounds cover, and those bounds."""
    own = users_bounds(instance, load_bounds(bounds))
    chosen = load_algorithms(algorithms)
    if not chosen and all(bound.covers for bound in own):
        chosen = load_algorithms([name for bound in own for name in bound.covers])
    # An algorithm from a file goes by what was typed, less its folder.
    return chosen, tuple(replace(b, covers=tuple(map(_short, b.covers))) for b in own)


def _short(name: str) -> str:
    return Path(name).name if names_a_file(name) else name
