"""Live operation: start-up, quick commands, swaps, real-time jitter, and memory over a long run.

python benchmarks/live.py [--swaps 1000] [--ticks 1000000]
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from mobots.bus.client import Client
from mobots.bus.recording import Recording

MOBOTS = [sys.executable, "-P", "-m", "mobots.launch.cli"]
CONTROLLERS = """
import time
from mobots.controllers import Controller, Drive

class Timed(Controller):
    def act(self, senses):
        return Drive(0.01, -0.01, signal=f"{senses.tick} {time.monotonic()}")
"""


def write_scenario(engine, robots=None):
    robots = robots or {"ada": {"controller": "timed.py:Timed"}}
    Path("timed.py").write_text(CONTROLLERS)
    Path("s.yaml").write_text(json.dumps({"world": {"engine": engine}, "robots": robots}))


@contextmanager
def running(name, *arguments):
    command = [*MOBOTS, "run", "s.yaml", "--name", name, "--out", name, "--no-report", "--json", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as launcher:
        try:
            yield Client(name, wait=120)
        finally:
            launcher.terminate()


def seconds_of(*arguments):
    began = time.monotonic()
    subprocess.run([*MOBOTS, *arguments], capture_output=True, check=True)
    return time.monotonic() - began


def stamps(folder):
    """For each tick and robot, the tick that its command answered and when; None if it had none."""
    for state in Recording(folder).messages("state"):
        yield state.tick, [c.signal and tuple(map(float, c.signal.split())) for c in state.commands]


def start_up():
    for engine in ("kinematic", "pybullet"):
        write_scenario(engine)
        seconds = []
        for turn in range(6):
            began = time.monotonic()
            seconds_of("run", "s.yaml", "--ticks", "1", "--no-report", "--out", f"{engine}{turn}")
            seconds.append(next(stamps(f"{engine}{turn}"))[1][0][1] - began)
        print(f"launch to first tick, {engine}: {median(seconds[1:]):.2f} s")


def quick_commands():
    write_scenario("kinematic")
    with running("quick", "--speed", "1") as run:
        for arguments in (
            ["--help"],
            ["check", "s.yaml"],
            ["check", "gerbil"],
            ["status"],
            ["swap", "ada", "stop"],
        ):
            print(f"mobots {' '.join(arguments)}: {median(seconds_of(*arguments) for _ in range(7)):.2f} s")
        run.pause()
        nodes = [psutil.Process(node["pid"]) for node in run.status()["nodes"]]
        before = sum(sum(node.cpu_times()[:2]) for node in nodes)
        time.sleep(3)
        print(f"paused: {(sum(sum(node.cpu_times()[:2]) for node in nodes) - before) / 3:.1%} of a core")


def footprint(run):
    time.sleep(1.5)  # old hosts leave
    nodes = {node["name"]: psutil.Process(node["pid"]) for node in run.status()["nodes"]}
    kept = [nodes[name] for name in ("launcher", "world", "logger")]
    descriptors, megabytes = sum(p.num_fds() for p in kept), sum(p.memory_info().rss for p in kept) / 1e6
    return f"{len(nodes)} processes, {descriptors} descriptors, {megabytes:.1f} MB"


def swaps(count):
    timed = {"controller": "timed.py:Timed"}
    write_scenario("kinematic", {"ada": timed, "flock": {"count": 3, **timed}})
    rng, seconds = random.Random(0), []
    with running("swaps", "--realtime") as run:
        for number in range(1, count + 1):
            measured = number in (count // 10, count)
            began = time.monotonic()
            run.swap(rng.choice(["ada", "flock", "flock-1"]), "timed.py:Timed")
            seconds.append(time.monotonic() - began)
            if measured:
                run.swap("flock", "timed.py:Timed")
                print(f"after {number} swaps: {footprint(run)}")
    ticks = list(stamps("swaps"))
    wrong = sum(not stamp or stamp[0] != tick for tick, robots in ticks for stamp in robots)
    print(f"swap in real time, request to effect: median {median(seconds):.3f} s, worst {max(seconds):.3f} s")
    print(f"{wrong} robot-ticks without their own command in {len(ticks)} ticks")


def jitter():
    write_scenario("kinematic")
    seconds_of(
        "run", "s.yaml", "--realtime", "--speed", "10", "--ticks", "2000", "--out", "paced", "--no-report"
    )
    times = np.array([robots[0][1] - tick / 100 if robots[0] else np.inf for tick, robots in stamps("paced")])
    errors = np.abs(times - np.median(times))
    print(f"100 Hz: {np.mean(errors < 0.002):.1%} within 2 ms; median {np.median(errors) * 1000:.2f} ms")


def long_run(ticks):
    write_scenario("kinematic")
    with running("long") as run:
        for tick in (ticks // 10, ticks):
            reached = run.step(tick - run.pause())
            print(f"after {reached:,} ticks: {footprint(run)}")
        run.resume()
        time.sleep(2)
        nodes = run.status()["nodes"]
        for node in nodes:
            os.kill(node["pid"], signal.SIGKILL)
        killed = time.monotonic()
    for _, robots in stamps("long"):
        last = robots[0][1]
    print(f"kill -9 of everything at full speed: the log lacks the last {killed - last:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--swaps", type=int, default=1000)
    parser.add_argument("--ticks", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_RUNTIME_DIR"] = folder
        start_up()
        quick_commands()
        jitter()
        swaps(options.swaps)
        long_run(options.ticks)


if __name__ == "__main__":
    main()
