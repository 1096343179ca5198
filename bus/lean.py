"""Kernels for inner loops that run in well under a microsecond."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, cast

from .kernel import CACHE, F, kernel


def lean(function: F) -> F:
    """A kernel that rounds exactly as written."""
    compiled = kernel(function)
    cast(Any, compiled).targetoptions.update(fastmath=False, no_cfunc_wrapper=True)
    return compiled


@contextmanager
def compiling(name: str) -> Iterator[None]:
    """Processes take turns, so that one compiles these kernels and the others find them cached."""
    with ExitStack() as stack:
        with suppress(OSError):  # without a cache, each compiles for itself
            CACHE.mkdir(parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context((CACHE / f"{name}.lock").open("w")), fcntl.LOCK_EX)
        yield
