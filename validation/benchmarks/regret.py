"""Steps a second of the regret simulator, beside SMPyBandits."""

import math
from dataclasses import replace

import numpy as np

from cuinference.coupled.algorithm import Algorithm
from cuinference.coupled.arms import FiniteArm
from cuinference.coupled.examples import synthetic_instance
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.players.function import ArmStatistics
from cuinference.coupled.registry import AlgorithmLike, as_algorithm
from cuinference.coupled.simulator import simulate
from cuinference.display import Cell, Summary
from validation.benchmarks.setting import Setting
from validation.benchmarks.timing import cpu_seconds

HORIZON = 100_000
DATA_SET_ROWS = 100_000


def index(arm: ArmStatistics, t: int, delta: float) -> float:
    """The user's index of docs/guides/try-an-algorithm.md."""
    level = math.log(t) / arm.n_ground
    spread = math.sqrt(2 * arm.coupled_variance * level)
    return arm.coupled_mean + spread + (arm.high - arm.low) * level / 2


USERS = Algorithm(index, "a user's index")
CASES: tuple[tuple[AlgorithmLike, float], ...] = (
    *((name, 0.1) for name in ("ucb-v", "cuucb-tuned", "cuucb-betting", "cuucb-bounded", "cuucb")),
    (USERS, 0.1),
    ("ucb-v", 1),
    (USERS, 1),
    ("kl-ucb", 1),
)


def regret_speed(setting: Setting) -> list[Summary]:
    runs, peer_steps = (1, 1_000) if setting.quick else (10, 20_000)
    law, rng = synthetic_instance(), np.random.default_rng(0)
    ground = np.column_stack([arm.sample(rng, peer_steps)[0] for arm in law.arms])
    peer = setting.time_peer("SMPyBandits", (ground - law.value_range[0]) / law.span)
    peer_step = peer.seconds / peer_steps if peer else None
    data = [FiniteArm(a.name, np.column_stack(a.sample(rng, DATA_SET_ROWS))) for a in law.arms]

    rows: list[list[Cell]] = []
    for scores, instance in (("resampled", replace(law, arms=tuple(data))), ("Gaussian", law)):
        steps = [
            _seconds_a_step(instance.with_ground_fraction(share), name, runs, setting.repeats)
            for name, share in CASES
        ]
        rows += [
            [
                as_algorithm(name).name,
                share,
                scores,
                1e9 * step,
                step / steps[0],
                peer_step and peer_step / step,
            ]
            for (name, share), step in zip(CASES, steps, strict=True)
        ]
    if peer:
        rows.append([f"{peer.name} UCBV", 1, "Gaussian", 1e9 * peer.seconds / peer_steps, None, 1])
    columns = ["policy", "α", "scores", "ns a step", "time over ucb-v's", "speed over the peer's"]
    note = (
        f"The four synthetic arms, resampled from {DATA_SET_ROWS:,} rows each as in the paper, or "
        f"drawn from their clipped Gaussian law. Ours is {runs} runs of {HORIZON:,} steps, with "
        f"the drawing of scores. The peer plays {peer_steps:,} steps on scores drawn beforehand. "
        "It has no coarse-only pulls, so α = 1 is the like-for-like row. The user's index is "
        "that of the manual, timed once it is compiled."
    )
    return [Summary("Regret simulation on one core", columns, rows, [note])]


def _seconds_a_step(
    instance: CoupledInstance, algorithm: AlgorithmLike, runs: int, repeats: int
) -> float:
    def play() -> None:
        for run in range(runs):
            simulate(instance, algorithm, horizon=HORIZON, rng=run)

    return cpu_seconds(play, repeats) / (runs * HORIZON)
