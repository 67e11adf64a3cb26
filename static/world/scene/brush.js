// Small drawing helpers. All art is drawn in tile units: one tile is 1 by 1.

export const TAU = Math.PI * 2;

export function blob(pen, x, y, rx, ry, fill, turn = 0) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.ellipse(x, y, rx, ry, turn, 0, TAU);
  pen.fill();
}

export const dot = (pen, x, y, radius, fill) => blob(pen, x, y, radius, radius, fill);

export function slab(pen, x, y, width, height, radius, fill) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

function trace(pen, points) {
  pen.beginPath();
  for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
  pen.lineCap = pen.lineJoin = "round";
}

export function line(pen, points, width, stroke) {
  trace(pen, points);
  pen.lineWidth = width;
  pen.strokeStyle = stroke;
  pen.stroke();
}

/** A polygon with softened corners. */
export function shape(pen, points, fill, soften = 0.03) {
  trace(pen, points);
  pen.closePath();
  pen.fillStyle = pen.strokeStyle = fill;
  pen.lineWidth = soften;
  pen.fill();
  pen.stroke();
}

export const shadow = (pen, x, y, rx) => blob(pen, x, y, rx, rx * 0.36, "rgb(20 45 20 / 0.22)");

/** Lighten (amount > 0) or darken a hex colour. */
export function shade(hex, amount) {
  const digits = hex.length === 4 ? [...hex.slice(1)].map((digit) => digit + digit) : hex.slice(1).match(/../g);
  const goal = amount > 0 ? 255 : 0;
  const channels = digits.map((pair) => parseInt(pair, 16)).map((value) => value + (goal - value) * Math.abs(amount));
  return `rgb(${channels.map(Math.round).join(" ")})`;
}

/** A number in [0, 1) that is always the same for the same place. */
export function noise(x, y, salt = 0) {
  let value = Math.imul(x + 31, 374761393) ^ Math.imul(y + 17, 668265263) ^ Math.imul(salt + 7, 1442695041);
  value = Math.imul(value ^ (value >>> 13), 1274126177);
  return ((value ^ (value >>> 16)) >>> 0) / 2 ** 32;
}

export const hash = (text) => [...text].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 7);

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export function sheet(width, height = width) {
  return Object.assign(document.createElement("canvas"), { width, height });
}
