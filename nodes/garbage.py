"""Memory settings for nodes that make thousands of short-lived records a tick and no cycles."""

import gc


def collect_rarely() -> None:
    """A full pass over numba's objects would stall a tick for tens of milliseconds."""
    gc.freeze()
    gc.set_threshold(200_000)
    # Once glibc has freed a block this large it keeps smaller ones, and bundles cause no page faults.
    bytes(16 * 2**20)
