"""Cylinders, walls and the boundary. PyBullet pays for every body in every substep, so only those that a
robot could reach in this tick exist."""

import math
from collections.abc import Iterable

from .bodies import SHELL_HEIGHT
from .client import OBSTACLE, Client, pybullet

HALF_HEIGHT = 0.5
WALL_HALF_WIDTH = 0.0005
FENCE = (0.5, 0.5, HALF_HEIGHT)  # half extents of the block that stands for the boundary beside a robot
Capsule = tuple[float, float, float, float, float]


class Props:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.standing: dict[Capsule, tuple[int, int]] = {}  # their bodies and shapes
        self.fence_shape = client.createCollisionShape(pybullet.GEOM_BOX, halfExtents=FENCE)
        self.fences: dict[int, int] = {}  # by robot

    def keep_only(self, capsules: Iterable[Capsule]) -> None:
        old, self.standing = self.standing, {}
        for capsule in capsules:
            if capsule not in self.standing:
                self.standing[capsule] = old.pop(capsule, None) or self._build(*capsule)
        for body, shape in old.values():
            self.client.removeBody(body)
            self.client.removeCollisionShape(shape)

    def fence(self, robot: int, centre: tuple[float, float], radius: float, bearing: float) -> None:
        """Hold a robot in with a tangent to the boundary. It lies outside, so it hinders no other."""
        if robot not in self.fences:
            self.fences[robot] = self._fixed(self.fence_shape, *centre, 0)
        distance = radius + FENCE[0]
        x, y = centre[0] + distance * math.cos(bearing), centre[1] + distance * math.sin(bearing)
        self.client.resetBasePositionAndOrientation(
            self.fences[robot], (x, y, SHELL_HEIGHT), _turned(bearing)
        )

    def _build(self, x0: float, y0: float, x1: float, y1: float, radius: float) -> tuple[int, int]:
        if radius:  # an upright capsule is a cylinder at the shells' height, and its contacts are exact
            shape = self.client.createCollisionShape(pybullet.GEOM_CAPSULE, radius, height=2 * HALF_HEIGHT)
        else:
            half_length = max(WALL_HALF_WIDTH, math.hypot(x1 - x0, y1 - y0) / 2)
            extents = half_length, WALL_HALF_WIDTH, HALF_HEIGHT
            shape = self.client.createCollisionShape(pybullet.GEOM_BOX, halfExtents=extents)
        return self._fixed(shape, (x0 + x1) / 2, (y0 + y1) / 2, math.atan2(y1 - y0, x1 - x0)), shape

    def _fixed(self, shape: int, x: float, y: float, heading: float) -> int:
        body = self.client.createMultiBody(
            0, shape, -1, (x, y, SHELL_HEIGHT), _turned(heading), useMaximalCoordinates=True
        )
        self.client.set_surface(body, -1, OBSTACLE)
        return body


def _turned(heading: float) -> tuple[float, float, float, float]:
    return 0.0, 0.0, math.sin(heading / 2), math.cos(heading / 2)
