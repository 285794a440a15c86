"""Exact points: where the assumptions hold, where a term has no value, where the claim fails."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
import sympy as sp

from theory.prover.sampling import NOISE, Cloud, Region, count, slack, taken
from theory.prover.symbolic.algebra import TooLargeError, zeros
from theory.prover.symbolic.balls import enclose, holds_at, simplest
from theory.prover.symbolic.expressions import Expr, is_broken, rational, symbols
from theory.prover.symbolic.goals import Goal, Point, Sign
from theory.prover.symbolic.translate import Need, Statement, statement
from theory.prover.terms import Problem, Term, variables

_BEST = 40


class Witness(NamedTuple):
    """What is certain at a point where every assumption has a value and holds."""

    kind: Literal["allowed", "undefined", "refuted"]
    point: Point
    claim: Statement | None = None
    term: Term | None = None


class Judge:
    """Certifies points against the problem as it was read, whatever suggested them."""

    def __init__(self, problem: Problem):
        self.given = [statement(relation) for relation in problem.given]
        self.claims = [statement(relation) for relation in problem.claims]
        self.variables = [sp.Symbol(name) for name in variables(*problem.claims, *problem.given)]
        self.wholes = [Sign(v, "whole") for v in self.variables if v.name in problem.integers]
        # An assumption holds only where it has a value.
        needs = (need.claim for each in self.given for _, need in each.needs if not need.facts)
        self.facts = tuple(
            dict.fromkeys((*self.wholes, *needs, *(each.sign for each in self.given)))
        )

    def examine(self, point: Point) -> Witness | None:
        if not all(enclose(number, {}).is_finite() for number in point.values()):
            return None  # Solving an equation may have given a number that is not real.
        if not all(holds_at(whole, point) for whole in self.wholes):
            return None
        for each in self.given:
            if not (
                all(_is_met(need, point) for need in each.needs) and holds_at(each.sign, point)
            ):
                return None
        for claim in self.claims:
            for need in claim.needs:
                if (met := _is_met(need, point)) is False:
                    return Witness("undefined", point, claim, need.term)
                if met is None:
                    return Witness("allowed", point)
            if holds_at(claim.sign, point) is False:
                return Witness("refuted", point, claim)
        return Witness("allowed", point)

    def shortened(self, witness: Witness) -> Witness:
        """The same finding, at a point that is as short to write as can be found."""
        for variable in self.variables * 2:
            for number in dict.fromkeys(_shorter(witness.point[variable])):
                point = self._on_edges({**witness.point, variable: number})
                found = _length(point) < _length(witness.point) and self.examine(point)
                if found and found.kind == witness.kind:
                    witness = found
        return witness

    def candidates(self, goal: Goal, rounds: int) -> Iterator[Point]:
        """Points that meet the goal's facts and seem to break its claim, or come closest to it."""
        if not self.variables:
            yield {}
            return
        region = Region(goal.facts, tuple(self.variables))
        cloud = region.draw(3000)
        for done in range(rounds + 1):
            found = np.nan_to_num(slack(goal.claim, cloud), nan=np.inf)
            broken = taken(cloud, found < -NOISE)
            if count(broken):
                yield from self._exact(_plainest(broken, 3))
            if done == rounds:
                break
            # Points that are all but equal would fill the list, and rounding would rank them.
            ranks = np.argsort(np.where(np.abs(found) < NOISE, np.inf, found))[:_BEST]
            more = [
                region.draw(1000),
                *([region.around(taken(cloud, ranks), 2000)] if len(ranks) else []),
            ]
            cloud = {
                v: np.concatenate([cloud[v][ranks], *(each[v] for each in more)]) for v in cloud
            }
        yield from self._exact(_plainest(taken(cloud, np.abs(found) <= NOISE), 2))

    def _exact(self, cloud: Cloud) -> Iterator[Point]:
        for row in range(count(cloud)):
            for digits in (2, 6, 15):
                rounded = {
                    v: rational(Fraction(f"{x[row]:.{digits - 1}e}")) for v, x in cloud.items()
                }
                yield self._on_edges(rounded)

    def _on_edges(self, point: Point) -> Point:
        """The point, with a variable moved exactly onto the edge of each fact that it breaks."""
        for fact in self.facts * 2:
            if fact.kind in ("==", ">=") and not _holds(fact, point):
                moves = (
                    {**point, v: number}
                    for v in symbols(fact.value)[::-1]
                    for zero in _zeros(fact.value, v)
                    if not is_broken(number := zero.xreplace(point))
                    and (number.is_Rational or fact.kind == "==")
                )
                point = max(moves, key=self._facts_met, default=point)
        return point

    def _facts_met(self, point: Point) -> int:
        return sum(bool(_holds(fact, point)) for fact in self.facts)


def _holds(fact: Sign, point: Point) -> bool | None:
    """Points are tried that differ in one variable, so most facts have been judged before."""
    return _holds_for(fact, tuple((v, point[v]) for v in symbols(fact.value)))


@lru_cache(maxsize=10_000)
def _holds_for(fact: Sign, values: tuple[tuple[Expr, Expr], ...]) -> bool | None:
    return holds_at(fact, dict(values))


def _zeros(value: Expr, variable: Expr) -> tuple[Expr, ...]:
    try:
        return zeros(value, variable)
    except TooLargeError:
        return ()


def _is_met(need: Need, point: Point) -> bool | None:
    applies = [holds_at(fact, point) for fact in need.goal.facts]
    if False in applies or (met := holds_at(need.goal.claim, point)):
        return True
    return None if None in applies else met


def _plainest(cloud: Cloud, most: int) -> Cloud:
    """The points whose coordinates are nearest to 1 in size."""
    sizes = sum(np.abs(np.log(np.abs(x) + (x == 0))) for x in cloud.values())
    return taken(cloud, np.argsort(sizes)[:most])


def _length(point: Point) -> int:
    return sum(
        len(str(n)) if n.is_Rational and max(abs(n.p), n.q) < 10**400 else 1000
        for n in point.values()
    )


def _shorter(number: Expr) -> Iterator[Expr]:
    yield from (sp.S.One, sp.S.Zero, sp.Integer(2), sp.S.Half, sp.S.NegativeOne)
    if number.is_Rational and number:
        exact = Fraction(number.p, number.q)
        for room in (Fraction(1, 2), *(Fraction(1, 10**digits) for digits in (1, 2, 3, 4, 6, 9))):
            for end in (exact * (1 + room), exact * (1 - room)):
                yield rational(simplest(*sorted((exact, end))))
