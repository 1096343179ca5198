// What a live run and a recording share: the arena, the selected robot, the events and the notice.

import { Arena } from "./arena.js";
import { colour, element, setText } from "./paint.js";

export const $ = (id) => document.getElementById(id);

export function notify(words) {
  Object.assign($("notice"), { textContent: words, hidden: !words, onclick: () => notify("") });
}

export function showName(name) {
  setText($("name"), name);
  document.title = `${name} · mobots`;
}

export const clock = (tick) => `tick ${tick.toLocaleString("en")} · ${(tick / 10).toFixed(1)} s`;

export class Stage {
  constructor(hello) {
    const listed = hello.entries.flatMap((entry) => entry.members.map((name) => ({ ...entry, entry: entry.name, name })));
    const ordered = [...listed.filter((robot) => !robot.real), ...listed.filter((robot) => robot.real)];
    ordered.forEach((robot, index) => Object.assign(robot, { colour: colour(index), trail: [] }));
    this.robots = new Map(listed.map((robot) => [robot.name, robot]));
    this.arena = new Arena($("arena"), hello, ordered);
    $("robot").replaceChildren(...listed.map(({ name }) => new Option(name, name)));
    $("robot").onchange = () => this.select(this.robots.get($("robot").value));
    this.select(listed[0]);
  }

  get selected() {
    return this.arena.selected;
  }

  // The arguments of a request for the next frame.
  get wanted() {
    return { robot: this.selected.name, since: this.arena.frame?.tick ?? -1 };
  }

  select(robot) {
    this.arena.selected = robot;
    $("robot").value = robot.name;
    $("swatch").style.background = robot.colour;
    $("group").hidden = robot.members.length < 2;
  }

  // Returns whether anything changed. A paused run then costs the browser nothing.
  show(frame) {
    const gist = JSON.stringify([this.selected.name, frame.tick, frame.scene, frame.controller, frame.events]);
    if (this.gist === gist) return false;
    this.gist = gist;
    this.arena.take(frame);
    setText($("controller"), frame.controller === "" ? "no controller" : (frame.controller ?? ""));
    $("controller").classList.toggle("failed", frame.controller === "");
    this.listEvents(frame.events);
    return true;
  }

  listEvents(events) {
    if (this.listed === (this.listed = JSON.stringify(events))) return;
    const items = events.toReversed().map(([tick, kind, robots, words]) => {
      const whom = robots.slice(0, 3).join(", ") + (robots.length > 3 ? ", …" : "");
      const what = kind !== "swap" ? words : words ? `now ${words}` : "no controller";
      return element("li", `${tick} · ${whom}${whom && ": "}${what}`, kind);
    });
    $("events").hidden = !items.length;
    $("events").querySelector("ol").replaceChildren(...items);
  }
}
