import os
import subprocess

import pytest

from ..bridges.conftest import arduino, built_emulator  # noqa: F401


@pytest.fixture
def spawn(tmp_path):
    """Starts a program in the test's folder, and ends it after the test."""
    processes = []

    def start(*command, stdin=subprocess.DEVNULL):
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        processes.append(subprocess.Popen(list(map(str, command)), cwd=tmp_path, text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
        process.stdout.close()


@pytest.fixture
def address(private_runs):

    return f"ipc://{os.environ['XDG_RUNTIME_DIR']}/wire"
