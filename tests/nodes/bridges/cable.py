"""A USB cable between a bridge and an emulated robot, which a test can cut, unplug or make noisy."""

import os
import select
import threading
import tty

from ...conftest import wait_until


class Cable:
    """`port` is the host's end. The robot has on_open(), on_close(), take(data), fileno() and give()."""

    def __init__(self, port, robot):
        self.port, self.robot = port, robot
        self.plugged = self.running = True
        self.mend()
        self._master = None
        self._thread = threading.Thread(target=self._relay, daemon=True)
        self._thread.start()
        self.replug()

    def cut(self):
        """Both ends stay open, and hear nothing."""
        self.to_robot = self.to_host = lambda data: b""

    def mend(self):
        self.to_robot = self.to_host = lambda data: data

    def unplug(self):
        self.plugged = False
        wait_until(lambda: self._master is None)

    def replug(self):
        self.plugged = True
        wait_until(self.port.exists)

    def close(self):
        self.unplug()
        self.running = False
        self._thread.join()

    def _relay(self):
        was_open = False
        while self.running:
            self._follow_plug()
            is_open = self._master is not None and not self._hung_up()
            if is_open != was_open:
                (self.robot.on_open if is_open else self.robot.on_close)()
                was_open = is_open
            ends = [self._master] * is_open + [self.robot] * (self.robot.fileno() is not None)
            ready = select.select(ends, [], [], 0.02)[0]
            try:
                if self.robot in ready and (data := self.robot.give()) and is_open:
                    os.write(self._master, self.to_host(data))
                if self._master in ready:
                    self.robot.take(self.to_robot(os.read(self._master, 4096)))
            except OSError:  # the host has closed its port
                pass
        self.robot.on_close()

    def _hung_up(self):
        """The host has closed its port, and all that it wrote has been passed on."""
        poll = select.poll()
        poll.register(self._master, select.POLLIN)
        return [events for _, events in poll.poll(0)] == [select.POLLHUP]

    def _follow_plug(self):
        if self.plugged and self._master is None:
            self._master, slave = os.openpty()
            tty.setraw(slave)
            os.set_blocking(self._master, False)
            name = os.ttyname(slave)
            os.close(slave)
            self.port.symlink_to(name)
        elif not self.plugged and self._master is not None:
            self.port.unlink()
            os.close(self._master)
            self._master = None
