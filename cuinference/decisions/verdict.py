"""From the intervals of all pairs to the arms that may be best, and whether the seed decided."""

from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass

from cuinference.cautions import Caution
from cuinference.decisions.pairs import Difference, Names, Pairing
from cuinference.display import listed
from cuinference.intervals.sample import Ends

# How many are tried. A simulation that reads only the intervals sets it to 0.
OTHER_SEEDS = ContextVar("other_seeds", default=20)
NEAR = 0.3  # Of an interval's width: three times an end's standard deviation from seed to seed.


def unbeaten(names: Sequence[str], leads: Mapping[tuple[str, str], float]) -> tuple[str, ...]:
    """The arms that no other is shown to be better than."""
    return tuple(b for b in names if not any(leads[a, b] > 0 for a in names if a != b))


def shortfall(name: str, names: Sequence[str], leads: Mapping[tuple[str, str], float]) -> float:
    """The most by which this arm can trail the best one."""
    return max(0.0, *(-leads[name, other] for other in names if other != name))


@dataclass(frozen=True)
class Question:
    """Which of these arms is best, and which are close enough."""

    names: Sequence[str]
    lower_is_better: bool
    tolerance: float

    def leads(self, differences: Iterable[Difference]) -> dict[tuple[str, str], float]:
        """For each ordered pair, the least by which the first arm is better than the second."""
        both_ways = (d for one in differences for d in (one, one.reversed()))
        return {(d.a, d.b): -d.high if self.lower_is_better else d.low for d in both_ways}

    def answer(self, differences: Iterable[Difference]) -> tuple[set[str], set[str]]:
        """The arms that may be best, and those that are within the tolerance."""
        leads, names = self.leads(differences), self.names
        close = {name for name in names if shortfall(name, names, leads) <= self.tolerance}
        return set(unbeaten(names, leads)), close


def swayed_by_the_seed(
    question: Question, pairing: Pairing, found: Mapping[Names, Ends], seed: int
) -> list[str]:
    """Arms that another seed would place otherwise. A heuristic: it tries `OTHER_SEEDS` of them."""
    first = {pair: pairing.difference(pair, found) for pair in pairing.pairs}
    near = [
        pair
        for pair, d in first.items()
        if any(found[names].seeded for names in pairing.behind(pair))
        and any(
            min(abs(lead), abs(lead + question.tolerance)) < NEAR * (d.high - d.low)
            for lead in question.leads([d]).values()
        )
    ]
    needed = {names for pair in near for names in pairing.behind(pair)}
    best, close = question.answer(first.values())
    for other in range(seed + 1, seed + 1 + OTHER_SEEDS.get() * bool(near)):
        again = {names: pairing.ends(names, other) for names in needed}
        differences = first | {pair: pairing.difference(pair, again) for pair in near}
        other_best, other_close = question.answer(differences.values())
        if swayed := (best ^ other_best) | (close ^ other_close):
            return sorted(swayed)
    return []


def close_verdict(swayed: Sequence[str]) -> Caution:
    return Caution(
        "close-verdict",
        f"The verdict on {listed(swayed, 4)} is too close to survive another seed. The guarantee "
        "holds for a seed fixed beforehand, so keep this verdict and do not try others.",
    )
