"""Checks a saved state before the kernels, which trust their arrays' shapes, can see it."""

import numpy as np

from ...bus.robot import DIRECTIONS
from ..base import LearnedState

ARRAYS = ("weights", "moments", "views", "targets", "shares")


def checked_state(state: LearnedState, hidden: int, harmonics: int) -> LearnedState:
    """A copy with arrays of float32. Raises ValueError if it does not fit these parameters."""
    if lacking := sorted({*ARRAYS, "inputs", "rewards"} - state.keys()):
        raise ValueError(f"it is not a replay learner's: it lacks {', '.join(lacking)}")
    arrays = {name: np.array(state[name], np.float32, order="C") for name in ARRAYS}
    stored, rows = (*arrays["views"].shape, 0, 0)[:2]
    weights = (rows * (harmonics + 1) * 2 + 1, hidden)
    shapes = weights, (2, *weights), (stored, rows, harmonics + 1, 2), (stored, DIRECTIONS), (stored,)
    for (name, array), shape in zip(arrays.items(), shapes, strict=True):
        if array.shape != shape:
            needed = f"{hidden} hidden units and {harmonics} harmonics need {shape}"
            raise ValueError(f"'{name}' has the shape {array.shape}, but {needed}")
        if not np.isfinite(array).all():
            raise ValueError(f"'{name}' holds numbers that are not finite")
    rewards = state["rewards"]
    if (
        not isinstance(rewards, int)
        or min(rewards, arrays["moments"][1].min(), arrays["shares"].min(initial=0)) < 0
    ):
        raise ValueError("it holds a count that is negative or not a number")
    return arrays | {"inputs": str(state["inputs"]), "rewards": rewards}
