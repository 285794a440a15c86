"""The built-in algorithms by name, and the reading of whatever a caller gives for one."""

from dataclasses import replace
from typing import TypeAlias

from cuinference.arguments import choose
from cuinference.blame import underlying
from cuinference.coupled import baselines, indices
from cuinference.coupled.algorithm import Algorithm, Step
from cuinference.errors import InputError

AlgorithmLike: TypeAlias = str | Algorithm | Step

# Those that run when none is named. A released command's results depend on this list.
USUAL = (
    indices.UCB,
    indices.UCB_V,
    indices.UCB_V_COARSE,
    indices.UCB_V_PROVED,
    indices.CUUCB,
    indices.CUUCB_TUNED,
    indices.CUUCB_BETTING,
)
ALGORITHMS = {
    each.name: each
    for each in (*USUAL, indices.CUUCB_BOUNDED, baselines.KL_UCB, baselines.THOMPSON)
}


def is_built_in(algorithm: Algorithm) -> bool:
    return ALGORITHMS.get(algorithm.name) == algorithm


def as_algorithm(given: AlgorithmLike) -> Algorithm:
    """A value with a name, which is a built-in's only if the algorithm is."""
    if isinstance(given, str):
        if ".py:" in given:
            raise InputError(f"Import the algorithm {given!r}, and pass it in place of this text.")
        return choose("algorithm for a coupled instance", given, ALGORITHMS)
    algorithm = given if isinstance(given, Algorithm) else Algorithm(given)
    if is_built_in(algorithm):
        return algorithm
    step = underlying(algorithm.step)
    name = algorithm.name or getattr(step, "__name__", type(step).__name__)
    return replace(algorithm, name=f"{name} (yours)" if name in ALGORITHMS else name)


def caveats(algorithm: Algorithm) -> tuple[str, ...]:
    """What a result must say of a guarantee that is not ours."""
    if algorithm.guarantee == "none" or is_built_in(algorithm):
        return ()
    return (
        f"The guarantee of {algorithm.name} is its author's declaration. Checks can find a fault "
        "in it, and cannot prove it.",
    )
