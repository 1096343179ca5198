"""A user's own node: it reads topics while the run goes on, and can never slow it."""

from pathlib import Path
from typing import Any

from ..bus.client import Client
from ..bus.control import LAUNCHER, Ready, Setup, Stop
from ..bus.errors import unknown
from ..bus.live_runs import LiveRun
from ..bus.packed import decode
from ..bus.plugins import Registry, label, users_code
from ..bus.post import Post
from ..bus.scenario import Plugin
from ..bus.topics import TOPICS
from .tether import die_with_parent

ACCEPTS = Stop


class Reader:
    """Subclass this, and name the class under a scenario's `nodes`."""

    topics: tuple[str, ...] = ("state",)
    folder: Path = Path()  # the run's own; set before the constructor runs

    def read(self, topic: str, message: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs a method read(self, topic, message)")

    def close(self) -> None:
        """Called once the run has ended."""


READERS = Registry("reader", Reader, {})


def build_reader(plugin: Plugin, folder: Path) -> Reader:
    reader = READERS.build(plugin, folder=folder)
    for topic in reader.topics:
        if topic not in TOPICS:
            raise unknown("topic", topic, TOPICS)
    return reader


def run(post: Post, setup: Setup) -> None:
    die_with_parent()
    assert setup.plugin is not None
    reader = build_reader(setup.plugin, Path(setup.folder))
    bundles = Client(LiveRun("", post.folder)).bundles(*reader.topics)
    next(bundles)
    post.send(LAUNCHER, Ready(post.address))
    with users_code(f"{label(setup.plugin)} raised"):
        for bundle in bundles:
            for message in bundle.messages:
                reader.read(bundle.topic, decode(bundle.topic, message))
        reader.close()
