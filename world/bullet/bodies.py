"""The robots' physical bodies. Each meets the world with a smooth shell: a sphere at one common height."""

import math

from ...bus.robot import TICK, Pose
from .client import FEET, GRAVITY, SHELL, SUBSTEPS, Client, pybullet

SHELL_HEIGHT = 0.02  # of its centre; it passes through the floor
DENSITY = 100.0  # kg for each square metre of radius squared: a mobot weighs 1 kg and an e-puck 137 g
GRIP = 1.0  # a wheel's coefficient of friction
CASTER_LIFT = 0.0001  # the casters only catch a tilt, so the wheels carry the weight
UPRIGHT = (0.0, 0.0, 0.0, 1.0)
Speeds = tuple[float, float, float]  # left, right, sideways
Link = tuple[float, int, tuple[float, float, float], int, int, tuple[int, int, int]]


class Chassis:
    """One robot in PyBullet. Its poses are in the client's frame."""

    def __init__(self, client: Client, radius: float, track: float) -> None:
        self.client, self.radius, self.track = client, radius, track
        self.mass = DENSITY * radius**2

    def place(self, pose: Pose) -> None:
        raise NotImplementedError

    def drive(self, speeds: Speeds) -> None:
        """Set the motors for the next substep."""
        raise NotImplementedError

    def read(self) -> tuple[float, float, float, float, float]:
        """After a tick: the pose, and how far the left and right wheels have rolled in all."""
        raise NotImplementedError

    def _sphere(self, radius: float) -> int:
        return self.client.createCollisionShape(pybullet.GEOM_SPHERE, radius=radius)

    def _assemble(self, mass: float, shape: int, links: list[Link]) -> int:
        """A link is its mass, shape, position, parent (0 is the base), joint type and axis."""
        masses, shapes, positions, parents, joints, axes = zip(*links, strict=True)
        count = len(links)
        return self.client.createMultiBody(
            mass, shape,
            linkMasses=masses, linkCollisionShapeIndices=shapes, linkVisualShapeIndices=[-1] * count,
            linkPositions=positions, linkOrientations=[UPRIGHT] * count,
            linkInertialFramePositions=[(0, 0, 0)] * count, linkInertialFrameOrientations=[UPRIGHT] * count,
            linkParentIndices=parents, linkJointTypes=joints, linkJointAxis=axes,
        )  # fmt: skip


class Wheeled(Chassis):
    """Two sphere wheels on motors, and two frictionless casters. The centre of mass is at the floor."""

    def __init__(self, client: Client, radius: float, track: float) -> None:
        super().__init__(client, radius, track)
        self.wheel = wheel = 0.3 * radius
        casters = client.createCollisionShapeArray(
            [pybullet.GEOM_SPHERE] * 2,
            radii=[wheel] * 2,
            collisionFramePositions=[(end * 0.8 * radius, 0, wheel + CASTER_LIFT) for end in (1, -1)],
        )
        tyre, axle = self._sphere(wheel), (0, 1, 0)
        self.id = self._assemble(0.8 * self.mass, casters, [
            (0.1 * self.mass, tyre, (0, track / 2, wheel), 0, pybullet.JOINT_REVOLUTE, axle),
            (0.1 * self.mass, tyre, (0, -track / 2, wheel), 0, pybullet.JOINT_REVOLUTE, axle),
            (0.0, self._sphere(radius), (0, 0, SHELL_HEIGHT), 0, pybullet.JOINT_FIXED, axle),
        ])  # fmt: skip
        client.changeDynamics(self.id, -1, localInertiaDiagonal=[0.4 * self.mass * radius**2] * 3)
        for link, group, friction in (-1, FEET, 0), (0, FEET, GRIP), (1, FEET, GRIP), (2, SHELL, 0):
            client.set_surface(self.id, link, group, friction)
        self.torques = [self.mass * GRAVITY * wheel] * 2  # twice what the grip can pass on
        self.speeds: Speeds | None = None

    def place(self, pose: Pose) -> None:
        x, y, heading = pose
        turn = (0, 0, math.sin(heading / 2), math.cos(heading / 2))
        self.client.resetBasePositionAndOrientation(self.id, (x, y, 0), turn)
        for joint, state in enumerate(self.client.getJointStates(self.id, (0, 1))):
            self.client.resetJointState(self.id, joint, state[0], 0)

    def drive(self, speeds: Speeds) -> None:
        if speeds != self.speeds:
            self.speeds = speeds
            spins = speeds[0] / self.wheel, speeds[1] / self.wheel
            self.client.setJointMotorControlArray(
                self.id, (0, 1), pybullet.VELOCITY_CONTROL, (0, 0), spins, self.torques
            )

    def read(self) -> tuple[float, float, float, float, float]:
        (x, y, _), (qx, qy, qz, qw) = self.client.getBasePositionAndOrientation(self.id)
        left, right = self.client.getJointStates(self.id, (0, 1))
        heading = math.atan2(2 * (qw * qz + qx * qy), 1 - 2 * (qy * qy + qz * qz))
        return x, y, heading, left[0] * self.wheel, right[0] * self.wheel


class Omni(Chassis):
    """A shell on two slides and a pivot, whose motors push no harder than wheels could."""

    def __init__(self, client: Client, radius: float, track: float) -> None:
        super().__init__(client, radius, track)
        light = 0.001 * self.mass
        self.id = self._assemble(0, -1, [
            (light, -1, (0, 0, SHELL_HEIGHT), 0, pybullet.JOINT_PRISMATIC, (1, 0, 0)),
            (light, -1, (0, 0, 0), 1, pybullet.JOINT_PRISMATIC, (0, 1, 0)),
            (self.mass, self._sphere(radius), (0, 0, 0), 2, pybullet.JOINT_REVOLUTE, (0, 0, 1)),
        ])  # fmt: skip
        for link, group in (-1, 0), (0, 0), (1, 0), (2, SHELL):
            client.set_surface(self.id, link, group)
        push = GRIP * self.mass * GRAVITY
        self.forces = push, push, push * track / 2
        self.heading = self.rolled_left = self.rolled_right = 0.0

    def place(self, pose: Pose) -> None:
        self.heading = pose[2]
        for joint, position in enumerate(pose):
            self.client.resetJointState(self.id, joint, position, 0)

    def drive(self, speeds: Speeds) -> None:
        left, right, aside = speeds
        ahead, turn, dt = (left + right) / 2, (right - left) / self.track, TICK / SUBSTEPS
        cos, sin = math.cos(self.heading + turn * dt / 2), math.sin(self.heading + turn * dt / 2)
        velocity = ahead * cos - aside * sin, ahead * sin + aside * cos, turn
        self.client.setJointMotorControlArray(
            self.id, (0, 1, 2), pybullet.VELOCITY_CONTROL, (0, 0, 0), velocity, self.forces
        )
        self.heading += turn * dt
        self.rolled_left += left * dt
        self.rolled_right += right * dt

    def read(self) -> tuple[float, float, float, float, float]:
        x, y, self.heading = (state[0] for state in self.client.getJointStates(self.id, (0, 1, 2)))
        return x, y, math.remainder(self.heading, math.tau), self.rolled_left, self.rolled_right
