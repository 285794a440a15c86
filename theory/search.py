"""The least value at which a condition holds, where it need not hold at every greater one."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass

_A_DECADE = 900  # 1.00, 1.01, ..., 9.99.


@dataclass(frozen=True)
class Ladder:
    """Every number of three significant digits from `low` to `high`, which are two of them.

    If `whole`, only the whole ones.
    """

    low: float
    high: float
    whole: bool = False

    def __len__(self) -> int:
        return _place(self.high) - _place(self.low) + 1

    def least(self, holds: Callable[[float], bool], *, monotone: bool) -> float | None:
        """The first rung at which the condition holds. Each is tried, unless it is `monotone`.

        Among whole numbers the step below that rung is then bisected, to a number at which the
        condition holds while it fails at the one before. If it is monotone, that is the least.
        """
        places = range(_place(self.low), _place(self.high) + 1)
        if monotone:
            places = places[bisect.bisect(places, False, key=lambda p: holds(self._rung(p))) :]
        place = next((place for place in places if holds(self._rung(place))), None)
        if place is None:
            return None
        low, high = max(self._rung(place - 1), self.low), self._rung(place)
        while self.whole and high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if holds(middle) else (middle, high)
        return high

    def above(self, value: float, factor: float) -> "Ladder":
        """The rungs from `value` to so many times it."""
        return Ladder(round_up(value), min(round_up(value * factor), self.high), self.whole)

    def _rung(self, place: int) -> float:
        decade, step = divmod(place, _A_DECADE)
        if self.whole:
            return int((100 + step) * 10**decade // 100) if decade >= 0 else 0
        return float(f"{100 + step}e{decade - 2}")


def round_up(value: float, digits: int = 3) -> float:
    """The least number of so many significant digits that is not below a positive value."""
    nearest = f"{value:.{digits - 1}e}"
    if float(nearest) >= value or not math.isfinite(value):
        return float(nearest)
    leading, _, power = nearest.replace(".", "").partition("e")
    return float(f"{int(leading) + 1}e{int(power) - digits + 1}")


def _place(rung: float) -> int:
    leading, _, power = f"{rung:.2e}".replace(".", "").partition("e")
    return int(power) * _A_DECADE + int(leading) - 100
