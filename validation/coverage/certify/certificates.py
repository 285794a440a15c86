"""Does this procedure cover at every parameter value in a range?"""

from collections.abc import Callable, Iterable
from typing import Any

from cuinference.arguments import ordered_pair, probability, whole
from cuinference.errors import InputError
from cuinference.intervals.methods import MethodLike
from validation.coverage.certify.boxes import Table, bracket_exactly
from validation.coverage.certify.calibrate import calibrate_by_tiles, calibrate_exactly
from validation.coverage.certify.calls import Caller, prepare
from validation.coverage.certify.counts import NotByCountsError, check_size, tabulate
from validation.coverage.certify.ranges import Sizes, read_range, read_sizes
from validation.coverage.certify.results import Certificate, Certification, certificate_of
from validation.coverage.certify.tiles import LEAST_RUNS, Simulation, bracket_by_tiles
from validation.coverage.procedures import LEVEL_NAMES, as_procedure
from validation.engine import Engine
from validation.verdicts import ERROR_RATE, overall

MOST_CERTIFICATES = 1000
_DEFAULT_RUNS = {False: 10**7, True: 3 * 10**7}  # By whether the procedure is vectorised.


def certify_coverage(
    procedure: Callable[..., Any] | MethodLike,
    on: str | Iterable[str] = "bernoulli:0..1",
    *,
    n: Sizes = (10, 30, 100),
    confidence_level: float = 0.95,
    at_least: float | None = None,
    estimand: str | float = "mean",
    calibrate: bool = False,
    vectorized: bool = False,
    value_range: tuple[float, float] | None = None,
    max_runs: int | None = None,
    error_rate: float = ERROR_RATE,
    seed: int = 0,
    timeout: float | None = None,
    engine: Engine | None = None,
) -> Certification:
    """Bracket the least coverage over every parameter value in a range, for each range and each n.

    It is exact on 0/1 data. Elsewhere it is simulated, and holds with probability 1 - `error_rate`.

    Args:
        procedure: As for `check_coverage`. For two samples it takes two arrays of 0s and 1s.
        on: A range such as "bernoulli:0..1" or "gamma:1..4,1", or a list of them.
            "bernoulli:0..1,0..1" is two independent samples.
        n: A sample size, or several. For two samples, also (10, 15) or a list of such pairs.
        at_least: The coverage to demand. Default: `confidence_level`.
        estimand: "mean" and, where the family allows, "median", "variance", "sd" or a fixed truth.
            For two samples, "difference" (the default), "ratio" or "odds-ratio".
        calibrate: Look for the level to pass to the procedure so that it meets the demand.
        max_runs: The budget of a simulated certificate. Default: 1e7, or 3e7 if `vectorized`.
        timeout: The seconds after which a call is stopped, and counts as a miss.
    """
    level = probability("confidence_level", confidence_level)
    target = level if at_least is None else probability("at_least", at_least)
    error_rate, seed = probability("error_rate", error_rate), whole("seed", seed, least=0)
    budget = _DEFAULT_RUNS[bool(vectorized)] if max_runs is None else max_runs
    budget = whole("max_runs", budget, least=20 * LEAST_RUNS, most=10**10)
    if value_range is not None:
        value_range = ordered_pair("value_range", value_range)
    texts = on if isinstance(on, Iterable) and not isinstance(on, str) else [on]
    spans = [read_range(text, estimand) for text in texts]
    cases = [(span, sizes) for span in spans for sizes in read_sizes(n, span)]
    whole("The number of certificates", len(cases), most=MOST_CERTIFICATES)
    for span, sizes in cases:
        if span.family == "bernoulli":
            check_size(sizes)
    chosen = as_procedure(procedure, vectorized=vectorized, timeout=timeout)
    takes_level = not set(chosen.asks_for).isdisjoint(LEVEL_NAMES)
    if calibrate and not takes_level:
        raise InputError(
            f"To calibrate {chosen.name}, its level must be ours to set. Give it a parameter "
            f"named one of: {', '.join(LEVEL_NAMES)}."
        )
    callers = [prepare(chosen, span, sizes, level, value_range) for span, sizes in cases]
    simulation = Simulation(error_rate / len(cases), budget, seed, engine or Engine())
    found = tuple(_certify(caller, target, simulation, calibrate) for caller in callers)
    return Certification(
        procedure=chosen.name,
        verdict=overall(certificate.verdict for certificate in found),
        confidence_level=level,
        nominal=target,
        error_rate=0.0 if all(certificate.exact for certificate in found) else error_rate,
        seed=seed,
        certificates=found,
        _takes_level=takes_level,
    )


def _certify(caller: Caller, target: float, simulation: Simulation, calibrate: bool) -> Certificate:
    if caller.span.family == "bernoulli":
        try:
            if calibrate:
                return certificate_of(caller, target, *calibrate_exactly(caller, target))
            table = Table(tabulate(caller), caller.sizes, caller.span)
            return certificate_of(caller, target, caller.level, bracket_exactly(table, target))
        except NotByCountsError:  # Simulation needs neither premise, but takes one sample only.
            if caller.span.samples == 2:
                raise
    if calibrate:
        return certificate_of(caller, target, *calibrate_by_tiles(caller, target, simulation))
    return certificate_of(
        caller, target, caller.level, bracket_by_tiles(caller, target, simulation)
    )
