"""From an instance of either model to its problem and its bounds."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from cuinference.arguments import choose
from cuinference.coupled.instance import CoupledInstance
from cuinference.errors import InputError
from cuinference.instances.loading import Instance, refuse_other_models_options
from theory.bound import Bound, Problem
from theory.bounds.own import BoundsLike, own_bounds
from theory.coupled.bounds import CoupledBounds, coupled_bounds
from theory.coupled.problem import CoupledProblem
from theory.coupled.registry import BOUNDS
from theory.multifidelity.bounds import MultiFidelityBounds, multifidelity_bounds
from theory.multifidelity.problem import MultiFidelityProblem
from theory.multifidelity.registry import cost_bounds

_SYMBOLS = {"δ": "delta", "ε": "epsilon", "α": "ground_fraction"}


def instance_bounds(
    instance: Instance,
    *,
    horizon: int | None = None,
    delta: float | None = None,
    epsilon: float | None = None,
    bounds: BoundsLike = (),
) -> CoupledBounds | MultiFidelityBounds:
    """Regret bounds for a coupled instance, or cost bounds for a multi-fidelity one.

    `bounds` adds your own: formulas, functions, or what `own_bound` returns.
    """
    refuse_other_models_options(instance, horizon=horizon, epsilon=epsilon)
    own = users_bounds(instance, bounds)
    if isinstance(instance, CoupledInstance):
        return coupled_bounds(instance, horizon=horizon, delta=delta, own=own)
    return multifidelity_bounds(instance, delta=delta, epsilon=epsilon, own=own)


def problem_of(
    instance: Instance, horizon: int | None, delta: float | None, epsilon: float | None
) -> Problem:
    refuse_other_models_options(instance, horizon=horizon, epsilon=epsilon)
    if isinstance(instance, CoupledInstance):
        return CoupledProblem.checked(instance, horizon, delta)
    return MultiFidelityProblem.checked(instance, delta, epsilon, quick=True)


def our_bounds(instance: Instance) -> Sequence[Bound[Any]]:
    return BOUNDS if isinstance(instance, CoupledInstance) else cost_bounds(instance)


def users_bounds(instance: Instance, given: BoundsLike) -> tuple[Bound[Any], ...]:
    """Each with an id of its own. A bound on regret is always one on its mean."""
    taken = [bound.id for bound in our_bounds(instance)]
    return own_bounds(given, taken, on_average=isinstance(instance, CoupledInstance))


def find_parameter(name: object, choices: Collection[str], **fixed: object) -> str:
    """One of `choices`, also if it is spelt `ground-fraction` or `costs[0]`, and not `fixed`."""
    found = choose("parameter for this instance", _spelt(name), {each: each for each in choices})
    refuse_fixed(found, **fixed)
    return found


def refuse_fixed(varied: str, **fixed: object) -> None:
    """A value that would have no effect is an error, so that nobody believes it had one."""
    if fixed.get(name := _spelt(varied)) is not None:
        raise InputError(f"{name} is what varies here, so it takes no fixed value. Leave that out.")


def _spelt(name: object) -> str:
    plain = re.sub(r"s?[\W_]*(\d+)\]?$", r"_\1", str(name)[:80].strip().lower().replace("-", "_"))
    return _SYMBOLS.get(plain, plain)
