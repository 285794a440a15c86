"""`regret_bounded` beside measured regret, on real tables and on random instances."""

import os
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from cuinference.coupled.arms import FiniteArm
from cuinference.coupled.examples import evouna_instance, xstest_instance
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.replay import instance_from_table
from cuinference.display import Cell, Measured, Summary
from cuinference.kinds import Floats
from cuinference.tables.read import read_table
from theory.coupled.bounded import regret_bounded
from validation.benchmarks.setting import Setting
from validation.coupled.regret import regret_study
from validation.engine import Engine, random_stream

SEED = 0

_FRACTIONS = ("1", "9/10", "2/3", "1/2", "0.37", "0.1", "0.013")
_RANGES = ((0, 1), (-4, 6), (1e6, 1e6 + 1))
# From ground scores on [0, 1], and independent noise on it, to coarse scores.
_JUDGES: tuple[Callable[[Floats, Floats], Floats], ...] = (
    lambda ground, noise: ground,
    lambda ground, noise: 1 - ground,
    lambda ground, noise: noise,
    lambda ground, noise: 0 * noise + 0.3,
    lambda ground, noise: np.where(noise < 0.85, ground, 1 - ground),
    lambda ground, noise: np.where(noise < 0.85, 1 - ground, ground),
    lambda ground, noise: 0.7 * ground + 0.3 * noise,
    lambda ground, noise: 5 * ground + 3 * noise - 4,  # Out of range.
)
# For each kind of instance, the arms' mean scores.
_MEANS: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "any means": lambda rng, arms: rng.random(arms),
    "tiny gaps": lambda rng, arms: rng.uniform(0.2, 1) - 10 ** rng.uniform(-6, -1, arms),
    "rare successes": lambda rng, arms: 10 ** rng.uniform(-4, -1, arms),
    "rare failures": lambda rng, arms: 1 - 10 ** rng.uniform(-4, -1, arms),
    "means at the ends": lambda rng, arms: np.r_[1, rng.choice([0, 0.5, 0.9, 0.99], arms - 1)],
    "two best arms": lambda rng, arms: np.sort(rng.random(arms))[[*range(arms), -1]],
}


def bound_on_tables(setting: Setting) -> list[Summary]:
    horizon, runs = 100_000, 5 if setting.quick else 200
    rows: list[list[Cell]] = []
    for name, instance in _tables(setting):
        bound = regret_bounded(instance, horizon, 1 / horizon)
        ours, betting = (
            _regret(instance, algorithm, horizon, 1 / horizon, runs)
            for algorithm in ("cuucb-bounded", "cuucb-betting")
        )
        ratios = bound / ours.value, ours.value / betting.value
        rows.append([name, horizon * instance.gaps.max(), bound, ours, betting, *ratios])
    columns = ["table", "trivial bound", "regret_bounded", "cuucb-bounded", "cuucb-betting"]
    columns += ["bound ÷ measured", "bounded ÷ betting"]
    note = (
        f"{horizon:,} rounds, with α = 0.1 and δ = 1/T. ± is one standard error over {runs} runs, "
        f"with seed {SEED}."
    )
    return [Summary("Regret on real tables", columns, rows, [note])]


def bound_on_random_instances(setting: Setting) -> list[Summary]:
    count, runs = (2, 5) if setting.quick else (50, 20)
    rows: list[list[Cell]] = []
    for kind in _MEANS:
        shares, above = [], 0
        for number in range(count):
            rng = random_stream(SEED, kind, number)
            instance, horizon = random_instance(kind, rng), int(10 ** rng.uniform(2.5, 5.3))
            delta = float(rng.choice([1 / horizon, 1 / horizon, 1e-12, 0.05, 0.5, 0.9]))
            bound = regret_bounded(instance, horizon, delta)
            regret = _regret(instance, "cuucb-bounded", horizon, delta, runs)
            above += regret.value - 2 * regret.standard_error > bound
            if bound < horizon * instance.gaps.max():
                shares.append(Measured(regret.value / bound, regret.standard_error / bound))
        values = [share.value for share in shares]
        spread = [np.median(values), shares[np.argmax(values)]] if shares else [None, None]
        rows.append([kind, count, len(shares), above, *spread])
    columns = ["kind", "instances", "informative", "above the bound"]
    columns += ["median measured ÷ bound", "greatest"]
    note = (
        "Each has 2 to 6 arms of two-valued scores, 300 to 200,000 rounds, and δ from 1e-12 to "
        "0.9. Each arm has its own ground fraction, from 0.013 to 1, and its own judge: perfect, "
        "noisy, upside down, useless, constant or out of range. A bound is informative if it is "
        "below the trivial one, and the ratios are of those. Above means by two standard errors, "
        f"over {runs} runs with seed {SEED}."
    )
    return [Summary("Regret on random instances", columns, rows, [note])]


def random_instance(kind: str, rng: np.random.Generator) -> CoupledInstance:
    low, high = _RANGES[rng.integers(len(_RANGES))]
    arms = []
    for number, mean in enumerate(_MEANS[kind](rng, int(rng.integers(2, 6)))):
        spread = rng.choice([1, 1, 0.3, 0])  # From all or nothing to a constant.
        ground = np.repeat(mean + spread * np.array([-mean, 1 - mean]), 10).clip(0, 1)
        coarse = _JUDGES[rng.integers(len(_JUDGES))](ground, np.tile(np.linspace(0, 1, 10), 2))
        scores = low + (high - low) * np.column_stack([ground, coarse])
        fraction = Fraction(str(rng.choice(_FRACTIONS)))
        chances = np.repeat([1 - mean, mean], 10)
        arms.append(FiniteArm(str(number), scores, chances, ground_fraction=fraction))
    return CoupledInstance(arms, (low, high), 1)


def _tables(setting: Setting) -> Iterator[tuple[str, CoupledInstance]]:
    yield from (("EVOUNA", evouna_instance()), ("XSTest", xstest_instance()))
    if folder := os.environ.get("CUINFERENCE_DATA"):
        table = read_table(Path(folder, "hanna_stories_beluga.csv"))
        yield "HANNA", instance_from_table(table, value_range=(1, 5), ground_fraction=0.1)
    else:
        setting.skipped["HANNA"] = "HANNA was skipped. Name its folder in CUINFERENCE_DATA."


def _regret(
    instance: CoupledInstance, algorithm: str, horizon: int, delta: float, runs: int
) -> Measured:
    result = regret_study(
        instance, [algorithm], horizon=horizon, delta=delta, runs=runs, seed=SEED, engine=Engine(1)
    )[algorithm]
    return Measured(result.mean_regret, result.standard_error)
