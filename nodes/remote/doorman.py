"""Admits the allowed keys. Without it, CURVE would encrypt for anyone."""

import threading
from collections import deque
from contextlib import suppress

import zmq
from zmq.utils import z85

from ...bus.keys import RunKey


class Doorman:
    """Answers ZeroMQ's authentication protocol (ZAP, RFC 27) until the context ends.

    It has a thread, so that guests get in while the run is paused. Start it before any socket binds.
    """

    def __init__(self, context: zmq.Context, key: RunKey | None) -> None:
        self.key = key
        self.turned_away: deque[str] = deque(maxlen=1000)  # their addresses, for the owner to take
        socket = context.socket(zmq.REP)
        socket.linger = 0
        socket.bind("inproc://zeromq.zap.01")
        threading.Thread(target=self._serve, args=[socket], daemon=True).start()

    def _serve(self, socket: zmq.Socket) -> None:
        with socket, suppress(zmq.ContextTerminated):
            while True:
                version, request, _, origin, _, _, *credentials = socket.recv_multipart()
                admitted = self._admits(credentials)
                if not admitted:
                    self.turned_away.append(origin.decode(errors="replace"))
                socket.send_multipart([version, request, b"200" if admitted else b"400", b"", b"", b""])

    def _admits(self, credentials: list[bytes]) -> bool:
        if self.key is None:
            return True
        return any(z85.encode(public).decode() in self.key.allowed.values() for public in credentials)
