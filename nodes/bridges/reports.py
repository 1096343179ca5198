"""Pass what happens on a link to the launcher, which prints, logs and counts it."""

from ...bus.control import LAUNCHER
from ...bus.post import Post
from ...bus.topics import Event


def send_report(post: Post, tick: int, robot: str, kind: str, text: str) -> None:
    if kind == "refused":
        post.refuse(text)
    else:
        post.send(LAUNCHER, Event(tick, "fault" if kind == "fault" else "say", text, [robot]))
