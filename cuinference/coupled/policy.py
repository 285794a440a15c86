"""A coupled bandit as a live object: ask what to measure, and tell it the result."""

import math
import warnings
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from cuinference.arguments import finite, ordered_pair, positive, whole
from cuinference.coupled.algorithm import start
from cuinference.coupled.feedback import DEFAULT_HORIZON, FractionLike, exact_fraction, ground_count
from cuinference.coupled.instance import MAX_ARMS, check_arm_names, check_scale
from cuinference.coupled.players.base import IndexPlayer
from cuinference.coupled.registry import ALGORITHMS, AlgorithmLike, as_algorithm
from cuinference.coupled.simulator import resolve_delta
from cuinference.coupled.state import BET, LARGEST_COARSE, Setting, require
from cuinference.coupled.tickets import MAX_UNDER_WAY, Entry, Ledger, Ticket
from cuinference.errors import InputError
from cuinference.kinds import Seed
from cuinference.storage import from_json, to_json

_OPTIONS = ("arms", "value_range", "ground_fraction", "horizon", "delta", "sd_ratio_bound", "rng")
# What format 1 lacks. Its algorithms read neither the horizon nor the seed.
_SINCE_FORMAT_1 = {"horizon": DEFAULT_HORIZON, "rng": 0, "under_way": [], "asked": None}


class Pull(NamedTuple):
    """The arm to pull, by position and by name, and whether its ground score is wanted."""

    arm: int
    name: str
    wants_ground: bool


class Policy:
    """A coupled algorithm, played on your own measurements.

    Use `ask` and `tell` for one pull at a time: that takes the decisions that the simulator takes
    on the same scores. Use `reserve` and `answer` for many at once, with answers in any order.

    Args:
        arms: The arms' names, or their number.
        algorithm: `cuucb-betting`, `cuucb-bounded`, `cuucb` or `ucb-v-proved`, whose indices are
            guaranteed; the name of another built-in; or an `Algorithm`, an index function or a
            policy class.
        value_range: The least and greatest ground score possible.
        ground_fraction: The share of an arm's pulls that get a ground score; one, or one an arm.
        horizon: The rounds expected. It sets the default of `delta`, and may be exceeded.
        delta: The probability that an arm's index ever falls below its mean. Default 1 / horizon.
        sd_ratio_bound: γ, which `cuucb` and `cuucb-tuned` need. For others the default is 1.
        rng: The seed of an algorithm that is randomised.
    """

    def __init__(
        self,
        arms: int | Sequence[str],
        algorithm: AlgorithmLike = "cuucb-betting",
        *,
        value_range: tuple[float, float],
        ground_fraction: FractionLike | Sequence[FractionLike] = 0.1,
        horizon: int = DEFAULT_HORIZON,
        delta: float | None = None,
        sd_ratio_bound: float | None = None,
        rng: Seed = 0,
    ) -> None:
        if isinstance(arms, str) or not hasattr(arms, "__iter__"):
            arms = [f"arm {n + 1}" for n in range(whole("arms", arms, most=MAX_ARMS))]
        self.arms = tuple(map(str, arms))
        check_arm_names(self.arms)
        chosen = as_algorithm(algorithm)
        self.algorithm, self.guarantee = chosen.name, chosen.guarantee
        if sd_ratio_bound is None and "sd_ratio_bound" in chosen.needs:
            raise InputError(
                f"{chosen.name} needs sd_ratio_bound, a bound on the ratio of ground to coarse "
                "standard deviation. cuucb-betting needs none."
            )
        self._bounds_coarse = "coarse_in_range" in chosen.needs and chosen.guarantee != "none"
        value_range = ordered_pair("value_range", value_range)
        horizon, delta = resolve_delta(horizon, delta)
        ratio = 1.0 if sd_ratio_bound is None else positive("sd_ratio_bound", sd_ratio_bound)
        self._setting = Setting(len(self.arms), horizon, *value_range, delta, ratio)
        if isinstance(rng, np.random.Generator | np.random.SeedSequence):
            rng = int(np.random.default_rng(rng).integers(2**53))  # A number can be saved.
        self._seed = whole("rng", rng, least=0)
        fractions = _fractions(ground_fraction, len(self.arms))
        self._player = start(chosen, self._setting, fractions, np.random.default_rng(self._seed))
        if isinstance(self._player, IndexPlayer) and self._player.memory is not BET:
            check_scale(*value_range)
        self._ledger = Ledger(self.arms, fractions, [0] * len(self.arms))
        self._asked: Entry | None = None

    @property
    def rounds(self) -> int:
        """The pulls that count: those that are complete, and wait for no earlier one."""
        return sum(self._ledger.counted)

    @property
    def pulls(self) -> dict[str, int]:
        return dict(zip(self.arms, self._ledger.counted, strict=True))

    @property
    def ground_pulls(self) -> dict[str, int]:
        counts = map(ground_count, self._ledger.counted, self._ledger.fractions)
        return dict(zip(self.arms, counts, strict=True))

    @property
    def indices(self) -> dict[str, float]:
        """Each arm's index now."""
        return dict(zip(self.arms, self._player.indices(), strict=True))

    @property
    def awaiting_coarse(self) -> list[Ticket]:
        """The reserved pulls whose judge has not answered, oldest first."""
        return [entry.ticket for entry in self._reserved() if entry.coarse is None]

    @property
    def awaiting_ground(self) -> list[Ticket]:
        """The reserved pulls whose label has not come, oldest first."""
        return [entry.ticket for entry in self._reserved() if entry.ground is None]

    def ask(self) -> Pull:
        """The next pull. It stays the same until `tell` accepts its result."""
        self._asked = self._asked or self._ledger.issue(self._upcoming())
        return Pull(*self._asked.ticket[1:])

    def tell(
        self,
        *,
        coarse: float | None = None,
        ground: float | None = None,
        judge_failed: bool = False,
    ) -> None:
        """Record the result of the pull that `ask` gives. A refused result changes nothing."""
        ticket = self._asked.ticket if self._asked else self._upcoming()
        ground, coarse = self._scores(ticket, ground, coarse, judge_failed)
        if ticket.wants_ground and ground is None:
            raise InputError(
                f"This pull of {ticket.name!r} needs a ground score: see ask().wants_ground."
            )
        if coarse is None:
            raise InputError("Give the coarse score, or judge_failed=True if there is none.")
        entry, self._asked = self._asked or self._ledger.issue(ticket), None
        self._record(entry, ground, coarse)

    def reserve(self, count: int = 1) -> list[Ticket]:
        """Hand out `count` more pulls, chosen on what counts so far."""
        count, under_way = whole("count", count, least=0), len(self._ledger.entries)
        if count + under_way > MAX_UNDER_WAY:
            raise InputError(
                f"{count:,} pulls more than the {under_way:,} under way would pass the limit of "
                f"{MAX_UNDER_WAY:,}. Answer the oldest first."
            )
        return [self._ledger.issue(self._upcoming()).ticket for _ in range(count)]

    def answer(
        self,
        ticket: Ticket | int,
        *,
        coarse: float | None = None,
        ground: float | None = None,
        judge_failed: bool = False,
    ) -> None:
        """Record either score of a reserved pull, or both. A refused answer changes nothing.

        `ticket` is the ticket or its id. `judge_failed` says that no coarse score will come.
        """
        number = whole("ticket", ticket.id if isinstance(ticket, Ticket) else ticket)
        entry = self._ledger.entries.get(number)
        foreign = entry and isinstance(ticket, Ticket) and ticket != entry.ticket
        if entry is None or entry is self._asked or foreign:
            raise InputError(f"Ticket {number} was not reserved here, or is answered already.")
        ground, coarse = self._scores(entry.ticket, ground, coarse, judge_failed)
        if ground is None and coarse is None:
            raise InputError("Give a coarse score, a ground score or judge_failed=True.")
        for kind, new, old in ("ground", ground, entry.ground), ("coarse", coarse, entry.coarse):
            if new is not None and old is not None:
                raise InputError(f"The {kind} score of ticket {number} is answered already.")
        self._record(entry, ground, coarse)

    def _reserved(self) -> list[Entry]:
        return [entry for entry in self._ledger.entries.values() if entry is not self._asked]

    def _upcoming(self) -> Ticket:
        arm = self._player.choose(self._ledger.issued)
        if late := self._ledger.holding_up(arm):
            warnings.warn(
                f"Ticket {late.id} is still open, so the later pulls of {late.name!r} do not count "
                "yet, and that arm may get every pull. Answer it before asking for more.",
                stacklevel=3,
            )
        return self._ledger.next_ticket(arm)

    def _scores(
        self, ticket: Ticket, ground: Any, coarse: Any, judge_failed: bool
    ) -> tuple[float | None, float | None]:
        """Checked, with None for a score that is not given, and NaN for a failed judge's."""
        given = ground is not None and ground == ground
        if given and not ticket.wants_ground:
            raise InputError(
                f"This pull of {ticket.name!r} takes no ground score: see wants_ground."
            )
        label = self._score("ground", ground, bounded=True) if given else None
        if coarse is None:
            return label, math.nan if judge_failed else None
        if judge_failed:
            raise InputError("Give a coarse score or judge_failed=True, not both.")
        return label, self._score("coarse", coarse, bounded=self._bounds_coarse)

    def _score(self, kind: str, value: Any, *, bounded: bool) -> float:
        score = finite(kind, int(value) if isinstance(value, bool | np.bool_) else value)
        setting = self._setting
        low, high = (setting.low, setting.high) if bounded else (-LARGEST_COARSE, LARGEST_COARSE)
        if not low <= score <= high:
            raise InputError(f"The {kind} score {score:g} lies outside [{low:g}, {high:g}].")
        return score

    def _record(self, entry: Entry, ground: float | None, coarse: float | None) -> None:
        entry.ground = entry.ground if ground is None else ground
        entry.coarse = entry.coarse if coarse is None else coarse
        for scores in self._ledger.ready(entry.ticket.arm):
            self._player.observe(entry.ticket.arm, *scores)

    def to_json(self) -> str:
        """The whole state, from which `from_json` goes on to the same decisions."""
        setting = self._setting
        saved = {
            "arms": self.arms,
            "algorithm": self.algorithm,
            "value_range": (setting.low, setting.high),
            "ground_fraction": list(map(str, self._ledger.fractions)),
            "horizon": setting.horizon,
            "delta": setting.delta,
            "sd_ratio_bound": setting.sd_ratio_bound,
            "rng": self._seed,
            "state": self._player.saved(),
            "under_way": [
                {
                    "id": entry.ticket.id,
                    "arm": entry.ticket.arm,
                    "ground": entry.ground,  # NaN is written as null.
                    "coarse": entry.coarse,
                    "judge_failed": entry.coarse != entry.coarse,
                }
                for entry in self._ledger.entries.values()
            ],
            "asked": self._asked and self._asked.ticket.id,
        }
        return to_json("policy", saved)

    @classmethod
    def from_json(cls, text: str | bytes, algorithm: AlgorithmLike | None = None) -> "Policy":
        """A saved policy holds no code, so an `algorithm` of your own must be given again."""
        saved = from_json(text, "policy")
        if saved["format_version"] == 1:
            saved |= _SINCE_FORMAT_1
        name = saved.get("algorithm")
        chosen = ALGORITHMS.get(str(name)) if algorithm is None else as_algorithm(algorithm)
        if chosen is None or chosen.name != name:
            raise InputError(
                f"This policy was saved with the algorithm {name!r}. Give the same one again, as "
                "in Policy.from_json(text, index)."
            )
        try:
            policy = cls(algorithm=chosen, **{option: saved[option] for option in _OPTIONS})
            policy._restore(saved)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"This saved policy is damaged: {error}") from None
        return policy

    def _restore(self, saved: Mapping[str, Any]) -> None:
        counted = self._player.restore(saved["state"])
        ledger = self._ledger = Ledger(self.arms, self._ledger.fractions, counted)
        previous, latest = 0, sum(counted) + len(saved["under_way"])
        for pull in saved["under_way"]:
            previous = whole("a ticket's id", pull["id"], least=previous + 1, most=latest)
            arm = whole("a ticket's arm", pull["arm"], least=0, most=len(self.arms) - 1)
            entry = ledger.issue(ledger.next_ticket(arm)._replace(id=previous))
            scores = pull["ground"], pull["coarse"], pull["judge_failed"]
            ground, entry.coarse = self._scores(entry.ticket, *scores)
            entry.ground = entry.ground if ground is None else ground
        if saved["asked"] is not None:
            self._asked = ledger.entries[saved["asked"]]
            require(self._asked.coarse is None, "tickets")
        require(self._player.could_have_chosen(ledger.issued), "tickets")


def _fractions(given: Any, arms: int) -> list[Fraction]:
    each = [given] * arms if np.ndim(given) == 0 else list(given)
    if len(each) != arms:
        raise InputError(f"There are {arms} arms and {len(each)} ground fractions.")
    return list(map(exact_fraction, each))
