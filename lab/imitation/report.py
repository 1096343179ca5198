"""An imitation run's part of its report."""

from typing import Any

from ...bus.recording import Recording
from ...bus.topics import Note
from ..report.digest import Digest, Sections
from ..report.page import Page, new_figure
from .plots import plot_imitation, plot_subnet, plot_variables

MAX_VARIABLES = 8  # an ungrouped network has one for each node


class ImitationSections(Sections):
    topics = ("notes",)
    paths = False

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self.noted: dict[str, Any] = {}

    def read(self, message: Note) -> None:
        if message.robot in (None, "learner"):
            self.noted |= message.values

    def write(self, page: Page, digest: Digest) -> None:
        self._imitation(page)
        if "network" in self.noted:
            self._network(page)
        if "path_begins" in self.noted and self.noted.get("variables"):
            self._variables(page)

    def _imitation(self, page: Page) -> None:
        noted = self.noted
        page.heading("Imitation")
        if "shown" not in noted:
            page.paragraph("The run ended before the learner had retraced a path.")
            return
        if noted["failure"]:
            page.warning(f"This run failed: {noted['failure']}.")
        if noted["shown"]:
            figure = new_figure(height=4.5)
            plot_imitation(noted["shown"], noted["retraced"], noted["frechet"], figure.subplots())
            page.figure(
                figure,
                "Both robots' true paths, with no alignment. Dots mark their starts, and the circle is "
                "the learner as it began to watch.",
            )

    def _network(self, page: Page) -> None:
        page.heading("Network")
        for subnet in self.noted["network"]:
            figure = new_figure(height=2.6)
            plot_subnet(subnet, figure.subplots())
            page.figure(
                figure,
                "Each column is a node, and each row an input. A dot's colour is the weight, and its area "
                "the significance s. A box is a group, and gives one internal variable.",
            )

    def _variables(self, page: Page) -> None:
        variables = dict(list(self.noted["variables"].items())[-MAX_VARIABLES:])
        page.heading("Internal variables")
        figure = new_figure(height=0.8 * len(variables) + 0.5)
        axes = figure.subplots(len(variables), sharex=True, squeeze=False)[:, 0]
        plot_variables(variables, self.noted["path_begins"], list(axes))
        page.figure(figure, "While the learner tracked. Dark lines are means over two seconds.")
