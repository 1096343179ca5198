"""Runs a scenario in one process, with no sockets. It gives the same trace as `mobots run`."""

from array import array
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..bus.errors import InputError, under, unknown
from ..bus.robot import Command, Senses
from ..bus.scenario import Plugin, Robot, Scenario
from ..bus.topics import Note, Scene
from ..controllers.base import Controller
from ..controllers.catalogue import CODINGS, build_controller, check_senses, restore
from ..controllers.pilot import Pilot
from ..world.resolve import offered_senses, resolve_scenario
from ..world.simulation import Simulation


class Driver:
    """One robot's controller, with its coding and its pilot."""

    def __init__(self, controller: Controller, robot: Robot, offered: list[str]) -> None:
        coding = controller.coding or robot.coding
        check_senses(controller, coding, offered)
        self.controller, self.pilot = controller, Pilot(controller)
        self.coding = None if coding is None else CODINGS.build(coding)
        if self.coding:
            self.coding.start()
        controller.start()

    def command(self, senses: Senses) -> Command:
        if self.coding:
            senses.coded = np.asarray(self.coding.code(senses), np.float32)
        return self.pilot.command(senses)


class Loop:
    """A simulation and its controllers. Ready-made `controllers` stand in for those that the scenario names."""

    def __init__(
        self,
        scenario: Scenario | dict[str, Any],
        controllers: Mapping[str, Controller] | None = None,
        paths: bool = False,
    ) -> None:
        self.scenario = resolve_scenario(scenario) if isinstance(scenario, dict) else scenario
        self._roster, given = self.scenario.roster(), controllers or {}
        for name in given.keys() - self._roster.keys():
            raise unknown("robot", name, self._roster)
        self._drivers: dict[str, Driver] = {}
        for entry, robot in self.scenario.robots.items():
            offered = offered_senses(self.scenario, robot)
            with under("robots", entry):
                if robot.bridge is not None:
                    raise InputError("a real robot needs `mobots run`", ("bridge",))
                for name in self.scenario.members(entry):
                    controller = given.get(name) or first_controller(self.scenario, name, robot)
                    self._drivers[name] = Driver(controller, robot, offered)
        self._events = sorted(self.scenario.events, key=lambda event: event.tick)
        self.simulation = Simulation(self.scenario)
        self.senses: list[Senses] = []  # of the last tick
        self.notes: list[Note] = []
        self.scenes: list[Scene] = []
        self.said: list[str] = []
        self._paths = array("d", self.simulation.poses.tobytes()) if paths else None
        self._collect()

    @property
    def controllers(self) -> dict[str, Controller]:
        return {name: driver.controller for name, driver in self._drivers.items()}

    @property
    def done(self) -> bool:
        """Whether the task has ended, or the scenario's ticks have run out."""
        limit = self.scenario.ticks
        return self.simulation.done or limit is not None and self.simulation.tick >= limit

    def step(self) -> list[Command]:
        """Run one tick, and give its commands."""
        while self._events and self._events[0].tick <= self.simulation.tick:
            event = self._events.pop(0)
            self.swap(event.swap, event.to, event.hand_over)
        self.senses = self.simulation.sense()
        commands = list(map(Driver.command, self._drivers.values(), self.senses))
        for name, driver in self._drivers.items():
            if driver.controller.outbox:
                self._hear(name, driver.controller.outbox)
        self.simulation.step(commands)
        self._collect()
        if self._paths is not None:
            self._paths.frombytes(self.simulation.poses.tobytes())
        return commands

    def run(self, ticks: int | None = None) -> dict[str, Any]:
        """Step until done, or for at most `ticks` more. Gives `result()`."""
        if ticks is None and self.scenario.ticks is None and self.scenario.task is None:
            raise InputError("this would never end: give `ticks`, here or in the scenario")
        end = None if ticks is None else self.simulation.tick + ticks
        while not self.done and (end is None or self.simulation.tick < end):
            self.step()
        return self.result()

    def swap(self, robot: str, to: Plugin | Controller, hand_over: bool = False) -> None:
        """Give a robot or a group another controller, with the old one's learned state if `hand_over`."""
        if robot not in self._roster and robot not in self.scenario.robots:
            raise unknown("robot", robot, {**self.scenario.robots, **self._roster})
        for name in [robot] if robot in self._roster else self.scenario.members(robot):
            settings = self._roster[name]
            new = (
                to if isinstance(to, Controller) else build_controller(to, name, settings, self.scenario.seed)
            )
            if hand_over and (state := self._drivers[name].controller.get_state()) is not None:
                new.set_state(state)
            self._drivers[name] = Driver(new, settings, offered_senses(self.scenario, settings))

    def result(self) -> dict[str, Any]:
        """The keys of `mobots run --json` that do not depend on the clock."""
        world = self.simulation
        return {
            "ticks": world.tick,
            "trace": world.trace,
            "robots": world.summary(),
            "metrics": world.metrics(),
        }

    def paths(self) -> np.ndarray:
        """(ticks + 1, robots, 3): every pose so far."""
        if self._paths is None:
            raise InputError("paths are kept only by Loop(..., paths=True)")
        return np.array(self._paths).reshape(-1, len(self._drivers), 3)

    def close(self) -> None:
        self.simulation.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _hear(self, name: str, outbox: list[dict[str, Any] | str]) -> None:
        for item in outbox:
            if isinstance(item, str):
                self.said.append(item)
            else:
                self.notes.append(Note(tick=self.simulation.tick, robot=name, values=item))
        outbox.clear()

    def _collect(self) -> None:
        if outbox := self.simulation.outbox:
            self.notes += [message for message in outbox if isinstance(message, Note)]
            self.scenes += [message for message in outbox if isinstance(message, Scene)]
            outbox.clear()


def first_controller(scenario: Scenario, name: str, robot: Robot) -> Controller:
    """The controller that a robot starts with."""
    if robot.train is not None:
        raise InputError("only `mobots run` trains first: pass this robot a trained controller", ("train",))
    with under("controller"):
        controller = build_controller(robot.controller, name, robot, scenario.seed)
    if robot.state is not None:
        with under("state"):
            restore(controller, Path(robot.state))
    return controller
