"""How often `plan`'s forecast of a decision comes true, on the public score tables."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cuinference import PremiseWarning, compare, plan
from cuinference.display import Cell, Measured, Summary
from cuinference.kinds import Floats
from cuinference.tables.scores import ArmScores, ScoreTable
from validation.benchmarks.setting import Setting

SCALES = {
    "xstest_gpt4": (0, 1),
    "evouna_triviaqa_lexical": (0, 1),
    "hanna_stories_beluga": (1, 5),
    "wmt22_zhen_comet22": (-25, 0),
}
PILOT, POOL, ARMS, SEED = 100, 2000, 3, 0


def forecast_calibration(setting: Setting) -> list[Summary]:
    folder = os.environ.get("CUINFERENCE_DATA")
    if not folder:
        setting.skipped["forecasts"] = "Skipped: set CUINFERENCE_DATA to the public score tables."
        return []
    trials, rng = 5 if setting.quick else 60, np.random.default_rng(SEED)
    rows: list[list[Cell]] = []
    for decision, gate in ("best of three", False), ("gate", True):
        pooled = []
        for name, scale in SCALES.items():
            wide = pd.read_csv(Path(folder, f"{name}.csv")).pivot(index="item", columns="arm")
            scores = np.stack([wide[column].to_numpy(float).T for column in ("ground", "coarse")])
            scores[0] = scores[0].clip(*scale)
            found = [trial(scores, scale, gate, bool(t % 2), rng) for t in range(trials)]
            pooled += found
            rows.append([decision, name, *_figures(found)])
        rows.append([decision, "all four", *_figures(pooled)])
    note = (
        f"Each of {trials} trials a row draws arms, a tolerance of 0.05 to 0.25 standard "
        f"deviations, and a pool of {POOL:,} items with replacement. It plans for a chance of 80% "
        f"from {PILOT} labels, labels that many, and runs `compare`. Every other trial is under "
        "`--anytime`. Trials whose pilot was said to be enough are not counted. Counts are round "
        f"numbers, so forecasts exceed 80%. WMT's scores are capped at −25. Seed {SEED}."
    )
    columns = ["decision", "table", "trials", "median labels", "forecast", "decided"]
    return [Summary("Forecasts of a decision", columns, rows, [note])]


def trial(
    scores: Floats, scale: tuple[int, int], gate: bool, anytime: bool, rng: np.random.Generator
) -> tuple[int, float, bool] | None:
    """The labels planned, their forecast chance, and whether they decided."""
    scores = scores[:, rng.permutation(scores.shape[1])[: 2 if gate else ARMS]]
    options: dict[str, Any] = {"tolerance": rng.uniform(0.05, 0.25) * scores[0].std()}
    options |= {"baseline": "0" if gate else None, "value_range": scale}
    pool = scores[..., rng.integers(scores.shape[2], size=POOL)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PremiseWarning)
        planned = plan(_table(pool, PILOT), anytime=anytime, **options)
        if not planned.more_labels:
            return None
        if (labels := planned.labels) > POOL:  # As the plan advises.
            new = scores[..., rng.integers(scores.shape[2], size=labels)]
            pool = new if anytime else np.concatenate([pool, new[..., POOL:]], axis=2)
        result: Any = compare(
            _table(pool, labels), order=range(pool.shape[2]) if anytime else None, **options
        )
    chance = next(c.deciding for c in planned.chances if c.labels == labels)
    return labels, chance, result.verdict != "undecided" if gate else result.settled


def _table(pool: Floats, labels: int) -> ScoreTable:
    items = np.arange(pool.shape[2]).astype(str).astype(object)
    ground = np.where(np.arange(len(items)) < labels, pool[0], np.nan)
    return ScoreTable(
        tuple(ArmScores(str(k), items, ground[k], pool[1, k]) for k in range(len(ground)))
    )


def _figures(found: list[tuple[int, float, bool] | None]) -> list[Cell]:
    counted = [one for one in found if one]
    labels, chances, decided = np.transpose(counted) if counted else np.full((3, 1), np.nan)
    rate = float(decided.mean())
    error = float(np.sqrt(rate * (1 - rate) / len(decided)))
    return [len(counted), float(np.median(labels)), round(chances.mean(), 2), Measured(rate, error)]
