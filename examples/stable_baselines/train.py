"""Train Stable-Baselines3's DQN on gerbil-3, and save it as gerbil.zip in the working folder."""

import sys

import gymnasium
import mobots.lab.gym  # noqa: F401  (registers the environments)
from stable_baselines3 import DQN

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 150_000
model = DQN("MlpPolicy", gymnasium.make("mobots/gerbil-3-v0"), learning_rate=1e-3, gamma=0.9, seed=0,
            target_update_interval=1000, exploration_fraction=0.3)  # fmt: skip
model.learn(steps).save("gerbil.zip")
