// Watch and steer a live run.

import { drawPerformance, drawRate } from "./curve.js";
import { showInside } from "./inside.js";
import { setText } from "./paint.js";
import { followPointer } from "./pointer.js";
import { $, clock, notify, showName } from "./stage.js";

export function steer(link, stage, hello) {
  let status = { paused: false }, fresh = true, chosenAt = 0;
  // A run that goes as fast as it can needs the processor more than the page does.
  const rest = (usual, racing) => () => (status.paused || status.speed || status.realtime ? usual : racing);

  async function showStatus() {
    const asked = performance.now();
    status = await link.ask("status");
    showName(status.name);
    setText($("play"), status.paused ? "Resume" : "Pause");
    if (asked > chosenAt && document.activeElement !== $("speed")) showSpeed(status);
    showClock();
  }

  function showClock() {
    const waiting = status.waiting_for?.length ? `waiting for ${status.waiting_for.join(", ")}` : "";
    const tick = status.paused ? status.tick : (stage.arena.frame?.tick ?? 0);
    setText($("clock"), [status.paused ? "paused" : waiting, clock(tick)].filter(Boolean).join(" · "));
  }

  async function request(what, values) {
    try {
      await link.ask(what, values);
      notify("");
    } catch (error) {
      notify(error.message);
    }
    if (what !== "move") await showStatus();
  }

  link.repeat(async () => {
    fresh = stage.show(await link.ask("frame", stage.wanted)) || fresh;
    showClock();
  }, rest(40, 400));
  link.repeat(async () => {
    if (!fresh) return;
    const robot = stage.selected;
    fresh = false;
    showInside(robot, await link.ask("inside", { robot: robot.name }).catch(() => null));
  }, rest(120, 1000));
  link.repeat(async () => {
    await showStatus();
    const curves = await link.ask("curves", { robot: stage.selected.name });
    if (!drawPerformance(curves, stage.robots, stage.selected, Infinity)) drawRate(status.ticks_per_second);
  }, rest(500, 1000));

  $("play").onclick = () => request(status.paused ? "resume" : "pause");
  $("step").onclick = () => request("step");
  $("speed").onchange = () => {
    chosenAt = performance.now() + 1000; // the status takes a moment to follow
    request("speed", { speed: Number($("speed").value) || null });
    $("speed").blur();
  };
  $("swap").hidden = false;
  $("controllers").replaceChildren(...hello.controllers.map((name) => new Option(name)));
  $("swap").onsubmit = (event) => {
    event.preventDefault();
    const { name, entry } = stage.selected, controller = $("newcomer").value;
    notify(`Loading ${controller}…`);
    request("swap", { robot: $("whole-group").checked ? entry : name, controller, hand_over: $("hand-over").checked });
  };
  if (!hello.realtime) $("speed").add(new Option("max", ""));
  $("speed").disabled = hello.entries.some((entry) => entry.real);
  followPointer(stage.arena, (robot) => stage.select(robot), (cylinder, to) => request("move", { cylinder, to }));
  $("hint").textContent = "Click a robot · drag a cylinder · scroll to zoom";
}

function showSpeed({ speed, realtime }) {
  const value = String(speed ?? (realtime ? 1 : ""));
  if (![...$("speed").options].some((option) => option.value === value)) $("speed").add(new Option(`${value}×`, value));
  if ($("speed").value !== value) $("speed").value = value;
}
