"""The live view: a node that serves a page on loopback. The same page plays a recording."""

from ...bus.client import Client
from ...bus.control import LAUNCHER, Ready, Setup, Stop
from ...bus.live_runs import LiveRun
from ...bus.plugins import split
from ...bus.post import Post
from .live import Live
from .server import serving

ACCEPTS = Stop


def run(post: Post, setup: Setup) -> None:
    assert setup.plugin is not None
    source = Live(setup.scenario, Client(LiveRun("", post.folder)))
    with serving(source, split(setup.plugin)[1]["port"]) as url:
        post.send(LAUNCHER, Ready(post.address, text=f"Live view: {url}"))
        while post.receive() is None:
            pass
        source.drain()
