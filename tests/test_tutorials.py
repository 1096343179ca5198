"""Runs each tutorial as a user would, in an empty folder."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

TUTORIALS = sorted((Path(__file__).parents[1] / "docs").glob("tutorial-*.md"))
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def script(page):
    """Blocks with a title are files to save, and `sh` blocks are commands."""
    steps = ["set -ex"]
    for language, title, text in BLOCK.findall(page):
        if title:
            steps.append(f"cat > {title} <<'END_OF_FILE'\n{text}END_OF_FILE")
        elif language == "sh":
            steps.append(text)
    return "\n".join(steps)


@pytest.mark.timeout(600)
@pytest.mark.parametrize("tutorial", TUTORIALS, ids=lambda path: path.stem)
def test_every_command_succeeds(tutorial, tmp_path, need):
    page = tutorial.read_text()
    for program in " ".join(re.findall(r"<!-- needs: (.*?) -->", page)).split():
        need(program)
    assert "mobots " in script(page)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    work, output = tmp_path / "work", tmp_path / "output"
    work.mkdir()
    with output.open("w") as file:
        shell = subprocess.Popen(
            ["bash", "-c", script(page)],
            cwd=work,
            env={**os.environ, "PATH": path},
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    try:
        assert shell.wait() == 0, output.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
