"""The trained network as a controller."""

from pathlib import Path

from mobots.controllers.outside import OutsidePolicy


class Gerbil(OutsidePolicy):
    observes, coding, strides = ("coded", "goal"), "vector", True  # as in the environment

    def __init__(self, model: Path):
        self.path = model

    def start(self):
        from stable_baselines3 import DQN

        self.model = DQN.load(self.path)  # this unpickles, so load only files that you trust
        self.model.set_random_seed(self.seed % 2**32)

    def predict(self, observation):
        return self.model.predict(observation)[0]
