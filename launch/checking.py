"""Check a scenario's controllers, codings, bridges and readers, in a child process with a deadline."""

import subprocess

import msgspec

from ..bus.errors import InputError
from .children import environment, python_module
from .scenario_file import ScenarioFile


def check_plugins(file: ScenarioFile) -> None:
    scenario = file.scenario
    try:
        if any(robot.train is not None for robot in scenario.robots.values()):
            from .pretraining import check_training

            check_training(scenario)
        try:
            child = subprocess.run(
                python_module("mobots.nodes.checker"),
                input=msgspec.json.encode(scenario),
                stdout=subprocess.PIPE,
                env=environment(),
                timeout=scenario.load_timeout,
            )
            output, silence = child.stdout, f"its process ended with code {child.returncode} while loading"
        except subprocess.TimeoutExpired as expired:
            output, silence = expired.stdout, too_slow(scenario.load_timeout)
        key, error = msgspec.json.decode(output.splitlines()[-1]) if output else (["robots"], None)
        if key:
            raise InputError(error or silence, tuple(key))
    except InputError as error:
        raise file.locate(error) from None


def too_slow(seconds: float) -> str:
    return (
        f"it did not load in {seconds:g} s. Does its constructor hang? If it is only slow, raise load_timeout"
    )
