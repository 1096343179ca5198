// The arena from above: robots, rays, trails, cylinders and goals.

import { FAINT, FLOOR, INK, LINE, RED, TURN, box, brief, disc, line, prepare, text } from "./paint.js";

const SOLID = "#3d4854", GOAL = "#e0a800";
const TRAIL_POINTS = 400, ALL_TRAIL_POINTS = 4000, MAX_LABELS = 12, MAX_TRAILS = 100, SMALLEST = 5;

export class Arena {
  frame = null;
  selected = null;
  held = null; // the cylinder being dragged: {index, to}
  centre = [0, 0];
  zoom = 1;

  constructor(canvas, world, robots) {
    Object.assign(this, { canvas, world, robots: robots.filter((robot) => !robot.real) });
    this.trailPoints = Math.min(TRAIL_POINTS, ALL_TRAIL_POINTS / Math.min(this.robots.length, MAX_TRAILS));
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  // A trail starts afresh after a gap in time, and where its robot was picked up.
  take(frame) {
    const first = frame.tick - frame.poses.length + 1, last = this.frame?.tick ?? -Infinity;
    const joined = first <= last + 1 && last <= frame.tick;
    this.robots.forEach((robot, i) => {
      if (!joined) robot.trail = [];
      for (const poses of frame.poses.slice(joined ? last + 1 - first : 0)) {
        const moved = (from) => Math.hypot(poses[i][0] - from[0], poses[i][1] - from[1]);
        if (robot.pose && moved(robot.pose) > 1.5 * robot.reach) robot.trail = [];
        if (!robot.trail.length || moved(robot.trail.at(-1)) > 0.02) robot.trail.push(poses[i]);
        robot.pose = poses[i];
      }
      robot.trail.splice(0, robot.trail.length - this.trailPoints);
    });
    this.frame = frame;
    this.draw();
  }

  get scale() {
    return (this.zoom * Math.min(this.canvas.clientWidth, this.canvas.clientHeight)) / (2.12 * this.world.radius);
  }

  // From an event's pixel to metres.
  place({ offsetX, offsetY }) {
    const { canvas, centre, scale } = this;
    return [centre[0] + (offsetX - canvas.clientWidth / 2) / scale, centre[1] - (offsetY - canvas.clientHeight / 2) / scale];
  }

  // The index of the nearest of these (x, y, radius) that is under a place, or -1.
  under([x, y], discs) {
    const gaps = discs.map((disc) => Math.hypot(disc[0] - x, disc[1] - y) - disc[2]);
    const least = Math.min(...gaps);
    return least < (SMALLEST + 3) / this.scale ? gaps.indexOf(least) : -1;
  }

  draw() {
    const { pen, width, height } = prepare(this.canvas), { scale, centre, world } = this;
    const at = ([x, y]) => [width / 2 + (x - centre[0]) * scale, height / 2 - (y - centre[1]) * scale];
    const view = { pen, at, scale };
    disc(pen, at([0, 0]), world.radius * scale, FLOOR, "#b4bec9", 1.5);
    this.drawScale(view, width, height);
    for (const goal of this.frame?.scene?.goals ?? []) this.drawGoal(view, goal);
    const placed = this.robots.filter((robot) => robot.pose);
    for (const robot of placed) {
      if (placed.length > MAX_TRAILS && robot !== this.selected) continue;
      pen.globalAlpha = robot === this.selected ? 0.8 : 0.4;
      line(pen, [...robot.trail, robot.pose].map(at), robot.colour);
    }
    pen.globalAlpha = 1;
    for (const wall of world.walls) line(pen, [at(wall.from), at(wall.to)], SOLID, 3);
    this.frame?.scene?.cylinders.forEach((cylinder, index) => {
      const held = this.held?.index === index;
      disc(pen, at(held ? this.held.to : cylinder), Math.max(3, cylinder[2] * scale), held ? FAINT : SOLID);
    });
    for (const robot of placed) this.drawRays(view, robot);
    for (const robot of placed) this.drawRobot(view, robot, placed.length <= MAX_LABELS);
    if (!this.robots.length) text(pen, "Real robots have no known pose.", width / 2, height / 2, "center");
  }

  drawScale({ pen, at, scale }, width, height) {
    const decade = 10 ** Math.floor(Math.log10(140 / scale));
    const metres = decade * [5, 2, 1].find((k) => decade * k * scale <= 140), [x, y] = at([0, 0]);
    box(pen, x - 6, y - 0.5, 12, 1, LINE);
    box(pen, x - 0.5, y - 6, 1, 12, LINE);
    box(pen, width - 20 - metres * scale, height - 18, metres * scale, 2, FAINT);
    text(pen, `${brief(metres)} m`, width - 20, height - 28, "right");
  }

  drawGoal({ pen, at, scale }, { x, y, outer, inner }) {
    pen.beginPath();
    pen.arc(...at([x, y]), outer * scale, 0, TURN);
    pen.arc(...at([x, y]), inner * scale, TURN, 0, true);
    Object.assign(pen, { fillStyle: `${GOAL}38` }).fill();
    for (const radius of [outer, inner]) disc(pen, at([x, y]), radius * scale, null, GOAL);
  }

  // A ray ends where its reading says that something is.
  drawRays({ pen, at }, robot) {
    const [x, y, heading] = robot.pose, readings = this.frame.proximity[robot.name];
    if (!robot.radius || !Array.isArray(readings)) return;
    readings.forEach((reading, ray) => {
      const angle = heading + (robot.angles[ray] * TURN) / 360;
      const along = (metres) => at([x + metres * Math.cos(angle), y + metres * Math.sin(angle)]);
      const end = along(robot.radius + (1 - reading) * robot.range);
      const ink = robot.colour + (reading > 0 ? "90" : "30");
      if (reading > 0 || robot === this.selected) line(pen, [along(robot.radius), end], ink);
      if (reading > 0) disc(pen, end, 2.5, robot.colour);
    });
  }

  drawRobot({ pen, at, scale }, robot, labelled) {
    const [x, y] = at(robot.pose), heading = robot.pose[2], radius = Math.max(SMALLEST, robot.radius * scale);
    const failed = this.frame.failed.includes(robot.name), selected = robot === this.selected;
    disc(pen, [x, y], radius, failed ? "#aab3bd" : robot.colour);
    if (robot.radius) line(pen, [[x, y], [x + radius * Math.cos(heading), y - radius * Math.sin(heading)]], "#fff", 2);
    if (selected || failed) disc(pen, [x, y], radius + 3.5, null, failed ? RED : INK, 1.5);
    if (!selected && !labelled) return;
    const width = pen.measureText(robot.name).width + 6;
    box(pen, x - width / 2, y - radius - 19, width, 14, `${FLOOR}d0`);
    text(pen, robot.name, x, y - radius - 12, "center", failed ? RED : INK);
  }
}
