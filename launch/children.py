"""How the launcher starts Python in a child process."""

import os
import sys


def python_module(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]  # -P: the user's folder must not shadow our imports


def environment() -> dict[str, str]:
    # A run is many processes already; each one's own pool of threads would only compete.
    return {"OPENBLAS_NUM_THREADS": "1", "PYTHONUNBUFFERED": "1", **os.environ}
