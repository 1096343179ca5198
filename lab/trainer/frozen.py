"""Copies of a controller's attributes stand in for a parameter `learn` or a state that it lacks."""

from contextlib import suppress
from copy import copy, deepcopy
from functools import partial
from typing import Any

from msgspec.structs import replace

from ...bus.robot import Command, Senses
from ...controllers.base import Controller

_SHARED = ("rng", "outbox", "act", "start")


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


def snapshot(controller: Controller) -> Controller:
    """A twin that later trials do not change."""
    twin = copy(controller)
    vars(twin).update(_copies(vars(controller), {id(controller): twin, id(controller.rng): twin.rng}))
    return twin


def start_from(controller: Controller, twin: Controller, keep: set[str]) -> None:
    """Once it has started, it has the twin's attributes, except for those named in `keep`."""
    start, shared = controller.start, {id(twin): controller, id(twin.rng): controller.rng}
    learned = {name: value for name, value in vars(twin).items() if name not in keep}

    def start_trained() -> None:
        start()
        vars(controller).update(_copies(learned, shared))

    vars(controller)["start"] = start_trained


def _copies(attributes: dict[str, Any], shared: dict[int, Any]) -> dict[str, Any]:
    copies, memo = {}, dict(shared)
    for name in attributes.keys() - _SHARED:
        with suppress(Exception):  # what cannot be copied, such as a file, socket or lock, is left alone
            copies[name] = deepcopy(attributes[name], memo)
    return copies
