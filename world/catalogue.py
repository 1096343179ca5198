"""The built-in tasks, and how a scenario's words become one."""

from ..bus.plugins import Registry
from ..bus.scenario import Plugin
from .task import Task

TASKS = Registry("task", Task, {
    "imitation": "mobots.world.imitation.task:Imitation",
})  # fmt: skip


def build_task(plugin: Plugin) -> Task:
    return TASKS.build(plugin)
