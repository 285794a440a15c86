"""What a coupled run found, in plain words."""

import math
from collections.abc import Iterator, Sequence

from cuinference.coupled.algorithm import Algorithm
from cuinference.coupled.indices import CUUCB, CUUCB_TUNED, UCB_V, UCB_V_COARSE
from cuinference.coupled.instance import CoupledInstance
from cuinference.coupled.registry import is_built_in
from cuinference.display import Measured, number, plain_text
from theory.proof.claim import COUPLED
from validation.coupled.gate import Gate
from validation.coupled.regret import AlgorithmRegret, RegretStudy


def has_judge(instance: CoupledInstance) -> bool:
    """A table with no coarse scores is replayed with a constant in their place."""
    seen = {(arm.moments.coarse_mean, arm.moments.coarse_variance) for arm in instance.arms}
    return instance.has_coarse_scores and (len(seen) > 1 or any(spread for _, spread in seen))


def regret_answer(instance: CoupledInstance, study: RegretStudy) -> str:
    """Who lost least. The judge alone wins or loses by luck, so it counts only if it ran alone."""
    best, *_ = _ranked(study) or study.results
    in_turn = number(study.horizon * instance.gaps.mean())
    among = "lost least" if _ranked(study)[1:] else "was tried"
    if _ranked(study)[1:] and _result_of(UCB_V_COARSE, study.results):
        among += " of those that use ground scores"
    return (
        f"On {instance.name or 'this instance'}, the bandit algorithm {best.algorithm} {among}. "
        f"Over {study.horizon:,} rounds its regret was {_mean(best)}, against {in_turn} for trying "
        f"the arms in turn. {_standing(best)}"
    )


def regret_findings(instance: CoupledInstance, study: RegretStudy) -> Iterator[str]:
    ranked, judge_only = _ranked(study), _result_of(UCB_V_COARSE, study.results)
    if others := " ".join(_others(ranked)):
        yield others
    if _result_of(UCB_V, ranked) and _result_of(CUUCB_TUNED, ranked) and study.runs > 1:
        difference = study.difference(CUUCB_TUNED, UCB_V)
        mean, error = difference.mean, difference.standard_error
        effect = "lowered" if mean < 0 else "raised"
        change = f"{effect} regret by {plain_text(Measured(abs(mean), error))}"
        if abs(mean) <= 2 * error:
            change = f"made no clear difference to regret ({plain_text(Measured(mean, error))})"
        pair = f"{difference.algorithm} against {difference.baseline}"
        if has_judge(instance):
            yield f"Using the coarse scores {change}: {pair}, on the same draws."
    if judge_only and has_judge(instance):
        favourite = max(instance.arms, key=lambda arm: arm.moments.coarse_mean)
        gap = instance.gaps[instance.arms.index(favourite)]
        outlook = (
            f"The judge favours {favourite.name}, not the best arm, so that regret is linear."
            if gap
            else "The judge happens to favour the best arm here, which only ground scores can show."
        )
        regret = _mean(judge_only)
        yield f"{judge_only.algorithm}, on coarse scores alone, had regret {regret}. {outlook}"


def _result_of(algorithm: Algorithm, results: Sequence[AlgorithmRegret]) -> AlgorithmRegret | None:
    return next((result for result in results if result.definition == algorithm), None)


def _ranked(study: RegretStudy) -> list[AlgorithmRegret]:
    labelling = (result for result in study.results if result.definition != UCB_V_COARSE)
    return sorted(labelling, key=lambda result: result.mean_regret)


def _standing(result: AlgorithmRegret) -> str:
    """An author's declaration is no guarantee of ours."""
    if result.guarantee == "none":
        return "It is a heuristic, with no guarantee."
    if is_built_in(result.definition):
        return "Its index has a guarantee."
    return "Its author declares its index a bound."


def _others(ranked: Sequence[AlgorithmRegret]) -> Iterator[str]:
    """The best of each other standing, and the paper's own."""
    bests: dict[str, AlgorithmRegret] = {}
    for result in ranked:
        bests.setdefault(_standing(result), result)
    for standing, result in list(bests.items())[1:]:
        yield f"{result.algorithm} had regret {_mean(result)}, the least of its kind. {standing}"
    if (paper := _result_of(CUUCB, ranked)) and all(paper is not r for r in bests.values()):
        yield f"{paper.algorithm}, the algorithm of “{COUPLED}”, had regret {_mean(paper)}."


def _mean(result: AlgorithmRegret) -> str:
    return plain_text(Measured(result.mean_regret, result.standard_error))


def coverage_finding(gate: Gate) -> str:
    cells = gate.inequalities.cells
    proved = [cell for cell in cells if cell.guarantee != "asymptotic"]
    failed = sorted({cell.inequality for cell in proved if cell.verdict == "undercovers"})
    text = (
        f"These inequalities failed more often than they claim: {', '.join(failed)}."
        if failed
        else f"In {len(proved):,} simulated cases, no inequality with a guarantee was found to "
        "fail more often than it claims."
    )
    ratios = [cell.width_ratio.value for cell in cells if cell.inequality == "lemma-5.2"]
    if ratios and 2 < min(ratios) < math.inf:
        factor = number(round(min(ratios)))
        text += f" The interval of Lemma 5.2 is about {factor} times as wide as it need be."
    normal = [cell for cell in cells if cell.inequality == "clt"]
    if any(cell.verdict == "undercovers" for cell in normal):
        worst = min(normal, key=lambda cell: cell.coverage)  # The one in the table.
        text += (
            f" PPI++, a common interval with no guarantee, held the truth {worst.coverage:.1%} of "
            f"the time ({worst.coverage_low:.1%} to {worst.coverage_high:.1%}) instead of "
            f"{1 - gate.inequalities.delta:.0%} at its worst: on {worst.arm}, with "
            f"{worst.n} labels."
        )
    return text
