"""The page in Chromium, used as a person would."""

import re
import subprocess
import sys

import pytest
from mobots.bus.recording import Recording
from playwright.sync_api import expect

NAME = "<img src=x onerror=alert(1)>"
BLUE, ORANGE, SOLID = [0, 114, 178], [213, 94, 0], [61, 72, 84]
MOBOTS = f"""
world: {{engine: kinematic, cylinders: [{{at: [0, 1], radius: 0.2}}]}}
robots:
  ada: {{pose: [1, 0, 0]}}
  "{NAME}": {{pose: [-1, 0, 0]}}
"""
ANIMATS = """
world: {engine: kinematic}
task: {use: gerbil-3, max_steps: 5}
robots:
  ada: {controller: thesis}
  bob: {controller: shown.py}
"""
SHOWN = """
from mobots.controllers import Controller, Stride

class Shown(Controller):
    def act(self, senses):
        return Stride(3)

    def inspect(self):
        node = {"weights": [0.5], "significances": [1.0], "group": 0}
        return {"mood": "<b>", "network": [{"name": "s", "inputs": ["a"], "groups": ["g"], "nodes": [node]}]}
"""


def pixel(page, x, y):
    """Where a place in an arena of radius 2 is on the screen."""
    box = page.locator("#arena").bounding_box()
    scale = min(box["width"], box["height"]) / 4.24
    return box["x"] + box["width"] / 2 + x * scale, box["y"] + box["height"] / 2 - y * scale


def colour_at(page, x, y):
    read = """([x, y]) => {
      const canvas = document.getElementById("arena"), top = canvas.getBoundingClientRect().top;
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(canvas, -Math.round(x), -Math.round(y - top));
      return [...copy.getImageData(0, 0, 1, 1).data].slice(0, 3);
    }"""
    return page.evaluate(read, list(pixel(page, x, y)))


def test_steer_a_live_run_and_then_play_it_back(viewed, page, until):
    run = viewed(MOBOTS)
    page.goto(run.url)
    until(lambda: colour_at(page, 0.95, 0) == BLUE and colour_at(page, -1.05, 0) == ORANGE)

    page.select_option("#speed", "3")
    until(lambda: run.client.status()["speed"] == 3)
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Resume")
    tick = run.client.status()["tick"]
    page.click("#step")
    expect(page.locator("#clock")).to_contain_text(f"paused · tick {tick + 1:,} ")

    page.mouse.move(*pixel(page, 0, 1))
    page.mouse.down()
    page.mouse.move(*pixel(page, 0.5, -1), steps=4)
    page.mouse.up()

    def dropped():
        scenes = Recording(run.folder).messages("scene")
        return any(scene.cylinders[0][:2] == pytest.approx((0.5, -1), abs=0.02) for scene in scenes)

    until(dropped)
    until(lambda: colour_at(page, 0.5, -1) == SOLID != colour_at(page, 0, 1))

    page.mouse.click(*pixel(page, -1, 0))
    expect(page.locator("#robot")).to_have_value(NAME)
    page.fill("#newcomer", "braitenburg")
    page.click("#swap button")
    expect(page.locator("#notice")).to_contain_text("did you mean 'braitenberg'")
    page.fill("#newcomer", "{use: braitenberg, speed: 0.3}")
    page.click("#swap button")
    expect(page.locator("#events")).to_contain_text(f"{NAME}: now braitenberg")
    assert run.client.status()["robots"] == {"ada": "stop", NAME: "braitenberg"}

    last = run.client.step(15) - 1
    summary = run.stop()
    expect(page.locator("#clock")).to_contain_text(f"ended · tick {summary['ticks']:,} ")
    assert page.locator("img").count() == 0

    command = [sys.executable, "-P", "-m", "mobots.launch.cli", "replay", run.folder, "--view"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as player:
        try:
            page.goto(re.search(r"http\S+", player.stderr.readline())[0])
            expect(page.locator("#time")).to_have_attribute("max", str(last))
            page.fill("#time", str(last))
            until(lambda: colour_at(page, 0.5, -1) == SOLID and colour_at(page, -1.05, 0) != ORANGE)
            page.fill("#time", "0")
            until(lambda: colour_at(page, 0, 1) == SOLID and colour_at(page, -1.05, 0) == ORANGE)
            expect(page.locator("#swap")).to_be_hidden()
            page.click("#play")
            expect(page.locator("#clock")).to_contain_text(re.compile(r"tick [1-9]"))
        finally:
            player.terminate()
    assert player.returncode == 0


def test_look_inside_a_robot(viewed, page, tmp_path):
    (tmp_path / "shown.py").write_text(SHOWN)
    page.goto(viewed(ANIMATS).url)
    expect(page.locator("#ring h2")).to_have_text("Sensor ring (outer) · Motor values (inner)")
    expect(page.locator("#coded h2")).to_contain_text("6 × 60")
    expect(page.locator("#curve h2")).to_contain_text("Performance")
    page.select_option("#robot", "bob")
    expect(page.locator("#network")).to_be_visible()
    expect(page.locator("#coded")).to_be_hidden()
    expect(page.locator("#values")).to_contain_text("mood<b>")
