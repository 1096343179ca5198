import math

import numpy as np
import pytest
from mobots.world.animats.arena import advance, begin_trial, look, new_arena, new_log
from mobots.world.animats.setup import load_setup


def arena_of(task, **changes):
    return new_arena(load_setup(task, **changes), seed=1)


def views(arena, count):
    return np.array([look(arena) or arena.ring.copy() for _ in range(count)])


@pytest.mark.parametrize(
    ("noise", "sd", "neighbours"), [(0.05, 0.05, 0), ("coarse", 0.101, math.exp(-9 / 36))]
)
def test_noise_is_gaussian_with_the_stated_size_and_scale(noise, sd, neighbours):
    values = views(arena_of("approach", noise=noise, wall=0.5, circle=0.5), 3000) - 0.5
    assert values.mean() == pytest.approx(0, abs=0.002)
    np.testing.assert_allclose(values.std(axis=0), sd, rtol=0.06)
    assert (values**4).mean() / values.var() ** 2 == pytest.approx(3, abs=0.1)
    assert (values * np.roll(values, 3, axis=1)).mean() / values.var() == pytest.approx(neighbours, abs=0.02)
    assert (values[1:] * values[:-1]).mean() / values.var() == pytest.approx(0, abs=0.02)


def test_starts_are_uniform_over_free_ground_outside_the_goal():
    arena, distances = arena_of("approach"), []
    for _ in range(5000):
        begin_trial(arena)
        state = arena.state[0]
        distances.append(math.hypot(state["x"], state["y"]))
        assert state["fewest"] == math.ceil((distances[-1] - 0.2) / 0.1)
    shares = (np.sort(distances) ** 2 - 0.2**2) / (1.28**2 - 0.2**2)
    assert shares[0] > 0 and shares[-1] <= 1
    np.testing.assert_allclose(shares, np.linspace(0, 1, 5000), atol=0.03)


def test_the_angle_goal_follows_the_size_of_the_circle():
    arena, radii = arena_of("angle"), []
    for _ in range(300):
        begin_trial(arena)
        radii.append(arena.cylinders[0, 2])
        angles = [2 * math.degrees(math.asin(radii[-1] / arena.state[0][key])) for key in ("outer", "inner")]
        assert angles == pytest.approx([30, 42])
    assert (min(radii), max(radii)) == pytest.approx((0.1, 0.3), abs=0.005)


def test_landmarks_and_goal_shift_and_turn_together():
    arena, turns, shifts = arena_of("gerbil-2", shift=0.3, turn=45), [], []
    for _ in range(300):
        begin_trial(arena)
        left, right = (complex(*row[:2]) for row in arena.cylinders)
        middle, facing = (left + right) / 2, (right - left) / 0.6
        goal = complex(arena.state[0]["goal_x"], arena.state[0]["goal_y"])
        assert (goal - middle) / facing == pytest.approx(-0.52j)
        turns.append(np.angle(facing, deg=True))
        shifts.append(abs(middle))
    assert (min(turns), max(turns), max(shifts) * 100) == pytest.approx((-45, 45, 30), abs=2)


def test_a_trial_scores_the_fewest_strides_over_those_taken():
    arena, log = arena_of("gerbil-3", start=[-0.55, 0], max_steps=8), new_log(2, 100)
    ended = [advance(arena, direction, log) for direction in [0] * 5 + [7] * 8]
    assert ended == [0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1]
    assert log.trials[["steps", "fewest", "reached", "performance"]].tolist() == [
        (5, 5, 1, 1),
        (8, 5, 0, 0.01),
    ]
    np.testing.assert_allclose(log.places[:7, 0], [-0.55, -0.45, -0.35, -0.25, -0.15, -0.05, -0.55])


def test_a_probe_walks_through_the_goal_and_the_lights_can_go_off():
    arena, log, lit = arena_of("gerbil-3", start=[-0.25, 0], probe=True, dark_after=2), new_log(1), []
    for _ in range(5):
        lit.append(bool(views(arena, 1).any()))
        assert advance(arena, 0, log) == 0
    assert lit == [True, True, False, False, False]
