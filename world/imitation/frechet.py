"""How far apart two paths are. Points are complex numbers, x + iy."""

import numpy as np

SPACING = 0.004  # metres between the points compared
MAX_POINTS = 5000


def path_error(first: np.ndarray, second: np.ndarray) -> float:
    """The Fréchet distance between two paths as they lie, whatever the pace along them."""
    return frechet(*(resampled(path, SPACING, MAX_POINTS) for path in (first, second)))


def resampled(path: np.ndarray, spacing: float, most: int | None = None) -> np.ndarray:
    """Points at equal distances along the path, no more than `spacing` apart, with both its ends."""
    along = np.concatenate([[0], np.cumsum(abs(np.diff(path)))])
    count = int(np.ceil(along[-1] / spacing)) + 1
    return np.interp(np.linspace(0, along[-1], min(count, most or count)), along, path)


def frechet(first: np.ndarray, second: np.ndarray) -> float:
    """The discrete Fréchet distance: the shortest leash on which both can be walked without going back.

    leash[i, j] = max(|first[i] - second[j]|, min(leash[i-1, j], leash[i, j-1], leash[i-1, j-1])),
    filled one diagonal i + j at a time. A diagonal keeps row i at index i + 1.
    """
    before, last = np.full((2, len(first) + 1), np.inf)
    before[0] = 0
    for diagonal in range(len(first) + len(second) - 1):
        i = np.arange(max(0, diagonal - len(second) + 1), min(diagonal + 1, len(first)))
        reached = np.minimum(np.minimum(last[i], last[i + 1]), before[i])
        before, last = last, np.full(len(first) + 1, np.inf)
        last[i + 1] = np.maximum(reached, abs(first[i] - second[diagonal - i]))
    return float(last[-1])
