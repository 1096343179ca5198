"""Interrupt a call that blocks the main thread. SIGALRM is taken: it ends a node that will not stop."""

import signal
import threading


class Overdue(BaseException):
    """Not an Exception, so that the interrupted code's own handlers let it through."""


class TimeLimit:
    """A reusable context manager that raises Overdue inside a block that takes too long."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._block: object | None = None  # stands for the block that is running
        self._overdue: object | None = None
        signal.signal(signal.SIGUSR2, self._interrupt)

    def __enter__(self) -> None:
        self._block = object()
        # Never cancelled: waking its thread would delay the reading that has just arrived.
        timer = threading.Timer(self.seconds, self._check, [self._block])
        timer.daemon = True
        timer.start()

    def __exit__(self, *exception: object) -> None:
        self._block = None

    def _check(self, block: object) -> None:
        if block is self._block:
            self._overdue = block
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR2)

    def _interrupt(self, *_: object) -> None:
        if self._block and self._block is self._overdue:
            self._block = None
            raise Overdue
