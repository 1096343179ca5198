"""Stands between a controller and its body: checks each command, and turns strides into wheel speeds."""

from operator import index

from ..bus.errors import MobotsError
from ..bus.robot import DIRECTIONS, MAX_SPEED, Command, Drive, Senses, Stride
from .base import Controller
from .strider import Strider


class Pilot:
    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        self.strider: Strider | None = None

    def command(self, senses: Senses) -> Command:
        """This tick's command. A wheeled animat's controller is asked only between strides."""
        if self.strider:
            if drive := self.strider.drive(senses):
                return drive
            self.strider = None
        command = self.controller.act(senses)
        if type(command) is Drive:
            try:
                total = abs(command.left) + abs(command.right) + abs(command.sideways)
                if total < MAX_SPEED and (
                    command.signal is None or type(command.signal) is str
                ):  # NaN is not less
                    return (
                        command
                        if type(command.left) is type(command.right) is type(total) is float
                        else _with_floats(command)
                    )
            except (TypeError, ValueError):
                pass
            raise self._wrong(command, "speeds must be finite numbers, and a signal text")
        if type(command) is not Stride:
            raise self._wrong(command, "it must return Drive(left, right) or Stride(direction)")
        if not hasattr(command.direction, "__index__") or not 0 <= command.direction < DIRECTIONS:
            raise self._wrong(command, f"a direction is a whole number from 0 to {DIRECTIONS - 1}")
        if self.controller.body.drive == "strides":
            return Stride(index(command.direction))
        if senses.compass is None or senses.odometry is None:
            raise self._wrong(command, "on wheels, strides need the sensors compass and odometry")
        self.strider = Strider(index(command.direction), self.controller.body, senses)
        return self.command(senses)

    def _wrong(self, command: object, rule: str) -> MobotsError:
        code = getattr(self.controller.act, "__code__", None)
        where = f'File "{code.co_filename}", line {code.co_firstlineno}: ' if code else ""
        return MobotsError(f"{where}{type(self.controller).__name__}.act returned {command!r}, but {rule}")


def _with_floats(drive: Drive) -> Drive:
    return Drive(float(drive.left), float(drive.right), float(drive.sideways), drive.signal)
