"""Every bound at each value of one parameter."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cuinference.arguments import finite
from cuinference.coupled import registry as coupled
from cuinference.coupled.feedback import exact_fraction
from cuinference.display import Brief, Cell, Code, Result, Summary, Text, listed, number, plain_text
from cuinference.errors import InputError
from cuinference.instances.loading import Instance
from cuinference.multifidelity import algorithms as multifidelity
from cuinference.ranges import parse_grid
from cuinference.storage import to_plain
from theory.bound import Bound, NotApplicableError, Problem, evaluate, shared_notes
from theory.bounds.own import BoundsLike
from theory.bounds.problems import find_parameter, our_bounds, problem_of, users_bounds
from theory.families import families, tightest

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_POINTS = 10_000
HOW_TO_DRAW = ("To draw this, add:", Code("--plot sweep.png"))
_LOG_SPACED = ("horizon", "delta", "cost")  # By the first word of a parameter's name.


@dataclass(frozen=True)
class SweepPoint:
    """A bound is None where an assumption fails, and `reasons` then says why."""

    value: float
    bounds: Mapping[str, float | None]
    reasons: Mapping[str, str]


@dataclass(frozen=True)
class Sweep(Result):
    """`sweep` has a point for each value. `bounds` are those of the instance as it was given."""

    parameter: str
    sweep: tuple[SweepPoint, ...]
    bounds: Mapping[str, float | None]
    own_bounds: tuple[Bound[Any], ...]
    instance: Instance = field(repr=False)
    problem: Problem = field(repr=False)

    @property
    def definitions(self) -> list[Bound[Any]]:
        return [*our_bounds(self.instance), *self.own_bounds]

    @property
    def title(self) -> str:
        return f"Bounds on {self.problem.measure}, with {self.problem.describe(self.parameter)}"

    def curves(self) -> dict[str, list[float | None]]:
        """At each point, the tightest bound of each family that has a number anywhere."""
        curves = {
            name: [tightest(family, point.bounds)[1] for point in self.sweep]
            for name, family in families(self.definitions).items()
        }
        return {name: ys for name, ys in curves.items() if any(y is not None for y in ys)}

    def summary(self) -> Summary:
        curves = self.curves()
        values: list[Cell] = [point.value for point in self.sweep]
        if len(set(map(plain_text, values))) < len(values):  # Four digits do not tell them apart.
            values = [f"{point.value:.12g}" for point in self.sweep]
        rows: list[Sequence[Cell]] = list(zip(values, *curves.values(), strict=True))
        return Summary(self.title, (self.parameter, *curves), rows, self._notes())

    def _notes(self) -> list[str]:
        shown = families(self.definitions)
        drawn = [bound for name in self.curves() for bound in shown[name]]
        return [*self._gaps(), *shared_notes(drawn), *self.problem.notes()]

    def _gaps(self) -> list[str]:
        """Why each cell without a number has none. One reason stands once."""
        gaps: dict[str, tuple[dict[str, None], dict[float, None]]] = {}
        shown = families(self.definitions)
        for point, (name, family) in itertools.product(self.sweep, shown.items()):
            if tightest(family, point.bounds)[1] is None:
                names, values = gaps.setdefault(point.reasons[family[0].id], ({}, {}))
                names[name] = values[point.value] = None
        notes = []
        for reason, (names, values) in gaps.items():
            what = "No bound" if len(names) == len(shown) else f"No number for {listed(names)}"
            where = f" at {self.parameter} = {listed(map(number, values), 3)}"
            notes.append(f"{what}{where * (len(values) < len(self.sweep))}. {reason}")
        return notes

    def brief(self) -> Brief:
        steps: list[Text | Code] = [*HOW_TO_DRAW]
        steps += ["To see more than each algorithm's tightest bound, add:", Code("--json")]
        return Brief([self._answer()], steps, self.problem.terms)

    def _answer(self) -> str:
        ours = [b for b in our_bounds(self.instance) if b.kind in ("upper", "trivial")]
        ours.sort(key=lambda bound: bool(bound.covers))  # A tie goes to the trivial bound.
        found = [(point.value, *tightest(ours, point.bounds)) for point in self.sweep]
        ends = [
            f"{number(bound)} ({listed(best.covers) or 'the trivial one'}) at {self.parameter} = "
            + number(value)
            for value, best, bound in sorted(found, key=lambda each: each[0])
            if bound is not None
        ]
        if not ends:
            return f"No theorem applies at these values of {self.parameter}."
        span = f"goes from {ends[0]} to {ends[-1]}" if ends[1:] else f"is {ends[0]}"
        missing = len(found) - len(ends)
        lacking = f" At {missing:,} of the {len(found):,} values an assumption fails."
        return f"Our least bound on {self.problem.measure} {span}.{lacking * bool(missing)}"

    def to_dict(self) -> dict[str, Any]:
        settings: dict[str, Any] = to_plain(self.problem.settings())
        return settings | super().to_dict() | {"notes": self._notes()}

    def to_frame(self) -> "pd.DataFrame":
        """A row a value and a column a bound, by id, with NaN where an assumption fails."""
        import pandas as pd

        frame = pd.DataFrame([point.bounds for point in self.sweep], dtype=float)
        frame.insert(0, self.parameter, [point.value for point in self.sweep], True)
        return frame

    def plot(self) -> "Figure":
        from cuinference.plotting import styled_figure
        from theory.curves import draw_curves

        with styled_figure((6.6, 2.9)) as figure:
            axes = figure.subplots()
            kinds = {name: family[0] for name, family in families(self.definitions).items()}
            values = [point.value for point in self.sweep]
            algorithms: dict[str, Any] = coupled.ALGORITHMS | multifidelity.ALGORITHMS
            draw_curves(axes, values, self.curves(), kinds, algorithms)
            axes.set(xlabel=self.parameter, ylabel=self.problem.measure)
            figure.suptitle(self.title, fontsize=10)
        return figure


def sweep_bounds(
    instance: Instance,
    parameter: str,
    values: str | Iterable[float],
    *,
    horizon: int | None = None,
    delta: float | None = None,
    epsilon: float | None = None,
    bounds: BoundsLike = (),
) -> Sweep:
    """Every bound at each value of one parameter. The result has `to_frame()` and `plot()`.

    Args:
        parameter: For a coupled instance "horizon", "delta" or "ground_fraction". For a
            multi-fidelity one "delta", "epsilon", or a fidelity's "cost_0" or "bias_bound_0".
        values: Numbers, or text such as "1e3..1e7/20", "0.01..1/9:log" or "0.1,0.2,0.5".
        bounds: Your own, as in `instance_bounds`.
    """
    problem, own = problem_of(instance, horizon, delta, epsilon), users_bounds(instance, bounds)
    name = find_parameter(
        parameter, problem.parameters(), horizon=horizon, delta=delta, epsilon=epsilon
    )
    definitions = [*our_bounds(instance), *own]
    chosen = _values(name, values, min(MOST_POINTS, problem.most_points))
    for end in (min(chosen), max(chosen)):  # A malformed value is refused before any work.
        _point(problem, name, end, [])
    unswept = evaluate(definitions, problem).values
    points = tuple(_point(problem, name, value, definitions) for value in chosen)
    return Sweep(name, points, unswept, own, instance, problem)


def _point(problem: Problem, name: str, value: float, bounds: Sequence[Bound[Any]]) -> SweepPoint:
    try:
        varied = problem.varied(name, value)
    except NotApplicableError as error:
        ids = [bound.id for bound in bounds]
        return SweepPoint(value, dict.fromkeys(ids), dict.fromkeys(ids, str(error)))
    return SweepPoint(value, *evaluate(bounds, varied))


def _values(name: str, given: str | Iterable[float], most: int) -> list[float]:
    if isinstance(given, str):
        parts = [part.strip() for part in given.split(",")]
        given = (value for part in parts for value in _parse(name, part))
    try:
        first = list(itertools.islice(given, most + 1))
    except TypeError:
        raise InputError(f"The values of {name} must be a list or text, not {given!r}.") from None
    values = [finite(name, value) for value in first]
    if not 1 <= len(values) <= most:
        raise InputError(f"A sweep takes from 1 to {most:,} values on an instance of this size.")
    return list(dict.fromkeys(map(round, values) if name == "horizon" else values))


def _parse(name: str, text: str) -> list[float]:
    span, _, spacing = text.partition(":")
    if spacing not in ("", "log", "linear"):
        raise InputError(
            f"Write a range as START..STOP/COUNT, with :log or :linear after it if you like, and "
            f"not {text!r}."
        )
    if name == "ground_fraction" and ".." not in span:
        return [float(exact_fraction(span))]
    log = spacing == "log" if spacing else name.partition("_")[0] in _LOG_SPACED
    return parse_grid(name, span, log=log)
