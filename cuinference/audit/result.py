"""Where an audit stands, in numbers and in words."""

from dataclasses import dataclass, field
from functools import cached_property

from cuinference.audit.evidence.goal import TIE
from cuinference.audit.history import History, Moment
from cuinference.audit.question import Question
from cuinference.display import Brief, Cell, Result, Summary, counted, listed, number
from cuinference.intervals.wording import percent
from cuinference.kinds import Guarantee, Verdict

_NOTABLE_RANGE_COST = 1 / 3
_STANDINGS = {
    "chosen": "shown to be within the tolerance of the best, and the audit's answer.",
    "as good": "also shown to be within the tolerance of the best.",
    "in doubt": "the leading arm, or one that may yet beat it by more than the tolerance.",
    "set aside": "shown not to beat the leading arm by more than the tolerance.",
}


@dataclass(frozen=True)
class ArmStatus:
    """One arm's mean on these items, and how far it is behind the best arm, baseline or threshold.

    `estimate` is a guess. `verdict` is None for the baseline. In the search for the best arm, an
    arm passes once it is shown to be within the tolerance of the best, and none fails. There,
    `behind_at_least` holds for one arm named beforehand, not for all at once.
    """

    name: str
    estimate: float | None
    low: float
    high: float
    behind_at_least: float
    behind_at_most: float
    verdict: Verdict | None
    labels: int


@dataclass(frozen=True)
class JudgeWorth:
    """The share of the labels' variance within an arm that the judge predicts, as a guess."""

    name: str
    variance_explained: float | None


@dataclass(frozen=True)
class AuditResult(Result):
    """`labels` counts the cells labelled in this audit, and `given` those that the table had.

    `verdict` is "pass" once there is a `choice`, or every arm has passed its test, and "fail" once
    any has failed. An audit is `done` and "undecided" only if unlabellable cells leave no way on.
    `forecast`, the labels left, and `range_cost`, the share of labels that guard against the ends
    of the range, are guesses. They are None while there are too few labels to guess from, and so
    is `range_cost` if every label is at an end, since no range could be narrower.
    """

    done: bool
    verdict: Verdict
    choice: str | None
    labels: int
    pending: int
    unlabellable: int
    corrected: int
    given: int
    items: int
    cells: int
    in_doubt: tuple[str, ...]
    forecast: int | None
    question: Question
    arms: tuple[ArmStatus, ...]
    judges: tuple[JudgeWorth, ...]
    range_cost: float | None
    notes: tuple[str, ...]
    seed: int
    course: History = field(repr=False, compare=False)
    guarantee: Guarantee = "anytime"

    @cached_property
    def history(self) -> tuple[Moment, ...]:
        """The bounds at up to 40 moments, from before the first label to the present."""
        return self.course.moments()

    def brief(self) -> Brief:
        scope = (
            f"The guarantee is for these {self.items:,} items, however they were chosen, and holds "
            "however often you look. To draw a conclusion about new items like them, use "
            "the compare command on a random sample."
        )
        terms = {"label": "a trusted score for one arm on one item, which is one cell."}
        shown = set(map(self._standing, self.arms))
        terms |= {standing: text for standing, text in _STANDINGS.items() if standing in shown}
        return Brief([self._answer(), self._progress(), scope], terms=terms)

    def summary(self) -> Summary:
        question = self.question
        sign = 1 if question.reversed else -1
        level = percent(question.confidence_level)
        rows: list[list[Cell]] = [
            [a.name, self._standing(a), a.estimate, a.low, a.high, a.behind_at_most, a.labels]
            for a in sorted(self.arms, key=lambda arm: sign * (arm.estimate or 0))
        ]
        notes = [
            f"With {level} confidence, every mean is between its low and high. Separately, with "
            f"{level} confidence, no arm is further behind {self._yardstick()} than shown. The "
            "estimates are guesses.",
            *self._remarks(),
            *self.notes,
        ]
        columns = ["arm", "standing", "estimate", "low", "high", "behind by at most", "labels"]
        return Summary("Mean label of each arm", columns, rows, notes)

    def _answer(self) -> str:
        question, sure = self.question, f"with {percent(self.question.confidence_level)} confidence"
        tolerance = question.tolerance
        within = f"within {tolerance:.12g} of the best" if tolerance else "the best"
        if self.choice is not None:
            return f"{self.choice} is {within} on these items, {sure}."
        if self._seeks_best:
            found, open_ = [], f"which arm is {within}"
        else:
            good, bad = self._outcomes()
            found = [
                f"{_subject(names)} {words}"
                for verdict, words in (("fail", bad), ("pass", good))
                if (names := [arm.name for arm in self.arms if arm.verdict == verdict])
            ]
            open_ = f"whether {_subject(list(self.in_doubt))} {good}"
        sentences = []
        if found:
            lead = {"pass": "Pass", "fail": "Fail", "undecided": "Undecided. So far"}[self.verdict]
            sentences.append(f"{lead}: on these items, {sure}, {'; '.join(found)}.")
        if self.in_doubt and self.done:
            sentences.append(f"Without the cells that nobody can label, no audit can tell {open_}.")
        elif self.in_doubt:
            sentences.append(f"It is not yet known {open_}.")
        return " ".join([*sentences, *self._ties()])

    def _ties(self) -> list[str]:
        """What counts as a tie, where it is not far below the sizes that the question deals in."""
        question, tie = self.question, TIE * self.question.width
        least = min(abs(size) for size in (question.tolerance, question.threshold, 1) if size)
        return [f"In this range, a shortfall of up to {tie:g} more may pass."] * (tie > least / 1e4)

    def _outcomes(self) -> tuple[str, str]:
        """What it means to pass, and to fail."""
        question = self.question
        if question.above is not None:
            bar = f"{question.above - question.tolerance:.12g}"
            return f"at {bar} or above", f"below {bar}"
        if question.below is not None:
            bar = f"{question.below + question.tolerance:.12g}"
            return f"at {bar} or below", f"above {bar}"
        by = f" by more than {question.tolerance:.12g}" if question.tolerance else ""
        return f"not worse than {question.baseline}{by}", f"worse than {question.baseline}{by}"

    def _progress(self) -> str:
        words = [
            f"{'It took' if self.done else 'So far:'} {counted(self.labels, 'label')}, "
            f"of {self.cells:,} cells" + f", beside {self.given:,} in the table" * bool(self.given)
        ]
        if not self.done:
            if self.pending:
                words.append(f"Asked for and not yet back: {self.pending:,}")
            if self._seeks_best:
                words.append(f"Still in doubt: {listed(self.in_doubt)}")
            if self.forecast is not None:
                rounded = int(float(f"{self.forecast:.2g}"))
                words.append(f"A forecast, with no guarantee: about {rounded:,} more labels")
        return ". ".join(words) + "."

    def _remarks(self) -> list[str]:
        remarks = [
            f"The judge {judge.name!r} alone predicts about {judge.variance_explained:.0%} of the "
            "variance of an arm's labels."
            for judge in self.judges
            if judge.variance_explained is not None
        ]
        if (self.range_cost or 0) >= _NOTABLE_RANGE_COST:
            low, high = map(number, self.question.value_range)
            remarks.append(
                f"The range costs about {self.range_cost:.0%} of the labels: they rule out a few "
                f"unseen cells as extreme as {low} or {high}. A narrower range is cheaper, if the "
                "scale itself can be capped before an audit starts."
            )
        if self.unlabellable:
            remarks.append(
                f"Nobody can label {counted(self.unlabellable, 'cell')}. The verdict and the "
                "bounds hold whatever their labels would have been."
            )
        if self.corrected:
            remarks.append(
                f"Corrected: {counted(self.corrected, 'label')}. The evidence uses the new values, "
                "with the draws and stakes as they were made."
            )
        return remarks

    @property
    def _seeks_best(self) -> bool:
        return self.question.baseline is None and self.question.threshold is None

    def _yardstick(self) -> str:
        if self._seeks_best:
            return "the best"
        return self.question.baseline or f"the threshold {self.question.threshold:.12g}"

    def _standing(self, arm: ArmStatus) -> str:
        if not self._seeks_best:
            return arm.verdict or "baseline"
        if arm.name == self.choice:
            return "chosen"
        if arm.verdict == "pass":
            return "as good"
        return "in doubt" if arm.name in self.in_doubt else "set aside"


def _subject(names: list[str]) -> str:
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"
