"""The thesis's codings as kernels: from a ring of receptors to a (rows, receptors) float32 array."""

import math
from typing import NamedTuple

import numpy as np

from ...bus.lanes import above, aligned_zeros, fma, larger, load, lowest_bit, repeat, store
from ...bus.lean import lean

INTENSITY, VECTOR, MULTISCALE, RECTIFIED = range(4)
BANDS = 6
SCALES = 12 ** (np.arange(6) / 5)  # in receptors
_RING, _HALF = 120, 60


def _filters() -> np.ndarray:
    """(6, 61): half of each Laplacian of Gaussian, (1 - r²/f²) exp(-r²/2f²) / (2f/√e), out to 6f."""
    z = (np.arange(_HALF + 1) / SCALES[:, None]) ** 2
    taps = (1 - z) * np.exp(-z / 2) / (2 * SCALES[:, None] / math.sqrt(math.e)) * (z <= 36)
    taps[:, _HALF] /= 2  # the receptor opposite is reached from both sides
    return taps.astype(np.float32)


_FILTERS = _filters()
_REACH = np.count_nonzero(_FILTERS[:, 2:], axis=1) + 1


class Coder(NamedTuple):
    kind: int
    first: int  # the finest scale that is used
    coded: np.ndarray
    scratch: np.ndarray


def new_coder(kind: int, rows: int, receptors: int, first: int = 0) -> Coder:
    return Coder(kind, first, aligned_zeros(rows, receptors), aligned_zeros(_HALF + 4, 128))


@lean
def code(coder: Coder, ring: np.ndarray) -> None:
    """Fill `coder.coded`."""
    if coder.kind == INTENSITY:
        for start in range(0, len(ring), _HALF):
            store(coder.coded, start, load(ring, start, _HALF))
    elif coder.kind == VECTOR:
        _into_bands(ring, coder.coded)
    else:
        _filter(ring, coder)


@lean
def _into_bands(ring: np.ndarray, coded: np.ndarray) -> None:
    """One of six binary units for each excited receptor."""
    for start in range(0, coded.size, _RING):
        store(coded, start, repeat(0.0, _RING))
    excited = above(load(ring, 0, _HALF), 0.0)
    while excited:
        receptor = lowest_bit(excited)
        coded[max(0, min(BANDS - 1, int(ring[receptor] * BANDS))), receptor] = 1
        excited &= excited - 1


@lean
def _filter(ring: np.ndarray, coder: Coder) -> None:
    """The filters are symmetric and sum to 0, so each is a sum over r of x[i-r] - 2 x[i] + x[i+r]."""
    scratch, image = coder.scratch, load(ring, 0, _RING)
    for turn in range(3):
        store(scratch, turn * _RING, image)
    scales = len(coder.coded) if coder.kind == MULTISCALE else len(coder.coded) // 2
    twice = load(scratch, 0, 128) * 2.0
    for r in range(1, _REACH[coder.first + scales - 1] + 1):
        store(scratch, (r + 2) * 128, load(scratch, _RING - r, 128) + load(scratch, _RING + r, 128) - twice)
    for row in range(scales):
        total = repeat(0.0, _RING)
        for r in range(1, _REACH[coder.first + row] + 1):
            total = fma(load(scratch, (r + 2) * 128, _RING), _FILTERS[coder.first + row, r], total)
        if coder.kind == RECTIFIED:
            store(coder.coded, (scales + row) * _RING, larger(0.0 - total, 0.0))
            total = larger(total, 0.0)
        store(coder.coded, row * _RING, total)
