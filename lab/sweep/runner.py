"""A Dask worker's side of a job. The job runs in a child process, so a crash or a hang is only a result."""

import os
import selectors
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from threading import Lock, get_ident

import msgspec

from .jobs import Job, Outcome

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
LAST_WORDS = 2000  # bytes of a dead child's output to report


class Runner:
    """A child that runs one job after another, so that it loads the compiled code once."""

    def __init__(self) -> None:
        self.output = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from mobots.lab.sweep.child import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.output,
            env=os.environ | ONE_THREAD,
            start_new_session=True,
        )

    def run(self, job: Job) -> Outcome:
        assert self.process.stdin and self.process.stdout
        self.output.truncate(0)
        with suppress(BrokenPipeError):
            self.process.stdin.write(msgspec.json.encode(job) + b"\n")
            self.process.stdin.flush()
        with selectors.DefaultSelector() as selector:
            selector.register(self.process.stdout, selectors.EVENT_READ)
            if not selector.select(job.timeout):
                self.kill()
                return Outcome("timed out", error=f"no result after {job.timeout:g} s")
        if (reply := self.process.stdout.readline()).endswith(b"\n"):
            return msgspec.json.decode(reply, type=Outcome)
        code = self.process.wait()
        self.output.seek(max(0, self.output.seek(0, os.SEEK_END) - LAST_WORDS))
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        last_words = self.output.read().decode(errors="replace")
        return Outcome("crashed", error=f"{last_words}\nits process died ({cause})".strip())

    def kill(self) -> None:
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def close(self) -> None:
        self.kill()
        with suppress(BrokenPipeError), self.process, self.output:
            pass


_runners: dict[tuple[str, int], Runner] = {}  # by sweep and thread
_ended: set[str] = set()
_lock = Lock()


def execute(job_json: bytes, sweep: str) -> bytes:
    """The Dask task. A child that was killed from outside gets one more try."""
    job, slot = msgspec.json.decode(job_json, type=Job), (sweep, get_ident())
    outcome = Outcome("crashed", error="the sweep has ended")
    for _ in range(2):
        with _lock:
            if sweep in _ended:
                break
            runner = _runners[slot] = _runners.get(slot) or Runner()
        outcome = runner.run(job)
        killed = outcome.status == "crashed" and runner.process.returncode in (
            -signal.SIGKILL,
            -signal.SIGTERM,
        )
        if job.alone or outcome.status != "done":
            with _lock:
                _runners.pop(slot, None)
            runner.close()
        if not killed:
            break
    return msgspec.json.encode(outcome)


def end(sweep: str) -> None:
    """Kill this worker's children of one sweep. Other sweeps may share the worker."""
    with _lock:
        _ended.add(sweep)
        for slot in [slot for slot in _runners if slot[0] == sweep]:
            _runners.pop(slot).kill()
