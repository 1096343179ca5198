"""Whole runs with a guest on this machine."""

import json
import os
import signal
import sys
from pathlib import Path

import msgpack
import pytest
import zmq
from mobots.controllers.policy import Policy

from ...conftest import MOBOTS, wait_until

EXAMPLES = Path(__file__).parents[3] / "examples"
SAME_AS_NODE = """
from mobots.controllers import Controller, Drive

class Same(Controller):
    def act(self, senses):
        left, right = senses.proximity
        return Drive(0.2 * (1 - 2 * right), 0.2 * (1 - 2 * left))
"""
COUNTER = """
from mobots.controllers import Controller, Drive

class Counter(Controller):
    ticks = 0
    def act(self, senses):
        self.ticks += 1
        return Drive(*self.rng.uniform(0, 0.01 * self.ticks, 2))
    def get_state(self):
        return {"ticks": self.ticks}
    def set_state(self, state):
        self.ticks = state["ticks"]
"""


@pytest.fixture
def scenario(tmp_path):
    def write(ticks=None, **robot):
        world = {"engine": "kinematic", "cylinders": [{"at": [0.8, 0.3]}]}
        robots = {"ada": {"pose": [0, 0, 0], **robot}}
        (tmp_path / "s.yaml").write_text(
            json.dumps({"seed": 5, "ticks": ticks, "world": world, "robots": robots})
        )
        return "s.yaml"

    return write


def test_the_node_client_drives_as_the_same_rule_does_in_python(
    scenario, mobots, spawn, need, address, tmp_path
):
    node = need("node")
    if not (EXAMPLES / "node" / "node_modules").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run npm install in examples/node")
    mobots("keys", "js")
    (tmp_path / "same.py").write_text(SAME_AS_NODE)
    local = mobots("run", scenario(100, controller="same.py"), "--json", "--no-report").json
    client = spawn(node, EXAMPLES / "node" / "controller.mjs", address, "keys/js.key")
    remote = {"use": "remote", "listen": address, "key": "keys/run.key"}
    result = mobots("run", scenario(100, controller=remote), "--json", "--no-report").json
    assert result["trace"] == local["trace"] and result["robots"]["ada"]["distance"] > 0.5
    assert client.wait() == 0


def test_a_joined_controller_gives_the_same_trace_and_keeps_what_it_learned(
    scenario, mobots, spawn, address, tmp_path
):
    (tmp_path / "counter.py").write_text(COUNTER)
    local = mobots("run", scenario(30, controller="counter.py"), "--json", "--no-report").json
    guest = spawn(*MOBOTS, "join", address, "--controller", "counter.py")
    result = mobots(
        "run", scenario(30, controller={"use": "remote", "listen": address}), "--json", "--no-report"
    )
    assert result.json["trace"] == local["trace"]
    assert guest.wait() == 0, guest.stdout.read()
    assert Policy.load(*tmp_path.glob("learned-*.npz")).state == {"ticks": 30}


def test_the_example_robot_is_driven_and_stops_by_itself(scenario, live, spawn, address):
    script = EXAMPLES / "wire_robot.py"
    assert "mobots" not in script.read_text()
    robot = spawn(sys.executable, script, address)
    run = live(scenario(controller="braitenberg", bridge={"use": "remote", "listen": address}))
    assert robot.stdout.readline() == "wheels 0.150 0.150\n"
    wait_until(lambda: 0 < float(robot.stdout.readline().split()[1]) < 0.145)  # it slows near its wall
    os.killpg(run.process.pid, signal.SIGKILL)
    wait_until(lambda: robot.stdout.readline() == "wheels 0.000 0.000\n")


@pytest.mark.parametrize("key", ["bridge", "controller"])
def test_refusals_are_counted_while_the_run_waits_and_it_can_be_stopped(scenario, live, address, key):
    run = live(scenario(**{key: {"use": "remote", "listen": address}}))
    with zmq.Context() as context, context.socket(zmq.DEALER) as guest:
        guest.connect(address)
        for frame in (b"\xc1", b"x" * 2_000_000, msgpack.packb({"v": 9})):
            guest.send(frame)
            assert msgpack.unpackb(guest.recv())["type"] == "refused"
    wait_until(lambda: "to join at" in run.stderr)
    assert run.stop()["refused"] == 3


def test_in_real_time_a_silent_guest_stands_still_and_then_drives_on(scenario, live, spawn, address):
    guest = spawn(*MOBOTS, "join", address, "--controller", "braitenberg")
    run = live(scenario(controller={"use": "remote", "listen": address}), "--realtime")
    speeds = (state.commands[0].left for _, state in run.client.watch("state"))
    for moving, number in [(True, signal.SIGSTOP), (False, signal.SIGCONT), (True, signal.SIGTERM)]:
        assert any(bool(speed) == moving for speed in speeds)
        guest.send_signal(number)
    assert guest.wait() == 0
