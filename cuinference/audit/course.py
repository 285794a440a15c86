"""The course of an audit, in numbers alone: draw, ask, and take labels back."""

import zlib
from functools import cached_property

import numpy as np

from cuinference.audit.evidence.ledger import GIVEN, UNDRAWN, Ledger
from cuinference.audit.strategy.appraisal import labels_to_draw
from cuinference.audit.strategy.features import Features
from cuinference.audit.strategy.model import Model, fit
from cuinference.audit.strategy.outlook import look_ahead
from cuinference.audit.strategy.plan import propose, wanted_cells
from cuinference.kinds import Floats, Integers

LEAST_ROUND = 14  # Labels.


class Course:
    """A cell is one number, arm * items + item. Identical outputs go by their first arm."""

    def __init__(self, ledger: Ledger, coarse: Floats, seed: int) -> None:
        self.ledger, self.coarse, self.seed = ledger, coarse, seed
        self.asked: Integers = np.zeros(0, dtype=np.int64)
        self.leader: int | None = None  # The arm whose pairs are being labelled.
        self._model: Model | None = None

    @property
    def done(self) -> bool:
        return not self.ledger.evidence.unsettled.any()

    def forecast(self) -> int:
        """A guess at the labels left, for an audit that is not done."""
        waiting = len(self.pending()) + len(self.backlog())
        return max(round(waiting + labels_to_draw(self.model, self.ledger)), 1)

    @cached_property
    def features(self) -> Features:
        return Features.of(self.coarse)

    @property
    def model(self) -> Model:
        self._model = self._model or fit(self.features.values, self.ledger)
        return self._model

    def pending(self) -> Integers:
        """The cells asked for and not yet answered, oldest first."""
        unknown = np.isnan(self.ledger.scores.take(self.asked))
        return self.asked.compress(unknown & ~self.ledger.lost.take(self.asked))

    def ask(self, count: int, *, repeat: bool = True, salt: int = 0) -> Integers:
        """The draws depend on `salt` as they do on the seed."""
        if self.done:
            return self.asked[:0]
        cells = self.pending()[: count if repeat else 0]
        while len(cells) < count:
            fresh = self.backlog()[: count - len(cells)]
            if not len(fresh) and not self._draw(count - len(cells), salt):
                break
            self.asked, cells = np.append(self.asked, fresh), np.append(cells, fresh)
        return cells

    def tell(self, cells: Integers, scores: Floats) -> None:
        arms, items = np.divmod(cells, self.ledger.goal.items)
        self.ledger.record(arms, items, scores)
        self._model = None

    def backlog(self) -> Integers:
        """The drawn cells that the leader's pairs lack, by round and then by item."""
        ledger = self.ledger
        if self.leader is None:
            return self.asked[:0]
        cells = np.flatnonzero(wanted_cells(ledger, self.leader) & (ledger.drawn_in >= 0))
        if ledger.same is not None:
            items = ledger.goal.items
            cells = np.unique(ledger.same.take(cells) * items + cells % items)
        cells = cells[~np.isin(cells, self.asked, kind="table")]
        return cells[np.lexsort((cells % ledger.goal.items, ledger.drawn_in.take(cells)))]

    def _draw(self, request: int, salt: int) -> bool:
        """Choose the leader afresh, and let it catch up or draw. False if nothing is left."""
        ledger = self.ledger
        outlook = look_ahead(self.model, ledger)
        self.leader = outlook.endings[0].hub
        if len(self.backlog()):
            return True
        if not (wanted_cells(ledger, self.leader) & (ledger.drawn_in == UNDRAWN)).any():
            return False
        # A round counts for little until it is whole, so a large one should fit the request.
        size = max(request - 2.5 * request**0.5, LEAST_ROUND)
        proposal = propose(self.model, ledger, outlook, len(self.asked), size)
        ledger.draw(proposal, self._keys(salt))
        return True

    def _keys(self, salt: int) -> Floats:
        # The given labels may come from an audit with this very seed, whose keys they would betray.
        given = zlib.crc32(np.packbits(self.ledger.drawn_in == GIVEN).tobytes(), salt)
        stream = np.random.SeedSequence(self.seed, spawn_key=(given, len(self.ledger.rounds)))
        return np.random.default_rng(stream).random(self.ledger.goal.items)
