"""Sources named in a few characters, such as `bernoulli:0.1` or `beta:1..5/9,2`."""

import dataclasses
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cuinference.arguments import choose, positive, whole
from cuinference.errors import InputError
from cuinference.ranges import parse_grid, parse_number
from validation.coverage.sources import Source, Support, from_distribution, from_support

MOST_CELLS = 10_000


def _chance(name: str, value: float) -> float:
    if not 0 <= value <= 1:
        raise InputError(f"{name} must lie between 0 and 1, not {value:.15g}.")
    return value


def _bernoulli(p: float) -> Source:
    return from_support(Support.of([0, 1], [1 - _chance("p", p), p]))


def judge_support(p: float, agreement: float) -> Support:
    """Binary labels of mean p, and a judge that gives the same answer this often."""
    labels = np.array([1 - _chance("p", p), p])
    answers = np.array([_chance("agreement", agreement), 1 - agreement])
    return Support.of([[0, 0], [0, 1], [1, 1], [1, 0]], np.outer(labels, answers).ravel())


def _scipy(name: str, *shapes: float, **placing: Any) -> Source:
    from scipy import stats

    return from_distribution(getattr(stats, name)(*shapes, **placing))


def _binomial(trials: float, p: float) -> Source:
    return _scipy("binom", whole("trials", trials, least=0, most=2**53), p)


def _normal(mean: float, sd: float) -> Source:
    """Drawn by NumPy, which spares two copies of each batch."""
    source = _scipy("norm", mean, positive("sd", sd))
    return dataclasses.replace(source, draw=lambda rng, shape: (rng.normal(mean, sd, shape),))


FAMILIES: dict[str, tuple[tuple[str, ...], Callable[..., Source]]] = {
    "bernoulli": (("p",), _bernoulli),
    "beta": (("a", "b"), lambda a, b: _scipy("beta", a, b)),
    "binomial": (("trials", "p"), _binomial),
    "exponential": (("mean",), lambda mean: _scipy("expon", scale=positive("mean", mean))),
    "gamma": (("shape", "scale"), lambda shape, scale: _scipy("gamma", shape, scale=scale)),
    "judge": (("p", "agreement"), lambda p, agreement: from_support(judge_support(p, agreement))),
    "lognormal": (("mu", "sigma"), lambda mu, sigma: _scipy("lognorm", sigma, scale=np.exp(mu))),
    "normal": (("mean", "sd"), _normal),
    "poisson": (("mean",), lambda mean: _scipy("poisson", mean)),
    "t": (("df",), lambda df: _scipy("t", df)),
    "uniform": (("low", "high"), lambda low, high: _scipy("uniform", low, high - low)),
}


def usage() -> str:
    forms = (f"{family}:{','.join(names).upper()}" for family, (names, _) in FAMILIES.items())
    return ", ".join([*forms, "discrete:SCORE=WEIGHT,..."])


def names_a_family(text: str) -> bool:
    return text.partition(":")[0] in {*FAMILIES, "discrete"}


def parse_family(text: str) -> list[Source]:
    """One source for each combination of the parameters; `START..STOP/COUNT` is a grid."""
    family, _, given = text.partition(":")
    if family == "discrete":
        return [from_support(_parse_support(given))]
    names, build = choose("family", family, FAMILIES)
    parts = given.replace(":", ",").split(",") if given else []
    if len(parts) != len(names):
        raise InputError(
            f"Write {family}:{','.join(names).upper()}, not {text!r}. "
            "For a grid, write a parameter as START..STOP/COUNT."
        )
    grids = [parse_grid(name, part) for name, part in zip(names, parts, strict=True)]
    whole("The number of distributions", math.prod(map(len, grids)), most=MOST_CELLS)
    sources = []
    for values in itertools.product(*grids):
        name = f"{family}:{','.join(f'{value:.12g}' for value in values)}"
        parameters = dict(zip(names, values, strict=True))
        sources.append(
            dataclasses.replace(
                build(*values), name=name, text=name, code=repr(name), parameters=parameters
            )
        )
    return sources


def parse_sizes(text: str) -> list[int]:
    """Sample sizes written as `30`, `10,20,50`, `10..50` (each one) or `10..1000/12`."""
    sizes: list[int] = []
    for part in text.split(","):
        ends, _, count = part.partition("/")
        first, *rest = (whole("n", parse_number("n", end)) for end in ends.split("..", 1))
        if rest:
            grid = parse_grid("n", f"{ends}/{count or abs(rest[0] - first) + 1}")
            sizes += map(round, grid)
        else:
            sizes.append(whole("n", parse_number("n", part)))
    return sizes


def _parse_support(text: str) -> Support:
    terms = [term.partition("=") for term in text.split(",")]
    outcomes = [scores.split("/") for scores, _, _ in terms]
    if not all(sign for _, sign, _ in terms) or {*map(len, outcomes)} not in ({1}, {2}):
        raise InputError(
            "Write discrete:SCORE=WEIGHT,... as in discrete:0=9,5=1, or for coupled data "
            f"discrete:GROUND/COARSE=WEIGHT,... and not {text!r}."
        )
    return Support.of(
        [[parse_number("A score", score) for score in outcome] for outcome in outcomes],
        [parse_number("A weight", weight) for _, _, weight in terms],
    )
