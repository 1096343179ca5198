import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

MOBOTS = [sys.executable, "-P", "-m", "mobots.launch.cli"]


@pytest.fixture(scope="session")
def need():
    """need("xvfb-run") gives a system program's path. Without it the test skips, or fails in CI."""

    def find(program):
        path = shutil.which(program)
        if path is None:
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up(f"{program} is not installed")
        return path

    return find


@pytest.fixture
def mobots(tmp_path):
    """Runs the command line in an empty folder, and checks its exit code. `.json` is the parsed stdout."""

    def call(*arguments, code=0):
        command = [*MOBOTS, *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == code, result.stdout + result.stderr
        result.json = json.loads(result.stdout) if "--json" in arguments and result.stdout else None
        return result

    return call
