// People, drawn around their feet at (0, 0).

import { blob, dot, hash, line, shade, shadow, shape, sheet, slab } from "./brush.js";

export const PLAYER_LOOK = { id: "player", color: "#2f6fed", look: "traveller" };
const SKINS = ["#f8d5b3", "#eebf96", "#d9a173", "#f5cba7"];
const HAIRS = ["#3a2a22", "#5a3825", "#24202a", "#7a4a2a"];
const INK = "#2c2226";

/** `stride` is the phase of a walk, `swing` of a piece of work; both are 0 at rest. */
export function drawFigure(pen, person, { facing = 0, stride = 0, swing = 0, breath = 0 } = {}) {
  const { color, look, resting } = person;
  const seed = hash(person.id);
  const [skin, hair] = [SKINS[seed % 4], look === "elder" ? "#e9e6e1" : HAIRS[(seed >> 2) % 4]];
  const step = Math.sin(stride) * 0.06;
  pen.save();
  if (look === "child") pen.scale(0.82, 0.82);
  shadow(pen, 0, 0, 0.22);
  for (const side of [-1, 1]) blob(pen, side * (resting ? 0.12 : 0.075), -0.03 - Math.max(0, side * step), 0.06, 0.045, "#4a3528");
  pen.translate(0, resting ? 0.08 : -Math.abs(step) * 0.6 + breath * 0.008);
  pen.rotate(Math.sin(swing) * 0.22 * (facing || 1));
  if (look === "long_hair") slab(pen, -0.205, -0.68, 0.41, 0.4, 0.16, hair);
  if (look === "traveller") slab(pen, -0.2 - facing * 0.05, -0.46, 0.4, 0.3, 0.09, "#8a5a33");
  shape(pen, [-0.1, -0.4, 0.1, -0.4, 0.145, -0.12, -0.145, -0.12], shade(color, -0.4), 0.125);
  shape(pen, [-0.1, -0.4, 0.1, -0.4, 0.145, -0.125, -0.145, -0.125], color, 0.085);
  slab(pen, -0.16, -0.25, 0.32, 0.04, 0.01, shade(color, -0.35));
  for (const side of [-1, 1]) dot(pen, side * 0.19, -0.25 + side * step, 0.045, skin);
  dot(pen, 0, -0.6, 0.2, look === "hood" ? shade(color, -0.2) : hair);
  blob(pen, facing * 0.025, -0.555, 0.165, 0.145, skin);
  blob(pen, -0.06, -0.7, 0.12, 0.06, hair, -0.35);
  blob(pen, 0.1, -0.69, 0.08, 0.045, hair, 0.6);
  HEADWEAR[look]?.(pen, { color, hair, seed });
  face(pen, facing * 0.045, resting);
  pen.restore();
}

function face(pen, turn, resting) {
  for (const side of [-1, 1]) {
    const x = turn + side * 0.062;
    if (resting) line(pen, [x - 0.025, -0.565, x, -0.552, x + 0.025, -0.565], 0.014, INK);
    else blob(pen, x, -0.565, 0.018, 0.026, INK);
    blob(pen, turn * 0.7 + side * 0.105, -0.515, 0.028, 0.018, "rgb(235 110 100 / 0.4)");
  }
}

const HEADWEAR = {
  child(pen, { hair, color, seed }) {
    if (seed % 2 === 0) return shape(pen, [-0.08, -0.77, -0.04, -0.87, 0.01, -0.79, 0.08, -0.86, 0.09, -0.76], hair);
    for (const side of [-1, 1]) {
      dot(pen, side * 0.18, -0.75, 0.075, hair);
      dot(pen, side * 0.13, -0.73, 0.028, color);
    }
  },
  elder(pen, { hair }) {
    dot(pen, 0, -0.82, 0.06, hair);
    shape(pen, [-0.09, -0.47, 0.09, -0.47, 0, -0.3], hair, 0.05);
    line(pen, [0.24, 0, 0.22, -0.5], 0.035, "#6f4a2e");
  },
  hat(pen, { color }) {
    shape(pen, [-0.3, -0.68, 0, -0.89, 0.3, -0.68], "#e6c36f", 0.04);
    line(pen, [-0.19, -0.745, 0.19, -0.745], 0.03, color);
  },
  hood(pen, { color }) {
    shape(pen, [-0.17, -0.68, 0, -0.86, 0.17, -0.68], shade(color, -0.2), 0.05);
    blob(pen, 0.17, -0.83, 0.025, 0.09, "#f3e9d2", 0.6);
  },
  long_hair: (pen, { color }) => dot(pen, 0.14, -0.72, 0.04, shade(color, 0.45)),
  traveller(pen, { color }) {
    blob(pen, 0, -0.74, 0.19, 0.1, color);
    slab(pen, -0.21, -0.71, 0.42, 0.05, 0.025, shade(color, -0.3));
    slab(pen, -0.14, -0.44, 0.28, 0.06, 0.03, "#ffd34d");
  },
};

/** A head-and-shoulders picture for the panels. */
export function portrait(person) {
  const canvas = Object.assign(sheet(112), { className: "village-portrait", ariaHidden: "true" });
  const pen = canvas.getContext("2d");
  slab(pen, 0, 0, 112, 112, 0, shade(person.color, 0.68));
  const size = person.look === "child" ? 172 : 146;
  pen.setTransform(size, 0, 0, size, 56, 138);
  drawFigure(pen, { ...person, resting: null });
  return canvas;
}
