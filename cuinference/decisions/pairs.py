"""Intervals for the differences between arms that all hold at once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeAlias

import numpy as np
import pandas as pd

from cuinference.decisions.premises import pair_warnings
from cuinference.decisions.study import Study
from cuinference.errors import InputError
from cuinference.intervals.sample import Ends, Request
from cuinference.tables.scores import ArmScores

MAX_COMPARED_ARMS = 100
Names: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class Difference:
    """The mean of `a` minus that of `b`.

    If `paired`, it rests on the `n_ground` items labelled in both. Otherwise it comes from an
    interval for each arm, and `n_ground` is the smaller of their counts.
    """

    a: str
    b: str
    estimate: float
    low: float
    high: float
    paired: bool
    n_ground: int

    def reversed(self) -> "Difference":
        figures = 0 - self.estimate, 0 - self.high, 0 - self.low
        return Difference(self.b, self.a, *figures, self.paired, self.n_ground)


def pair_count(study: Study) -> int:
    arms = len(study.table.arms)
    if arms < 2:
        raise InputError(
            f"{study.table.name} has one arm, and a comparison needs two. "
            "If a column names the systems, give it with --arm."
        )
    if arms > MAX_COMPARED_ARMS:
        raise InputError(
            f"{study.table.name} has {arms} arms, and a comparison takes at most "
            f"{MAX_COMPARED_ARMS}. Shortlist them first, on other items."
        )
    return math.comb(arms, 2)


@dataclass(frozen=True)
class Subject:
    """One interval to be found, with its share of the error rate: of a pair, or of one arm."""

    scores: ArmScores
    request: Request


@dataclass(frozen=True)
class Pairing:
    """The intervals that a comparison needs, by the one or two arms that each is about."""

    study: Study
    pairs: list[tuple[str, str]]
    subjects: dict[Names, Subject]

    def ends(self, names: Names, seed: int | None = None) -> Ends:
        subject = self.subjects[names]
        request = subject.request if seed is None else replace(subject.request, rng=seed)
        return self.study.ends(subject.scores, request)

    def checked_ends(self) -> dict[Names, Ends]:
        """Every interval, a pair's with any warning that its labels do not look random."""
        found = {names: self.ends(names) for names in self.subjects}
        for pair in found.keys() & self.pairs:
            cautions = pair_warnings(
                self.study.counted(self.subjects[pair].scores), len(self.pairs)
            )
            found[pair] = replace(found[pair], warnings=found[pair].warnings + cautions)
        return found

    def behind(self, pair: tuple[str, str]) -> list[Names]:
        """The intervals from which this pair's is made."""
        return [pair] if pair in self.subjects else [pair[:1], pair[1:]]

    def difference(self, pair: tuple[str, str], found: Mapping[Names, Ends]) -> Difference:
        parts = self.behind(pair)
        labels = min(int(self.study.counted(self.subjects[p].scores).labelled.sum()) for p in parts)
        x, y = found[parts[0]], found[parts[-1]]
        if len(parts) == 1:
            return Difference(*pair, x.estimate, x.low, x.high, True, labels)
        return Difference(
            *pair, x.estimate - y.estimate, x.low - y.high, x.high - y.low, False, labels
        )


def pair_arms(study: Study, portion: float = 1.0) -> Pairing:
    """Each pair has an equal share of this portion of the error rate.

    The unpaired ones put their shares together, to buy one interval for each arm among them.
    """
    arms, share = study.table.arms, portion / pair_count(study)
    # Taking the arms by name keeps the order of the file from moving the result.
    places = list(combinations(sorted(range(len(arms)), key=lambda arm: arms[arm].name), 2))
    subjects: dict[Names, Subject] = {}
    unpaired = []
    for a, b in places:
        if scores := paired_scores(study, a, b):
            request = study.shared(share, difference=True)
            subjects[arms[a].name, arms[b].name] = Subject(scores, request)
        else:
            unpaired.append((a, b))
    involved = sorted({arm for pair in unpaired for arm in pair})
    for arm in involved:
        request = study.shared(share * len(unpaired) / len(involved))
        subjects[(arms[arm].name,)] = Subject(arms[arm], request)
    return Pairing(study, [(arms[a].name, arms[b].name) for a, b in places], subjects)


def paired_scores(study: Study, a: int, b: int) -> ArmScores | None:
    """The scores of arm a minus those of arm b, item by item, or None if pairing does not pay.

    The choice never looks at a score, and under repeated looks not at the labels' places either.
    """
    if study.codes is None or not study.method.takes_differences:
        return None
    first, second, codes = study.table.arms[a], study.table.arms[b], study.codes[a]
    sizes = len(first.ground), len(second.ground)
    counts = int(first.labelled.sum()), int(second.labelled.sum())
    if not np.array_equal(codes, study.codes[b]):
        places = pd.Index(study.codes[b]).get_indexer(codes)
        shared = places >= 0
        first, second, codes = first.take(shared), second.take(places[shared]), codes[shared]
    scores = ArmScores(
        f"{first.name} − {second.name}",
        None,
        first.ground - second.ground,
        first.coarse - second.coarse,
    )
    if study.growing:
        pays = len(codes) > 0
    elif study.pool:
        pays = _pairing_pays(len(codes), *sizes)
    else:
        pays = _pairing_pays(int(scores.labelled.sum()), *counts)
    if not pays:
        return None
    # Where the order of the rows has no meaning, that of the ids keeps it from moving the result.
    return scores if study.growing or study.pool else scores.take(np.argsort(codes, kind="stable"))


def _pairing_pays(both: int, first: int, second: int) -> bool:
    """Whether pairing would be narrower even for arms that are uncorrelated and equally noisy."""
    return both > 0 and math.sqrt(2 / both) <= first**-0.5 + second**-0.5
