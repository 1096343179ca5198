"""Learning steps a second on the fast path, beside a NumPy implementation of `approach`.

    python benchmarks/training_speed.py [BASELINE.py]

BASELINE.py takes --hidden, --noise and --seconds, and prints {"steps_per_second": N}. It knows only
`approach` with rectified coding, so other conditions stand beside its run with their hidden units and noise.
Each figure is the median of three runs, which take turns.
"""

import json
import subprocess
import sys
from statistics import median

from mobots.lab.training import train
from mobots.launch.commands.output import print_table

CONDITIONS = [  # task, coding, hidden, noise, trials
    ("gerbil-3", "vector", 0, 0, 50_000),
    ("approach", "rectified", 0, 0, 10_000),
    ("approach", "rectified", 0, 0.1, 10_000),
    ("approach", "rectified", 4, 0, 10_000),
    ("approach", "rectified", 4, 0.1, 10_000),
    ("approach", "rectified", 12, 0, 10_000),
    ("approach", "intensity", 0, 0.1, 10_000),
    ("approach", "multiscale", 4, 0.1, 5_000),
    ("angle", "rectified", 4, "coarse", 20_000),
    ("angle", "scale-5", 4, 0.1, 10_000),
    ("multi-angle", "rectified", 12, 0, 10_000),
    ("gerbil-1", "vector", 4, 0, 20_000),
    ("gerbil-2", "intensity", 4, 0, 10_000),
]


def baseline(script, hidden, noise):
    options = ["--hidden", hidden, "--noise", 0.1 if noise else 0, "--seconds", 1]
    return json.loads(subprocess.check_output([sys.executable, script, *map(str, options)]))[
        "steps_per_second"
    ]


def main():
    script, rows = sys.argv[1:] and sys.argv[1], []
    for task, coding, hidden, noise, trials in CONDITIONS:
        ours, theirs = [], []
        for seed in range(3):
            animat = train(task, trials=trials, seed=seed, coding=coding, hidden=hidden, noise=noise)
            ours.append(animat.steps_per_second)
            theirs += [baseline(script, hidden, noise)] if script else []
        beside = [f"{median(theirs):,}", f"{median(ours) / median(theirs):.0f}"] if script else [None, None]
        rows.append([task, coding, hidden, str(noise), f"{median(ours):,.0f}", *beside])
    print_table(["task", "coding", "hidden", "noise", "steps/s", "NumPy", "ratio"], rows)


if __name__ == "__main__":
    main()
