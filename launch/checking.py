"""Check users' controllers, codings, bridges and readers in a child process, with a deadline."""

import subprocess
from typing import Any

import msgspec

from ..bus.errors import InputError
from ..bus.scenario import Plugin
from .children import environment, python_module
from .scenario_file import ScenarioFile

TRIAL_DRIVE_SECONDS = 120.0


def check_plugins(file: ScenarioFile) -> None:
    """Build all that a scenario names, without running it."""
    scenario = file.scenario
    try:
        if any(robot.train is not None for robot in scenario.robots.values()):
            from .pretraining import check_training

            check_training(scenario)
        _ask_child({"scenario": scenario}, scenario.load_timeout, too_slow(scenario.load_timeout))
    except InputError as error:
        raise file.locate(error) from None


def check_controller_apart(plugin: Plugin) -> list[str]:
    return _ask_child({"controller": plugin}, TRIAL_DRIVE_SECONDS, "it hangs")


def too_slow(seconds: float) -> str:
    return (
        f"it did not load in {seconds:g} s. Does its constructor hang? If it is only slow, raise load_timeout"
    )


def _ask_child(job: dict[str, Any], seconds: float, if_silent: str) -> Any:
    try:
        child = subprocess.run(
            python_module("mobots.launch.check_child"),
            input=msgspec.json.encode(job),
            stdout=subprocess.PIPE,
            env=environment(),
            timeout=seconds,
        )
        output, if_silent = child.stdout, f"its process ended with code {child.returncode}"
    except subprocess.TimeoutExpired as expired:
        output = expired.stdout
    last = msgspec.json.decode(output.splitlines()[-1]) if output else {}
    if "result" in last:
        return last["result"]
    raise InputError(last.get("error", if_silent), tuple(last.get("key", ())))
