"""Algorithms as values, from the command line to the report."""

import functools
import itertools
import math
import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from cuinference import Algorithm, CoupledInstance, PlainArm, Policy, load_instance
from cuinference.compiled import formula
from cuinference.coupled.players.factored import FactoredIndex
from cuinference.coupled.registry import ALGORITHMS
from validation import Engine, make_report, run_bandits
from validation.coupled.plots import draw_regret
from validation.user_code import load_algorithms

PLAIN = Path(__file__).parents[2] / "fixtures" / "plain-v1.toml"
COINS = CoupledInstance([PlainArm.bernoulli("a", 0.6), PlainArm.bernoulli("b", 0.4)], (0, 1))
MINE = """\
import math
from cuinference import Algorithm

def radius(arm, delta):
    return math.sqrt(math.log(2 * arm.n_ground**2 / delta) / (2 * arm.n_ground))

def index(arm, t, delta):
    return arm.ground_mean + radius(arm, delta)

def slow(arm, t, delta):
    return globals()["index"](arm, t, delta)

def broken(arm, t, delta):
    return 1 / (t - 350)

bound = Algorithm(index, guarantee="anytime")
narrow = Algorithm(lambda arm, t, d: arm.ground_mean + radius(arm, d) / 3, guarantee="anytime")

class Random:
    def __init__(self, setting, rng):
        self.rng = rng
    def ask(self):
        return self.rng.integers(2)
    def tell(self, arm, ground, coarse):
        pass

search = {"of": "the other model"}
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    return str(tmp_path / "mine.py")


def flags(mine, *names):
    targets = (name if name in ALGORITHMS else f"{mine}:{name}" for name in names)
    return ["--horizon", 400, "--runs", 5, *(w for t in targets for w in ("--algorithm", t))]


@formula
def _optimist(setting, m):
    return m.ground_mean + 1 / m.n_ground, 0.0, 0.0


def test_a_new_built_in_is_one_definition_and_one_line(monkeypatch):
    optimist = Algorithm(FactoredIndex(_optimist), "optimist", description="A fading bonus")
    monkeypatch.setitem(ALGORITHMS, "optimist", optimist)

    policy = Policy(1, "optimist", value_range=(0, 9))
    policy.tell(ground=3, coarse=0)
    assert Policy.from_json(policy.to_json()).indices == {"arm 1": 4}
    twin = functools.partial(lambda arm, t, delta: min(arm.ground_mean + 1 / arm.n_ground, 1))
    run = run_bandits(COINS, ["optimist", twin, "cuucb"], horizon=300, runs=3, skip_checks=True)
    ours, same, other = (result.curve.tolist() for result in run.study.results)
    assert ours == same != other
    axes = Figure().subplots()
    draw_regret(axes, run.study)
    assert len({line.get_color() for line in axes.lines}) == 3


def test_a_declared_bound_is_checked_and_a_narrow_one_is_stopped(cli, mine):
    outcome = cli("run", PLAIN, *flags(mine, "bound", "narrow", "ucb"), "--json")
    assert outcome.status == 1
    assert "mine.py:narrow was stopped by a failed check: The index stays above" in outcome.err
    ran = [(result["algorithm"], result["guarantee"]) for result in outcome.json["results"]]
    assert ran == [("mine.py:bound", "anytime"), ("ucb", "none")]
    assert "mine.py:bound is its author's declaration" in outcome.json["notes"][0]


def _no_root(arm, t, delta):
    n = arm.n_ground
    return arm.ground_mean + 3 * math.log(n * (n + 1) / delta) / n


def _fixed_n(arm, t, delta):
    return arm.ground_mean + math.sqrt(math.log(1 / delta) / (2 * arm.n_ground))


@pytest.mark.parametrize("index", [_no_root, _fixed_n])
def test_a_bound_that_fails_only_after_many_labels_is_stopped(index):
    declared = Algorithm(index, guarantee="anytime")
    run = run_bandits(COINS, [declared, "ucb"], horizon=20_000, runs=1)
    assert f"{index.__name__} was stopped" in run.failures[0]


def test_a_bound_in_python_that_fails_only_in_late_rounds_is_stopped():
    def fading(arm, t, delta, ends={"early": 1.0, "late": 0.0}):  # noqa: B006
        return ends["early" if t < 1000 else "late"]

    one = CoupledInstance(COINS.arms[:1], (0, 1))
    run = run_bandits(one, Algorithm(fading, guarantee="anytime"), horizon=1000, delta=0.1, runs=1)
    assert "fading was stopped" in run.failures[0]


def test_differences_are_paired_and_workers_change_nothing(mine):
    given = [f"{mine}:{name}" for name in ("index", "slow", "Random")] + ["ucb"]
    serial, parallel = (
        run_bandits(COINS, given, horizon=200, runs=25, engine=Engine(n)) for n in (1, 2)
    )
    assert serial.to_dict() == parallel.to_dict()
    differences, study = serial.to_dict()["differences"], serial.study
    assert len(differences) == math.comb(4, 2)
    assert list(differences[0].values()) == ["mine.py:index", "mine.py:slow", 0, 0]
    each = study["mine.py:Random"].final_regrets - study["ucb"].final_regrets
    assert list(differences[-1].values())[2:] == pytest.approx([np.mean(each), stats.sem(each)])
    assert [note.split(",")[0] for note in study.notes] == ["mine.py:slow ran in Python"]
    assert "Paired differences" in str(serial)


def test_a_fault_is_one_message_and_exit_2(cli, mine):
    outcome = cli("run", PLAIN, *flags(mine, "broken"))
    assert (outcome.status, outcome.out) == (2, "")
    expected = f"Error: {re.escape(mine)}, line 14: broken.* ZeroDivisionError at t = 350 .*\n"
    assert re.fullmatch(expected, outcome.err)


def test_an_algorithm_with_state_outside_itself_gets_a_note():
    calls = itertools.count()
    run = run_bandits(COINS, [lambda *_: math.sin(next(calls) ** 2)], horizon=300, runs=1)
    assert "will not repeat" in run.study.notes[-1]


def test_a_result_is_found_by_its_algorithm_and_only_ours_have_a_proved_bound():
    first, second = (functools.partial(lambda arm, t, delta, s=s: s * arm.pulls) for s in (1, -1))
    boast = Algorithm(first, "cuucb")
    run = run_bandits(COINS, [first, second, boast], horizon=20, runs=2)
    assert run.study.difference(second, first).mean == pytest.approx(9 * 0.2)
    assert [row[-2] for row in run.summary().rows] == [None] * 3


def test_a_value_of_the_other_model_is_loaded_and_passed_on(mine):
    assert load_algorithms(["iise", f"{mine}:search"]) == ["iise", {"of": "the other model"}]


def test_the_default_algorithms_are_the_released_ones():
    def names(instance):
        run = run_bandits(instance, horizon=20, runs=1, skip_checks=True)
        return " ".join(result.algorithm for result in run.study.results)

    released = "ucb ucb-v ucb-v-coarse ucb-v-proved cuucb cuucb-tuned cuucb-betting"
    assert names(load_instance("xstest")) == released
    assert names(COINS) == released.replace(" ucb-v-coarse", "")


def test_a_report_on_a_plain_instance_takes_files_values_and_baselines(mine, tmp_path):
    given = [f"{mine}:bound", ALGORITHMS["kl-ucb"], "thompson"]
    report = make_report(COINS, algorithms=given, horizon=200, runs=3, skip_checks=True)
    report.write(tmp_path / "out")
    page = (tmp_path / "out" / "index.html").read_text("utf-8")
    for text in ("mine.py:bound: your own", "anytime (declared)", "KL-UCB on", "Paired diff"):
        assert text in page


def test_coarse_scores_alone_cannot_play_a_plain_instance(cli):
    outcome = cli("run", PLAIN, "--algorithm", "ucb-v-coarse")
    assert (outcome.status, "needs coarse scores" in outcome.err) == (2, True)
