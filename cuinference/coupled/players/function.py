"""An index that is any function of an arm's statistics. It is read for every arm in every round."""

import math
import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeAlias

import numpy as np

from cuinference import blame
from cuinference.compiled import formula, lean_kernel
from cuinference.coupled.draws import Draws, next_slot
from cuinference.coupled.players.base import IndexPlayer, play_in_python
from cuinference.coupled.state import MOMENTS, Setting, State, learn_moments, require
from cuinference.intervals.estimators import plug_in
from cuinference.intervals.moments import CoupledMoments, all_coarse
from cuinference.kinds import Floats, Integers

if TYPE_CHECKING:
    from cuinference.coupled.players.jit import Compiled


class ArmStatistics(NamedTuple):
    """What an index sees of one arm. Variances divide by the count.

    `coupled_mean` is the estimate Z_t of the ground mean, from both kinds of score.
    `coupled_variance` is V̂, the counterpart of `ground_variance`: divided by `n_ground`, it
    estimates the variance of `coupled_mean`. The coarse moments are those of all the pulls.
    """

    pulls: float
    n_ground: float
    ground_mean: float
    ground_variance: float
    coupled_mean: float
    coupled_variance: float
    coarse_mean: float
    coarse_variance: float
    low: float
    high: float
    sd_ratio_bound: float


Index: TypeAlias = Callable[[ArmStatistics, int, float], float]

_FIELDS = len(ArmStatistics._fields)
_USAGE = "An index is called as index(arm, t, delta)."


class FunctionPlayer(IndexPlayer):
    """An arm with no ground score yet has an infinite index."""

    def __init__(self, index: Index, name: str, setting: Setting, fractions: Sequence[Fraction]):
        super().__init__(MOMENTS, setting, fractions)
        self.index, self.name = index, name
        self._rows = np.zeros((len(fractions), _FIELDS))
        self._arms: list[ArmStatistics | None] = [None] * len(fractions)
        self._round = 1

    @cached_property
    def _machine_code(self) -> "Compiled":
        from cuinference.coupled.players.jit import compile_index

        return compile_index(self.index, _statistics, _mismatch)

    @property
    def compiled(self) -> bool:
        return self._machine_code.function is not None

    @property
    def notes(self) -> tuple[str, ...]:
        slow = f"{self.name} ran in Python, which is far slower, as Numba could not compile it"
        return () if self.compiled else (f"{slow}: {self._machine_code.obstacle}.",)

    def indices(self) -> list[float]:
        return [math.inf if arm is None else self._call(arm, self._round) for arm in self._arms]

    def observe(self, arm: int, ground: float, coarse: float) -> None:
        _observe(*self.plain, arm, ground, coarse, self._rows)
        self._arms[arm] = _in_python(self._rows[arm].tolist())
        self._round += 1

    def play(self, draws: Draws, rounds: Integers, pulls: Integers) -> None:
        if not self.compiled:
            play_in_python(self.choose, self.observe, draws, rounds, pulls)
            return
        values = np.zeros(len(self._rows))
        index = self._machine_code.function
        draws.feed(_play, index, *self.plain, self._rows, values, rounds, pulls)
        for failed in np.flatnonzero(np.isnan(values)):
            self._explain(self._rows[failed], int(self.state.counts[:, 0].sum()) + 1)

    def trace(self, ground: Floats, coarse: Floats) -> Floats:
        """Read in the earliest round possible and, after a label, in the last round too."""
        indices, rows = np.empty(ground.shape), np.empty((ground.shape[1], _FIELDS))
        earliest = np.arange(2, len(rows) + 2)
        for arm, path in enumerate(indices):
            _observe_path(*self.plain, arm, ground[arm], coarse[arm], rows)
            path[:] = self._read(rows, earliest)
            labels = ~np.isnan(ground[arm])
            late = self._read(rows[labels], np.maximum(earliest[labels], self.setting.horizon))
            path[labels] = np.minimum(path[labels], late)
        return indices

    def resume(self, arm: int, summary: CoupledMoments) -> None:
        require(self.state.coefficients[arm].tolist() == [self.setting.high, 0, 0], "indices")
        _describe(self.setting, summary, self._rows, arm)
        self._arms[arm] = _in_python(self._rows[arm].tolist())
        self._round += int(self.state.counts[arm, 0])

    def _read(self, rows: Floats, rounds: Integers) -> Floats:
        if not self.compiled:
            return np.array([*map(self._call, map(_in_python, rows.tolist()), rounds.tolist())])
        values = np.empty(len(rows))
        _read(self._machine_code.function, rows, rounds, self.setting.delta, values)
        for failed in np.flatnonzero(np.isnan(values)):
            self._explain(rows[failed], int(rounds[failed]))
        return values

    def _call(self, arm: ArmStatistics, t: int) -> float:
        try:
            value: Any = self.index(arm, t, self.setting.delta)
        except (Exception, SystemExit) as error:
            raise blame.raised(self.index, error, _when(arm, t), _USAGE) from error
        if type(value) is float and value == value:
            return value
        number = value[()] if isinstance(value, np.ndarray) else value
        if isinstance(number, Real | np.bool_) and number == number:
            return float(number)
        what = f"{'NaN' if isinstance(number, Real) else repr(value)} {_when(arm, t)}"
        raise blame.returned(
            self.index, f"{what}. An index must be a number.", arm, t, self.setting.delta
        )

    def _explain(self, row: Floats, t: int) -> NoReturn:
        """Machine code knows no lines, so Python repeats the call that failed."""
        arm = _in_python(row.tolist())
        self._call(arm, t)
        what = f"failed when compiled, though not in Python, {_when(arm, t)}"
        raise blame.fault(self.index, f"{what}. It must depend on its arguments alone.")


def _in_python(row: list[float]) -> ArmStatistics:
    return ArmStatistics(int(row[0]), int(row[1]), *row[2:])


def _mismatch(index: Index, machine_code: Any) -> str:
    """How the two differ on made-up arms, if they do. It is a heuristic."""

    def in_python(row: list[float], t: int) -> float:
        try:
            return float(index(_in_python(row), t, 1e-3))
        except (Exception, SystemExit):
            return math.nan

    rows = [
        [n / share, n, mean, spread, mean, spread / 2, 1 - mean, spread, 0.0, 1.0, 1.0]
        for n in (1, 2, 3, 10, 100, 10**4, 10**6)
        for share in (1, 0.1)
        for mean, spread in ((0.0, 0.0), (0.3, 0.2), (1.0, 0.0))
    ]
    rounds, values = [3 * int(row[0]) for row in rows], np.empty(len(rows))
    _read(machine_code, np.array(rows), np.array(rounds), 1e-3, values)
    with warnings.catch_warnings(action="ignore"):
        expected = list(map(in_python, rows, rounds))
        if np.allclose(values, expected, 1e-6, 0, equal_nan=True):
            return ""
        if not np.array_equal(expected, list(map(in_python, rows, rounds)), equal_nan=True):
            return "its value changes from call to call, so it is random or keeps state"
    return "compiled, it gave other values. One cause is a power such as 2**-k: write 2.0**-k"


def _when(arm: ArmStatistics, t: int) -> str:
    return (
        f"at t = {t} (pulls = {arm.pulls}, n_ground = {arm.n_ground}, ground_mean = "
        f"{arm.ground_mean:g}, ground_variance = {arm.ground_variance:g})"
    )


@formula
def _describe(setting: Setting, m: CoupledMoments, rows: Floats, row: int) -> None:
    rows[row, 0], rows[row, 1] = m.n_ground + m.n_coarse_only, m.n_ground
    rows[row, 2], rows[row, 3] = m.ground_mean, m.ground_variance
    _, rows[row, 4], rows[row, 5] = plug_in(m, setting.sd_ratio_bound)
    rows[row, 6], rows[row, 7] = all_coarse(m)
    rows[row, 8], rows[row, 9], rows[row, 10] = setting.low, setting.high, setting.sd_ratio_bound


def _statistics(r: Floats, i: int) -> ArmStatistics:
    return ArmStatistics(
        r[i, 0], r[i, 1], r[i, 2], r[i, 3], r[i, 4], r[i, 5],
        r[i, 6], r[i, 7], r[i, 8], r[i, 9], r[i, 10],
    )  # fmt: skip


@lean_kernel
def _observe(
    plain_setting: tuple[Any, ...],
    plain_state: tuple[Any, ...],
    arm: int,
    ground: float,
    coarse: float,
    rows: Floats,
) -> None:
    setting, state = Setting(*plain_setting), State(*plain_state)
    _describe(setting, learn_moments(setting, state, arm, ground, coarse), rows, arm)


@lean_kernel
def _observe_path(
    plain_setting: tuple[Any, ...],
    plain_state: tuple[Any, ...],
    arm: int,
    ground: Floats,
    coarse: Floats,
    rows: Floats,
) -> None:
    setting, state = Setting(*plain_setting), State(*plain_state)
    for n in range(len(rows)):
        _describe(setting, learn_moments(setting, state, arm, ground[n], coarse[n]), rows, n)


@lean_kernel
def _read(index: Any, rows: Floats, rounds: Integers, delta: float, values: Floats) -> None:
    for n in range(len(rows)):
        index(rows[n : n + 1], float(rounds[n]), delta, values[n : n + 1])


@lean_kernel
def _play(
    index: Any,
    plain_setting: tuple[Any, ...],
    plain_state: tuple[Any, ...],
    rows: Floats,
    values: Floats,
    rounds: Integers,
    pulls: Integers,
    pairs: Floats,
    singles: Floats,
    position: Integers,
) -> tuple[int, bool]:
    """A kernel for `Draws.feed`. It ends early if a round's indices, in `values`, hold a NaN."""
    setting, state = Setting(*plain_setting), State(*plain_state)
    counts, played, point, refilled_at = state.counts, position[0], position[1], position[2]
    while point < len(rounds):
        index(rows, played + 1.0, setting.delta, values)
        arm, highest = 0, -math.inf
        for each in range(len(counts)):
            value = values[each]
            if math.isnan(value):
                return -1, False
            if value > highest or (value == highest and counts[each, 0] < counts[arm, 0]):
                arm, highest = each, value
        paired, slot = next_slot(counts, arm)
        if slot == 0 and played != refilled_at:
            position[0], position[1], position[2] = played, point, played
            return arm, paired
        ground = pairs[arm, 0, slot] if paired else math.nan
        coarse = pairs[arm, 1, slot] if paired else singles[arm, slot]
        _describe(setting, learn_moments(setting, state, arm, ground, coarse), rows, arm)
        played += 1
        if played == rounds[point]:
            for each in range(len(counts)):
                pulls[point, each] = counts[each, 0]
            point += 1
    return -1, False
