// Names, speech bubbles and floating gains. These are drawn in screen units, so they stay readable at any zoom.

import { clamp, dot, shape, slab } from "./brush.js";
import { drawGood } from "./goods.js";

const FONT = "Inter, system-ui, sans-serif";
const TAG = { font: `600 10.5px ${FONT}`, width: 110, height: 15, drop: 60, colour: "rgb(25 35 30 / 0.62)" };
const BUBBLE = { width: 190, line: 16, lines: 5, pad: 9 };
const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });

/** A box for each name: under its owner's feet, or lower to clear those before it. With no room near, none. */
export function placeNames(pen, names) {
  pen.font = TAG.font;
  const placed = [];
  for (const name of names) {
    const width = Math.min(TAG.width, pen.measureText(name.text).width) + 10;
    const box = { ...name, x: name.at.x - width / 2, y: name.at.y + 4, width, height: TAG.height };
    for (const other of placed.toSorted((a, b) => a.y - b.y)) {
      const withOwner = { ...other, y: other.y - TAG.height, height: 2 * TAG.height }; // a name just above it would seem its owner's
      if (overlap(box, withOwner)) box.y = other.y + other.height + 1;
    }
    if (name.always || box.y - name.at.y <= TAG.drop) placed.push(box);
  }
  return placed;
}

/** A tag that has had to move has a line to its owner, drawn first so that it crosses no words. */
export function drawNames(pen, boxes) {
  for (const { at, y } of boxes) if (y > at.y + 8) slab(pen, at.x - 0.5, at.y, 1, y - at.y, 0, TAG.colour);
  Object.assign(pen, { font: TAG.font, textAlign: "center", textBaseline: "middle" });
  for (const { text, colour, x, y, width, height } of boxes) {
    slab(pen, x, y, width, height, height / 2, colour ?? TAG.colour);
    pen.fillStyle = "#fff";
    pen.fillText(text, x + width / 2, y + 8, TAG.width);
  }
}

const overlap = (a, b) => a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;

export function drawMood(pen, person, at, time) {
  if (person.resting === "sleep") {
    for (let z = 0; z < 3; z++) {
      const rise = (time * 0.35 + z / 3) % 1;
      Object.assign(pen, { font: `700 ${9 + rise * 7}px ${FONT}`, fillStyle: `rgb(255 255 255 / ${Math.sin(rise * Math.PI)})` });
      pen.fillText("z", at.x + 8 + rise * 12, at.y + 6 - rise * 22);
    }
  } else if (person.is_processing) {
    slab(pen, at.x + 5, at.y - 14, 28, 15, 7.5, "#fff");
    dot(pen, at.x + 6, at.y + 3, 2.2, "#fff");
    for (let i = 0; i < 3; i++) dot(pen, at.x + 12 + i * 7, at.y - 6.5 - Math.max(0, Math.sin(time * 5 - i)) * 2, 2, "#6b7280");
  }
}

function wrap(pen, text) {
  const lines = [""];
  for (const { segment, isWordLike } of WORDS.segment(text.slice(0, 400).replace(/\s+/g, " "))) {
    if (isWordLike && lines.at(-1) && pen.measureText(lines.at(-1) + segment).width > BUBBLE.width) lines.push("");
    lines[lines.length - 1] += segment;
  }
  if (lines.length > BUBBLE.lines) lines.splice(BUBBLE.lines - 1, Infinity, `${lines[BUBBLE.lines - 1].trim()}…`);
  return lines.map((line) => line.trim());
}

/** Add a bubble's box to `placed`: above `at`, and lifted clear of those already there. */
export function placeBubble(pen, bubble, at, screen, placed, alpha) {
  Object.assign(pen, { font: `500 12.5px ${FONT}`, textAlign: "left", textBaseline: "middle" });
  const lines = (bubble.lines ??= wrap(pen, bubble.text));
  const text = Math.min(BUBBLE.width + 10, Math.max(12, ...lines.map((line) => pen.measureText(line).width)));
  const box = { width: text + 2 * BUBBLE.pad, height: lines.length * BUBBLE.line + 12 };
  box.x = clamp(at.x - box.width / 2, 4, screen.width - box.width - 4);
  box.y = at.y - box.height - 9;
  for (const other of placed.sort((a, b) => b.y - a.y)) {
    if (overlap(box, other)) box.y = other.y - box.height - 5;
  }
  placed.push({ ...box, lines, text, at, alpha });
}

export function drawBubble(pen, { lines, text, at, alpha, ...box }) {
  pen.globalAlpha = alpha;
  slab(pen, box.x, box.y + 2, box.width, box.height, 11, "rgb(0 0 0 / 0.18)");
  const foot = clamp(at.x, box.x + 14, box.x + box.width - 14);
  shape(pen, [foot - 5, box.y + box.height - 2, foot + 5, box.y + box.height - 2, at.x, at.y - 2], "#fffdf7", 1);
  slab(pen, box.x, box.y, box.width, box.height, 11, "#fffdf7");
  pen.fillStyle = "#2c2a28";
  lines.forEach((line, i) => pen.fillText(line, box.x + BUBBLE.pad, box.y + 14.5 + i * BUBBLE.line, text));
  pen.globalAlpha = 1;
}

export function drawGain(pen, { item, qty }, at, age) {
  pen.save();
  pen.globalAlpha = Math.min(1, 3 * (1 - age));
  pen.translate(at.x, at.y - 6 - age * 26);
  Object.assign(pen, { font: `700 12px ${FONT}`, textAlign: "right", textBaseline: "middle", lineJoin: "round" });
  Object.assign(pen, { strokeStyle: "rgb(25 35 30 / 0.7)", lineWidth: 3, fillStyle: "#fff" });
  pen.strokeText(`+${qty}`, 0, 0);
  pen.fillText(`+${qty}`, 0, 0);
  pen.transform(9, 0, 0, 9, 11, 0);
  drawGood(pen, item);
  pen.restore();
}
