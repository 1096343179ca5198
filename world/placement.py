"""Finds free spots for robots."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random

from ..bus.scenario import BODIES
from .fleet import PARTED
from .grid import NOBODY, least_gap
from .layer import Scenery

TRIES = 20_000
_CELL = 2 * max(body.radius for body in BODIES.values()) + PARTED
Spot = tuple[float, float]


class Ground:
    """A layer's floor, with the room that obstacles and robots take."""

    def __init__(self, scenery: Scenery, arena_radius: float) -> None:
        self.scenery, self.arena_radius = scenery, arena_radius
        self.taken: defaultdict[tuple[float, float], list[tuple[Spot, float]]] = defaultdict(list)

    def take(self, x: float, y: float, radius: float) -> None:
        if radius:
            self.taken[x // _CELL, y // _CELL].append(((x, y), radius))

    def first_free(self, spots: Iterable[Spot], radius: float) -> Spot | None:
        """The first of these at which a robot touches nothing."""
        reach = radius + PARTED
        for x, y in spots:
            cells = ((x // _CELL + i, y // _CELL + j) for i in (0, -1, 1) for j in (0, -1, 1))
            robots = (robot for cell in cells for robot in self.taken.get(cell, ()))
            if (
                math.hypot(x, y) + reach <= self.arena_radius
                and least_gap(self.scenery.grid, x, y, reach, NOBODY) >= reach
                and all(math.dist((x, y), spot) >= reach + other for spot, other in robots)
            ):
                return x, y
        return None


def scattered(rng: Random, radius: float) -> Iterator[Spot]:
    """Spots drawn uniformly from a disc round the origin."""
    for _ in range(TRIES):
        distance, bearing = radius * math.sqrt(rng.random()), math.tau * rng.random()
        yield distance * math.cos(bearing), distance * math.sin(bearing)


def around(x: float, y: float) -> Iterator[Spot]:
    """Spots ever further from (x, y), about a centimetre apart at first, on a sunflower's spiral."""
    for seed in range(TRIES):
        distance, bearing = 0.005 * math.sqrt(seed) * 1.0002**seed, seed * math.pi * (3 - math.sqrt(5))
        yield x + distance * math.cos(bearing), y + distance * math.sin(bearing)
