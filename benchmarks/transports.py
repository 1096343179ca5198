"""An empty loop (world -> coder -> host -> world) with a lossless logger, on our bus, zenoh and dora-rs.

    python benchmarks/transports.py --peers PYTHON

PYTHON has eclipse-zenoh, dora-rs, dora-rs-cli and msgspec. Every stage is a process that decodes one
MessagePack record, encodes the next and passes it on, and the logger must count all three a tick.
Each transport runs free and with its three stages on one core, and keeps its better median.
Peers scout by multicast, so all runs in a network namespace that has only loopback.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

STAGES = Path(__file__).with_name("transport_stages.py")
ROLES = ["logger", "host", "coder", "world"]
ONE_ROBOT = """
world: {engine: kinematic, cylinders: [{at: [0, 0]}]}
robots: {ada: {controller: braitenberg}}
"""


def empty_loop(python, transport, ticks, packed):
    with tempfile.TemporaryDirectory() as folder:
        arguments = {
            role: [str(STAGES), transport, role, folder, str(ticks), str(int(packed))] for role in ROLES
        }
        if transport == "dora":
            run_dataflow(python, arguments, Path(folder))
        else:
            for stage in [subprocess.Popen([python, *arguments[role]]) for role in ROLES]:
                assert stage.wait(120) == 0
        began, ended = (float(Path(folder, name).read_text()) for name in ("began", "ended"))
    return ticks / (ended - began)


def run_dataflow(python, arguments, folder):
    sources = {"world": ["host"], "coder": ["world"], "host": ["coder"], "logger": ["world", "coder", "host"]}
    nodes = [
        {
            "id": role,
            "path": python,
            "args": " ".join(arguments[role]),
            "inputs": {name: {"source": f"{name}/out", "queue_size": 1_000_000} for name in sources[role]},
            "outputs": ["out"],
        }
        for role in ROLES
    ]
    (folder / "flow.yml").write_text(json.dumps({"nodes": nodes}))
    command = [Path(python).with_name("dora"), "run", "flow.yml"]
    environment = {**os.environ, "DORA_ZENOH_MULTICAST": "off"}
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=120, check=True)


def real_scenario(ticks):
    from mobots.launch.runs import run_scenario

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "one.yaml").write_text(ONE_ROBOT)
        return run_scenario(Path(folder, "one.yaml"), ticks=ticks, out=Path(folder, "run"))[
            "ticks_per_second"
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peers", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.isolated:
        inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.argv, "--isolated"]
        sys.exit(subprocess.call(["unshare", "--map-root-user", "--net", *inside]))
    contenders = {
        "mobots": (sys.executable, 30_000),
        "zenoh": (options.peers, 10_000),
        "zenoh-bundled": (options.peers, 10_000),
        "dora": (options.peers, 3000),
    }
    rates = {(name, packed): [] for name in contenders for packed in (False, True)}
    real = []
    for _ in range(options.rounds):
        for name, packed in rates:
            python, ticks = contenders[name]
            rates[name, packed].append(empty_loop(python, name, ticks, packed))
        real.append(real_scenario(50_000))
    medians = {key: statistics.median(values) for key, values in rates.items()}
    best = {name: max(medians[name, False], medians[name, True]) for name in contenders}
    print(f"{'ticks a second':16}{'free':>9}{'one core':>10}{'ours / best':>13}")
    for name in contenders:
        free, packed = medians[name, False], medians[name, True]
        print(f"{name:16}{free:9,.0f}{packed:10,.0f}{best['mobots'] / best[name]:13.2f}")
    rate = statistics.median(real)
    print(f"one real robot, logged: {rate:,.0f}, or {rate / best['zenoh']:.2f} times zenoh's empty loop")


if __name__ == "__main__":
    main()
