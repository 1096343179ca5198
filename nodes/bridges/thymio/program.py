"""The program that we upload to the Thymio's memory, as Aseba bytecode.

    on ASK [request]:               emit ANSWER [request, five front readings, checksum]
    on DRIVE [left, right, checksum]: if the checksum holds, set the motors and wind up the watchdog
    on timer0:                      count the watchdog down; at zero, stop the motors

Only this program sets the motors. So a robot that has restarted, and lost its watchdog, cannot be driven.
"""

import struct
from collections.abc import Iterable

from .aseba import HEADER, Description

ASK, ANSWER, DRIVE = 0x701, 0x702, 0x703
FRONT_SENSORS = 5
TIMER_MS, WATCHDOG_MS = 50, 300
VARIABLES = ("event.args", "prox.horizontal", "motor.left.target", "motor.right.target", "timer.period")
SCRATCH = FRONT_SENSORS + 3  # words of the robot's memory that the program uses
ANSWER_WORDS = struct.Struct(f"<{FRONT_SENSORS + 2}H")

_FACTOR = 1021  # odd, so that a change to any one word changes the checksum
_INIT, _FIRST_LOCAL_EVENT = 0xFFFF, 0xFFFE
_STOP, _PUSH, _LOAD, _STORE, _BINARY, _BRANCH, _EMIT = 0x0000, 0x1000, 0x3000, 0x4000, 0x8000, 0xA000, 0xB000
_ADD, _SUBTRACT, _MULTIPLY, _EQUAL, _GREATER = 2, 3, 4, 10, 12

Code = list[int]


def checksum(words: Iterable[int]) -> int:
    total = 1
    for word in words:
        total = (total * _FACTOR + word) & 0xFFFF
    return total


def find_answer(data: bytes, node: int, request: int) -> list[int] | None:
    """The front readings of the intact answer to `request` anywhere in `data`, whatever surrounds it."""
    start = HEADER.pack(ANSWER_WORDS.size, node, ANSWER) + struct.pack("<H", request)
    at = data.rfind(start)
    if at < 0 or len(data) < at + HEADER.size + ANSWER_WORDS.size:
        return None
    *words, check = ANSWER_WORDS.unpack_from(data, at + HEADER.size)
    return words[1:] if check == checksum(words) else None


def handlers(robot: Description) -> dict[int, Code]:
    """The code for each event."""
    arguments, sensors, left, right, timer = (robot.variables[name] for name in VARIABLES)
    countdown, answer = robot.free, robot.free + 1
    sources = [arguments, *range(sensors, sensors + FRONT_SENSORS)]
    copies = [word for index, source in enumerate(sources) for word in _copy(source, answer + index)]
    seal = [*_checksum(answer, len(sources)), _STORE | answer + len(sources)]
    halt = [*_set(left, 0), *_set(right, 0)]
    go = [*_copy(arguments, left), *_copy(arguments + 1, right), *_set(countdown, WATCHDOG_MS // TIMER_MS)]
    count = [_LOAD | countdown, _PUSH | 1, _BINARY | _SUBTRACT, _STORE | countdown]
    return {
        _INIT: [*halt, *_set(countdown, 0), *_set(timer, TIMER_MS)],
        ASK: [*copies, *seal, _EMIT | ANSWER, answer, len(sources) + 1],
        DRIVE: _if(_checksum(arguments, 2), _EQUAL, [_LOAD | arguments + 2], go),
        local_event(robot, "timer0"): [
            *_if([_LOAD | countdown], _GREATER, [_PUSH | 0], count),
            *_if([_LOAD | countdown], _EQUAL, [_PUSH | 0], halt),
        ],
    }


def local_event(robot: Description, name: str) -> int:
    return _FIRST_LOCAL_EVENT - robot.events.index(name)


def link(events: dict[int, Code]) -> Code:
    """The table of events and their addresses, then the code."""
    table, code = [1 + 2 * len(events)], []
    for event, body in events.items():
        table += [event, table[0] + len(code)]
        code += [*body, _STOP]
    return table + code


def _set(variable: int, value: int) -> Code:
    return [_PUSH | value, _STORE | variable]


def _copy(source: int, target: int) -> Code:
    return [_LOAD | source, _STORE | target]


def _if(first: Code, comparison: int, second: Code, body: Code) -> Code:
    return [*first, *second, _BRANCH | comparison, 2 + len(body), *body]


def _checksum(start: int, count: int) -> Code:
    code = [_PUSH | 1]
    for variable in range(start, start + count):
        code += [_PUSH | _FACTOR, _BINARY | _MULTIPLY, _LOAD | variable, _BINARY | _ADD]
    return code
