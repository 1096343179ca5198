"""Long-term memory: how the landmarks stood round the food, and where that puts the food now.

A guess lays the remembered arrangement over the landmarks in sight, at a place and with a turn. Each
landmark in sight is taken to be one of those remembered, usually in its place but now and then moved:

    belief = prior * product over seen s of the sum over remembered r of (1 + e² / tolerance²) ** -1.5

where e = |s - place - turn * r|. The prior is 1 if the compass is right, and `doubt` for any other turn.
Points are complex numbers in metres, and a turn is a complex number of size 1.
"""

from typing import NamedTuple

import numpy as np

from ..base import LearnedState
from .surroundings import MOST_LANDMARKS, pair_off

SAME_PLACE = 0.2  # metres
MOST_REMEMBERED = 2 * MOST_LANDMARKS
RETENTION = 0.97  # the share of its evidence that survives each further reward
FORGOTTEN = 0.01  # evidence


class Guess(NamedTuple):
    place: complex
    turn: complex
    belief: float  # as a share of the best guess's


class Arrangement:
    def __init__(self, tolerance: float, doubt: float) -> None:
        self.tolerance, self.doubt = tolerance, doubt
        self.offsets = np.empty(0, complex)  # from the food to each landmark
        self.evidence = np.empty(0)  # how many rewards each was seen at, the older counting less

    def state(self) -> LearnedState:
        return {"offsets": self.offsets.view(float).reshape(-1, 2).copy(), "evidence": self.evidence.copy()}

    def restore(self, state: LearnedState) -> None:
        if not {"offsets", "evidence"} <= state.keys():
            raise ValueError("it is not a memory model's: it lacks offsets or evidence")
        offsets, evidence = np.array(state["offsets"], float), np.array(state["evidence"], float).ravel()
        if offsets.shape != (evidence.size, 2) or evidence.size > MOST_REMEMBERED:
            raise ValueError(f"it needs x, y and evidence for each of up to {MOST_REMEMBERED} landmarks")
        if not (np.isfinite(offsets).all() and np.isfinite(evidence).all() and (evidence > 0).all()):
            raise ValueError("offsets must be finite, and evidence finite and above 0")
        self.offsets, self.evidence = offsets[:, 0] + 1j * offsets[:, 1], evidence

    def remember(self, seen: np.ndarray) -> None:
        """Average in the landmarks as they stand round a place where food has just been found."""
        here = [guess for guess in self.guesses(seen, 0) if abs(guess.place) < SAME_PLACE]
        seen = seen / here[0].turn if here else seen
        new, old = pair_off(np.abs(seen[:, None] - self.offsets))
        evidence, offsets = self.evidence * RETENTION, self.offsets.copy()
        evidence[old] += 1
        offsets[old] += (seen[new] - offsets[old]) / evidence[old]
        unknown = np.delete(seen, new)
        offsets, evidence = np.append(offsets, unknown), np.append(evidence, np.ones(unknown.size))
        best = np.argsort(-evidence, kind="stable")[:MOST_REMEMBERED]
        best = best[evidence[best] > FORGOTTEN]
        self.offsets, self.evidence = offsets[best], evidence[best]

    def guesses(self, seen: np.ndarray, least_belief: float) -> list[Guess]:
        """The distinct places where the food may be, best first."""
        if not (seen.size and self.offsets.size):
            return []
        places, turns, priors = self._overlays(seen)
        places, beliefs = self.settle(seen, places, turns)
        beliefs *= priors
        beliefs /= beliefs.max()
        found: list[Guess] = []
        while beliefs[best := beliefs.argmax()] > least_belief:
            found.append(Guess(places.item(best), turns.item(best), beliefs.item(best)))
            beliefs[np.abs(places - places[best]) < SAME_PLACE] = 0
        return found

    def settle(self, seen: np.ndarray, places: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, ...]:
        """Slide each overlay towards its best fit. Gives the new places, and the fit of each."""
        votes = seen[:, None] - turns[:, None, None] * self._familiar()  # (overlay, seen, remembered)
        pull = self._closeness(votes, places) ** 2.5
        places = (pull * votes).sum(axis=(1, 2)) / pull.sum(axis=(1, 2))
        return places, (self._closeness(votes, places) ** 1.5).sum(axis=2).prod(axis=1)

    def _closeness(self, votes: np.ndarray, places: np.ndarray) -> np.ndarray:
        return 1 / (1 + (np.abs(votes - places[:, None, None]) / self.tolerance) ** 2)

    def _familiar(self) -> np.ndarray:
        return self.offsets[self.evidence > self.evidence.max() / 2]

    def _overlays(self, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each remembered landmark on each seen one; and, turned, each pair on neighbours as far apart."""
        familiar = self._familiar()
        upright = (seen[:, None] - familiar).ravel()
        gaps = seen - seen[:, None]
        span = gaps[np.arange(seen.size), np.abs(gaps).argsort(axis=1)[:, min(1, seen.size - 1)]]
        known_span = familiar - familiar[:, None]
        alike = np.abs(np.abs(span)[:, None, None] - np.abs(known_span)) < 2 * self.tolerance
        i, j, k = np.nonzero(alike & (span != 0)[:, None, None] & (known_span != 0))
        turns = np.exp(1j * np.angle(span[i] / known_span[j, k]))
        turned = seen[i] + span[i] / 2 - turns * (familiar[j] + familiar[k]) / 2
        ones = np.ones(upright.size)
        priors = np.append(ones, np.full(turns.size, self.doubt))
        return np.append(upright, turned), np.append(ones, turns), priors
