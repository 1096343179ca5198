"""One sweep on one worker and on two: the whole command's time, and each process's peak memory.

python benchmarks/sweep.py [SEEDS]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

SWEEP = """
train: {{task: gerbil-3, trials: {trials}}}
grid:
  coding: [intensity, vector]
  hidden: [8, 4]
seeds: {seeds}
"""


def measure(folder, name, workers, trials, seeds):
    """Seconds, and the peak megabytes of the command and of its largest worker."""
    (folder / f"{name}.yaml").write_text(SWEEP.format(trials=trials, seeds=seeds))
    command = [sys.executable, "-m", "mobots.launch.cli", "sweep", f"{name}.yaml", "--workers", str(workers)]
    began, own, worker = time.perf_counter(), 0, 0
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in process.children())])
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.25):
                sys.exit(f"{' '.join(command)} failed")
            return time.perf_counter() - began, own / 1e6, worker / 1e6


def main():
    seeds = int(sys.argv[1]) if sys.argv[1:] else 25
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(folder, "warm", 1, 1, 1)
        overhead = measure(folder, "empty", 1, 1, 1)[0]
        results = {workers: measure(folder, f"on-{workers}", workers, 50_000, seeds) for workers in (1, 2)}
        tables = {(folder / "sweeps" / f"on-{workers}" / "runs.csv").read_bytes() for workers in results}
    print(f"{4 * seeds} runs of 50,000 trials. A sweep with nothing to learn takes {overhead:.1f} s.")
    print("workers  seconds  speed-up  command MB  worker MB")
    for workers, (seconds, own, worker) in results.items():
        print(f"{workers:7}  {seconds:7.1f}  {results[1][0] / seconds:8.2f}  {own:10.0f}  {worker:9.0f}")
    print("The results are", "identical." if len(tables) == 1 else "DIFFERENT.")


if __name__ == "__main__":
    main()
