"""Whole commands, in seconds and the largest process's peak memory, at a usual size and at ten times that."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOBOTS = [sys.executable, "-P", "-m", "mobots.launch.cli"]


def measure(*arguments):
    began = time.monotonic()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([*MOBOTS, *map(str, arguments)], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        assert status == 0, output.read().decode()
    return f"{time.monotonic() - began:6.2f} s {usage.ru_maxrss / 1000:5.0f} MB"


def scenario(entries=1, count=1, cylinders=1):
    name = f"s{entries}-{count}-{cylinders}.yaml"
    side = round(cylinders**0.5) + 1
    spots = [{"at": [2 * (k % side) - side, 2 * (k // side) - side]} for k in range(cylinders)]
    robots = {f"r{k}": {"count": count, "controller": "braitenberg"} for k in range(entries)}
    world = {"engine": "kinematic", "radius": 2.0 * side + 2, "cylinders": spots}
    Path(name).write_text(json.dumps({"ticks": 600, "world": world, "robots": robots}))
    return name


# What grows, its usual size, and the command for a size.
JOBS = {
    "check: cylinders": (50, lambda n: ["check", scenario(cylinders=n)]),
    "run a minute: robots, and half as many cylinders": (100, lambda n: ["run", scenario(1, n, n // 2)]),
    "run a minute: controller processes": (2, lambda n: ["run", scenario(entries=n)]),
    "train gerbil-3: trials": (50_000, lambda n: ["train", "gerbil-3", "--trials", n, "--out", "p.npz"]),
    "train replay: trials": (150, lambda n: ["train", "gerbil-3", "--learner", "replay", "--trials", n]),
    "evaluate: trials": (1000, lambda n: ["evaluate", "p.npz", "--trials", n]),
    "evaluate on wheels: trials": (
        20,
        lambda n: ["evaluate", "p.npz", "--engine", "pybullet", "--trials", n],
    ),
    "probe: walks": (100, lambda n: ["probe", "p.npz", "--walks", n]),
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in ("imitation", "gerbil"):
            os.environ["XDG_CACHE_HOME"] = f"{folder}/{name}-cache"
            print(f"run {name}: first use {measure('run', name)}, then {measure('run', name)}")
        for title, (size, command) in JOBS.items():
            measure(*command(size))  # compiles
            print(f"{title:50}{size:7,}: {measure(*command(size))}    x10: {measure(*command(10 * size))}")


if __name__ == "__main__":
    main()
