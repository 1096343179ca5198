"""Steps a second of the Gymnasium environments beside CartPole's, with random actions and resets."""

import time

import gymnasium
import mobots.lab.gym  # noqa: F401
from mobots.launch.commands.output import print_table
from mobots.world.animats.setup import PRESETS

ROUNDS = 5


def speed(env, steps):
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(steps)]
    env.reset(seed=0)
    start = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return steps / (time.process_time() - start)


def main():
    room = {"world": {"engine": "kinematic"}, "robots": {"ada": {}}}
    cases = {
        "CartPole-v1": (gymnasium.make("CartPole-v1"), 20_000),
        **{task: (gymnasium.make(f"mobots/{task}-v0"), 20_000) for task in PRESETS},
        "gerbil-3 in PyBullet": (gymnasium.make("mobots/gerbil-3-v0", engine="pybullet"), 200),
        "one robot of a scenario": (gymnasium.make("mobots/Robot-v0", scenario=room), 5000),
    }
    rounds = [{name: speed(*case) for name, case in cases.items()} for _ in range(ROUNDS)]
    best = {name: max(speeds[name] for speeds in rounds) for name in cases}
    rows = [(name, f"{rate:,.0f}", rate / best["CartPole-v1"]) for name, rate in best.items()]
    print_table(["environment", "steps/s", "of CartPole"], rows)


if __name__ == "__main__":
    main()
