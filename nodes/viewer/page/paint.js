// Colours, and the few shapes that every canvas uses.

export const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b52ab", "#8c6d31"];
export const INK = "#1d2733", FAINT = "#64717f", LINE = "#dfe4ea", FLOOR = "#f6f8fa", RED = "#b3261e";
export const TURN = 2 * Math.PI;

export const colour = (index) => COLOURS[index % COLOURS.length];
export const brief = (number) => String(Number(number.toPrecision(3)));

// A cleared context that counts in CSS pixels.
export function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas, ratio = devicePixelRatio;
  const across = Math.round(width * ratio), down = Math.round(height * ratio);
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d", { alpha: false });
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  Object.assign(pen, { fillStyle: "#fff", font: "11px system-ui, sans-serif", textBaseline: "middle" });
  pen.fillRect(0, 0, width, height);
  return { pen, width, height };
}

export function line(pen, points, ink, width = 1) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  Object.assign(pen, { strokeStyle: ink, lineWidth: width });
  pen.stroke();
}

export function disc(pen, [x, y], radius, fill, outline = null, width = 1) {
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), 0, TURN);
  if (fill) Object.assign(pen, { fillStyle: fill }).fill();
  if (outline) Object.assign(pen, { strokeStyle: outline, lineWidth: width }).stroke();
}

export function box(pen, x, y, width, height, fill) {
  Object.assign(pen, { fillStyle: fill }).fillRect(x, y, width, height);
}

export function text(pen, words, x, y, align = "left", ink = FAINT) {
  Object.assign(pen, { fillStyle: ink, textAlign: align }).fillText(words, x, y);
}

// Blue for positive and orange for negative, with `value` between -1 and 1.
export function shade(value) {
  const full = value < 0 ? [213, 94, 0] : [0, 82, 150], share = Math.min(1, Math.abs(value));
  return `rgb(${full.map((part) => Math.round(244 + (part - 244) * share))})`;
}

// Show a side panel with this title, and give its canvas. Without a title, hide it.
export function panel(id, title, height) {
  const section = document.getElementById(id), canvas = section.querySelector("canvas");
  section.hidden = !title;
  if (!title) return null;
  setText(section.querySelector("h2"), title);
  canvas.style.height = `${height}px`;
  return prepare(canvas);
}

export function setText(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

export const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });
