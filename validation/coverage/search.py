"""Hunt for the bounded distribution on which a procedure covers worst, and confirm the find.

1. Candidates race for up to four rounds. The worst quarter and their neighbours get three times
   the runs. For a function of one array, Bernoulli means just outside each interval's ends are
   scanned too, since the narrow dips are there.
2. A find loses outcomes and digits while four fifths of its shortfall remain.
3. Up to four finalists are confirmed, exactly or on streams that the hunt never used, each with an
   equal share of the error rate.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from cuinference.arguments import ordered_pair, whole
from cuinference.coupled.arms import DEFAULT_GROUND_FRACTION
from cuinference.coupled.feedback import FractionLike, exact_fraction
from cuinference.display import Brief, Result, Summary
from cuinference.errors import InputError
from cuinference.intervals.methods import MethodLike
from validation import verdicts
from validation.coverage.candidates import Candidate, Space
from validation.coverage.check import Sizes, as_sizes, check_scenarios, resolve_first_look
from validation.coverage.core import Standard
from validation.coverage.exact import NotEnumerableError
from validation.coverage.hunt import Hunt
from validation.coverage.procedures import as_procedure
from validation.coverage.results import Coverage
from validation.coverage.simulate import stages
from validation.coverage.sources import Estimand
from validation.engine import Engine

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_SIZES = (5, 10, 20, 30, 50, 100)
_COMPARING_RUNS = 200
_CONFIRMING_CALLS = 16_000


@dataclass(frozen=True)
class CoverageSearch(Result):
    """`confirmation` holds the find or, if nothing was `found`, the case that came closest.

    The verdict is never `covers`: a search can only refute.
    """

    found: bool
    verdict: verdicts.Verdict
    tried: int
    confirmation: Coverage
    notes: tuple[str, ...]

    def brief(self) -> Brief:
        check = self.confirmation
        brief, level = check.brief(), f"{100 * check.nominal:.12g}%"
        if check.total_failure:
            return brief
        if self.found:
            case = check.describe(check.worst)
            answer = f"The search found data on which {check.procedure} undercovers. Its coverage "
            return replace(brief, answer=[f"{answer}is {case}, where {level} is demanded."])
        answer = (
            f"The search found no data on which {check.procedure} covers less than {level} of the "
            "time. That does not show it is valid."
        )
        step = "Search longer (--candidates), or bound its coverage over a whole range (--certify)."
        return Brief([answer], [step], brief.terms)

    def summary(self) -> Summary:
        return Summary("The search", [], [], self.notes)

    def summaries(self) -> Sequence[Summary]:
        check = self.confirmation
        return check.summaries() if check.total_failure else [self.summary(), *check.summaries()]

    def to_frame(self) -> "pd.DataFrame":
        return self.confirmation.to_frame()

    def to_dict(self) -> dict[str, Any]:
        """The keys of a plain check, and those of the search."""
        own = super().to_dict()
        check: dict[str, Any] = own.pop("confirmation")
        return check | own | {"notes": own["notes"] + check["notes"]}


def search_coverage(
    procedure: Callable[..., Any] | MethodLike,
    *,
    n: Sizes = DEFAULT_SIZES,
    confidence_level: float = 0.95,
    estimand: Estimand = "mean",
    vectorized: bool = False,
    anytime: bool = False,
    first_look: int = 1,
    binary: bool | None = None,
    candidates: int = 120,
    at_least: float | None = None,
    error_rate: float = verdicts.ERROR_RATE,
    value_range: tuple[float, float] | None = None,
    ground_fraction: FractionLike | None = None,
    timeout: float | None = None,
    seed: int = 0,
    engine: Engine | None = None,
) -> CoverageSearch:
    """Look for a distribution on `value_range`, [0, 1] by default, and an n that undercover.

    A find is simplified, and then confirmed exactly or on fresh samples. A procedure that covers
    everywhere is reported as failing with probability at most `error_rate`.

    Args:
        binary: Try only scores at the ends of the range. By default that is done if the
            procedure refuses other scores or rounds them, as an interval for a proportion may.
        candidates: How many cases the hunt starts from. Its time grows in proportion.

    The other arguments are those of `check_coverage`.
    """
    standard = Standard.of(confidence_level, at_least, error_rate=error_rate)
    candidates = whole("candidates", candidates, least=2, most=100_000)
    if not (isinstance(estimand, str) or callable(estimand)):
        raise InputError("A search changes the truth, so name the estimand: a number will not do.")
    by_mean = estimand == "mean"
    start = resolve_first_look(anytime, first_look)
    sizes = sorted(size for size in as_sizes(n) if size >= first_look)
    if not sizes:
        raise InputError(f"The first look, at {first_look:,}, comes after every n. Raise n.")
    chosen = as_procedure(procedure, vectorized=vectorized, timeout=timeout)
    hunt = Hunt(
        procedure=chosen,
        confidence_level=standard.confidence_level,
        nominal=standard.nominal,
        first_look=start,
        estimand=estimand,
        value_range=ordered_pair("value_range", (0, 1) if value_range is None else value_range),
        ground_fraction=exact_fraction(
            DEFAULT_GROUND_FRACTION if ground_fraction is None else ground_fraction
        ),
        seed=whole("seed", seed, least=0),
        engine=engine or Engine(),
    )
    plain = chosen.arrays == 1
    guessed = binary is None and plain and hunt.sees_only_counts(max(sizes[-1], 4))
    space = Space(sizes, [1] * plain + [2] * chosen.takes_coarse, bool(binary or guessed))

    suspects = hunt.race(space, candidates)[:2]
    if plain and by_mean and not anytime and (swept := hunt.sweep(sizes)):
        suspects.append(swept)
    finalists = _finalists(hunt, suspects)
    standard = replace(standard, error_rate=standard.error_rate / len(finalists))
    checks = []
    for finalist in finalists:
        checks.append(_confirm(hunt, finalist, standard))
        if checks[-1].verdict == "undercovers":
            break
    found = checks[-1].verdict == "undercovers"

    low, high = hunt.value_range
    scores = f"of {low:g} or {high:g}" if space.binary else f"from {low:g} to {high:g}"
    notes = [
        f"Tried {len(hunt.tried):,} cases with scores {scores} and n from {sizes[0]:,} to "
        f"{sizes[-1]:,}, with seed {seed}. The {'find' if found else 'closest'} was then measured "
        "apart from the search, as below."
    ]
    if guessed:
        notes.append(
            "It refuses or rounds other scores. To try them, set binary=False (--no-binary)."
        )
    if found and not finalists[len(checks) - 1].is_binary:
        notes.append("If it is meant only for proportions, set binary=True (--binary).")
    confirmation = checks[-1] if found else min(checks, key=lambda c: c.worst.coverage)
    if hunt.saw_an_interval:  # Then failing on every sample of one case is a real find.
        confirmation = replace(confirmation, total_failure=None)
    return CoverageSearch(
        found=found,
        verdict="undercovers" if found else "inconclusive",
        tried=len(hunt.tried),
        confirmation=confirmation,
        notes=tuple(notes),
    )


def _finalists(hunt: Hunt, suspects: list[Candidate]) -> list[Candidate]:
    """The suspects, worst first, led by a simpler form of the worst."""
    excess = {suspect: hunt.excess(suspect, _COMPARING_RUNS) for suspect in suspects}
    ranked = sorted(suspects, key=lambda suspect: -excess[suspect])
    if excess[ranked[0]] > 0:
        ranked.insert(0, hunt.simplify(ranked[0], excess[ranked[0]], _COMPARING_RUNS))
    return list({candidate.key: candidate for candidate in ranked}.values())


def _confirm(hunt: Hunt, case: Candidate, standard: Standard) -> Coverage:
    scenario = hunt.scenario(case)
    if hunt.enumeration(case, _CONFIRMING_CALLS // 4):
        try:
            return check_scenarios([scenario], standard, None, hunt.seed, hunt.engine)
        except NotEnumerableError:
            pass
    schedule = stages(scenario, max(_CONFIRMING_CALLS // scenario.calls_per_run, 400))
    return check_scenarios([scenario], standard, [schedule], hunt.seed, hunt.engine)
