"""A robot that joins a run with nothing but pyzmq and msgpack: python wire_robot.py tcp://127.0.0.1:5600

The scenario says `bridge: {use: remote, listen: "tcp://127.0.0.1:5600"}`. Replace `Robot` with your own.
"""

import sys
import time

import msgpack
import zmq

LIFETIME = 0.3  # seconds from a reading to the end of the command that answers it


class Robot:
    """A stand-in for hardware: it rolls along a line, towards a wall 1 m ahead."""

    def __init__(self):
        self.distance, self.wheels, self.since = 1.0, (0.0, 0.0), time.monotonic()

    def proximity(self):
        self.drive(*self.wheels)
        return [min(1.0, max(0.0, 1 - self.distance))] * 2

    def drive(self, left, right):
        now = time.monotonic()
        self.distance -= sum(self.wheels) / 2 * (now - self.since)
        if (left, right) != self.wheels:
            print(f"wheels {left:.3f} {right:.3f}", flush=True)
        self.wheels, self.since = (left, right), now


def serve(robot, address):
    socket = zmq.Context().socket(zmq.DEALER)
    socket.linger, socket.heartbeat_ivl, socket.heartbeat_timeout = 0, 500, 3000
    socket.connect(address)

    def send(kind, **fields):
        socket.send(msgpack.packb({"v": 1, "type": kind, **fields}))

    tick, read_at, stop_at, hello_at = None, 0.0, 0.0, 0.0
    while True:
        if time.monotonic() > stop_at:
            robot.drive(0.0, 0.0)
        if not socket.poll(20):
            if time.monotonic() > hello_at:
                send("hello", role="robot")
                hello_at = time.monotonic() + 0.5
            continue
        message = msgpack.unpackb(socket.recv())
        hello_at = time.monotonic() + 0.5
        if message["type"] == "read":
            tick, read_at = message["tick"], time.monotonic()
            send("senses", tick=tick, proximity=robot.proximity())
        elif message["type"] == "drive":
            fresh = message["tick"] == tick and time.monotonic() < read_at + LIFETIME
            stop_at = read_at + LIFETIME if fresh else 0.0
            if fresh:
                robot.drive(message["left"], message["right"])
        elif message["type"] == "refused":
            print("refused:", message["reason"], file=sys.stderr)
        elif message["type"] == "bye":
            return


if __name__ == "__main__":
    robot = Robot()
    try:
        serve(robot, sys.argv[1])
    finally:
        robot.drive(0.0, 0.0)
