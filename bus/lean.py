"""Kernels for inner loops that run in well under a microsecond."""

from typing import Any, cast

from .kernel import F, kernel


def lean(function: F) -> F:
    """A kernel that counts no references, so it cannot allocate, and that rounds exactly as written."""
    compiled = kernel(function)
    cast(Any, compiled).targetoptions.update(_nrt=False, fastmath=False, no_cfunc_wrapper=True)
    return compiled
