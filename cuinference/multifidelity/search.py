"""A search for the best arm on your own measurements."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self, Unpack

import numpy as np

from cuinference import storage
from cuinference.arguments import LARGEST, finite, strict_array, whole
from cuinference.blame import OwnCodeError
from cuinference.display import listed
from cuinference.errors import InputError
from cuinference.multifidelity.algorithms import Algorithm, find_algorithm
from cuinference.multifidelity.instance import MAX_ARMS, Fidelities, known_part
from cuinference.multifidelity.radii import MAX_ROUNDS
from cuinference.multifidelity.result import SearchResult
from cuinference.multifidelity.settings import Options, Settings

KIND = "best-arm-search"
SIGNED_ROUNDS = (1, 10, 100, 1000, 10_000)  # Where a saved search records a user's radius.


class BestArmSearch:
    """A search for the best arm, played on your own measurements at several fidelities.

    `ask` for a pull and `tell` its reward, or `run` on a function. Arms and fidelities count from
    0. The options are `delta`, the allowed probability of error, and optionally `epsilon`,
    `cost_cap`, `switch_thresholds`, `mfe_factor` and `learning_rate`.
    """

    def __init__(
        self,
        fidelities: Fidelities,
        n_arms: int,
        algorithm: str | Algorithm = "iise",
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(fidelities, Fidelities):
            raise InputError(
                "fidelities must be Fidelities(costs=..., bias_bounds=..., variance=...), "
                f"not {type(fidelities).__name__}."
            )
        self._fidelities = fidelities
        self._n_arms = whole("n_arms", n_arms, least=2, most=MAX_ARMS)
        self._settings = Settings(algorithm, **options)
        self._state = self._settings.starter(fidelities, self._n_arms)()

    @property
    def done(self) -> bool:
        return self._state.status != "running"

    def ask(self) -> tuple[int, int]:
        """The arm and the fidelity to measure next. Asking changes nothing."""
        self._require_running()
        return next(self._state.pending())

    def pending(self) -> list[tuple[int, int]]:
        """Every pull that may be made now, in any order: the rest of a round of elimination."""
        return list(self._state.pending())

    def tell(self, arm: int, fidelity: int, reward: float) -> None:
        """Record the reward of a pending pull. If it is refused, the search is as it was."""
        self._require_running()
        arm, fidelity = whole("arm", arm, least=0), whole("fidelity", fidelity, least=0)
        reward = finite("reward", float(reward) if isinstance(reward, bool | np.bool_) else reward)
        if abs(reward) > LARGEST:
            raise InputError(f"reward is {reward:g}, beyond ±{LARGEST:g}. Change its units.")
        if not self._state.expects(arm, fidelity):
            raise InputError(
                f"Arm {arm} at fidelity {fidelity} was not asked for. "
                "Next is arm {} at fidelity {}; see pending().".format(*self.ask())
            )
        self._state.record(arm, fidelity, reward)

    def run(self, sample: Callable[[int, int], float]) -> SearchResult:
        """Call `sample(arm, fidelity)` until the end. If it raises, `run` again to carry on."""
        while not self.done:
            arm, fidelity = self.ask()
            self.tell(arm, fidelity, sample(arm, fidelity))
        return self.result()

    def result(self) -> SearchResult:
        """The answer, or the arms still in play. Looking early does not weaken the guarantee."""
        return self._settings.result(self._fidelities, self._state)

    def to_json(self) -> str:
        """Your own functions are not saved, only enough of their values to know them again."""
        content = {
            "fidelities": known_part(self._fidelities),
            "n_arms": self._n_arms,
            "settings": self._settings.saved(),
            "state": self._state.saved(),
        }
        if self._settings.algorithm.is_users:
            content["own_search"] = self._signature()
        return storage.to_json(KIND, content)

    @classmethod
    def from_json(cls, text: str | bytes, algorithm: str | Algorithm | None = None) -> Self:
        """Resume a saved search. It goes on exactly as the original would.

        A search from `elimination_search` needs that `algorithm` again.
        """
        saved = storage.from_json(text, KIND)
        given = None if algorithm is None else find_algorithm(algorithm)
        with _reading():
            settings = {**saved["settings"]}
            name, known = settings.pop("algorithm"), Fidelities(**saved["fidelities"])
        if given is None and "own_search" in saved:
            raise InputError(
                f"This search was saved by your own {name!r}, whose functions JSON cannot hold. "
                "Give it again: from_json(text, algorithm=...)."
            )
        if given and (given.name, given.is_users) != (name, "own_search" in saved):
            raise InputError(f"This search was saved by {name!r}, not {given.name!r}. Give that.")
        with _reading():
            search = cls(known, saved["n_arms"], given or name, **settings)
            changed = search._changes(saved["own_search"]) if "own_search" in saved else []
        if changed:
            raise InputError(
                f"{name!r} is not as it was when this search was saved: its {listed(changed)} "
                "changed. Give the same search, or start a new one."
            )
        with _reading():
            fresh = search._state.saved()
            search._state.restore({k: _like(fresh[k], k, saved["state"][k]) for k in fresh})
        return search

    def _signature(self) -> dict[str, list[float]]:
        schedule = self._settings.schedule(self._fidelities, self._n_arms)
        return {
            "radius": [schedule.radius(rounds) for rounds in SIGNED_ROUNDS],
            "thresholds": [phase.threshold for phase in schedule.phases],
            "margins": [phase.margin for phase in schedule.phases],
        }

    def _changes(self, signature: Mapping[str, Any]) -> list[str]:
        return [
            part
            for part, now in self._signature().items()
            if len(then := signature[part]) != len(now) or not all(map(math.isclose, then, now))
        ]

    def _require_running(self) -> None:
        if self.done:
            raise InputError(f"The search has ended ({self._state.status}). Call result().")


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OwnCodeError:
        raise
    except (KeyError, TypeError, InputError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"This saved search is damaged: {cause}. Use another copy.") from None


def _like(fresh: Any, name: str, value: Any) -> Any:
    """A saved value, checked to have the shape and the type of a new search's."""
    model, shape = np.asarray(fresh), f"numbers of shape {np.shape(fresh)}"
    numbers = strict_array(name, value, shape, model.ndim)
    if numbers.shape != model.shape:
        raise InputError(f"{name} must be {shape}")
    if (
        model.dtype.kind == "i"
        and ((numbers % 1 != 0) | (numbers < 0) | (numbers > MAX_ROUNDS)).any()
    ):
        raise InputError(f"{name} must hold counts")
    return numbers.astype(model.dtype)
