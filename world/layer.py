"""Robots that can meet each other, and the obstacles and goals that they share."""

from dataclasses import dataclass, field

import numpy as np

from ..bus.topics import Goal
from .grid import Grid, build_grid


class Scenery:
    """Cylinders (m, 3) and walls (w, 4). It never changes, so layers can share one."""

    def __init__(self, cylinders: np.ndarray, walls: np.ndarray) -> None:
        self.cylinders, self.walls = cylinders, walls
        self.listed = [(x, y, radius) for x, y, radius in cylinders.tolist()]
        shapes = np.zeros((len(cylinders) + len(walls), 5))
        shapes[: len(cylinders)] = cylinders[:, [0, 1, 0, 1, 2]]
        shapes[len(cylinders) :, :4] = walls
        self.grid: Grid = build_grid(shapes, 0.0)


@dataclass(eq=False)
class Layer:
    """There is one for all robots, or with `world.apart` one for each."""

    members: range
    fleet: np.ndarray  # views of the members' rows
    poses: np.ndarray
    scenery: Scenery
    arena_radius: float
    goals: list[Goal] = field(default_factory=list)
