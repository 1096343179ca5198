"""Tests a trained controller that has no parameter `learn`, so that its test trials teach it nothing."""

from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

from msgspec.structs import replace

from ...bus.robot import Command, Senses
from ...controllers.base import Controller

_SHARED = ("rng", "outbox", "act")


def freeze(controller: Controller) -> None:
    """From now on it hears of no outcome, and each trial begins from a copy of its attributes."""
    act, own, trained = controller.act, vars(controller), None
    shared = {id(controller): controller, id(controller.rng): controller.rng}

    def frozen_act(senses: Senses) -> Command:
        nonlocal trained
        if trained is None:  # not earlier, since `start` may add attributes
            trained = _copies(own, shared)
        elif senses.reward or senses.timed_out:
            own.update(_copies(trained, shared))
        return act(replace(senses, reward=0.0, timed_out=False))

    own["act"] = partial(frozen_act)  # without `__code__`, so that errors do not point here


def _copies(attributes: dict[str, Any], shared: dict[int, Any]) -> dict[str, Any]:
    copies, memo = {}, dict(shared)
    for name in attributes.keys() - _SHARED:
        with suppress(TypeError):  # files, sockets and locks cannot be copied, and are left alone
            copies[name] = deepcopy(attributes[name], memo)
    return copies
