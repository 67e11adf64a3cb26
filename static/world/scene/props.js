// Things that stand on the map. Each is drawn around its foot at (0, 0) and kept as a sprite.

import { blob, dot, line, shade, shadow, shape, sheet, slab } from "./brush.js";

const BOX = { left: -0.9, top: -1.6, width: 1.8, height: 1.9 };
const LEAVES = [["#2c6e3f", "#3d8c4a", "#5aab57"], ["#3b7a38", "#54993f", "#7cbb52"], ["#8a6a24", "#c2922f", "#e3b94e"]];
const sprites = new Map();

function oak(pen, [dark, middle, light]) {
  slab(pen, -0.07, -0.45, 0.14, 0.47, 0.04, "#6f4a2e");
  for (const [x, y, radius] of [[-0.22, -0.55, 0.25], [0.22, -0.55, 0.25], [0, -0.78, 0.32]]) dot(pen, x, y, radius, dark);
  for (const [x, y, radius] of [[-0.21, -0.61, 0.21], [0.16, -0.63, 0.2], [-0.02, -0.82, 0.27]]) dot(pen, x, y, radius, middle);
  for (const [x, y, radius] of [[-0.1, -0.91, 0.13], [-0.27, -0.67, 0.08], [0.08, -0.8, 0.05]]) dot(pen, x, y, radius, light);
}

function pine(pen) {
  slab(pen, -0.06, -0.3, 0.12, 0.32, 0.03, "#634128");
  [[-0.22, 0.38], [-0.48, 0.3], [-0.74, 0.21]].forEach(([y, half]) => {
    shape(pen, [-half, y, 0, y - 0.45, half, y], "#1f5f45", 0.07);
    shape(pen, [-half + 0.02, y - 0.03, 0, y - 0.45, 0.02, y - 0.03], "#2f7f56", 0.05);
  });
}

function boulder(pen, x, y, size, [dark, middle, light]) {
  const at = (points) => points.map((value, i) => value * size + (i % 2 ? y : x));
  shape(pen, at([-1, 0, -0.85, -0.8, -0.2, -1.25, 0.6, -1, 1, -0.3, 0.9, 0.05, 0, 0.18]), dark, 0.05);
  shape(pen, at([-0.95, -0.08, -0.82, -0.8, -0.2, -1.22, 0.25, -0.6, 0, 0.05]), middle);
  shape(pen, at([-0.75, -0.8, -0.2, -1.2, 0.55, -0.98, 0.2, -0.62]), light);
}

/** Resources come in four stages, from picked clean (0) to plentiful (3). */
const PAINTERS = {
  w(pen, stage, variant) {
    shadow(pen, 0.04, 0, stage ? 0.18 + stage * 0.07 : 0.18);
    if (!stage) {
      slab(pen, -0.12, -0.15, 0.24, 0.17, 0.05, "#6f4a2e");
      blob(pen, 0, -0.15, 0.12, 0.06, "#d9b380");
      return blob(pen, 0, -0.15, 0.05, 0.025, "#b98d58");
    }
    pen.scale(0.46 + stage * 0.2, 0.46 + stage * 0.2);
    if (variant < 4) pine(pen);
    else oak(pen, LEAVES[variant === 9 ? 2 : variant % 2]);
  },
  h(pen, stage) {
    shadow(pen, 0, 0, 0.2);
    for (const turn of [-1.1, -0.55, 1.1, 0.55]) blob(pen, Math.sin(turn) * 0.13, -Math.cos(turn) * 0.1, 0.045, 0.06 + stage * 0.025, "#8fd694", turn);
    for (const x of [0, -0.14, 0.14].slice(0, stage)) {
      line(pen, [0, -0.03, x, -0.3], 0.02, "#8fd694");
      for (let bud = 0; bud < 4; bud++) dot(pen, x * (1 + bud * 0.1) + (bud % 2 ? 0.02 : -0.02), -0.26 - bud * 0.045 - (x ? 0 : 0.06), 0.045 - bud * 0.006, bud % 2 ? "#d9b8ff" : "#b388f0");
    }
  },
  f(pen, stage) {
    shadow(pen, 0.02, 0, 0.3);
    for (const [x, y, radius] of [[-0.15, -0.12, 0.15], [0.15, -0.12, 0.15], [0, -0.22, 0.19]]) dot(pen, x, y, radius, "#3f8f45");
    for (const [x, y, radius] of [[-0.14, -0.17, 0.11], [-0.02, -0.27, 0.13]]) dot(pen, x, y, radius, "#55a851");
    for (const [x, y] of [[-0.14, -0.13], [0.08, -0.28], [0.17, -0.12], [-0.08, -0.29], [0.02, -0.12], [-0.22, -0.2]].slice(0, stage * 2)) {
      dot(pen, x, y, 0.045, "#e8434f");
      dot(pen, x - 0.013, y - 0.015, 0.014, "#ffd0d0");
    }
  },
  s(pen, stage, variant) {
    const greys = ["#74787f", "#92979e", "#c3c7cb"];
    pen.scale(variant % 2 ? 1 : -1, 1);
    shadow(pen, 0, 0.02, 0.16 + stage * 0.07);
    boulder(pen, 0, 0, 0.1 + stage * 0.065, greys);
    if (stage > 1 && variant % 3) boulder(pen, 0.27, 0.07, 0.11, greys);
  },
  o(pen, stage) {
    shadow(pen, 0, 0.02, 0.34);
    boulder(pen, 0, 0, 0.27, ["#4c4e5c", "#626577", "#83879a"]);
    for (const [x, y, lean] of [[0, -0.22, 0.02], [-0.15, -0.1, -0.09], [0.15, -0.1, 0.09]].slice(0, stage)) {
      shape(pen, [x - 0.05, y, x + lean - 0.06, y - 0.17, x + lean * 1.4, y - 0.27, x + lean + 0.06, y - 0.17, x + 0.05, y], "#2fa8d8", 0.015);
      shape(pen, [x - 0.04, y, x + lean - 0.05, y - 0.17, x + lean * 1.4, y - 0.26, x, y], "#a9ecff", 0.01);
    }
  },
  house(pen, lit, colour) {
    shadow(pen, 0.06, -0.02, 0.62);
    slab(pen, 0.2, -1.17, 0.15, 0.35, 0.02, "#8d7b70");
    slab(pen, -0.44, -0.58, 0.88, 0.58, 0.04, "#f7ecd4");
    slab(pen, -0.44, -0.09, 0.88, 0.09, 0.03, "#b9a98e");
    slab(pen, -0.44, -0.56, 0.88, 0.1, 0, "#dccbaa");
    slab(pen, -0.3, -0.38, 0.22, 0.38, [0.11, 0.11, 0, 0], "#7a4f30");
    dot(pen, -0.125, -0.18, 0.016, "#f5d06f");
    slab(pen, 0.06, -0.41, 0.27, 0.24, 0.04, "#7a4f30");
    for (const x of [0.085, 0.205]) slab(pen, x, -0.385, 0.1, 0.19, 0.02, lit ? "#ffd66b" : "#a9d8ea");
    shape(pen, [-0.53, -0.55, -0.36, -1, 0.36, -1, 0.53, -0.55], shade(colour, -0.28), 0.07);
    shape(pen, [-0.52, -0.59, -0.36, -1.01, 0.36, -1.01, 0.52, -0.59], colour, 0.06);
    for (const [y, half] of [[-0.72, 0.47], [-0.86, 0.42]]) line(pen, [-half, y, half, y], 0.018, shade(colour, -0.16));
    line(pen, [-0.36, -1.02, 0.36, -1.02], 0.06, shade(colour, 0.25));
  },
  stall(pen) {
    shadow(pen, 0.04, -0.02, 0.75);
    for (const x of [-0.56, 0.5]) slab(pen, x, -0.9, 0.06, 0.9, 0.02, "#6f4a2e");
    slab(pen, -0.58, -0.32, 1.16, 0.32, 0.04, "#96653c");
    slab(pen, -0.62, -0.36, 1.24, 0.09, 0.03, "#c08a55");
    ["#e8434f", "#f0c05a", "#8fd694", "#b388f0"].forEach((fill, crate) => {
      for (const [x, y] of [[-0.05, 0], [0.05, 0], [0, -0.06]]) dot(pen, crate * 0.26 - 0.39 + x, -0.4 + y, 0.055, fill);
    });
    for (let stripe = 0; stripe < 7; stripe++) {
      const [foot, head, fill] = [stripe * 0.2 - 0.7, stripe * 0.15 - 0.525, stripe % 2 ? "#fff6e3" : "#d9484f"];
      dot(pen, foot + 0.1, -0.8, 0.1, shade(fill, -0.1));
      shape(pen, [foot, -0.82, head, -1.2, head + 0.15, -1.2, foot + 0.2, -0.82], fill, 0.005);
    }
    dot(pen, 0, -1.3, 0.15, "#c98f1b");
    dot(pen, 0, -1.31, 0.125, "#f7cd4d");
    slab(pen, -0.04, -1.35, 0.08, 0.08, 0.01, "#c98f1b");
  },
  lamp(pen, lit) {
    shadow(pen, 0, 0, 0.12);
    line(pen, [0, 0, 0, -0.72, 0.13, -0.72, 0.13, -0.66], 0.045, "#55402f");
    blob(pen, 0.13, -0.55, 0.095, 0.115, lit ? "#ffd66b" : "#e2574c");
    for (const y of [-0.675, -0.455]) slab(pen, 0.085, y, 0.09, 0.03, 0.01, "#55402f");
  },
};

export function drawProp(pen, { kind, stage, variant, x, y }, pixels, lean = 0) {
  const detail = pixels > 90 ? 180 : pixels > 45 ? 90 : pixels > 20 ? 50 : 20;
  const key = `${kind}|${stage}|${variant}|${detail}`;
  if (!sprites.has(key)) {
    const canvas = sheet(BOX.width * detail, BOX.height * detail);
    const brush = canvas.getContext("2d");
    brush.setTransform(detail, 0, 0, detail, -BOX.left * detail, -BOX.top * detail);
    PAINTERS[kind](brush, stage, variant);
    sprites.set(key, canvas);
  }
  if (!lean) return pen.drawImage(sprites.get(key), x + BOX.left, y + BOX.top, BOX.width, BOX.height);
  pen.save();
  pen.transform(1, 0, lean, 1, x, y);
  pen.drawImage(sprites.get(key), BOX.left, BOX.top, BOX.width, BOX.height);
  pen.restore();
}
