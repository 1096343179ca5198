// Play a recording, with a time slider.

import { drawPerformance } from "./curve.js";
import { showInside } from "./inside.js";
import { setText } from "./paint.js";
import { followPointer } from "./pointer.js";
import { $, clock, notify, showName } from "./stage.js";

const TICK_MS = 100;

export function play(link, stage, hello) {
  const last = hello.ticks - 1;
  let position = 0, playing = true, then = performance.now(), shown = null, curves = null;

  function seek(tick, keepPlaying) {
    position = Math.min(Math.max(tick, 0), last);
    playing = keepPlaying && position < last;
    $("time").value = Math.floor(position);
    setText($("play"), playing ? "Pause" : "Play");
  }

  link.repeat(async () => {
    const now = performance.now(), elapsed = Math.min(now - then, 500); // not while the tab was hidden
    then = now;
    if (playing) seek(position + (elapsed / TICK_MS) * Number($("speed").value), true);
    const tick = Math.floor(position), robot = stage.selected;
    if (shown?.tick === tick && shown.robot === robot) return;
    if (shown?.robot !== robot) curves = await link.ask("curves", { robot: robot.name });
    const frame = await link.ask("frame", { ...stage.wanted, tick });
    shown = { tick, robot };
    stage.show(frame);
    showInside(robot, frame.inside);
    drawPerformance(curves, stage.robots, robot, tick);
    setText($("clock"), clock(tick));
  }, () => 30);

  showName(hello.name);
  notify(hello.ending ?? "");
  $("speed").add(new Option("1000×", 1000));
  $("speed").value = 1;
  Object.assign($("time"), { hidden: false, max: last, oninput: () => seek(Number($("time").value), false) });
  $("play").onclick = () => seek(position === last ? 0 : position, !playing);
  $("step").onclick = () => seek(Math.floor(position) + 1, false);
  followPointer(stage.arena, (robot) => stage.select(robot), null);
  $("hint").textContent = "Click a robot · scroll to zoom";
}
