"""From the gains of the rounds to wealth, and from wealth to bounds on leads."""

from dataclasses import dataclass

import numpy as np

from cuinference.kinds import Booleans, Floats

_NEWTON_STEPS = 30


@dataclass(frozen=True)
class Bets:
    """Arrays by round, then by pair.

    Against the claim that a lead is x, a round multiplies wealth by exp(gain - stake * x).
    """

    gains: Floats
    stakes: Floats
    deposits: Floats

    def of(self, pairs: Booleans, rounds: int | None = None) -> "Bets":
        return Bets(*(part[:rounds, pairs] for part in (self.gains, self.stakes, self.deposits)))

    def log_wealth(self, leads: Floats) -> Floats:
        """After each round, of the bets against these leads."""
        growth, entries = self._growth(leads)
        return np.array(growth + np.logaddexp.accumulate(entries))

    def refute(self, leads: Floats, error: float) -> Booleans:
        """Whether wealth has ever reached 1 / error, which refutes every smaller lead too."""
        return np.array((self.log_wealth(leads) >= -np.log(error)).any(axis=0))

    def lower_bounds(self, start: Floats, error: float) -> Floats:
        """Raise each bound to the greatest lead refuted, for a flat list of pairs.

        The peak of log wealth is convex and falling in the lead, so no step of Newton's method
        passes the root, and it may stop anywhere.
        """
        if not len(self.gains):
            return start
        bounds, pairs = start.copy(), np.arange(len(start))
        rounds = np.arange(len(self.gains))[:, None]
        staked = self.stakes.cumsum(axis=0)
        for _ in range(_NEWTON_STEPS):
            growth, entries = self._growth(bounds)
            held = np.logaddexp.accumulate(entries)
            peak = (growth + held).argmax(axis=0)
            excess = (growth + held)[peak, pairs] + np.log(error)
            moving = excess > 1e-6
            if not moving.any():
                break
            total = np.where(moving, held[peak, pairs], 0)
            shares = np.exp(np.where(moving & (rounds <= peak), entries - total, -np.inf))
            slopes = (shares * (staked[peak, pairs] - staked + self.stakes)).sum(axis=0)
            bounds[moving] += excess[moving] / slopes[moving]
        return bounds

    def _growth(self, leads: Floats) -> tuple[Floats, Floats]:
        """The log growth so far, and each log deposit less the growth that it came too late for."""
        steps = self.gains - self.stakes * leads
        growth = steps.cumsum(axis=0)
        with np.errstate(divide="ignore"):
            return growth, np.log(self.deposits) - (growth - steps)
