"""Working memory: where the landmarks are from here, as complex numbers x + iy in metres.

The animal's own strides move them. A view then pulls each to the nearest point that would give that
view: a receptor fixes a landmark's distance, but its bearing only to within the receptor's width.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

LANDMARK_RADIUS = 0.1  # a receptor reads min(1, 2 asin(radius / distance))
MOST_LANDMARKS = 16  # it attends to the nearest
SAME_LANDMARK = 0.3  # metres; more than a blocked stride can put the reckoning out


def pair_off(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the best one-to-one pairs that are near enough to be the same landmark."""
    rows, columns = linear_sum_assignment(np.minimum(distances, SAME_LANDMARK) ** 2)
    near = distances[rows, columns] < SAME_LANDMARK
    return rows[near], columns[near]


def corrected(reckoned: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """The landmarks after a view. A ring that shows nothing, as in the dark, changes nothing."""
    lit = np.flatnonzero(ring > 0)
    if not lit.size:
        return reckoned
    lit = lit[np.argsort(-ring[lit])[:MOST_LANDMARKS]]
    width = 2 * np.pi / ring.size
    bearing = np.exp(1j * width * lit)[:, None]
    reading = np.minimum(ring[lit], 1)[:, None]
    farthest = LANDMARK_RADIUS / np.sin(reading / 2)
    nearest = np.where(reading < 1, farthest, LANDMARK_RADIUS)

    aside, distance = np.angle(reckoned / bearing), np.abs(reckoned)
    pulled = bearing * distance.clip(nearest, farthest) * np.exp(1j * aside.clip(-width / 2, width / 2))
    receptors, known = pair_off(np.abs(pulled - reckoned))
    seen = (bearing * (nearest + farthest) / 2)[:, 0]
    seen[receptors] = pulled[receptors, known]

    hidden = np.sum((np.abs(aside) < width) & (distance > nearest), axis=0) > 0  # behind a nearer one
    hidden[known] = False
    return np.concatenate([seen, reckoned[hidden]])[:MOST_LANDMARKS]
