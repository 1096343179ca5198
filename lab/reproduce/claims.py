"""The thesis's claims, each as a test of our results."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from ..sweep.results import Condition, t_test
from .conditions import BEE, CHAPTERS, GERBILS, SCALES
from .figures import Cell

SIGNIFICANT = 0.05
ALIKE = 0.05  # performances this close count as equal
EDGES_KEPT = 0.9  # the share of its score with a solid circle that an animat must keep with edges alone

Measured = Mapping[Cell, Condition]
Wanted = Mapping[str, Sequence[Any]]  # the values that fields of a Cell may have


class Verdict(NamedTuple):
    chapter: int
    claim: str
    verdict: str  # "holds", "does not hold", or "not significant": the right way round, but p >= 0.05
    evidence: str


def verdict(chapter: int, claim: str, holds: bool, evidence: str) -> Verdict:
    return Verdict(chapter, claim, "holds" if holds else "does not hold", evidence)


class Comparison(NamedTuple):
    """The best condition that matches `first` beats the best that matches `second`, as in the thesis."""

    claim: str
    task: str
    noise: float | str
    first: Wanted
    second: Wanted
    measure: str = "performance"


def _coded(*codings: str, hidden: int | None = None) -> Wanted:
    return {"coding": codings} if hidden is None else {"coding": codings, "hidden": [hidden]}


def _beats(first: str, second: str, task: str, noise: float | str = 0) -> Comparison:
    where = f"on {task}" + (f" with noise {noise}" if noise else "")
    return Comparison(f"{first} beats {second} {where}", task, noise, _coded(first), _coded(second))


HAND_WIRED, RANDOM_FILTER = {"learner": ["hand-wired"]}, {"learner": ["random-filter"]}
COMPARISONS = [
    *(_beats("rectified", "intensity", "approach", noise) for noise in (0.05, 0.1, "coarse")),
    *(_beats("rectified", "multiscale", "approach", noise) for noise in (0.05, 0.1)),
    _beats("multiscale", "intensity", "approach", 0.1),
    Comparison("scale-4 beats scale-0 with noise 0.1", "approach", 0.1, _coded("scale-4"), _coded("scale-0")),
    Comparison("the step filter beats a random balanced one", "approach", 0.05, HAND_WIRED, RANDOM_FILTER),
    Comparison("rectified beats the step with noise 0.1", "approach", 0.1, _coded("rectified"), HAND_WIRED),
    *(_beats("rectified", "intensity", "angle", noise) for noise in (0, 0.1, "coarse")),
    _beats("rectified", "multiscale", "angle"),
    Comparison("rectified beats each scale on angle", "angle", 0, _coded("rectified"), _coded(*SCALES)),
    *(
        Comparison(
            f"with rectified coding and noise {noise}, 2 hidden units beat none", "angle", noise,
            _coded("rectified", hidden=2), _coded("rectified", hidden=0),
        )
        for noise in (0, 0.1)
    ),
    Comparison(
        "shown only edges, scale-0 beats scale-4", "angle", 0,
        _coded("scale-0", hidden=8), _coded("scale-4", hidden=8), "edges",
    ),
    _beats("rectified", "intensity", "multi-angle"),
    *(_beats("vector", "intensity", task) for task in GERBILS),
]  # fmt: skip


def judge_scores(measured: Measured) -> Iterator[Verdict]:
    """The claims about performance. One whose conditions have not run is left out."""
    for comparison in COMPARISONS:
        yield from _compared(comparison, measured)
    yield from _codings_alike(measured)
    yield from _edges(measured)
    yield from _transfer(measured)


def _compared(claim: Comparison, measured: Measured) -> Iterator[Verdict]:
    rivals = [
        _best(measured, claim.task, claim.noise, side, claim.measure) for side in (claim.first, claim.second)
    ]
    if rivals[0] is None or rivals[1] is None:
        return
    first, second = (measured[cell].values(claim.measure) for cell in (rivals[0], rivals[1]))
    t, p = t_test(first, second)
    evidence = f"{fmean(first):.2f} ({rivals[0].animat}) against {fmean(second):.2f} ({rivals[1].animat})"
    evidence += "" if p is None else f"; t = {t:.1f}, p = {p:.2g}"
    result = verdict(CHAPTERS[claim.task], claim.claim, fmean(first) > fmean(second), evidence)
    doubtful = result.verdict == "holds" and (p is None or p >= SIGNIFICANT)
    yield result._replace(verdict="not significant") if doubtful else result


def _best(
    measured: Measured,
    task: str,
    noise: float | str,
    wanted: Wanted,
    measure: str = "performance",
) -> Cell | None:
    means = {
        cell: mean
        for cell, condition in measured.items()
        if (cell.task, cell.noise) == (task, noise)
        and all(getattr(cell, name) in values for name, values in wanted.items())
        and (mean := condition.mean(measure)) is not None
    }
    return max(means, key=lambda cell: means[cell], default=None)


def _mean(measured: Measured, cell: Cell | None, measure: str = "performance") -> float | None:
    return measured[cell].mean(measure) if cell is not None and cell in measured else None


def _codings_alike(measured: Measured) -> Iterator[Verdict]:
    cells = [Cell("approach", coding, 0) for coding in ("intensity", "multiscale", "rectified")]
    means = {cell.coding: mean for cell in cells if (mean := _mean(measured, cell)) is not None}
    if len(means) > 1:
        claim = f"without noise, direct animats approach equally well (within {ALIKE}) in every coding"
        evidence = ", ".join(f"{coding} {mean:.2f}" for coding, mean in means.items())
        yield verdict(4, claim, max(means.values()) - min(means.values()) <= ALIKE, evidence)


def _edges(measured: Measured) -> Iterator[Verdict]:
    kept = {
        cell: (condition.mean("edges") or 0.0) / solid
        for cell, condition in measured.items()
        if (cell.task, cell.coding) == ("angle", "rectified") and (solid := condition.mean("solid"))
    }
    coarse = [share for cell, share in kept.items() if cell.noise == "coarse"]
    others = [share for cell, share in kept.items() if cell.noise != "coarse"]
    test = f"the honeybee's edges test (keeping {EDGES_KEPT:.0%} of the score)"
    if len(coarse) > 1 and others:
        claim = f"of the rectified animats, only some trained in coarse noise pass {test}"
        evidence = f"coarse noise: {_span(coarse)}; no or independent noise: {_span(others)}"
        yield verdict(5, claim, max(coarse) >= EDGES_KEPT > max(others), evidence)
    if BEE in kept:
        claim = f"the one with 4 hidden units, trained in coarse noise, passes {test}"
        yield verdict(5, claim, kept[BEE] >= EDGES_KEPT, f"it keeps {kept[BEE]:.0%}")


def _span(shares: Sequence[float]) -> str:
    return f"{min(shares):.0%} to {max(shares):.0%} in {len(shares)} conditions"


def _transfer(measured: Measured) -> Iterator[Verdict]:
    generalist = _mean(measured, Cell("multi-angle", "rectified", 4), "transfer")
    specialist = _mean(measured, Cell("angle", "rectified", 2))
    if generalist is not None and specialist is not None:
        claim = f"given goal 3, multi-angle animats do angle as well (within {ALIKE}) as those trained on it"
        evidence = f"{generalist:.2f} (4 hidden) against {specialist:.2f} (2 hidden)"
        yield verdict(6, claim, generalist >= specialist - ALIKE, evidence)
