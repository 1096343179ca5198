"""A figure of several equal panels."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .page import new_figure


def new_panels(
    count: int, across: int = 3, width: float = 3.2, height: float = 3.2
) -> tuple[Figure, list[Axes]]:
    """`width` and `height` are a panel's, in inches."""
    across = min(across, count)
    down = -(-count // across)
    figure = new_figure(across * width, down * height)
    return figure, [figure.add_subplot(down, across, index + 1) for index in range(count)]


def name_map(ax: Axes, title: str) -> None:
    """Title a small map of the arena, and drop its axes."""
    ax.set_title(title, fontsize="medium")
    ax.set_axis_off()
