"""The built-in controllers and codings, and how a scenario's words become an instance."""

from collections.abc import Collection
from pathlib import Path

from ..bus.errors import InputError, under
from ..bus.plugins import Registry, label, split, users_code
from ..bus.scenario import BODIES, Plugin, Robot
from ..bus.seeds import derive_seed
from .base import Coding, Controller

CONTROLLERS = Registry("controller", Controller, {
    "stop": "mobots.controllers.reactive:Stop",
    "random": "mobots.controllers.reactive:Random",
    "braitenberg": "mobots.controllers.reactive:Braitenberg",
    "thesis": "mobots.controllers.animats.thesis:ThesisLearner",
    "replay": "mobots.controllers.replay.learner:ReplayLearner",
    "memory": "mobots.controllers.memory.model:MemoryModel",
    "vector-voting": "mobots.controllers.reference:VectorVoting",
    "hand-wired": "mobots.controllers.reference:HandWired",
    "random-filter": "mobots.controllers.reference:RandomFilter",
    "resultant": "mobots.controllers.reference:Resultant",
    "imitator": "mobots.controllers.imitation.learner:Imitator",
    "hand-tracker": "mobots.controllers.imitation.hand_tracker:HandTracker",
    "facilitator": "mobots.controllers.imitation.facilitator:Facilitator",
})  # fmt: skip

CODINGS = Registry("coding", Coding, {
})  # fmt: skip


def build_controller(
    plugin: Plugin, name: str = "robot", robot: Robot | None = None, seed: int = 0
) -> Controller:
    """The controller of the robot `name` in a run with this seed. `plugin` may name a policy file."""
    robot = robot or Robot()
    use, parameters = split(plugin)
    policy = None
    if use.endswith(".npz"):
        from .policy import Policy

        policy = Policy.load(use)
        saved_name, saved_parameters = split(policy.controller)
        if ":" in saved_name or saved_name.endswith(".py"):  # data never chooses code to run
            raise InputError(
                f"{use} was learned by {label(saved_name)}, which a policy file may not load by itself. "
                f"Name that controller, and give the policy as its state"
            )
        plugin = {"use": saved_name, **saved_parameters, **parameters}
    controller = CONTROLLERS.build(
        plugin,
        robot=name,
        seed=derive_seed(seed, name, "controller"),
        body=BODIES[robot.body],
        rays=robot.proximity,
    )
    if type(controller).act is Controller.act:
        raise InputError(f"{label(plugin)} needs a method act(self, senses)")
    if policy:
        restore(controller, Path(use))
    return controller


def restore(controller: Controller, path: Path) -> None:
    """Give a controller the learned state in a policy file."""
    from .policy import Policy

    state = Policy.load(path).state
    with users_code(f"{type(controller).__name__} could not take the state in {path}"):
        try:
            controller.set_state(state)
        except (ValueError, KeyError) as error:
            raise InputError(
                f"the state in {path} does not fit {type(controller).__name__}: {error}"
            ) from None


def check_senses(controller: Controller, coding: Plugin | None, offered: Collection[str]) -> None:
    """Refuse a controller that needs, itself or through its coding, a sense that the robot lacks."""
    needs = set(controller.needs)
    if controller.strides and controller.body.drive != "strides":
        needs |= {"compass", "odometry"}
    if coding is not None:
        with under("coding"):
            needs |= set(CODINGS.build(coding).needs)
    if lacking := sorted(needs - {"proximity", "tick", *offered}):
        raise InputError(
            f"{type(controller).__name__} needs {', '.join(lacking)}, which the robot "
            f"'{controller.robot}' lacks. Add a sensor under the robot's 'sensors'; "
            "reward, trial, goal and cue come from a 'task'"
        )
