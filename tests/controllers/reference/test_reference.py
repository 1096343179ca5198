import math

import numpy as np
import pytest
from mobots.controllers import Senses
from mobots.controllers.catalogue import build_controller
from mobots.lab.training import evaluate, train


def started(plugin, seed=0):
    controller = build_controller(plugin, seed=seed)
    controller.start()
    return controller


def test_vector_voting_learns_the_offsets_from_rewards_alone():
    landmarks, goal = [(-0.5, 0.1), (0.2, 0.4)], (0.3, -0.2)
    animat = train({"landmarks": landmarks, "goal": goal}, "vector-voting")
    learned = sorted(animat.learner.state["offsets"])
    assert learned == pytest.approx(np.subtract(goal, landmarks[::-1]), abs=0.04)
    assert animat.performance > 0.85


def test_both_filters_are_balanced_and_only_one_is_a_step():
    step, shuffled, other = (
        started(*given).get_state()["filter"][0, 0]
        for given in (["hand-wired"], ["random-filter"], ["random-filter", 1])
    )
    assert np.sign(step).tolist() == [-1] * 15 + [0] + [1] * 15
    assert sorted(shuffled) == step.tolist() != shuffled.tolist() != other.tolist()


def test_the_step_filter_approaches_better_than_a_random_one():
    step, shuffled = (
        evaluate(name, "approach", 150, noise=0.05).performance for name in ("hand-wired", "random-filter")
    )
    assert step > 0.6 and step > shuffled + 0.1


def test_the_resultant_steers_between_two_attractions():
    coded = np.zeros((1, 60), np.float32)
    coded[0, [8, 24]] = 1  # at directions 2 and 6
    chosen = {}
    for name in ("thesis", "resultant"):
        controller = started({"use": name, "coding": "intensity", "learn": False})
        controller.set_state({"filter": [[[8.0]]]})
        chosen[name] = np.bincount([controller.act(Senses(0, coded=coded)).direction for _ in range(200)])
    assert set(np.flatnonzero(chosen["thesis"])) == {2, 6}
    assert chosen["resultant"].argmax() == 4


def test_the_resultant_learns_about_the_direction_that_it_took():
    controller = started({"use": "resultant", "coding": "intensity", "spread": 0})
    view = np.zeros((1, 60), np.float32)
    direction = controller.act(Senses(0, coded=view, trial=0)).direction
    controller.act(Senses(1, coded=view, trial=1, reward=1))
    compass = controller.get_state()["compass"][0]
    assert np.flatnonzero(compass).tolist() == [direction]
    assert math.isclose(compass[direction], 0.2 * 0.5 * 0.25, rel_tol=1e-5)
