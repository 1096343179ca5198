"""The part of the Aseba protocol that we use.

A frame is three little-endian 16-bit words (payload bytes, source, type), then the payload.
Types below 0x8000 are the events of the uploaded program.
"""

import struct
import time
from collections.abc import Iterator
from typing import NamedTuple

from ..line import Line

PROTOCOL = 5  # later firmware answers it too
DESCRIPTION, VARIABLE, LOCAL_EVENT, FUNCTION, NODE_PRESENT = 0x9000, 0x9001, 0x9002, 0x9003, 0x900C
SET_BYTECODE, RUN, DESCRIBE, LIST_NODES = 0xA001, 0xA003, 0xA010, 0xA011
MAX_PAYLOAD = 516
HEADER = struct.Struct("<3H")


class Frame(NamedTuple):
    source: int
    type: int
    payload: bytes


def encode(kind: int, *words: int) -> bytes:
    return HEADER.pack(2 * len(words), 0, kind) + struct.pack(f"<{len(words)}H", *(w & 0xFFFF for w in words))


class FrameReader:
    """Cuts a stream into frames. It has no markers, so after an impossible header we move on a byte."""

    def __init__(self) -> None:
        self.pending = bytearray()

    def feed(self, data: bytes) -> list[Frame]:
        self.pending += data
        frames = []
        while len(self.pending) >= HEADER.size:
            size, source, kind = HEADER.unpack_from(self.pending)
            if size > MAX_PAYLOAD:
                del self.pending[0]
            elif len(self.pending) >= (end := HEADER.size + size):
                frames.append(Frame(source, kind, bytes(self.pending[HEADER.size : end])))
                del self.pending[:end]
            else:
                break
        return frames


class Description:
    """A node's account of itself, built from the frames in which it gives it."""

    def __init__(self) -> None:
        self.name = ""
        self.variables: dict[str, int] = {}  # offsets, which differ between firmwares
        self.events: list[str] = []
        self.free = 0  # the first offset after the named variables
        self.memory = 0
        self._functions = 0
        self._expected: tuple[int, ...] = ()

    def add(self, frame: Frame) -> None:
        try:
            if frame.type == DESCRIPTION:
                self.name, rest = _string(frame.payload)
                _, _, _, self.memory, *counts = struct.unpack_from("<7H", rest)
                self._expected = tuple(counts)
            elif frame.type == VARIABLE:
                self.variables[_string(frame.payload[2:])[0]] = self.free
                self.free += struct.unpack_from("<H", frame.payload)[0]
            elif frame.type == LOCAL_EVENT:
                self.events.append(_string(frame.payload)[0])
            elif frame.type == FUNCTION:
                self._functions += 1
        except (struct.error, IndexError):
            raise OSError("the robot's description is damaged") from None

    def complete(self) -> bool:
        return self._expected == (len(self.variables), len(self.events), self._functions)


def _string(data: bytes) -> tuple[str, bytes]:
    return data[1 : 1 + data[0]].decode("ascii", "replace"), data[1 + data[0] :]


def frames(line: Line, seconds: float) -> Iterator[Frame]:
    reader, deadline = FrameReader(), time.monotonic() + seconds
    while data := line.receive(deadline):
        yield from reader.feed(data)
