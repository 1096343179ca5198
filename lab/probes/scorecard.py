"""Every probe for several models, side by side with what the gerbils do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...world.animats.setup import load_setup
from ..training import Animat, train
from .arrangements import ARRANGEMENTS, GERBIL_PROBES, GERBIL_TASKS, Arrangement, format_points
from .search import Search
from .walks import STEPS, WALKS, probe

GERBIL_TRIALS = 150
RIVALS = ("vector-voting", "memory")
LIGHTS_OFF = "lights-off"


@dataclass(frozen=True)
class Scorecard:
    models: list[str]
    searches: dict[tuple[str, Arrangement, bool], Search]  # by model, arrangement and darkness

    def grades(self, model: str, dark: bool = False, task: str | None = None) -> dict[Arrangement, str]:
        """How the model compares with the gerbils, in each of their probes that it ran."""
        return {
            arrangement: search.grade(arrangement.gerbils)
            for arrangement in GERBIL_PROBES
            if task in (None, arrangement.task) and (search := self.searches.get((model, arrangement, dark)))
        }

    def rows(self) -> list[dict[str, Any]]:
        """A row for each search, as JSON data. `as_gerbils` is None where no gerbil was tested."""
        return [
            {"model": model, "task": arrangement.task, "probe": arrangement.name, "dark": dark}
            | {"gerbils": arrangement.gerbils, "peaks": search.peaks}
            | {"as_gerbils": search.matches(arrangement.gerbils) if arrangement.gerbils else None}
            for (model, arrangement, dark), search in self.searches.items()
        ]

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Headers and rows. The last row repeats all the others in the dark."""
        lit = [self.grades(model) for model in self.models]
        rows = [
            [probe.task, probe.name, format_points(probe.gerbils), *(found.get(probe, "") for found in lit)]
            for probe in GERBIL_PROBES
            if any(probe in found for found in lit)
        ]
        dark = [list(self.grades(model, dark=True).values()) for model in self.models]
        counts = [f"as gerbils in {found.count('as gerbils')} of {len(found)}" for found in dark]
        rows.append(["all", LIGHTS_OFF, "as with the lights on", *counts])
        return ["trained on", "probe", "gerbils search at", *self.models], rows


def learned(animat: Animat, task: str) -> bool:
    """Whether it was trained on this gerbil task, with its own landmarks and goal."""
    own = animat.setup
    if own.name != task or task not in GERBIL_TASKS:
        return False
    return (own.cylinders(), own.goals()) == (load_setup(task).cylinders(), load_setup(task).goals())


def scorecard(
    models: Mapping[str, Sequence[Animat]],
    walks: int = WALKS,
    steps: int = STEPS,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> Scorecard:
    """Each model's animats are pooled by the gerbil task that they learned."""
    trials = [(probe, False) for probe in ARRANGEMENTS] + [(probe, True) for probe in GERBIL_PROBES]
    wanted = [
        (model, arrangement, dark, pool)
        for model, animats in models.items()
        for arrangement, dark in trials
        if (pool := [animat for animat in animats if learned(animat, arrangement.task)])
    ]
    searches = {}
    for model, arrangement, dark, pool in wanted:
        search = probe(pool, arrangement.landmarks, walks=walks, steps=steps, dark=dark, seed=seed)
        searches[model, arrangement, dark] = search
        progress(len(searches) / len(wanted))
    return Scorecard(list(models), searches)


def train_rivals(
    tasks: Sequence[str] = GERBIL_TASKS, seed: int = 0, learners: Sequence[str] = RIVALS
) -> dict[str, list[Animat]]:
    """Vector voting and the memory model, each after a gerbil's 150 trials on each task."""
    return {
        learner: [train(task, learner=learner, trials=GERBIL_TRIALS, seed=seed) for task in tasks]
        for learner in learners
    }
