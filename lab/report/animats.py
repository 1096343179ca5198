"""The part of a run's report for the animats' tasks: scores, learning curves, paths and search."""

from array import array
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

import numpy as np

from ...bus.errors import InputError
from ...bus.plugins import split
from ...bus.recording import Recording
from ...bus.topics import Note, Scene
from ...controllers.catalogue import CONTROLLERS
from ...controllers.policy import Policy
from ..analysis import plot_learning_curve, plot_search
from ..analysis.drawing import draw_arena, draw_paths
from ..probes import Search, probe
from ..training import Animat
from .digest import Digest, Sections
from .page import Page
from .panels import name_map, new_panels
from .sketch import colour

MAX_ROWS = 100
MAX_DRAWN = 6  # robots
DRAWN_TRIALS = 20
DRAWN_TICKS = 20_000
CURVE_POINTS = 30


class AnimatSections(Sections):
    topics = ("notes", "scene")
    paths = False

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self.names = recording.names[:MAX_DRAWN]
        self.scores = {name: array("f") for name in self.names}
        self.starts = {name: [0] for name in self.names}  # the ticks at which the first trials began
        self.scenes: dict[str | None, Scene] = {}  # the first ones
        self.varied: set[str | None] = set()  # whose landmarks or goal differ between trials

    def read(self, message: Any) -> None:
        match message:
            case Note(tick, str(name), {"trial": _, "performance": float(score)}) if name in self.scores:
                self.scores[name].append(score)
                if len(self.starts[name]) <= DRAWN_TRIALS:
                    self.starts[name].append(tick)
            case Scene(robot=name) if name in self.scores and message.goals:
                first = self.scenes.setdefault(name, message)
                if (first.cylinders, first.goals) != (message.cylinders, message.goals):
                    self.varied.add(name)

    def write(self, page: Page, digest: Digest) -> None:
        animats = {name: animat for name in self.names if (animat := self._trained(name))}
        self._scores(page, digest.result.get("metrics"))
        self._curves(page, animats)
        if len(digest.paths) > 1 and self.names:
            scenes = [
                self.scenes.get(n) or digest.scenes.get(n) or digest.scenes.get(None) for n in self.names
            ]
            self._paths(page, [scene or Scene(0, []) for scene in scenes])
            self._searches(page, digest, animats, [scene or Scene(0, []) for scene in scenes])
        if more := len(self.recording.names) - len(self.names):
            page.paragraph(f"The figures leave out {more:,} more robots.")

    def _trained(self, name: str) -> Animat | None:
        """The policy that a robot started from, if the run's folder has it and its learner is one of ours."""
        robot, folder = self.recording.scenario.roster()[name], self.recording.folder.resolve()
        path = (folder / split(robot.controller)[0]).resolve()
        with suppress(InputError):
            if path.is_relative_to(folder) and split(Policy.load(path).controller)[0] in CONTROLLERS.built_in:
                return animat if (animat := Animat.load(path)).task else None
        return None

    def _scores(self, page: Page, metrics: Any) -> None:
        match metrics:
            case {"animats": dict(table)} if all(isinstance(row, dict) for row in table.values()):
                pass
            case _:  # the run was killed
                table = {
                    n: {"performance": sum(s) / len(s), "trials": len(s)} for n, s in self.scores.items() if s
                }
        if table:
            columns = list({column: None for row in table.values() for column in row})
            page.heading("Performance")
            page.paragraph(
                "The fewest possible strides to the goal over the strides taken, averaged over trials."
            )
            rows = islice(table.items(), MAX_ROWS)
            page.table(["animat", *columns], ([name, *map(row.get, columns)] for name, row in rows))

    def _curves(self, page: Page, animats: dict[str, Animat]) -> None:
        before = {name: animat.curve for name, animat in animats.items() if animat.curve}
        during = {
            name: _curve(s) for name, s in self.scores.items() if len(s) > (100 if name in before else 1)
        }
        shown = {title: curves for title, curves in (("Training", before), ("This run", during)) if curves}
        if not shown:
            return
        figure, panels = new_panels(len(shown), width=9 / len(shown))
        for ax, (title, curves) in zip(panels, shown.items(), strict=True):
            for name, curve in curves.items():
                plot_learning_curve(curve, ax, name, color=colour(self.names.index(name)))
            ax.set_title(title, fontsize="medium")
        page.heading("Learning curves")
        page.figure(figure, "Each point is the mean performance since the one before.")

    def _paths(self, page: Page, scenes: list[Scene]) -> None:
        last = max(
            starts[-1] if len(starts) > DRAWN_TRIALS else DRAWN_TICKS for starts in self.starts.values()
        )
        states = islice(Recording(self.recording.path).messages("state"), min(last, DRAWN_TICKS))
        places = np.array([state.poses[: len(self.names)] for state in states])[..., :2]
        figure, panels = new_panels(len(self.names))
        for index, (name, ax, scene) in enumerate(zip(self.names, panels, scenes, strict=True)):
            spans = islice(pairwise([*self.starts[name], len(places)]), DRAWN_TRIALS)
            paths = [path for start, end in spans if len(path := places[start:end, index])]
            goals = [] if name in self.varied else scene.goals
            draw_arena(ax, self.recording.scenario.world.radius, scene.cylinders, goals)
            draw_paths(ax, paths)
            name_map(ax, name)
        page.heading("Paths")
        varied = "The goal changes between trials; the landmarks are the first trial's."
        caption = f"The first {DRAWN_TRIALS} trials, each from a dot. " + (
            varied if self.varied else "The goal is green."
        )
        page.figure(figure, caption)

    def _searches(self, page: Page, digest: Digest, animats: dict[str, Animat], scenes: list[Scene]) -> None:
        figure, panels = new_panels(len(self.names))
        for index, (name, ax, scene) in enumerate(zip(self.names, panels, scenes, strict=True)):
            rings = (
                any(goal.inner for goal in scene.goals)
                or name in animats
                and bool(animats[name].setup.angles)
            )
            recorded = Search(
                digest.paths[None, :, index, :2], scene.cylinders, self.recording.scenario.world.radius
            )
            plot_search(
                probe(animats[name], walks=100) if name in animats else recorded, ax, shares=not rings
            )
            name_map(ax, name + (": probe" if name in animats else ": this run"))
        page.heading("Search")
        probed = (
            " A probe is 100 walks of 50 strides by the trained policy, as a point, with the goal taken away."
        )
        page.figure(figure, "Where the time was spent." + (probed if animats else ""))


def _curve(scores: "array[float]") -> list[tuple[int, float]]:
    ends = np.unique(
        np.linspace(0, len(scores), min(CURVE_POINTS, len(scores) // 2) + 1).astype(int)
    ).tolist()
    return [(end, sum(scores[start:end]) / (end - start)) for start, end in pairwise(ends)]
