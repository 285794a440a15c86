"""A policy with pulls under way: late answers, failed judges, and its saved state."""

import copy
import json
import math
from pathlib import Path

import numpy as np
import pytest

from cuinference import InputError, Policy
from cuinference.coupled import ground_schedule
from validation.verdicts import assess

FIXTURES = Path(__file__).parents[2] / "fixtures"
GUARANTEED = ["cuucb-betting", "cuucb-bounded", "cuucb", "ucb-v-proved"]


def live(algorithm, arms=2, **settings):
    usual = {"value_range": (0, 1), "ground_fraction": "1/2", "delta": 0.1, "sd_ratio_bound": 1}
    return Policy(arms, algorithm, **usual | settings)


def scripted(policy, steps):
    """Reserve a pull a step. Judges answer newest first, some fail, and labels lag."""
    chosen = []
    for _ in range(steps):
        [ticket] = policy.reserve()
        chosen.append(ticket)
        for late in reversed(policy.awaiting_coarse) if ticket.id % 3 == 0 else ():
            failed = late.id % 5 == 0
            coarse = None if failed else (label(late) + late.id % 7 / 7) / 2
            policy.answer(late, coarse=coarse, judge_failed=failed)
        for late in policy.awaiting_ground:
            if ticket.id >= late.id + 9 * label(late):
                policy.answer(late.id, ground=label(late))
    return chosen


def label(ticket):
    return float(ticket.id * 37 % 101 < 60 - 40 * ticket.arm)


def test_reserved_pulls_follow_the_feedback_rule_and_count_in_order():
    policy = live("ucb-v", ground_fraction=0.29)
    tickets = policy.reserve(300)
    assert [(ticket.id, ticket.arm) for ticket in tickets] == [(n + 1, n % 2) for n in range(300)]
    assert [t.wants_ground for t in tickets[::2]] == ground_schedule(150, 0.29).tolist()
    for ticket in tickets[:0:-1]:
        policy.answer(ticket, coarse=0.5, ground=1 if ticket.wants_ground else None)
    policy.answer(tickets[0], coarse=0.5)
    assert policy.pulls == {"arm 1": 0, "arm 2": 150}
    assert (policy.awaiting_ground, policy.awaiting_coarse) == ([tickets[0]], [])
    policy.answer(1, ground=0)
    assert (policy.rounds, policy.ground_pulls) == (300, {"arm 1": 44, "arm 2": 44})


@pytest.mark.parametrize("algorithm", GUARANTEED)
def test_whatever_the_order_an_index_is_one_that_prompt_answers_give(algorithm):
    rng = np.random.default_rng(0)
    ground, coarse = 1.0 * (rng.random(1500) < 0.1), rng.random(1500)
    prompt, late = live(algorithm, 1), live(algorithm, 1)
    path = [prompt.indices]
    for g, c in zip(ground, coarse, strict=True):
        prompt.tell(coarse=c, ground=g if prompt.ask().wants_ground else None)
        path.append(prompt.indices)
    tickets = late.reserve(1500)
    for n in np.argsort(np.arange(1500) + 200 * ground + 50 * rng.random(1500)):
        late.answer(tickets[n], coarse=coarse[n], ground=ground[n] if n % 2 == 0 else None)
        assert late.indices == path[late.rounds]
    assert late.rounds == 1500
    assert late.indices["arm 1"] < 1  # Not all were at their cap.


def test_slow_good_labels_break_the_bound_only_if_taken_as_they_arrive():
    runs, held = 40, {"by ticket": 0, "as they arrive": 0}
    for ground in np.random.default_rng(1).random((runs, 60)) < 0.5:
        careful, naive = (live("cuucb-betting", 1, ground_fraction=1) for _ in range(2))
        tickets = careful.reserve(60)
        for n in np.argsort(ground, kind="stable"):
            careful.answer(tickets[n], coarse=0, ground=ground[n])
            naive.tell(coarse=0, ground=ground[n])
        held["by ticket"] += careful.indices["arm 1"] >= 0.5  # This index never rises.
        held["as they arrive"] += naive.indices["arm 1"] >= 0.5
    assert assess(held["by ticket"], runs, 0.9).verdict != "undercovers"
    assert assess(held["as they arrive"], runs, 0.9).verdict == "undercovers"


@pytest.mark.parametrize("algorithm", ["cuucb-betting", "cuucb-tuned"])
@pytest.mark.parametrize("fails_on", [0, 1])
def test_a_judge_that_fails_on_one_kind_of_output_biases_nothing(algorithm, fails_on):
    rng = np.random.default_rng(2)
    told, dropped = (live(algorithm, 1, delta=1e-3) for _ in range(2))
    for ground in 1.0 * (rng.random(3000) < 0.5):
        failed = ground == fails_on and rng.random() < 0.6
        for policy in [told] if failed else [told, dropped]:
            seen = ground if policy.ask().wants_ground else None
            policy.tell(ground=seen, coarse=None if failed else ground, judge_failed=failed)
    assert 0.5 < told.indices["arm 1"] < 0.6
    assert not 0.5 < dropped.indices["arm 1"] < 0.6


def test_to_cuucb_a_failed_judge_gives_the_low_end_of_the_range():
    failing, constant = (live("cuucb", 1, value_range=(2, 3)) for _ in range(2))
    for n in range(30):
        ground, failed = None if n % 2 else 2 + n % 7 / 7, n % 3 == 0
        failing.tell(ground=ground, coarse=None if failed else 2.5, judge_failed=failed)
        constant.tell(ground=ground, coarse=2 if failed else 2.5)
    assert failing.to_json() == constant.to_json()


@pytest.mark.parametrize("algorithm", ["ucb", "thompson"])
def test_an_asked_pull_stays_the_same_while_others_are_answered(algorithm):
    policy = live(algorithm)
    scripted(policy, 20)
    pull = policy.ask()
    scripted(policy, 40)
    policy = Policy.from_json(policy.to_json())
    assert policy.ask() == pull
    with pytest.raises(InputError, match="not reserved"):
        policy.answer(21, coarse=0)
    before = policy.pulls[pull.name]
    for ticket in policy.awaiting_ground:
        policy.answer(ticket, ground=0)
    policy.tell(coarse=0, ground=0 if pull.wants_ground else None)
    assert policy.pulls[pull.name] > before


@pytest.mark.parametrize(
    ("ticket", "answer", "message"),
    [
        (9, {"coarse": 0}, "Ticket 9 was not reserved"),
        (1, {"coarse": 0}, "coarse score of ticket 1 is answered already"),
        (1, {"ground": 1, "judge_failed": True}, "coarse score of ticket 1 is answered already"),
        (2, {"coarse": 0, "ground": 2}, "outside"),
        (3, {"coarse": 0, "ground": 1}, "takes no ground score"),
        (2, {}, "Give a coarse score, a ground score"),
        ("two", {"coarse": 0}, "ticket must be a finite number"),
    ],
)
def test_a_refused_answer_changes_nothing(ticket, answer, message):
    policy = live("cuucb")
    policy.answer(policy.reserve(3)[0], coarse=1)
    before = policy.to_json()
    with pytest.raises(InputError, match=message):
        policy.answer(ticket, **answer)
    assert policy.to_json() == before


def test_a_label_that_holds_up_an_arm_draws_a_warning():
    policy = live("cuucb-betting", arms=1)
    for ticket in policy.reserve(101):
        policy.answer(ticket, coarse=1, ground=1 if ticket.wants_ground and ticket.id > 1 else None)
    with pytest.warns(UserWarning, match="Ticket 1 is still open"):
        policy.reserve()


def test_too_many_pulls_under_way_are_refused():
    with pytest.raises(InputError, match="limit of 100,000"):
        live("ucb").reserve(10**9)


@pytest.mark.parametrize("algorithm", ["cuucb-betting", "cuucb-tuned", "kl-ucb", "thompson"])
def test_saving_at_any_step_changes_no_decision(algorithm):
    kept, reloaded = live(algorithm), live(algorithm)
    for _ in range(30):
        assert scripted(reloaded, 7) == scripted(kept, 7)
        reloaded = Policy.from_json(reloaded.to_json())
        assert reloaded.to_json() == kept.to_json()


def test_a_policy_saved_in_format_2_resumes_with_the_same_decisions():
    saved, fresh = (
        Policy.from_json((FIXTURES / "policy-v2.json").read_text()),
        live("cuucb-betting"),
    )
    scripted(fresh, 200)
    assert saved.awaiting_ground == fresh.awaiting_ground != []
    assert scripted(saved, 300) == scripted(fresh, 300)


def test_your_own_algorithm_must_be_given_again():
    def greedy(arm, t, delta):
        return arm.ground_mean + 1 / arm.n_ground

    policy = live(greedy)
    scripted(policy, 50)
    for other in (None, "ucb"):
        with pytest.raises(InputError, match="saved with the algorithm 'greedy'"):
            Policy.from_json(policy.to_json(), other)
    assert scripted(Policy.from_json(policy.to_json(), greedy), 50) == scripted(policy, 50)


def test_a_policy_that_does_not_repeat_itself_cannot_be_resumed():
    class Fickle:
        arm = 0

        def __init__(self, setting, rng): ...
        def tell(self, arm, ground, coarse): ...
        def ask(self):
            return self.arm

    policy = live(Fickle)
    policy.reserve(2)
    Fickle.arm = 1
    with pytest.raises(InputError, match="does not repeat its choice of round 1"):
        Policy.from_json(policy.to_json(), Fickle)


def places(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*path, key))
    else:
        yield path


def damaged(saved, path, number):
    inner = whole = copy.deepcopy(saved)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = str(number) if path[0] == "state" else number
    return json.dumps(whole)


@pytest.mark.parametrize("algorithm", ["cuucb-betting", "cuucb-tuned", "kl-ucb", "thompson"])
def test_every_damaged_number_is_refused_or_harmless(algorithm):
    policy = live(algorithm, 1)
    scripted(policy, 26)
    saved = json.loads(policy.to_json())
    # Coarse scores may have any sign and size. Every other number has bounds.
    free = {("moments", n) for n in (3, 4, 7, 8)} | {("bets", n) for n in range(7, 113)}
    free -= {("bets", n) for n in (9, *range(15, 48))}
    for path in places({key: saved[key] for key in ("state", "under_way", "asked")}):
        for number in (-7, 10**12, math.nan):
            try:
                resumed = Policy.from_json(damaged(saved, path, number))
            except InputError:
                continue
            if path[0] == "state":
                assert (path[1], path[-1]) in free, path
                assert not math.isnan(number), path
            else:
                assert path[-1] in ("coarse", "ground", "judge_failed"), path
            scripted(resumed, 8)
            assert algorithm == "thompson" or not math.isnan(resumed.indices["arm 1"])


def test_impossible_counts_in_format_1_are_refused():
    saved = json.loads((FIXTURES / "policy-v1.json").read_text())
    for path in [*places(saved["state"]["counts"], ("state", "counts")), ("state", "bets", 0, 18)]:
        for number in (-1, 10**12, 0.5):
            with pytest.raises(InputError, match="damaged"):
                Policy.from_json(damaged(saved, path, number))
