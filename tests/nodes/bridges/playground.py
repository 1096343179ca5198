"""Runs the Aseba playground, which listens on every interface, in a network namespace that has only loopback.

Stdin is a Unix socket. This sends a connection to the first Thymio through it, and ends when it closes.
"""

import os
import socket
import subprocess
import time
from pathlib import Path

assert [name for _, name in socket.if_nameindex()] == ["lo"]
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
here = str(Path.cwd())
playground = subprocess.Popen(
    ["asebaplayground", Path(__file__).with_name("arena.playground")],
    env=os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": here, "XDG_RUNTIME_DIR": here},
    stdin=subprocess.DEVNULL,
    stderr=subprocess.DEVNULL,
)
try:
    while (line := socket.socket()).connect_ex(("127.0.0.1", 33333)):
        assert playground.poll() is None
        line.close()
        time.sleep(0.05)
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    test = socket.socket(fileno=0)
    socket.send_fds(test, [b"."], [line.fileno()])
    test.recv(1)
finally:
    playground.kill()
    playground.wait()
