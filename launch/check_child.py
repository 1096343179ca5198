"""The child process of checking.py. Its job comes on stdin.

It prints a line of JSON with the key of each plugin before building it, so that a hang can be blamed,
and then one with the error or the result.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgspec

from ..bus.errors import InputError, Key, MobotsError, under
from ..bus.scenario import Plugin, Robot, Scenario
from ..nodes.loading import check_fit, load_controller
from ..nodes.tether import die_with_parent


def checks(scenario: Scenario) -> Iterator[tuple[Key, Callable[[], object]]]:
    def fit(name: str, robot: Robot, plugin: Plugin, state: str | None = None) -> None:
        check_fit(scenario, robot, load_controller(scenario, name, robot, plugin, state))

    for entry, robot in scenario.robots.items():
        if robot.bridge is not None:
            from ..nodes.bridges.catalogue import build_bridge

            yield ("robots", entry, "bridge"), partial(build_bridge, entry, robot)
        if robot.train is None:
            yield ("robots", entry, "controller"), partial(fit, entry, robot, robot.controller, robot.state)
    robots = scenario.roster() | scenario.robots
    for index, event in enumerate(scenario.events):
        yield ("events", index, "to"), partial(fit, event.swap, robots[event.swap], event.to)
    for name, plugin in scenario.nodes.items():
        from ..nodes.reader import build_reader

        with tempfile.TemporaryDirectory() as folder:
            yield ("nodes", name), partial(build_reader, plugin, Path(folder))


def main() -> None:
    die_with_parent()
    sys.path.append(str(Path.cwd()))
    job = msgspec.json.decode(sys.stdin.buffer.read())
    results = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # what the user's code prints

    def report(**line: object) -> None:
        results.write(msgspec.json.encode(line) + b"\n")

    try:
        if "controller" in job:
            from ..lab.checker import check_controller

            report(result=check_controller(job["controller"]))
        else:
            for key, check in checks(msgspec.convert(job["scenario"], Scenario)):
                report(key=key)
                with under(*key):
                    check()
            report(result=None)
    except MobotsError as error:
        report(error=str(error), key=error.key if isinstance(error, InputError) else ())
    os._exit(0)  # the user's threads must not keep us alive


if __name__ == "__main__":
    main()
