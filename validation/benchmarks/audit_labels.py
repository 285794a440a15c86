"""The labels that an audit takes, with good and bad judges, and how well it forecasts them."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cuinference.audit.question import Question
from cuinference.audit.table import Benchmark
from cuinference.display import Cell, Measured, Summary
from validation.audit.replay import blind_course, replay
from validation.benchmarks.audit_tables import Case, held_out_tables, public_tables
from validation.benchmarks.setting import Setting
from validation.engine import Engine

BATCH, SEED = 20, 0


def audit_labels(setting: Setting) -> list[Summary]:
    runs = (2, 2) if setting.quick else (100, 50)
    return [_costs("Labels to a decision", public_tables(setting), *runs)]


def audit_held_out(setting: Setting) -> list[Summary]:
    runs = 2 if setting.quick else 50
    return [_costs("Labels on made-up tables", held_out_tables(), runs, runs)]


def audit_forecasts(setting: Setting) -> list[Summary]:
    runs, shares = 2 if setting.quick else 30, (0.25, 0.5, 0.75)
    rows: list[list[Cell]] = []
    for name, table, question in public_tables(setting):
        paths = [_forecasts(table, question, run) for run in range(runs)]
        mean = np.mean([len(path) for path in paths])
        rows.append([name, *(_spread(paths, round(share * mean)) for share in shares)])
    note = (
        f"The median, with the 10th and 90th percentiles, over those of {runs} replays that were "
        f"still going at that share of the mean cost. The seed is {SEED}."
    )
    columns = ["table", *(f"at {share:.0%}" for share in shares)]
    return [Summary("Labels left, divided by their forecast", columns, rows, [note])]


def _costs(title: str, cases: Iterable[Case], runs: int, other_runs: int) -> Summary:
    rows: list[list[Cell]] = []
    for name, table, question in cases:
        rng = np.random.default_rng(SEED)
        shuffled = rng.permuted(table.coarse.reshape(len(table.coarse), -1), axis=1)
        judges = table.coarse, table.coarse[:0], shuffled.reshape(table.coarse.shape), -table.coarse
        found = [
            replay(
                replace(table, coarse=coarse),
                runs=runs if coarse is table.coarse else other_runs,
                batch=BATCH,
                seed=SEED,
                engine=Engine(workers=1),
                **vars(question),
            )
            for coarse in judges
        ]
        costs = [Measured(each.mean_labels, each.standard_error) for each in found]
        wrong = f"{sum(each.wrong for each in found)} of {sum(each.runs for each in found)}"
        rows.append([name, question.tolerance, table.ground.size, *costs, wrong])
    columns = ["table", "tolerance", "cells", "judge", "none", "useless", "inverted", "wrong"]
    note = (
        f"The mean of {runs} replays with the judge and {other_runs} otherwise, at 95% in batches "
        f"of {BATCH}, ± one standard error, with seed {SEED}. A useless judge has its scores "
        "shuffled, and an inverted one has them negated."
    )
    return Summary(title, columns, rows, [note])


def _forecasts(table: Benchmark, question: Question, run: int) -> list[int]:
    """Before each batch."""
    course, scores = blind_course(table, question, SEED, run), question.to_unit(table.ground)
    forecasts = []
    while not course.done:
        forecasts.append(course.forecast())
        cells = course.ask(BATCH)
        course.tell(cells, scores.take(cells))
    return forecasts


def _spread(paths: list[list[int]], batch: int) -> str:
    ratios = [BATCH * (len(path) - batch) / path[batch] for path in paths if len(path) > batch]
    middle, low, high = np.quantile(ratios or [math.nan], [0.5, 0.1, 0.9])
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"
