"""Trials and CPU time until 0.90 on gerbil-3: the replay learner against Stable-Baselines3's DQN and PPO.

Run it with a Python that has mobots, its extra `gym` and stable-baselines3. All use one core. Imports and
compiling are left out. So are the tests of DQN and PPO, which get the better of greedy and sampled actions;
the replay learner's time includes its 1,000 test trials.
"""

import argparse
import itertools
import time

import numpy as np
import torch
from mobots.lab.gym import AnimatEnv
from mobots.lab.training import train
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv

TASK, TARGET, FIRST_SEED = "gerbil-3", 0.9, 100
TEST_EVERY, MOST_STEPS = 4096, 600_000
TEST_TRIALS, TEST_STEPS = 300, 60  # a trial that is cut short scores as if it had ended there


def dqn(seed):
    settings = {"learning_rate": 1e-3, "gamma": 0.9, "target_update_interval": 1000}
    return DQN("MlpPolicy", AnimatEnv(TASK), seed=seed, exploration_fraction=30_000 / MOST_STEPS, **settings)


def ppo(seed):
    settings = {"learning_rate": 2e-3, "gamma": 0.9, "n_steps": 256, "batch_size": 256}
    return PPO("MlpPolicy", DummyVecEnv([lambda: AnimatEnv(TASK)] * 8), seed=seed, **settings)


def performance(model, envs, greedy):
    views = np.array([env.reset(seed=10_000 + i)[0] for i, env in enumerate(envs)])
    going, total = list(range(len(envs))), 0.0
    while going:
        for i, action in zip(list(going), model.predict(views[going], deterministic=greedy)[0], strict=True):
            views[i], _, _, _, info = envs[i].step(action)
            if info:
                total += info["performance"]
                going.remove(i)
    return total / len(envs)


class UntilTarget(BaseCallback):
    def __init__(self, envs):
        super().__init__()
        self.envs, self.trials, self.testing, self.score = envs, 0, 0.0, 0.0

    def _on_step(self):
        self.trials += int(self.locals["dones"].sum())
        if self.num_timesteps % TEST_EVERY == 0:
            began = time.process_time()
            self.score = max(performance(self.model, self.envs, greedy) for greedy in (True, False))
            self.testing += time.process_time() - began
        return self.score < TARGET


def peer(make, seed, envs):
    model, watch, began = make(seed), UntilTarget(envs), time.process_time()
    model.learn(MOST_STEPS, callback=watch)
    return watch.trials, model.num_timesteps, time.process_time() - began - watch.testing, watch.score


def replay(seed):
    for trials in itertools.count(10, 10):
        began = time.process_time()
        animat = train(TASK, learner="replay", trials=trials, seed=seed)
        if animat.performance >= TARGET or trials >= 1000:
            return trials, animat.steps, time.process_time() - began, animat.performance


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().seeds)
    torch.set_num_threads(1)
    train(TASK, learner="replay", trials=5)
    envs = [AnimatEnv(TASK, max_steps=TEST_STEPS) for _ in range(TEST_TRIALS)]
    results = {"replay": [], "DQN": [], "PPO": []}
    print(f"{'learner':8}{'seed':>6}{'trials':>9}{'strides':>10}{'CPU s':>9}{'score':>7}")
    row = "{:8}{:>6}{:9,.0f}{:10,.0f}{:9.2f}{:7.3f}".format
    for seed in seeds:
        for name, make in ("replay", None), ("DQN", dqn), ("PPO", ppo):
            results[name].append(peer(make, seed, envs) if make else replay(seed))
            print(row(name, seed, *results[name][-1]), flush=True)
    means = {name: np.mean(rows, axis=0) for name, rows in results.items()}
    for name, mean in means.items():
        print(row(name, "mean", *mean))
    trials, _, seconds, _ = np.minimum(means["DQN"], means["PPO"]) / means["replay"]
    print(f"The better peer needs {trials:.0f} times the trials and {seconds:.0f} times the CPU time.")


if __name__ == "__main__":
    main()
