"""Predict each label from the judges' scores, and from the labels of the item's other arms."""

from dataclasses import dataclass

import numpy as np

from cuinference.audit.evidence.ledger import GIVEN, Ledger
from cuinference.kinds import Booleans, Floats

# Priors, each as a number of imaginary labels.
ARM_PRIOR = 20.0  # That the judges are as fair to one arm as to another.
SLOPE_PRIOR = 3.0  # That a judge is useless.
PAIR_PRIOR = 30.0  # That a pair of arms is as alike as any other.
VARIANCE_FLOOR = 0.1  # No cell is thought surer than this share of the mean variance.
_SAMPLE = 5000  # Given labels that are learned from, at most.


@dataclass(frozen=True)
class Model:
    """Arrays by cell, with the zero arm. Labelled cells have their scores, and no variance."""

    means: Floats
    variances: Floats
    correlations: Floats  # By pair, of the errors on one item.
    doubts: Floats  # By arm: the standard error of its total, less what all arms share.


@dataclass(frozen=True)
class Regression:
    """Logistic, with a level for each arm. A mean p has the variance dispersion * p * (1 - p)."""

    levels: Floats
    slopes: Floats
    dispersion: float

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        logits = np.tensordot(self.slopes.astype(np.float32), features, axes=1)
        means = _sigmoid(logits + self.levels[:, None])
        variances = self.dispersion * means * (1 - means)
        return means, variances + VARIANCE_FLOOR * variances.mean()


def fit(features: Floats, ledger: Ledger) -> Model:
    scores, given = ledger.scores[:-1], ledger.drawn_in[:-1] == GIVEN
    known = ~np.isnan(scores)
    drawn = known & ~given
    means, variances = regress(features, ledger).predict(features)
    information = (variances * drawn).sum(axis=1) + ARM_PRIOR * variances.mean()

    # What the labelled arms of an item got beyond their predictions, its other arms get in part.
    seen = np.flatnonzero(known.any(axis=0))
    spreads = np.sqrt(variances[:, seen])
    errors = np.nan_to_num((scores[:, seen] - means[:, seen]) / spreads).clip(-4, 4)
    alike, correlations = _correlations(errors * drawn[:, seen], drawn[:, seen])
    count = known[:, seen].sum(axis=0)
    pull = alike / (1 + (count - 1) * alike)
    means[:, seen] = (means[:, seen] + spreads * pull * errors.sum(axis=0)).clip(0, 1)
    variances[:, seen] *= 1 - pull * alike * count

    means[known], variances[known] = scores[known], 0
    left = variances.sum(axis=1)
    doubts = np.sqrt((left**2 / information + left) * (1 - alike))
    below = ((0, 1), (0, 0))
    return Model(
        np.pad(means, below),
        np.pad(variances, below),
        np.pad(correlations, (0, 1)),
        np.append(doubts, 0),
    )


def regress(features: Floats, ledger: Ledger) -> Regression:
    """Labels given beforehand may have been picked for their scores, so they teach slopes alone."""
    scores, given = ledger.scores[:-1], ledger.drawn_in[:-1] == GIVEN
    arms, items = np.nonzero(~np.isnan(scores))
    kept = ~given[arms, items] | (items % (given.sum() // _SAMPLE + 1) == 0)
    arms, items = arms[kept], items[kept]
    labels, picked = scores[arms, items], given[arms, items]
    levels = np.eye(len(scores))[arms]
    columns = [np.ones(len(arms)), features[:, arms, items].T, levels * ~picked[:, None]]
    priors = [0.5] + [SLOPE_PRIOR] * len(features) + [ARM_PRIOR] * len(scores)
    if picked.any():
        columns.append(levels * picked[:, None])
        priors += [0.01] * len(scores)
    centre = (labels[~picked].sum() + 0.5) / ((~picked).sum() + 1)
    offset, unit = np.log(centre / (1 - centre)), centre * (1 - centre)
    design = np.column_stack(columns)
    weights = _logistic(design, labels, offset, np.array(priors) * unit)
    fitted = _sigmoid(offset + design @ weights)[~picked]
    squares = ((labels[~picked] - fitted) ** 2).sum()
    dispersion = min((squares + unit) / ((fitted * (1 - fitted)).sum() + unit), 1)
    common, slopes, own, _ = np.split(weights, np.cumsum([1, len(features), len(scores)]))
    return Regression(offset + common + own, slopes, dispersion)


def _logistic(design: Floats, labels: Floats, offset: float, penalties: Floats) -> Floats:
    weights = np.zeros(len(penalties))
    for _ in range(12):
        means = _sigmoid(offset + design @ weights)
        curvature = (design.T * (means * (1 - means))) @ design + np.diag(penalties)
        step = np.linalg.solve(curvature, design.T @ (labels - means) - penalties * weights)
        size = np.abs(step).max()
        weights += step / max(size / 1.5, 1)
        if size < 0.05:
            break
    return weights


def _sigmoid(logits: Floats) -> Floats:
    return np.array(1 / (1 + np.exp(-logits.clip(-30, 30))))


def _correlations(errors: Floats, known: Booleans) -> tuple[float, Floats]:
    """The correlation of two arms' errors on an item: over all pairs, and for each."""
    apart = 1 - np.eye(len(errors))
    products, squares = errors @ errors.T * apart, errors**2 @ known.T * apart
    squares = (squares + squares.T) / 2
    alike = float(np.clip(products.sum() / (squares.sum() + PAIR_PRIOR), 0, 0.95))
    return alike, ((products + PAIR_PRIOR * alike) / (squares + PAIR_PRIOR)).clip(0, 0.98)
