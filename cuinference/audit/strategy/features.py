"""The judges' scores, on whatever scale and with whatever gaps, as inputs to a regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cuinference.kinds import Floats, Integers

_SAMPLE = 5000  # Scores that fix a judge's scale.


@dataclass(frozen=True)
class Features:
    values: Floats  # By feature, arm and item.
    judges: Integers  # By feature.

    @classmethod
    def of(cls, coarse: Floats) -> "Features":
        each = [_of_one_judge(scores) for scores in coarse]
        none = np.zeros((0, *coarse.shape[1:]), dtype=np.float32)
        judges = np.repeat(np.arange(len(each)), np.array([len(own) for own in each], dtype=int))
        return cls(np.concatenate([none, *each]), judges)


def _of_one_judge(coarse: Floats) -> Floats:
    """The standardised logits of its ranks, their means by item, and where it has no score."""
    gaps = np.isnan(coarse)
    present = coarse[~gaps]
    values, counts = np.unique(present[:: len(present) // _SAMPLE + 1], return_counts=True)
    features = []
    if len(values) > 1:
        ranks = (counts.cumsum() - counts / 2) / counts.sum()
        levels = np.log(ranks / (1 - ranks))
        levels -= np.average(levels, weights=counts)
        levels /= np.sqrt(np.average(levels**2, weights=counts))
        knots = np.unique(np.linspace(0, len(values) - 1, 40).round().astype(int))
        scores = np.where(gaps, 0, np.interp(coarse, values[knots], levels[knots]))
        features.append(scores)
        if len(coarse) > 1:
            by_item = scores.sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1)
            features.append(np.broadcast_to(by_item, coarse.shape))
    if gaps.any():
        features.append(gaps - gaps.mean())
    compact: Any = np.array(features, dtype=np.float32)
    return np.reshape(compact, (-1, *coarse.shape))
