"""The performances in docs/animats.md: means over seeds 1, 2 and 3. They do not depend on the machine's load.

python benchmarks/training_scores.py
"""

from statistics import mean

from mobots.lab.reproduce.figures import RANDOM, published
from mobots.lab.training import evaluate, train
from mobots.launch.commands.output import print_table
from mobots.world.animats.setup import PRESETS

SEEDS = 1, 2, 3


def main():
    rows = []
    for task, hidden in ("gerbil-1", 4), ("gerbil-2", 2), ("gerbil-3", 0):
        animats = [train(task, coding="vector", hidden=hidden, trials=50_000, seed=seed) for seed in SEEDS]
        wheeled = [evaluate(animat, engine="pybullet", seed=animat.seed).performance for animat in animats]
        point = mean(animat.performance for animat in animats)
        rows.append([task, hidden, published(task, "vector", hidden), point, mean(wheeled)])
    print_table(["task", "hidden", "thesis", "as a point", "on wheels"], rows)

    rows, thesis = [], {cell.task: figure for cell, figure in RANDOM.items()}
    for task in PRESETS:
        trained = mean(train(task, seed=seed).performance for seed in SEEDS)
        chance = mean(evaluate("random", task, trials=10_000, seed=seed).performance for seed in SEEDS)
        rows.append([task, trained, chance, thesis.get(task)])
    print()
    print_table(["task", "trained by default", "random", "thesis's random"], rows)


if __name__ == "__main__":
    main()
