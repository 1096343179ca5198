"""Which animats the thesis trained, and for how long."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from ...controllers.catalogue import CODINGS
from .figures import FURTHER, PERFORMANCE, RANDOM, Cell

CHAPTERS = {"approach": 4, "angle": 5, "multi-angle": 6, "gerbil-1": 7, "gerbil-2": 7, "gerbil-3": 7}
GERBILS = [task for task, chapter in CHAPTERS.items() if chapter == 7]
VISUAL = ["intensity", "multiscale", "rectified"]
RIVALS = ["intensity", "rectified"]
SCALES = [f"scale-{scale}" for scale in range(6)]
INDEPENDENT = [0, 0.05, 0.1]

# Tasks, codings, hidden units, noise and learners, by section of the thesis.
GRIDS: dict[str, tuple[Sequence[Any], ...]] = {
    "4.5": (["approach"], VISUAL, [0, 2, 4, 8], INDEPENDENT),
    "4.5.4": (["approach"], [None], [None], INDEPENDENT, ["hand-wired", "random-filter"]),
    "4.6": (["approach"], SCALES, [0], INDEPENDENT),
    "4.7, intensity": (["approach"], ["intensity"], [0, 2, 4], ["coarse"]),
    "4.7, rectified": (["approach"], ["rectified"], [0], ["coarse"]),
    "5.4, no noise": (["angle"], VISUAL, [0, 2, 4, 8, 12], [0]),
    "5.4, noise": (["angle"], RIVALS, [0, 2, 4, 8, 12], [0.1]),
    "5.5": (["angle"], SCALES, [0, 2, 4, 8], [0]),
    "5.6, intensity": (["angle"], ["intensity"], [0, 2, 4, 8, 12], ["coarse"]),
    "5.6, rectified": (["angle"], ["rectified"], [0, 2, 4, 8], ["coarse"]),
    "6": (["multi-angle"], RIVALS, [0, 2, 4, 8, 12], [0]),
    "7": (GERBILS, ["intensity", "vector"], [0, 2, 4, 8], [0]),
}

# Tests after training, beyond the usual one. The last gives goal 3 in the arena and circles of `angle`.
TESTS: dict[str, dict[str, dict[str, Any]]] = {
    "angle": {"solid": {"noise": 0}, "edges": {"noise": 0, "edges_only": True}},
    "multi-angle": {"transfer": {"only_goal": 3, "radius": 1.28, "size": [0.5, 1.5]}},
}

BEE = Cell("angle", "rectified", 4, "coarse")  # the thesis's model of the honeybee
PROBED = [
    Cell("gerbil-1", "vector", 4),
    Cell("gerbil-2", "vector", 4),
    Cell("gerbil-3", "vector", 0),
    *(Cell(task, "intensity", 4) for task in GERBILS),
]
HEADLINES = [
    *(Cell("approach", coding, 0, noise) for coding in RIVALS for noise in (0, 0.1, "coarse")),
    Cell("angle", "rectified", 2),
    BEE,
    Cell("multi-angle", "rectified", 4),
    *PROBED,
]


def conditions(chapters: Sequence[int], scope: str) -> list[Cell]:
    """The "quick", "published" or "all" conditions. Those with a published figure come first."""
    published = [*PERFORMANCE, *RANDOM, *(cell for cell, _ in FURTHER), *PROBED]
    cells = {"quick": HEADLINES, "published": published, "all": [*published, *_everything()]}[scope]
    return [cell for cell in dict.fromkeys(cells) if CHAPTERS[cell.task] in chapters]


def _everything() -> Iterator[Cell]:
    for grid in GRIDS.values():
        yield from (Cell(*values) for values in product(*grid))


def options(cell: Cell) -> dict[str, Any]:
    """What `train` takes for a condition."""
    given = {name: value for name, value in cell._asdict().items() if value is not None}
    return given | {"trials": _trials(cell)} | ({"spread": _spread(cell)} if cell.coding else {})


def _spread(cell: Cell) -> float:
    """2/√n for n coded inputs, so that a unit's first sum is about as large in every coding."""
    coding: Any = CODINGS.find(str(cell.coding))
    fan_in = 59 if cell.task in ("gerbil-2", "gerbil-3") else 31
    return round(2 / (coding.rows * fan_in) ** 0.5, 2)


def _trials(cell: Cell) -> int:
    if cell.hidden is None:
        return 0
    if cell.task != "angle":
        return {"approach": 10_000, "multi-angle": 100_000}.get(cell.task, 50_000)
    if cell.noise == "coarse":
        return 150_000 if cell.hidden > 2 else 50_000
    if cell.coding == "intensity":
        return 100_000 if cell.noise or cell.hidden > 2 else 50_000
    return 100_000 if cell.coding in SCALES and cell.hidden == 8 else 50_000
