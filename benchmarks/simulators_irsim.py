"""ir-sim's side of simulators.py. It runs in the peers' Python, and prints its ticks a second.

Standard input is JSON: ticks, side, poses and cylinders. The robots do what mobots' `braitenberg` does.
"""

import json
import math
import sys
import tempfile
import time
from pathlib import Path

import irsim
import numpy as np

RADIUS, TRACK, SPEED, CORNERED = 0.1, 0.16, 0.15, 0.75


def build(side, poses, cylinders):
    half = side / 2
    lidar = {"name": "lidar2d", "number": 2, "angle_range": math.pi / 3, "range_max": 1 + RADIUS}
    robot = {
        "kinematics": {"name": "diff"},
        "shape": {"name": "circle", "radius": RADIUS},
        "vel_min": [-1, -12.5],
        "vel_max": [1, 12.5],
        "sensors": [lidar | {"noise": True, "std": 0.015}],
    }
    corners = [[-half, -half], [half, -half], [half, half], [-half, half], [-half, -half]]
    walls = [{"name": "linestring", "vertices": corners[k : k + 2]} for k in range(4)]
    config = {
        "world": {"width": side, "height": side, "offset": [-half, -half], "step_time": 0.1},
        "robot": [robot | {"state": pose} for pose in poses],
        "obstacle": [{"shape": wall, "state": [0, 0, 0]} for wall in walls]
        + [{"shape": {"name": "circle", "radius": r}, "state": [x, y, 0]} for x, y, r in cylinders],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "world.yaml"
        path.write_text(json.dumps(config))
        return irsim.make(str(path), headless=True, log_level="ERROR", seed=0)


def main():
    job = json.load(sys.stdin)
    env = build(job["side"], job["poses"], job["cylinders"])
    robots = env.robot_list
    spins, numbers = [0.0] * len(robots), list(range(len(robots)))

    def act(i):
        right, left = (min(1, max(0, 1 + RADIUS - d)) for d in robots[i].lidar.range_data.tolist())
        if max(left, right) < CORNERED - 0.1:
            spins[i] = 0.0
        elif max(left, right) > CORNERED and not spins[i]:
            spins[i] = SPEED / 2 if left > right else -SPEED / 2
        a, b = (spins[i], -spins[i]) if spins[i] else (SPEED * (1 - right), SPEED * (1 - left))
        return np.array([[(a + b) / 2], [(b - a) / TRACK]])

    env.step([act(i) for i in numbers], action_id=numbers)
    start = time.perf_counter()
    for _ in range(job["ticks"]):
        env.step([act(i) for i in numbers], action_id=numbers)
    seconds = time.perf_counter() - start
    moved = [
        math.dist(pose[:2], robot.state[:2, 0]) for pose, robot in zip(job["poses"], robots, strict=True)
    ]
    print(json.dumps({"ticks_per_second": job["ticks"] / seconds, "moved": float(np.median(moved))}))


if __name__ == "__main__":
    main()
