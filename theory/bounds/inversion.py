"""The least horizon, ground fraction, ε or budget at which each upper bound meets a target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cuinference.arguments import positive
from cuinference.display import Brief, Cell, Code, Result, Summary, Text, listed
from cuinference.errors import InputError
from cuinference.instances.loading import Instance
from cuinference.storage import to_plain
from theory.bound import Bound, Problem, evaluate, shared_notes
from theory.bounds.own import BoundsLike
from theory.bounds.problems import find_parameter, our_bounds, problem_of, users_bounds
from theory.search import Ladder, round_up

if TYPE_CHECKING:
    import pandas as pd

LOOK_AHEAD = 10  # How many times the answer a search goes on, to see whether the target stays met.

# What a target is a target for.
_GOALS = {
    "horizon": "expected regret per round",
    "ground_fraction": "expected regret",
    "epsilon": "cost",
}


@dataclass(frozen=True)
class Solution:
    """For one bound. If `least` is None there is none, and `reason` says why.

    `value` is the bound there. A bound need not fall steadily, and `fails_again_at` is the next
    value, up to ten times `least`, at which it misses the target.
    """

    bound: str
    least: float | None
    value: float | None = None
    fails_again_at: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class Inversion(Result):
    """`least` is the least answer that one of our bounds gives, and `bound` is that bound's id.

    Both are None if none of ours meets the target. `searched` are the ends of the search.
    """

    parameter: str
    target: float | None
    least: float | None
    bound: str | None
    solutions: tuple[Solution, ...]
    searched: tuple[float, float] | None
    own_bounds: tuple[Bound[Any], ...]
    instance: Instance = field(repr=False)
    problem: Problem = field(repr=False)

    @property
    def _definitions(self) -> dict[str, Bound[Any]]:
        return {bound.id: bound for bound in (*our_bounds(self.instance), *self.own_bounds)}

    @property
    def _name(self) -> str:
        return self.parameter.replace("_", " ")

    @property
    def _goal(self) -> str:
        return f"{_GOALS[self.parameter]} of at most {_exact(self.target)}"

    def brief(self) -> Brief:
        answer = [self._answer()]
        for each in self.solutions:
            if self._definitions[each.bound].is_users:
                found = f"the least {self._name} is {_exact(each.least)}."
                found = f"there is none. {each.reason}" if each.least is None else found
                answer.append(f"By your own bound {each.bound}, which is unproved, {found}")
        why = "These come from upper bounds, so runs mostly do better. To measure by how much:"
        who = self._definitions[self.bound].covers if self.bound else ()
        options = "".join(f" --algorithm {name}" for name in who) + self._options()
        steps: list[Text | Code] = [why, Code(f"cuinference run INPUT{options}")]
        return Brief(answer, steps, self.problem.terms)

    def _options(self) -> str:
        settings = self.problem.settings() | {self.parameter: self.least}
        settings.pop("budget", None)
        given = ((name.replace("_", "-"), value) for name, value in settings.items() if value)
        return "".join(f" --{name} {value}" for name, value in given)

    def _answer(self) -> str:
        setting = self.problem.describe(self.parameter)
        if self.bound is None:
            if self.searched is None:
                return f"No theorem gives a budget with {setting}. {self.solutions[0].reason}"
            low, high = map(_exact, self.searched)
            return (
                f"There is no {self._name} from {low} to {high} at which a theorem gives "
                f"{self._goal}, with {setting}."
            )
        who, least = listed(self._definitions[self.bound].covers), _exact(self.least)
        if self.parameter == "budget":
            return f"By a theorem, a budget of {least} suffices for {who}, with {setting}."
        if not who:
            return f"Every algorithm has {self._goal} at any {self._name}, however it plays."
        if self.parameter == "epsilon":
            found = f"an arm within {least} of the best" if self.least else "the best arm itself"
            idle = (self.least or 0) >= self.instance.gaps.max()
            return (
                f"By a theorem, a budget of {_exact(self.target)} lets {who} find {found}, with "
                f"{setting}{'; but every arm is that close' * bool(idle)}."
            )
        least += " (the least tried)" * (self.least in (self.searched or ())[:1])
        return (
            f"The least {self._name} at which a theorem gives {self._goal} is {least}, for "
            f"{who}, with {setting}."
        )

    def summary(self) -> Summary:
        definitions = self._definitions
        rows: list[Sequence[Cell]] = [
            (definitions[s.bound].heading, _cell(s.least), s.value) for s in self.solutions
        ]
        again = [
            f"{definitions[s.bound].heading} misses the target again at "
            f"{_exact(s.fails_again_at)}, so a greater value is not always safe."
            for s in self.solutions
            if s.fails_again_at
        ]
        notes = [
            *again,
            self._method(),
            *dict.fromkeys(each.reason for each in self.solutions if each.reason),
            *shared_notes(definitions[each.bound] for each in self.solutions),
            *self.problem.notes(),
        ]
        goal = "that each bound allows" if self.target is None else f"for {self._goal}"
        columns = ("Bound", f"Least {self._name}", f"Its {self.problem.measure} there")
        return Summary(f"The least {self._name} {goal}", columns, rows, notes)

    def _method(self) -> str:
        if self.searched is None:
            return "Each budget is its bound, rounded up to three significant digits."
        low, high = map(_exact, self.searched)
        if self.parameter == "horizon":
            return (
                "Each horizon meets the target, and the one before it does not. Nor does any "
                f"lower one of three significant digits. The search runs from {low} to {high}."
            )
        zero = " An ε of 0 stands for the best arm itself." * (self.parameter == "epsilon")
        return (
            f"Each is the least number of three significant digits, from {low} to {high}, that "
            f"meets the target.{zero}"
        )

    def to_dict(self) -> dict[str, Any]:
        settings: dict[str, Any] = to_plain(self.problem.settings())
        return settings | super().to_dict()

    def to_frame(self) -> "pd.DataFrame":
        """A row a bound, with the fields of `solutions`."""
        import pandas as pd

        return pd.DataFrame(self.solutions)


def _cell(least: float | None) -> Cell:
    return "none" if least is None else least if least < 1e10 else _exact(least)


def _exact(value: float | None) -> str:
    """With every digit, since rounding an answer for show could make it unsafe."""
    if value is None or (value >= 1e12 and value == round_up(value)) or value != int(value):
        return f"{value:.15g}" if value else "–"
    return f"{int(value):,}"


def invert_bounds(
    instance: Instance,
    parameter: str,
    target: float | None = None,
    *,
    horizon: int | None = None,
    delta: float | None = None,
    epsilon: float | None = None,
    bounds: BoundsLike = (),
) -> Inversion:
    """The least value of a parameter at which each upper bound is at most the target.

    Answers have three significant digits and err on the safe side; a horizon has every digit.

    Args:
        parameter: For a coupled instance "horizon" or "ground_fraction". For a multi-fidelity one
            "epsilon", or "budget" for the cost that suffices at the given `delta` and `epsilon`.
        target: For the horizon, regret per round. For the ground fraction, regret. For ε, a
            budget. The budget takes none.
        bounds: Your own, as in `instance_bounds`.
    """
    problem, own = problem_of(instance, horizon, delta, epsilon), users_bounds(instance, bounds)
    ladders = problem.ladders()
    name = find_parameter(parameter, ladders, horizon=horizon, epsilon=epsilon)
    for bound in own:
        if bound.kind == "lower":
            raise InputError(f"{bound.id} is a lower bound, so it promises nothing. Leave it out.")
    ours = [
        bound
        for bound in our_bounds(instance)
        if bound.kind in ("upper", "trivial") and bound.guarantee != "asymptotic"
    ]
    if (ladder := ladders[name]) is None:
        if target is not None:
            raise InputError("The budget's target is given by delta and epsilon. Leave target out.")
        solutions = [_budget(bound, problem) for bound in (*ours, *own)]
    elif target is None:
        raise InputError(f"Give a target: the most {_GOALS[name]} that you would accept.")
    else:
        target = positive("target", target)
        solutions = [_solve(bound, problem, name, ladder, target) for bound in (*ours, *own)]
    # Among equals, a bound that holds for every algorithm says most, and then the lower bound.
    pairs = zip(ours, solutions, strict=False)
    met = [(s.least, bool(b.covers), s.value, b.id) for b, s in pairs if s.least is not None]
    least, _, _, best = min(met, default=(None,) * 4)
    searched = None if ladder is None else (ladder.low, ladder.high)
    return Inversion(name, target, least, best, tuple(solutions), searched, own, instance, problem)


def _budget(bound: Bound[Any], problem: Problem) -> Solution:
    values, reasons = evaluate([bound], problem)
    if (value := values[bound.id]) is None or not math.isfinite(value):
        return Solution(bound.id, None, reason=reasons.get(bound.id, "The bound is infinite."))
    return Solution(bound.id, round_up(value) if value > 0 else 0.0, value)


def _solve(bound: Bound[Any], base: Problem, name: str, ladder: Ladder, target: float) -> Solution:
    def meets(at: float) -> bool:
        value = bound.at(base.varied(name, at))
        return value is not None and value <= (target * at if name == "horizon" else target)

    monotone = name in bound.falls_with
    if not (monotone or bound.is_users) and len(ladder) > base.most_points:
        raise InputError(
            f"This search tries up to {len(ladder):,} values, above the limit of "
            f"{base.most_points:,} on an instance of this size. Use a sweep."
        )
    least = 0.0 if name == "epsilon" and meets(0) else ladder.least(meets, monotone=monotone)
    if least is None:
        reasons = evaluate([bound], base.varied(name, ladder.high)).reasons
        return Solution(bound.id, None, reason=reasons.get(bound.id, ""))
    again = None
    if not monotone:
        ahead = ladder.above(least, LOOK_AHEAD) if least else ladder
        again = ahead.least(lambda at: not meets(at), monotone=False)
    return Solution(bound.id, least, bound.at(base.varied(name, least)), again)
