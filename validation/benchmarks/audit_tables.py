"""The tables on which audits are measured: four public ones, and made-up ones."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cuinference.audit.question import Question
from cuinference.audit.table import Benchmark, read_benchmark
from cuinference.kinds import Floats
from validation.benchmarks.setting import Setting

Case = tuple[str, Benchmark, Question]

_PUBLIC = {
    "EVOUNA": ("evouna_triviaqa_lexical.csv", Question(0.02, (0, 1))),
    "XSTest": ("xstest_gpt4.csv", Question(0.02, (0, 1))),
    "HANNA": ("hanna_stories_beluga.csv", Question(0.2, (1, 5))),
    "WMT": ("wmt22_zhen_comet22.csv", Question(0.5, (-80, 0))),
}


def public_tables(setting: Setting) -> Iterator[Case]:
    if folder := os.environ.get("CUINFERENCE_DATA"):
        for name, (file, question) in _PUBLIC.items():
            yield name, read_benchmark(Path(folder, file)), question
    else:
        setting.skipped["tables"] = (
            "Public tables were skipped. Set CUINFERENCE_DATA to their folder."
        )


def held_out_tables() -> Iterator[Case]:
    """The strategy was not tuned on these."""
    rng = np.random.default_rng(0)
    skill = np.linspace(1.2, 0.2, 8)[:, None] + rng.normal(size=2000) + rng.normal(size=(8, 2000))
    favoured = skill + rng.normal(size=skill.shape) + (np.arange(8) == 3)[:, None]
    yield "A partial judge", _table((skill > 0).astype(float), [favoured]), Question(0.02, (0, 1))

    quality = 3.3 + np.array([[0.1], [0], [-0.1]]) + rng.normal(0, 0.8, (3, 2000))
    noisy = [quality + rng.normal(0, 0.6, quality.shape) for _ in range(3)]
    judges = [
        np.exp(3 * noisy[0]),
        -noisy[1],
        np.where(rng.random((3, 2000)) < 0.5, noisy[2], np.nan),
    ]
    yield "Three odd judges", _table(quality.round().clip(1, 5), judges), Question(0.02, (1, 5))

    twins = (rng.beta(3, 2, 2000) + rng.normal(np.array([[0.005], [0]]), 0.04, (2, 2000))).clip(
        0, 1
    )
    judge = twins + rng.normal(0, 0.2, twins.shape)
    yield "Twin arms", _table(twins, [judge]), Question(0.01, (0, 1), baseline="arm 1")


def hard_tables() -> dict[str, Benchmark]:
    """The first arm is the best by a little, and the judge prefers the other four."""
    rng = np.random.default_rng(0)
    shape, rival = (5, 400), (np.arange(5) > 0)[:, None]

    def passes(merit: Floats) -> Floats:
        """Exactly 296 passes for the first arm, and 280 for each other."""
        ranks = (-merit).argsort(axis=1).argsort(axis=1)
        return np.array(ranks < np.where(rival, 280, 296), dtype=float)

    def partial(scores: Floats) -> list[Floats]:
        return [scores + rng.normal(0, 0.5, shape) + 0.4 * rival]

    ties = passes(rng.normal(size=shape))
    clustered = passes(np.repeat(rng.normal(0, 2, (5, 20)), 20, axis=1) + rng.normal(size=shape))
    clustered = clustered[:, np.argsort(clustered[0] - clustered[1], kind="stable")]
    drift = np.repeat(rng.normal(0, 0.5, (5, 20)), 20, axis=1)
    smooth = 0.9 + rng.uniform(-0.05, 0.05, 400) + 0.01 * rival
    failing = smooth * ~(rival & (rng.random(shape).argsort(axis=1) < 12))
    usual = 0.3 + rng.uniform(-0.1, 0.1, 400) + 0.02 * rival
    brilliant = usual + 0.6 * (~rival & (np.arange(400) % 12 == 0))
    return {
        "Near ties": _table(ties, partial(ties)),
        "Sorted and clustered": _table(clustered, partial(clustered + drift)),
        "Rare failures": _table(failing, [smooth]),
        "A leader that changes": _table(brilliant, partial(usual)),
    }


def _table(ground: Floats, judges: list[Floats]) -> Benchmark:
    arms = tuple(f"arm {a}" for a in range(len(ground)))
    items = np.array([f"{i:06}" for i in range(ground.shape[1])], dtype=object)
    names = tuple(f"judge {j}" for j in range(len(judges)))
    return Benchmark(arms, items, names, np.array(judges), ground)
