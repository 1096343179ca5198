"""Trains each robot that has the key `train` before a run, in a child process: it may load users' code."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import msgspec

from ..bus.errors import InputError, MobotsError, under
from ..bus.files import file_name
from ..bus.plugins import is_users_code, split
from ..bus.scenario import Count, Plugin, Robot, Scenario
from ..bus.validation import convert
from ..lab.reproduce.figures import RANDOM, Cell, published
from ..lab.training_plan import Plan, plan_training
from ..nodes.tether import die_with_parent
from ..world.animats.setup import PRESETS, Setup, load_setup
from ..world.animats.task import AnimatTask
from ..world.catalogue import build_task
from .checking import too_slow
from .children import environment, python_module
from .commands.output import progress_bar, tell

POINT = "as a point"  # the column for the fast path's own test


class _Options(msgspec.Struct):
    """The keys of `train` that are not settings of the task or of the learner."""

    learner: Plugin | None = None  # the robot's controller, or else `thesis`
    task: Plugin | None = None  # the scenario's
    trials: Count | None = None
    seed: Count | None = None  # the scenario's
    keep_learning: bool = False  # during the run


class _Answer(msgspec.Struct):
    scenario: Scenario | None = None
    error: str = ""
    key: tuple[str | int, ...] | None = None  # for bad input


def check_training(scenario: Scenario) -> None:
    words = [
        (robot.controller, robot.coding, robot.train)
        for robot in scenario.robots.values()
        if robot.train is not None
    ]
    if not _names_code(words):
        _plans(scenario)
        return
    try:
        _in_child(scenario, [], scenario.load_timeout)
    except subprocess.TimeoutExpired:
        raise InputError(f"a learner under 'train': {too_slow(scenario.load_timeout)}", ("robots",)) from None


def pretrain(scenario: Scenario, folder: Path) -> Scenario:
    """The scenario with each such robot's controller set to its new policy, in `folder`/policies."""
    return _in_child(scenario, [str(folder)], None)


def _names_code(words: Any) -> bool:
    if isinstance(words, dict | list | tuple):
        return any(map(_names_code, words.values() if isinstance(words, dict) else words))
    return isinstance(words, str) and is_users_code(words)


def _in_child(scenario: Scenario, arguments: list[str], timeout: float | None) -> Scenario:
    command, words = [*python_module(__name__), *arguments], msgspec.json.encode(scenario)
    child = subprocess.run(command, input=words, stdout=subprocess.PIPE, env=environment(), timeout=timeout)
    if not child.stdout:
        raise MobotsError(f"the process for training ended with code {child.returncode}")
    answer = msgspec.json.decode(child.stdout, type=_Answer)
    if answer.scenario is None:
        raise MobotsError(answer.error) if answer.key is None else InputError(answer.error, answer.key)
    return answer.scenario


def _plans(scenario: Scenario) -> dict[str, Plan]:
    plans, task = {}, scenario.task and build_task(scenario.task)
    for entry, robot in scenario.robots.items():
        if robot.train is not None:
            with under("robots", entry, "train"):
                if not isinstance(task, AnimatTask):
                    raise InputError(f"needs a 'task' to learn: {', '.join(PRESETS)}, or a task file")
                plans[entry] = _plan(robot, task.setup)
    return plans


def _options(robot: Robot) -> tuple[_Options, dict[str, Any]]:
    """And the other keys of `train`."""
    settings = dict(robot.train or {})
    own = {key: settings.pop(key) for key in _Options.__struct_fields__ if key in settings}
    return convert(own, _Options), settings


def _plan(robot: Robot, setup: Setup) -> Plan:
    options, settings = _options(robot)
    if robot.state is not None:
        raise InputError("a robot trains or has a 'state'; to go on from a policy, use `mobots train --from`")
    if robot.coding:
        settings.setdefault("coding", robot.coding)
    learner = options.learner or ("thesis" if robot.controller == "stop" else robot.controller)
    plan = plan_training(options.task or setup, learner, options.trials, **settings)
    plan.learner.check(setup)
    return plan


def _train_all(scenario: Scenario, folder: Path) -> None:
    from ..lab.training import evaluate, train_as_planned

    assert scenario.task is not None
    task: Any = build_task(scenario.task)
    beside: dict[str, dict[str, float]] = {}
    for entry, plan in _plans(scenario).items():
        robot, path = scenario.robots[entry], folder / "policies" / f"{file_name(entry)}.npz"
        options, _ = _options(robot)
        seed = scenario.seed if options.seed is None else options.seed
        with (
            under("robots", entry, "train"),
            progress_bar(f"training {entry}: trial", plan.trials) as progress,
        ):
            animat = train_as_planned(plan, seed, None, progress, entry)
            point = evaluate(animat, task.setup, seed=scenario.seed).performance
        tell(f"Trained {entry} on {plan.setup.name}: {plan.trials:,} trials, {animat.steps:,} steps")
        animat.save(path)
        learning = {"learn": True} if options.keep_learning and plan.learner.takes("learn") else {}
        robot.controller, robot.coding, robot.train = str(path), plan.learner.coding, None
        if _names_code(animat.plugin):
            robot.controller, robot.state = {**animat.policy().controller, **learning}, str(path)  # type: ignore
        elif learning:
            robot.controller = {"use": str(path), **learning}
        thesis = _published(plan) if plan.setup == task.setup else None
        beside |= dict.fromkeys(scenario.members(entry), _row(point, thesis))
    thesis = RANDOM.get(Cell(task.setup.name, learner="random")) if _is_the_thesis(task.setup) else None
    beside["(random)"] = _row(evaluate("random", task.setup, seed=scenario.seed).performance, thesis)
    name, parameters = split(scenario.task)
    scenario.task = {"use": name, **parameters, "beside": beside | task.beside}


def _row(point: float, thesis: float | None) -> dict[str, float]:
    return {POINT: point} | ({} if thesis is None else {"thesis": thesis})


def _published(plan: Plan) -> float | None:
    own = plan.learner.plugin
    if own["use"] != "thesis" or not isinstance(own["coding"], str) or not _is_the_thesis(plan.setup):
        return None
    return published(plan.setup.name, own["coding"], own["hidden"], plan.setup.noise)


def _is_the_thesis(setup: Setup) -> bool:
    return setup.name in PRESETS and load_setup(setup, noise=0) == load_setup(setup.name)


def main() -> None:
    """The scenario comes on stdin. Without a folder as its argument, it only checks."""
    die_with_parent()
    sys.path.append(str(Path.cwd()))
    scenario = msgspec.json.decode(sys.stdin.buffer.read(), type=Scenario)
    results = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # what the user's code prints
    try:
        _train_all(scenario, Path(sys.argv[1])) if sys.argv[1:] else _plans(scenario)
        answer = _Answer(scenario)
    except (MobotsError, OSError) as error:
        answer = _Answer(None, str(error), getattr(error, "key", None))
    except KeyboardInterrupt:
        answer = _Answer(None, "training was interrupted")
    results.write(msgspec.json.encode(answer))
    sys.stdout.flush()
    os._exit(0)  # the user's threads must not keep us alive


if __name__ == "__main__":
    main()
