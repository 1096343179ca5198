"""From a remembered demonstration to wheel speeds, by dead reckoning. Points are complex numbers, x + iy."""

import cmath
import math
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from ...bus.robot import TICK, Drive

MEDIAN = 15  # sightings
OUTLIER = 0.15  # of the ray's range, from the median
SMOOTHING = 7  # ticks
LOOKAHEAD = 0.02  # metres
SHARP = 0.5  # radians; a larger bend is taken on the spot


def locate(
    rows: np.ndarray, advance: float, turn: float, radius: float, reach: float
) -> tuple[np.ndarray, complex, float]:
    """The facilitator's centre at each tick, and the robot's own last place and heading.

    A forward command moves the robot `advance` metres or `turn` radians. Its ray then dithers on the
    front edge of a disc of `radius`, and so meets the disc a little nearer than the tangent point.
    """
    side = int(np.nansum(rows[:, :2], axis=0).argmax())
    distance = radius + reach * (1 - _cleaned(rows[:, side]))
    moved = np.concatenate([[0], np.cumsum(rows[:, 2])])
    edge = gaussian_filter1d(moved[:-1], SMOOTHING, mode="nearest")
    sweep = advance + abs(turn) * distance
    depth = 2 / 3 * np.sqrt(2 * radius * sweep)  # the mean over overlaps of 0..sweep
    centre = -radius + (1j, -1j)[side] * (distance + depth)
    return advance * edge + centre * np.exp(1j * turn * edge), advance * moved[-1], turn * moved[-1]


def _cleaned(proximity: np.ndarray) -> np.ndarray:
    """Without gaps, false sightings and noise."""
    ticks = np.flatnonzero(~np.isnan(proximity))
    seen = proximity[ticks]
    true = abs(seen - median_filter(seen, MEDIAN, mode="mirror")) < OUTLIER
    true |= not true.any()
    filled = np.interp(np.arange(len(proximity)), ticks[true], seen[true])
    return gaussian_filter1d(filled, SMOOTHING, mode="mirror")


def drive_along(
    path: np.ndarray, place: complex, heading: float, speed: float, track: float
) -> Iterator[Drive]:
    """Go to the path's start and then along it, forward or in reverse, whichever needs less turning."""
    step = speed * TICK
    goals = [(path[0], step), *((point, max(step, LOOKAHEAD)) for point in path.tolist()), (path[-1], step)]
    for index, (goal, near) in enumerate(goals):
        while abs(goal - place) > near:
            distance, bearing = cmath.polar((goal - place) / cmath.rect(1, heading))
            bend = math.remainder(bearing, math.pi)
            if abs(bend) > (SHARP if index else 1e-6):
                forward, spin = 0.0, math.copysign(min(step, abs(bend) * track / 2), bend)
            else:  # the arc through the goal
                forward, spin = math.copysign(1, math.cos(bearing)), math.sin(bend) / distance * track
                forward, spin = (step * part / (1 + abs(spin)) for part in (forward, spin))
            place += cmath.rect(forward, heading + spin / track)
            heading += 2 * spin / track
            yield Drive(
                (forward - spin) / TICK, (forward + spin) / TICK, signal="retracing" if index else None
            )
