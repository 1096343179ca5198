import { Link } from "./link.js";
import { steer } from "./live.js";
import { play } from "./playback.js";
import { $, Stage, clock, notify } from "./stage.js";

const SPEEDS = [0.1, 0.3, 1, 3, 10, 30, 100];
const KEYS = { " ": "play", ArrowRight: "step" };
let hello = null, stage = null;

function showLast(frame) {
  if (!hello?.live) return;
  stage.show(frame);
  $("clock").textContent = `ended · ${clock((frame.tick ?? -1) + 1)}`;
}

function closed() {
  const ended = "The run has ended. To watch it again: mobots replay RUN --view";
  notify(hello?.live ? ended : "mobots has stopped serving this page.");
  for (const control of document.querySelectorAll("button, input, select")) control.disabled = true;
}

const link = new Link(showLast, closed);
hello = await link.ask("hello");
stage = new Stage(hello);
$("speed").replaceChildren(...SPEEDS.map((speed) => new Option(`${speed}×`, speed)));
(hello.live ? steer : play)(link, stage, hello);

document.onkeydown = (event) => {
  if (event.target !== document.body || !KEYS[event.key]) return;
  event.preventDefault();
  $(KEYS[event.key]).click();
};
