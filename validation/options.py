"""What a user may ask of a run of either model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from theory.bound import Bound
from validation.engine import Engine

A = TypeVar("A", bound=Any)  # Either model's `Algorithm`: a dataclass with a `name`.


@dataclass(frozen=True)
class RunOptions:
    """None, or no `algorithms`, stands for the model's own default.

    `horizon` is the coupled model's alone, and `epsilon` and `cost_cap` the multi-fidelity one's.
    """

    algorithms: Sequence[Any] = ()
    horizon: int | None = None
    delta: float | None = None
    epsilon: float | None = None
    cost_cap: float | None = None
    runs: int | None = None
    seed: int = 0
    engine: Engine | None = None
    skip_checks: bool = False
    own_bounds: tuple[Bound[Any], ...] = ()


def distinct(algorithms: Iterable[A]) -> list[A]:
    """Each algorithm once. Different ones of one name, such as lambdas, are numbered."""
    seen: list[A] = []
    named: dict[str, A] = {}
    for algorithm in algorithms:
        if algorithm not in seen:
            seen.append(algorithm)
            name, number = algorithm.name, 1
            while name in named:
                name = f"{algorithm.name} ({(number := number + 1)})"
            named[name] = algorithm if number == 1 else replace(algorithm, name=name)
    return list(named.values())
