"""Everything that the theory promises on one multi-fidelity instance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cuinference.display import Brief, Cell, Code, Result, Summary, Text, listed, number, plain_text
from cuinference.kinds import Guarantee
from cuinference.multifidelity.algorithms import ELIMINATION_ALGORITHMS, IISE, SE
from cuinference.multifidelity.instance import MultiFidelityInstance
from theory.bound import Bound, evaluate, own_finding, shared_notes
from theory.families import tightest
from theory.multifidelity import lower, upper
from theory.multifidelity.assumptions import Condition, check_conditions
from theory.multifidelity.problem import MultiFidelityProblem
from theory.multifidelity.registry import cost_bounds, tight_solution
from theory.multifidelity.subsets import best_fidelities

ARMS_SHOWN = 10


@dataclass(frozen=True)
class ArmBounds:
    """`last_fidelity` is m_i, the last that IISE needs. `cost_shares` are its parts of C*."""

    arm: int
    gap: float
    last_fidelity: int
    hardness: float
    cost_upper_iise: float
    theorem_1_term: float | None
    cost_shares: tuple[float, ...] | None


@dataclass(frozen=True)
class FidelityChoice:
    """The subset of fidelities with the least cost bound for an algorithm."""

    algorithm: str
    fidelities: tuple[int, ...]
    cost_upper: float


@dataclass(frozen=True)
class MultiFidelityBounds(Result):
    """Arms and fidelities count from 0. A bound that does not apply is None; `notes` say why."""

    bounds: Mapping[str, float | None]
    delta: float
    epsilon: float | None
    noise_free_costs: Mapping[str, float]
    cheap_fidelities_pay: bool
    best_fidelities: tuple[FidelityChoice, ...]
    conditions: tuple[Condition, ...]
    arms: tuple[ArmBounds, ...]
    notes: tuple[str, ...]
    own_bounds: tuple[Bound[MultiFidelityProblem], ...]
    problem: MultiFidelityProblem = field(repr=False, compare=False)
    guarantee: Guarantee = "finite-sample"

    @property
    def definitions(self) -> tuple[Bound[MultiFidelityProblem], ...]:
        return *cost_bounds(self.problem.instance), *self.own_bounds

    def brief(self) -> Brief:
        own = [own_finding(bound, self.bounds[bound.id]) for bound in self.own_bounds]
        cost = self._cheapest()[1] or 0.0
        steps: list[Text | Code] = [
            "To find how near the best arm a tenth of that budget gets, add:",
            Code(f"--least epsilon --target {cost / 10:.2g}"),
            "To see what a stricter δ costs, add:",
            Code("--sweep delta=1e-6..0.1/6"),
            "To measure cost, use the command `cuinference run` on the same input.",
        ]
        return Brief([self._answer(), *own], steps, self.problem.terms)

    def _cheapest(self) -> tuple[Bound[MultiFidelityProblem], float | None]:
        return tightest([b for b in self.definitions if b.covers and not b.is_users], self.bounds)

    def _answer(self) -> str:
        instance, (best, cost) = self.problem.instance, self._cheapest()
        goal = f"an arm within {self.epsilon:g} of the best" if self.epsilon else "the best arm"
        alone = plain_text(self.bounds["cost_upper_se"])
        against = f", against {alone} at the top fidelity alone"
        against = against if best.kind == "upper" else "; cheap fidelities do not lower that bound"
        return (
            f"On {instance.name or 'this instance'}, a theorem says that {listed(best.covers)} "
            f"finds {goal} with {100 - 100 * self.delta:.15g}% confidence for a cost of at "
            f"most {plain_text(cost)}{against}."
        )

    def summary(self) -> Summary:
        rows = [(bound.id, bound.heading, self.bounds[bound.id]) for bound in self.definitions]
        accuracy = "" if self.epsilon is None else f", ε = {self.epsilon:g}"
        title = f"Cost bounds at δ = {self.delta:g}{accuracy}"
        return Summary(title, ("Bound", "Meaning", "Value"), rows, self.notes)

    def summaries(self) -> Sequence[Summary]:
        return [self.summary(), self._choices(), self._arms(), self._conditions()]

    def findings(self) -> list[str]:
        """The main conclusions in plain words."""
        faults = [
            f"{c.name} does not hold, which can raise the cost but never the error rate. {c.reason}"
            for c in self.conditions
            if not c.holds and c.name.startswith("Assumption")
        ]
        return [*self._limits(), *self._payoff(), *faults]

    def _limits(self) -> list[str]:
        loose, sharp = self.bounds["complexity_theorem_1"], self.bounds["complexity_tight"]
        top, least = self.bounds["complexity_top_fidelity"], self.bounds["cost_lower_tight"]
        if not (loose and sharp and top and least):
            return []
        gain = (
            f"an ideal algorithm pays {number(100 * sharp / top, 3)}% of what it would at the top "
            "fidelity alone"
            if sharp < top * (1 - 1e-6)
            else "even an ideal algorithm gains nothing from cheap fidelities"
        )
        return [
            "With Gaussian rewards and only the bias bounds to go on, no algorithm that errs with "
            f"probability at most {self.delta:g} finds the best arm for a mean cost below "
            f"{number(least)}. That bound is {number(sharp / loose, 3)} times as strong as the "
            f"paper's (Theorem 1) for small δ, where {gain}."
        ]

    def _payoff(self) -> list[str]:
        costs, choice = self.noise_free_costs, self.best_fidelities[0]
        if choice.fidelities == (0,):
            return ["There is one fidelity, so IISE is SE."]
        verdict = "pay" if self.cheap_fidelities_pay else "do not pay"
        percent = number(100 * costs[IISE.name] / costs[SE.name], 3)
        return [
            f"The cheap fidelities {verdict} for IISE here: with the noise switched off it costs "
            f"{percent}% of using the exact fidelity alone."
        ]

    def _choices(self) -> Summary:
        best = {choice.algorithm: choice for choice in self.best_fidelities}
        rows: list[Sequence[Cell]] = [
            (
                ELIMINATION_ALGORITHMS[name].title,
                cost,
                100 * cost / self.noise_free_costs[SE.name],
                ", ".join(map(str, best[name].fidelities)) if name in best else None,
                best[name].cost_upper if name in best else None,
            )
            for name, cost in self.noise_free_costs.items()
        ]
        columns = ("Algorithm", "Noise-free cost", "% of SE", "Best fidelities", "Their bound")
        caution = (
            "A noise-free cost is a forecast, not a bound. The best fidelities are chosen with "
            "the true gaps, which a learner does not know."
        )
        return Summary("Do the cheap fidelities pay?", columns, rows, [*self._payoff(), caution])

    def _arms(self) -> Summary:
        shown = sorted(self.arms, key=lambda arm: arm.gap)[:ARMS_SHOWN]
        rows = [
            (
                str(arm.arm),
                arm.gap,
                arm.last_fidelity,
                arm.cost_upper_iise,
                arm.theorem_1_term,
                sum(arm.cost_shares) if arm.cost_shares else None,
                int(np.argmax(arm.cost_shares)) if arm.cost_shares else None,
            )
            for arm in shown
        ]
        columns = ("Arm", "Gap", "IISE's last fidelity", "IISE's most cost", "Term of L")
        title = "Arms" if len(shown) == len(self.arms) else f"The {len(shown)} best arms"
        note = "Arms and fidelities count from 0, and in the paper from 1."
        return Summary(title, (*columns, "Share of C*", "Mostly at fidelity"), rows, [note])

    def _conditions(self) -> Summary:
        rows = [(c.name, c.holds, c.reason) for c in self.conditions]
        note = (
            "Only the bounds in Theorem 3's form need an assumption. (12) and (13) together imply "
            "Assumption 1, which may hold without them."
        )
        return Summary("Assumptions", ("Condition", "Holds", "Why not"), rows, [note])


def multifidelity_bounds(
    instance: MultiFidelityInstance,
    *,
    delta: float | None = None,
    epsilon: float | None = None,
    own: Sequence[Bound[MultiFidelityProblem]] = (),
) -> MultiFidelityBounds:
    """Every bound on the cost of finding the best arm, and then the user's `own`."""
    problem = MultiFidelityProblem.checked(instance, delta, epsilon)
    delta = problem.delta
    iise = upper.cost_bound(instance, delta=delta, epsilon=epsilon)
    algorithms = [each for each in ELIMINATION_ALGORITHMS.values() if each.suits(instance)]
    definitions = (*cost_bounds(instance), *own)
    bounds, reasons = evaluate(definitions, problem)
    terms = shares = None
    if "complexity_theorem_1" not in reasons:
        terms = lower.theorem_1_terms(instance).tolist()
    if "complexity_tight" not in reasons:
        shares = tight_solution(instance).cost_shares.tolist()
    forecasts = {}
    for algorithm in algorithms:
        pulls = upper.noise_free_pulls(instance, algorithm, delta=delta, epsilon=epsilon)
        forecasts[algorithm.name] = float((pulls @ instance.costs).sum())
    columns = instance.gaps, iise.phases, upper.hardness(instance, IISE, epsilon), iise.arm_costs
    arms = tuple(
        ArmBounds(arm, gap, last, hard, cost, terms and terms[arm], shares and tuple(shares[arm]))
        for arm, (gap, last, hard, cost) in enumerate(
            zip(*(c.tolist() for c in columns), strict=True)
        )
    )
    choices = tuple(
        FidelityChoice(each.name, *best_fidelities(instance, each, delta=delta, epsilon=epsilon))
        for each in algorithms
        if each.assumption
    )
    return MultiFidelityBounds(
        bounds=bounds,
        delta=delta,
        epsilon=epsilon,
        noise_free_costs=forecasts,
        cheap_fidelities_pay=forecasts[IISE.name] < forecasts[SE.name],
        best_fidelities=choices,
        conditions=check_conditions(instance),
        arms=arms,
        notes=(*shared_notes(definitions), *problem.notes(), *dict.fromkeys(reasons.values())),
        own_bounds=tuple(own),
        problem=problem,
    )
