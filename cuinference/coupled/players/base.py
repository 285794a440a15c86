"""What the simulator, a live policy and the gate ask of an algorithm in play."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from cuinference.coupled.draws import Draws
from cuinference.coupled.feedback import MAX_PULLS, ground_count
from cuinference.coupled.state import Memory, Setting, initial_state, require
from cuinference.kinds import Floats, Integers


class Player(ABC):
    setting: Setting

    @abstractmethod
    def choose(self, issued: Sequence[int]) -> int:
        """The next arm, given each arm's pulls so far, observed or not. Asking twice is safe."""

    @abstractmethod
    def observe(self, arm: int, ground: float, coarse: float) -> None:
        """Take an arm's next pull, with NaN for a score that it lacks."""

    @abstractmethod
    def indices(self) -> list[float]:
        """Each arm's index in the coming round."""

    @abstractmethod
    def play(self, draws: Draws, rounds: Integers, pulls: Integers) -> None:
        """Play a whole run, and put each arm's pulls after `rounds[j]` rounds in `pulls[j]`."""

    @abstractmethod
    def saved(self) -> Any:
        """The state, for JSON."""

    @abstractmethod
    def restore(self, saved: Any) -> list[int]:
        """Take up a saved state, and give each arm's observed pulls."""

    def could_have_chosen(self, issued: Sequence[int]) -> bool:
        """Whether the restored state agrees with these pulls of each arm."""
        return True

    @property
    def compiled(self) -> bool:
        """Whether `play` runs as machine code, and so releases the GIL."""
        return False

    @property
    def notes(self) -> tuple[str, ...]:
        """What a result should say of how it was played."""
        return ()


class IndexPlayer(Player):
    """Pulls the arm with the greatest index. Ties go to the fewest pulls, and then to the first."""

    def __init__(self, memory: Memory, setting: Setting, fractions: Sequence[Fraction]) -> None:
        self.memory, self.setting, self.fractions = memory, setting, fractions
        self.state = initial_state(memory, setting, fractions)
        # Numba takes as long to recognise a named tuple as to play hundreds of rounds.
        self.plain = tuple(setting), tuple(self.state)

    def choose(self, issued: Sequence[int]) -> int:
        indices = self.indices()
        return max(range(len(indices)), key=lambda arm: (indices[arm], -issued[arm]))

    @abstractmethod
    def trace(self, ground: Floats, coarse: Floats) -> Floats:
        """Give each arm a row of pulls, and read its index after every one of them."""

    @abstractmethod
    def resume(self, arm: int, summary: Any) -> None:
        """Go on from what the memory recalls of an arm that has been pulled."""

    def saved(self) -> Any:
        # As text, since strict JSON has no infinity.
        return {name: part.astype(str) for name, part in self.state._asdict().items()}

    def restore(self, saved: Any) -> list[int]:
        fresh, state = initial_state(self.memory, self.setting, self.fractions), self.state
        for name, part in state._asdict().items():
            part[:] = np.array(saved[name], dtype=str).astype(part.dtype).reshape(part.shape)
            require(name == "coefficients" or np.isfinite(part).all(), name)
            if name not in ("counts", "coefficients", self.memory.part):
                require(np.allclose(part, getattr(fresh, name), rtol=1e-9, atol=0), name)
        for arm, (pulls, *rest) in enumerate(state.counts.tolist()):
            fraction = self.fractions[arm]
            expected = [ground_count(pulls, fraction), *fraction.as_integer_ratio()]
            require(0 <= pulls <= MAX_PULLS and rest == expected, "counts")
            summary = self.memory.recall(self.setting, state, arm)
            if pulls:
                self.resume(arm, summary)
            else:
                parts = zip(state, fresh, strict=True)
                same = (np.allclose(a[arm], b[arm], rtol=1e-9, atol=0) for a, b in parts)
                require(all(same), "numbers for an arm with no pulls")
        return list(state.counts[:, 0].tolist())


def play_in_python(
    choose: Callable[[Sequence[int]], int],
    observe: Callable[[int, float, float], None],
    draws: Draws,
    rounds: Integers,
    pulls: Integers,
) -> None:
    issued = [0] * pulls.shape[1]
    scores = [draws.of_arm(arm) for arm in range(len(issued))]
    for point, length in enumerate(np.diff(rounds, prepend=0).tolist()):
        for _ in range(length):
            arm = choose(issued)
            issued[arm] += 1
            observe(arm, *next(scores[arm]))
        pulls[point] = issued
