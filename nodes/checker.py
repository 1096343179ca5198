"""Builds every plugin of a scenario without running it. The scenario comes on stdin as JSON.

It prints a JSON line [key, null] before each plugin, so that a hang can be blamed, and [key, error] on a fault.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgspec

from ..bus.errors import InputError, Key
from ..bus.scenario import Plugin, Robot, Scenario
from .loading import check_fit, load_controller
from .tether import die_with_parent


def checks(scenario: Scenario) -> Iterator[tuple[Key, Callable[[], object]]]:
    def fit(name: str, robot: Robot, plugin: Plugin, state: str | None = None) -> None:
        check_fit(scenario, robot, load_controller(scenario, name, robot, plugin, state))

    for entry, robot in scenario.robots.items():
        if robot.bridge is not None:
            from .bridges.catalogue import build_bridge

            yield ("robots", entry, "bridge"), partial(build_bridge, entry, robot)
        if robot.train is None:
            yield ("robots", entry, "controller"), partial(fit, entry, robot, robot.controller, robot.state)
    robots = scenario.roster() | scenario.robots
    for index, event in enumerate(scenario.events):
        yield ("events", index, "to"), partial(fit, event.swap, robots[event.swap], event.to)
    for name, plugin in scenario.nodes.items():
        from .reader import build_reader

        with tempfile.TemporaryDirectory() as folder:
            yield ("nodes", name), partial(build_reader, plugin, Path(folder))


def main() -> None:
    die_with_parent()
    sys.path.append(str(Path.cwd()))
    scenario = msgspec.json.decode(sys.stdin.buffer.read(), type=Scenario)
    results = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # what the user's code prints
    for key, check in checks(scenario):
        results.write(msgspec.json.encode([key, None]) + b"\n")
        try:
            check()
        except InputError as error:
            results.write(msgspec.json.encode([key + error.key, str(error)]) + b"\n")
            break
    else:
        results.write(b"[[], null]\n")
    sys.stdout.flush()
    os._exit(0)  # the user's threads must not keep us alive


if __name__ == "__main__":
    main()
