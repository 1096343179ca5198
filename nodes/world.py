"""The world node: the run's clock. Each tick it sends out senses, gathers commands and steps."""

from collections import deque
from time import monotonic, sleep
from typing import Any

from ..bus.control import (
    LAUNCHER,
    WORLD,
    Answer,
    Assign,
    Finished,
    Halt,
    Heartbeat,
    Move,
    Pause,
    Ready,
    Released,
    Reply,
    Resume,
    SetSpeed,
    Setup,
    Start,
    Step,
    Stop,
    Vacate,
)
from ..bus.errors import MobotsError
from ..bus.packed import PackedState
from ..bus.post import Post
from ..bus.recorder import BUNDLE_SECONDS, Recorder
from ..bus.robot import TICK
from ..bus.scenario import Scenario
from ..bus.topics import Event, Note
from ..world.simulation import Simulation
from .garbage import collect_rarely
from .seats import Seats
from .senses import Readings

ACCEPTS = Answer | Start | Stop | Assign | Vacate | Released | Pause | Step | Resume | SetSpeed | Move
HEARTBEAT_SECONDS = 0.05
IDLE_SECONDS = 0.1  # a tick that has waited this long has stalled
FOREVER = float("inf")


class Stopped(Exception):
    pass


def run(post: Post, setup: Setup) -> None:
    WorldNode(post, setup.scenario, Simulation(setup.scenario)).run()


class WorldNode:
    def __init__(self, post: Post, scenario: Scenario, simulation: Simulation) -> None:
        self.post, self.scenario, self.simulation = post, scenario, simulation
        self.recorder = Recorder(post, scenario.realtime)
        self.seats = Seats(post, self.recorder, scenario)
        self.started = False
        self.speed = scenario.speed
        self.rest_at = FOREVER  # the tick at which to pause
        self.pausers: list[str] = []  # the clients to answer on coming to rest
        self.steppers: list[str] = []
        self.swaps: deque[Assign] = deque()  # ready, and waiting for the end of the tick
        self.drags: deque[Move] = deque()
        self.schedule = deque(enumerate(sorted(event.tick for event in scenario.events)))
        self.scheduled: dict[int, Assign] = {}  # those that have loaded
        self.moves = deque(sorted(scenario.moves, key=lambda move: move.tick))
        self.senses: Readings | None = None  # set while a tick is under way
        self.began = self.due = self.beat_at = monotonic()
        self.beat_tick = self.missed = self.missed_logged = 0
        self.stepping_seconds = 0.0

    def run(self) -> None:
        collect_rarely()
        self.post.send(LAUNCHER, Ready(WORLD))
        simulation, last = self.simulation, FOREVER if self.scenario.ticks is None else self.scenario.ticks
        try:
            while not self.started:
                self.handle(self.post.receive())
            self.began = self.due = self.beat_at = monotonic()
            self.record_outbox()
            while simulation.tick < last and not simulation.done:
                self.tick()
        except Stopped:
            pass
        self.finish()

    def tick(self) -> None:
        simulation, seats, tick = self.simulation, self.seats, self.simulation.tick
        period = self.between_ticks(tick)
        self.senses = simulation.rays() if simulation.only_rays else simulation.sense()
        seats.serve(tick, self.senses)
        if self.scenario.realtime:
            self.gather_in_time(tick, period)
        else:
            self.gather(tick)
        self.senses = None
        gathered = monotonic()
        commands = seats.take_commands(tick)
        self.recorder.record("state", PackedState(tick, simulation.poses.tobytes(), commands))
        simulation.step(commands)
        if simulation.outbox:
            self.record_outbox()
        now = monotonic()
        self.stepping_seconds += now - gathered
        if now > self.beat_at + HEARTBEAT_SECONDS:
            self.beat()
            self.handle(self.post.receive(0))  # even if no host is left to wait for

    def between_ticks(self, tick: int) -> float:
        """Keep the pace, rest, and make the changes that are due. Returns the tick's period, or 0."""
        while period := self.period():
            self.due = min(self.due, monotonic() + period)  # the speed may just have been raised
            if not self.wait_a_little(self.due):
                self.due = max(self.due, monotonic() - period) + period
                break
        if tick >= self.rest_at:
            self.rest(tick)
        while self.schedule and self.schedule[0][1] <= tick:
            if order := self.scheduled.pop(self.schedule[0][0], None):
                self.seats.assign(order, tick)
                self.schedule.popleft()
            elif self.scenario.realtime:
                break
            else:
                self.wait_a_little(monotonic() + IDLE_SECONDS)
        while self.moves and self.moves[0].tick <= tick:
            move = self.moves.popleft()
            self.move(move.cylinder, move.to)
        if self.swaps or self.drags:
            self.make_changes()
        return period

    def period(self) -> float:
        # An endless run would race through the disk while a robot waits for its next controller.
        waiting = self.scenario.ticks is None and len(self.seats.owner_of) < len(self.seats.roster)
        speed = self.speed or (1 if self.scenario.realtime or waiting else 0)
        return speed and TICK / speed

    def wait_a_little(self, until: float) -> bool:
        """Handle at most one message. False once the time has come."""
        left = until - monotonic()
        if left < 0.002:  # ZeroMQ counts whole milliseconds
            sleep(max(0, left))
            return False
        if left > BUNDLE_SECONDS:
            self.recorder.flush()
        self.handle(self.post.receive(min(left - 0.001, IDLE_SECONDS)))
        return True

    def gather(self, tick: int) -> None:
        """Lock-step: wait for every command, however long it takes."""
        stalled_since = 0.0
        while not self.seats.answered(tick):
            message = self.post.receive(IDLE_SECONDS)
            if type(message) is Answer:
                self.seats.accept(message, tick)
            elif message:
                self.handle(message)
            else:
                stalled_since = stalled_since or monotonic() - IDLE_SECONDS
                self.stall(tick, monotonic() - stalled_since)

    def stall(self, tick: int, seconds: float) -> None:
        self.swap(tick)  # the newcomer gets this tick's senses, so a swap can free a stuck run
        self.recorder.flush()
        self.beat(stalled=seconds)
        while seconds > 1 and self.pausers:  # it will rest as soon as this tick ends
            self.post.answer(self.pausers.pop(), Reply(tick))

    def gather_in_time(self, tick: int, period: float) -> None:
        """Real time: go on without those that have not answered when the next tick is due."""
        self.seats.poll_vacant_bridges(tick)
        deadline = max(self.due, monotonic() + period / 2)
        while not self.seats.answered(tick) and (left := deadline - monotonic()) > 0:
            self.handle(self.post.receive(min(left, IDLE_SECONDS)))
        self.missed += not self.seats.answered(tick)

    def rest(self, tick: int) -> None:
        for bridge in self.seats.bridges.values():
            self.post.send(bridge, Halt())
        since = monotonic()
        while tick >= self.rest_at:
            self.make_changes()
            self.recorder.flush()
            self.beat()
            self.tell_at_rest()
            try:
                self.handle(self.post.receive())
            finally:
                self.began, since = self.began + monotonic() - since, monotonic()
        self.due, self.beat_at = monotonic() + self.period(), monotonic()

    def handle(self, message: Any) -> None:
        tick = self.simulation.tick
        next_boundary = tick + (self.senses is not None)
        match message:
            case Answer():
                self.seats.accept(message, tick)
            case Start(bridges=bridges):
                self.started, self.seats.bridges = True, bridges
            case Stop():
                raise Stopped
            case Assign(event=int(event)):
                self.scheduled[event] = message
            case Assign() if not self.started:
                self.seats.assign(message, tick, first=True)
            case Assign():
                self.swaps.append(message)
            case Vacate(host, robots, restarting):
                self.seats.vacate(host, robots, restarting, tick)
            case Released(sender, robots):
                self.seats.saved(sender, robots)
                if self.senses is not None:
                    self.seats.serve(tick, self.senses)
            case Pause():
                self.rest_at = next_boundary
                self.pausers.append(message.reply_to)
            case Step(ticks=ticks):
                self.rest_at = next_boundary + ticks
                self.steppers.append(message.reply_to)
            case Resume():
                self.rest_at = FOREVER
                self.steppers.append(message.reply_to)
                self.beat()
                self.tell_at_rest()
            case SetSpeed(speed=speed):
                self.speed = speed
                self.post.answer(message.reply_to, Reply(tick))
            case Move():
                self.drags.append(message)

    def make_changes(self) -> None:
        self.swap(self.simulation.tick)
        while self.drags:
            drag = self.drags.popleft()
            try:
                self.move(drag.cylinder, drag.to)
                reply = Reply(self.simulation.tick)
            except MobotsError as error:
                reply = Reply(error=str(error), bad_input=True)
            self.post.answer(drag.reply_to, reply)

    def swap(self, tick: int) -> None:
        while self.swaps:
            self.seats.assign(self.swaps.popleft(), tick)
        if self.senses is not None:
            self.seats.serve(tick, self.senses)

    def move(self, cylinder: int, to: tuple[float, float]) -> None:
        self.simulation.move_cylinder(cylinder, to)
        data = {"cylinder": cylinder, "to": to}
        self.recorder.record("events", Event(self.simulation.tick, "move", f"cylinder {cylinder}", [], data))
        self.record_outbox()

    def tell_at_rest(self) -> None:
        for client in self.pausers + self.steppers:
            self.post.answer(client, Reply(self.simulation.tick))
        self.pausers, self.steppers = [], []

    def record_outbox(self) -> None:
        for message in self.simulation.outbox:
            self.recorder.record("notes" if isinstance(message, Note) else "scene", message)
        self.simulation.outbox.clear()

    def beat(self, stalled: float = 0.0) -> None:
        """Tell the launcher how it goes, and log any ticks that real time has missed."""
        tick, now, owners = self.simulation.tick, monotonic(), self.seats.owners.values()
        ticks = tick - self.beat_tick
        seconds = {WORLD: self.stepping_seconds} | {owner.host: owner.seconds for owner in owners}
        heartbeat = Heartbeat(
            tick,
            paused=tick >= self.rest_at,
            speed=self.speed,
            waiting_for=self.seats.awaited(tick) if stalled else [],
            stalled=stalled,
            ticks_per_second=ticks / (now - self.beat_at),
            seconds_per_tick={address: spent / ticks for address, spent in seconds.items()} if ticks else {},
        )
        self.post.send(LAUNCHER, heartbeat)
        self.beat_tick, self.beat_at, self.stepping_seconds = tick, now, 0.0
        for owner in owners:
            owner.seconds = 0.0
        if missed := self.missed - self.missed_logged:
            late = [name for owner in owners if owner.busy for name in owner.robots]
            text = f"{missed} tick(s) went on without every command"
            self.recorder.record("events", Event(tick, "gap", text, late, {"ticks": missed}))
            self.missed_logged = self.missed

    def finish(self) -> None:
        simulation = self.simulation
        result = {
            "ticks": simulation.tick,
            "trace": simulation.trace,
            "robots": simulation.summary(),
            "metrics": simulation.metrics(),
            "missed_ticks": self.missed,
            "error": simulation.referee.failure,
        }
        self.beat()
        self.tell_at_rest()
        self.post.send(LAUNCHER, Finished(self.began, result))
        self.record_outbox()
        self.recorder.record("events", Event(simulation.tick, "end", "", [], result))
        self.recorder.close()
