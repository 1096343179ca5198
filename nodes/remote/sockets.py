"""What the sockets at both ends of the wire have in common."""

import zmq

from ...bus.keys import GuestKey, RunKey
from .wire import HEARTBEAT_MS, LINK_TIMEOUT_MS, MAX_MESSAGE


def wire_socket(context: zmq.Context, kind: int, address: str, key: RunKey | GuestKey | None) -> zmq.Socket:
    socket = context.socket(kind)
    socket.linger = 1000
    socket.ipv6 = "[" in address
    socket.maxmsgsize = 4 * MAX_MESSAGE  # up to here a sender is told why; beyond it, disconnected
    socket.heartbeat_ivl, socket.heartbeat_timeout = HEARTBEAT_MS, LINK_TIMEOUT_MS
    socket.handshake_ivl = LINK_TIMEOUT_MS * 2
    if key:
        socket.curve_publickey, socket.curve_secretkey = key.public.encode(), key.secret.encode()
    return socket
