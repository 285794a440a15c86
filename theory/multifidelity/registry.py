"""Every cost bound of the multi-fidelity model. To add one, list it in `cost_bounds`."""

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np

from cuinference.multifidelity.algorithms import ELIMINATION_ALGORITHMS, EliminationAlgorithm
from cuinference.multifidelity.instance import MultiFidelityInstance
from theory.bound import Bound, NotApplicableError
from theory.multifidelity import lower, tight, upper
from theory.multifidelity.problem import MultiFidelityProblem

_Value = Callable[[MultiFidelityProblem], float]


def cost_bounds(instance: MultiFidelityInstance) -> list[Bound[MultiFidelityProblem]]:
    """The lower bounds, and the upper ones of each algorithm that suits the instance."""
    algorithms = (each for each in ELIMINATION_ALGORITHMS.values() if each.suits(instance))
    return [*_LOWER, *(bound for algorithm in algorithms for bound in _upper(algorithm))]


@functools.lru_cache(maxsize=1)
def tight_solution(instance: MultiFidelityInstance) -> tight.TightComplexity:
    return tight.tight_complexity(instance)


def _with_one_best(problem: MultiFidelityProblem) -> MultiFidelityInstance:
    if np.count_nonzero(problem.instance.gaps == 0) > 1:
        raise NotApplicableError("Arms tie for best, so L and C* are infinite.")
    return problem.instance


def _loose(problem: MultiFidelityProblem) -> float:
    return math.fsum(lower.theorem_1_terms(_with_one_best(problem)).tolist())


def _tight(problem: MultiFidelityProblem) -> float:
    instance = _with_one_best(problem)
    if instance.means.size > tight.MOST_MEANS:
        raise NotApplicableError(f"C* is left out: it takes at most {tight.MOST_MEANS:,} means.")
    return _quick(instance) if problem.quick else tight_solution(instance).value


@functools.lru_cache(maxsize=1)
def _quick(instance: MultiFidelityInstance) -> float:
    parts = instance.means, instance.bias_bounds, instance.costs, instance.variance
    return tight.quick_complexity(*parts)


def _top(problem: MultiFidelityProblem) -> float:
    instance = _with_one_best(problem)
    if not problem.quick:
        return tight.top_fidelity_complexity(instance)
    return float(instance.costs[-1]) * _unit_top(instance.true_means.tobytes(), instance.variance)


@functools.lru_cache(maxsize=1)
def _unit_top(true_means: bytes, variance: float) -> float:
    """At a cost of 1 a pull. No sweep changes it."""
    means = np.frombuffer(true_means)[:, None]
    return tight.quick_complexity(means, np.zeros(1), np.ones(1), variance)


def _least_cost(
    key: str, title: str, complexity: _Value, factor: Callable[[float], float]
) -> Bound[MultiFidelityProblem]:
    def value(problem: MultiFidelityProblem) -> float:
        if problem.epsilon is not None:
            raise NotApplicableError(
                "L and C* are for finding the one best arm, so with ε they bound no cost."
            )
        return complexity(problem) * factor(problem.delta)

    note = (
        "The lower bounds are for Gaussian rewards, and for algorithms that are δ-correct on every "
        "instance within the bias bounds. IISE-γ is promised more, so neither binds it."
    )
    return Bound(key, f"Least mean cost: {title}", "lower", value, note=note)


_LOWER = (
    Bound("complexity_theorem_1", "L, Theorem 1's complexity", "term", _loose),
    Bound("complexity_tight", "C*, the tight complexity", "term", _tight),
    Bound("complexity_top_fidelity", "C* with the top fidelity alone", "term", _top),
    _least_cost("cost_lower_theorem_1", "L log(1/(2.4δ))", _loose, lower.theorem_1_factor),
    _least_cost("cost_lower_tight", "C* kl(δ, 1 − δ)", _tight, lower.kl_factor),
)


def _require_an_end(problem: MultiFidelityProblem) -> None:
    if problem.is_endless:
        raise NotApplicableError("Arms tie for best, so only a search with ε ends.")


def _upper(algorithm: EliminationAlgorithm) -> Iterator[Bound[MultiFidelityProblem]]:
    def most_cost(problem: MultiFidelityProblem, lemma_4: bool = False) -> float:
        _require_an_end(problem)
        return upper.cost_bound(
            problem.instance,
            algorithm,
            delta=problem.delta,
            epsilon=problem.epsilon,
            mfe_factor=problem.mfe_factor,
            lemma_4=lemma_4,
        ).total

    def theorem_3(problem: MultiFidelityProblem) -> float:
        _require_an_end(problem)
        if not upper.assumption_of(problem.instance, algorithm).holds:
            raise NotApplicableError(
                "A bound in Theorem 3's form is left out where its assumption fails."
            )
        instance, delta, epsilon = problem.instance, problem.delta, problem.epsilon
        return upper.theorem_3_bound(instance, algorithm, delta=delta, epsilon=epsilon)

    def bound(suffix: str, title: str, value: _Value) -> Bound[MultiFidelityProblem]:
        return Bound(
            f"cost_upper_{algorithm.name.replace('-', '_')}{suffix}",
            f"Most cost of {algorithm.title}{title}",
            "trivial" if algorithm.exact_only else "upper",
            value,
            covers=(algorithm.name,),
            on_average=False,
            # A wider gap or a larger δ shortens every phase of an arm, and adds none.
            falls_with=("epsilon", "delta"),
            note="Each upper bound holds with probability at least 1 − δ, the best arm's pulls "
            "included.",
        )

    yield bound("", algorithm.cost_theorem and f" ({algorithm.cost_theorem})", most_cost)
    if algorithm.assumption:
        yield bound("_lemma_4", ", with Lemma 4's constants", lambda p: most_cost(p, lemma_4=True))
        yield bound("_theorem_3", ", in Theorem 3's form", theorem_3)
