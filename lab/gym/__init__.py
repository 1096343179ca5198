"""Gymnasium and PettingZoo environments. Importing this registers `mobots/TASK-v0` and `mobots/Robot-v0`."""

from importlib.util import find_spec

if not (find_spec("gymnasium") and find_spec("pettingzoo")):
    raise ImportError("the environments need the extra 'gym': pip install gymnasium pettingzoo")

from gymnasium import register

from ...world.animats.setup import PRESETS
from .animat import AnimatEnv
from .robot import RobotEnv
from .scenario import ScenarioEnv

for _task in PRESETS:
    register(f"mobots/{_task}-v0", f"{__name__}:AnimatEnv", kwargs={"task": _task})
register("mobots/Robot-v0", f"{__name__}:RobotEnv")

__all__ = ["AnimatEnv", "RobotEnv", "ScenarioEnv"]
