// Performance by trial. A run without trials shows its tick rate instead.

import { FAINT, LINE, brief, disc, line, panel, text } from "./paint.js";

const HEIGHT = 120, LEFT = 40, SMOOTHING = 10, RATES = 120;
const rates = [];

// `curves` holds [last tick, trials so far, mean performance] points by robot. False if none is due by `tick`.
export function drawPerformance(curves, robots, selected, tick) {
  const series = Object.entries(curves).map(([name, all]) => {
    const due = all.filter((point) => point[0] <= tick + 1);
    const points = due.map(([, trials], i) => {
      const recent = due.slice(Math.max(0, i + 1 - SMOOTHING), i + 1);
      return [trials, recent.reduce((sum, point) => sum + point[2], 0) / recent.length];
    });
    return { points, ink: robots.get(name)?.colour ?? FAINT, bold: name === selected.name };
  });
  const now = series.find(({ bold }) => bold)?.points.at(-1);
  if (!series.length) return false;
  const title = `Performance, running mean${now ? ` · ${now[1].toFixed(2)}` : ""}`;
  plot(title, series, 1, (most) => `trial ${most.toLocaleString("en")}`);
  return true;
}

export function drawRate(rate) {
  if (rate) rates.push(rate);
  rates.splice(0, rates.length - RATES);
  const top = Number((1.25 * Math.max(1, ...rates)).toPrecision(2));
  plot("Ticks a second", [{ points: rates.map((value, i) => [i, value]), ink: FAINT, bold: true }], top, () => "now");
}

function plot(title, series, top, describe) {
  const { pen, width } = panel("curve", title, HEIGHT);
  const most = Math.max(1, ...series.map(({ points }) => points.at(-1)?.[0] ?? 0));
  const at = ([x, y]) => [LEFT + ((width - LEFT - 4) * x) / most, 6 + (HEIGHT - 24) * (1 - y / top)];
  for (const level of [0, top / 2, top]) {
    line(pen, [at([0, level]), at([most, level])], LINE);
    text(pen, brief(level), LEFT - 5, at([0, level])[1], "right");
  }
  text(pen, describe(most), width, HEIGHT - 7, "right");
  for (const { points, ink, bold } of series) {
    line(pen, points.map(at), ink, bold ? 2 : 1);
    if (points.length) disc(pen, at(points.at(-1)), 2.5, ink);
  }
}
