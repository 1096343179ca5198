"""The replay store: views from rewarded trials, each with the way from there to where the reward came.

That way is the sum of the learner's own later strides. The wall or a landmark may have cut any of them
short unnoticed, and a detour shows a poor way, so a view is replayed less the more strides followed it.
"""

import numpy as np

from ...bus.robot import DIRECTIONS

CAPACITY = 8192  # views; the oldest give way
HORIZON = 30  # only the last strides of a trial are kept
TRUST = 0.85  # a view's weight, for each stride that followed it
MOVES = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)


class Hindsight:
    def __init__(self, views: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> None:
        self.size = len(views)
        # Twice the capacity, so that the oldest are dropped in one move now and then.
        self._columns = [np.zeros((2 * CAPACITY, *c.shape[1:]), c.dtype) for c in (views, targets, shares)]
        for column, given in zip(self._columns, (views, targets, shares), strict=True):
            column[: self.size] = given

    def columns(self) -> list[np.ndarray]:
        """The views, their 15 targets, and their shares of the replay."""
        return [column[max(0, self.size - CAPACITY) : self.size] for column in self._columns]

    def add(self, views: np.ndarray, directions: np.ndarray, weight: float) -> None:
        """Store the end of a trial. A direction's target is the cosine of its angle to the way home."""
        ways = MOVES[directions][::-1].cumsum()[::-1]
        targets = (MOVES * (ways.conj() / np.abs(ways).clip(1e-6))[:, None]).real
        shares = weight * TRUST ** np.arange(len(ways))[::-1]
        if self.size + len(ways) > 2 * CAPACITY:
            for column, kept in zip(self._columns, self.columns(), strict=True):
                column[:CAPACITY] = kept
            self.size = CAPACITY
        for column, new in zip(self._columns, (views, targets, shares), strict=True):
            column[self.size : self.size + len(ways)] = new
        self.size += len(ways)

    def draw(self, rng: np.random.Generator, batches: int, batch: int) -> np.ndarray:
        """Indices into `columns()`, in proportion to the shares."""
        total = self.columns()[2].cumsum()
        return total.searchsorted(rng.random((batches, batch)) * total[-1])
