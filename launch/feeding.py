"""`replay --controller`: the user's code runs in a child process, and must load within a deadline.

This module is also that child. Its job comes on stdin, and it answers in lines of JSON.
"""

import os
import select
import subprocess
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import msgspec

from ..bus.errors import InputError, MobotsError
from ..bus.files import replacing
from ..bus.plugins import is_users_code
from ..bus.recording import Recording
from ..bus.scenario import Plugin
from ..nodes.tether import die_with_parent
from .checking import too_slow
from .children import environment, python_module


def feed(
    recording: Recording,
    controller: Plugin,
    robot: str | None = None,
    csv: Path | None = None,
    progress: Callable[[int], None] = lambda tick: None,
) -> dict[str, Any]:
    """`ticks`, `log` (where it ends, if it is not whole), and under `robots` each one's Comparison."""
    job = {"log": str(recording.path), "controller": controller, "robot": robot, "csv": csv and str(csv)}
    command, pipe = python_module("mobots.launch.feeding"), subprocess.PIPE
    patience = recording.scenario.load_timeout if is_users_code(controller) else None
    with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, env=environment()) as child:
        assert child.stdin and child.stdout
        try:
            with child.stdin:
                child.stdin.write(msgspec.json.encode(job))
            child.stdout.readline()  # our own imports are done
            if patience and not select.select([child.stdout], [], [], patience)[0]:
                raise InputError(too_slow(patience))
            for line in map(msgspec.json.decode, child.stdout):
                if "result" in line:
                    return line["result"]
                if "error" in line:
                    raise (
                        InputError(line["error"], tuple(line["key"]))
                        if "key" in line
                        else MobotsError(line["error"])
                    )
                progress(line["tick"])
            raise MobotsError(f"the controller's process ended with code {child.wait()}")
        finally:
            child.kill()


def _child() -> None:
    from ..lab.replay.feeding import Feeding

    die_with_parent()
    sys.path.append(str(Path.cwd()))
    job = msgspec.json.decode(sys.stdin.buffer.read())
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # what the user's code prints

    def answer(**line: object) -> None:
        answers.write(msgspec.json.encode(line) + b"\n")

    answer()
    try:
        recording = Recording(job["log"])
        feeding = Feeding(recording, job["controller"], job["robot"])
        with replacing(Path(job["csv"])) if job["csv"] else nullcontext() as csv:
            robots = feeding.run(csv, lambda tick: answer(tick=tick))
        answer(result={"ticks": recording.ticks, "robots": robots, "log": recording.ending})
    except InputError as error:
        answer(error=str(error), key=error.key)
    except (MobotsError, OSError) as error:
        answer(error=str(error))
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    _child()
