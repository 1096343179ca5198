// The selected robot: its sensor ring, coded array, motor values and whatever its controller shows.

import { drawNetwork } from "./network.js";
import { FLOOR, INK, LINE, TURN, box, brief, disc, element, line, panel, shade, text } from "./paint.js";

const DIRECTIONS = 15, MAX_BARS = 12, MAX_VALUES = 30, MAX_CELLS = 6000;
const isNumbers = (value) => Array.isArray(value) && value.every((item) => typeof item === "number");
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, Math.abs(number)), 0);

export function showInside(robot, inside) {
  const senses = inside?.senses ?? {}, command = inside?.command, rest = { ...inside?.values };
  const take = (key, fits) => (fits(rest[key]) ? [rest[key], delete rest[key]][0] : null);
  const motor = take("values", (value) => isNumbers(value) && value.length === DIRECTIONS);
  const network = take("network", (value) => Array.isArray(value) && value.every((part) => part?.nodes));
  const variables = take("variables", (value) => value?.constructor === Object);
  drawRing(robot, senses.vision ?? senses.landmarks, motor, command);
  drawCoded(senses.coded);
  drawBars(robot, senses.proximity ?? [], command);
  drawNetwork(network);
  const { trial, goal, cue } = senses;
  listValues({ trial, goal, cue, ...rest, ...variables });
}

// Both are fixed to the compass, so they lie as the arena does: +x is to the right.
function drawRing(robot, ring, motor, command) {
  const title = [ring && "Sensor ring (outer)", motor && "Motor values (inner)"].filter(Boolean).join(" · ");
  const surface = panel("ring", title, 200);
  if (!surface) return;
  const { pen, width } = surface, centre = [width / 2, 100];
  const at = (turns, radius) => [centre[0] + radius * Math.cos(turns * TURN), centre[1] - radius * Math.sin(turns * TURN)];
  disc(pen, centre, 98, FLOOR);
  disc(pen, centre, 68, "#fff", LINE);
  const brightest = Math.max(1, largest(ring ?? []));
  ring?.forEach((value, i) => {
    const turns = i / ring.length;
    if (value > 0) line(pen, [at(turns, 69), at(turns, 69 + (29 * value) / brightest)], INK, 380 / ring.length);
  });
  if (motor) {
    const low = Math.min(...motor), high = Math.max(...motor);
    motor.forEach((value, k) => {
      const end = at(k / DIRECTIONS, 16 + (46 * (value - low)) / (high - low || 1));
      line(pen, [at(k / DIRECTIONS, 10), end], robot.colour + (value === high ? "" : "60"), 5);
    });
    text(pen, `best ${brief(high)}`, 0, 176);
    text(pen, `worst ${brief(low)}`, 0, 192);
  }
  if (command?.type === "stride") disc(pen, at(command.direction / DIRECTIONS, 68), 4, "#fff", robot.colour, 2);
}

function drawCoded(coded) {
  let rows = isNumbers(coded) ? [coded] : Array.isArray(coded) && coded.every(isNumbers) ? coded : [];
  if (!rows[0]?.length || rows.length * rows[0].length > MAX_CELLS) rows = [];
  const most = largest(rows.flat()), height = Math.min(96, Math.max(20, 10 * rows.length));
  const title = rows.length && `Coded array · ${rows.length} × ${rows[0].length} · largest ${brief(most)}`;
  const surface = panel("coded", title, height);
  if (!surface) return;
  const across = surface.width / rows[0].length, down = height / rows.length;
  box(surface.pen, 0, 0, surface.width, height, shade(0));
  rows.forEach((row, j) =>
    row.forEach((value, i) => value && box(surface.pen, i * across, j * down, across, down, shade(value / most))),
  );
}

function drawBars(robot, proximity, command) {
  const rays = proximity.slice(0, MAX_BARS).map((value, ray) => [`ray ${robot.angles[ray]}°`, value, 0, 1, ""]);
  const sides = command?.type === "drive" ? ["left", "right", ...(command.sideways ? ["sideways"] : [])] : [];
  robot.fastest = largest([robot.fastest ?? 0.02, ...sides.map((side) => command[side] ?? 0)]); // so far
  const wheels = sides.map((side) => [side, command[side] ?? 0, -robot.fastest, robot.fastest, " m/s"]);
  const bars = robot.radius ? [...rays, ...wheels] : [];
  const surface = panel("bars", bars.length && "Proximity and wheels", 18 * bars.length);
  if (!surface) return;
  const { pen, width } = surface, span = width - 140;
  bars.forEach(([name, value, low, high, unit], row) => {
    const x = (amount) => 66 + span * Math.min(1, Math.max(0, (amount - low) / (high - low))), y = 18 * row + 9;
    text(pen, name, 0, y);
    box(pen, x(low), y - 5, span, 10, shade(0));
    box(pen, x(0), y - 5, x(value) - x(0), 10, unit ? robot.colour : INK);
    text(pen, value.toFixed(3) + unit, width, y, "right", INK);
  });
}

let listed = "";

function listValues(values) {
  const short = (_, value) => (typeof value === "number" && !Number.isInteger(value) ? Number(brief(value)) : value);
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value, short)).slice(0, 200);
  const known = Object.entries(values).filter(([, value]) => value != null).slice(0, MAX_VALUES);
  const rows = known.map(([name, value]) => [name, shown(value)]), section = document.getElementById("values");
  if (listed === (listed = JSON.stringify(rows))) return;
  section.hidden = !rows.length;
  section.firstChild.replaceChildren(...rows.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}
