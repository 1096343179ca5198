"""A bridge of your own: `bridge: {use: own_bridge.py, port: /dev/ttyUSB0}`.

This robot answers "?" with two distances in centimetres, and takes "LEFT RIGHT" in mm/s.
"""

import serial
from mobots.nodes.bridges import Bridge


class Rover(Bridge):
    max_speed = 0.4

    def __init__(self, port: str):
        self.port = port

    def open(self):
        self.line = serial.Serial(self.port, 115200, timeout=0.1)

    def read(self):
        self.line.read_all()  # drop any late answer
        self.line.write(b"?\n")
        answer = self.line.readline()
        words = answer.split()
        if answer.endswith(b"\n") and len(words) == 2 and all(word.isdigit() for word in words):
            return {"proximity": [max(0, 1 - int(word) / 100) for word in words]}
        return None

    def write(self, left, right):
        self.line.write(b"%d %d\n" % (round(left * 1000), round(right * 1000)))

    def close(self):
        self.line.close()
