// Pictures of goods, each within a square from -1 to 1.

import { blob, dot, line, shape, sheet, slab, TAU } from "./brush.js";

const PAINTERS = {
  wood(pen) {
    for (const [x, y] of [[-0.1, 0.32], [0.05, -0.3]]) {
      slab(pen, x - 0.75, y - 0.3, 1.5, 0.6, 0.28, "#8a5a33");
      dot(pen, x + 0.5, y, 0.3, "#e3bf8b");
      dot(pen, x + 0.5, y, 0.13, "#b98d58");
    }
  },
  stone(pen) {
    shape(pen, [-0.75, 0.5, -0.6, -0.25, -0.05, -0.6, 0.55, -0.35, 0.78, 0.45, 0, 0.65], "#858a92", 0.15);
    shape(pen, [-0.55, -0.22, -0.05, -0.55, 0.5, -0.32, 0.05, 0.05], "#c3c7cb", 0.1);
  },
  ore(pen) {
    shape(pen, [-0.75, 0.55, -0.55, -0.05, 0.55, -0.05, 0.75, 0.55], "#5a5d6e", 0.2);
    shape(pen, [-0.25, 0.3, -0.35, -0.4, 0, -0.85, 0.35, -0.4, 0.25, 0.3], "#2fa8d8");
    shape(pen, [-0.22, 0.28, -0.32, -0.4, 0, -0.82, 0, 0.28], "#a9ecff");
  },
  food(pen) {
    blob(pen, 0.25, -0.55, 0.38, 0.18, "#55a851", -0.5);
    for (const [x, y] of [[0, -0.15], [-0.38, 0.35], [0.38, 0.35]]) {
      dot(pen, x, y, 0.42, "#e8434f");
      dot(pen, x - 0.13, y - 0.14, 0.1, "#ffd0d0");
    }
  },
  gold(pen) {
    dot(pen, 0, 0.05, 0.78, "#c98f1b");
    dot(pen, 0, -0.02, 0.68, "#f7cd4d");
    slab(pen, -0.2, -0.22, 0.4, 0.4, 0.05, "#c98f1b");
  },
  herb(pen) {
    line(pen, [0, 0.85, 0, -0.3], 0.12, "#4c9f58");
    for (const side of [-1, 1]) blob(pen, side * 0.36, 0.35, 0.42, 0.18, "#63bd6e", -side * 0.7);
    for (const [x, y] of [[-0.16, -0.15], [0.16, -0.25], [-0.1, -0.48], [0.05, -0.7]]) dot(pen, x, y, 0.22, x > 0 ? "#c9a4fa" : "#a675ea");
  },
  rope(pen) {
    Object.assign(pen, { strokeStyle: "#c79a55", lineWidth: 0.18 });
    for (const radius of [0.62, 0.34]) {
      pen.beginPath();
      pen.arc(-0.05, -0.08, radius, 0, TAU);
      pen.stroke();
    }
    line(pen, [0.15, 0.2, 0.5, 0.7, 0.8, 0.75], 0.18, "#a87a3c");
  },
  potion(pen) {
    slab(pen, -0.2, -0.65, 0.4, 0.6, 0.05, "#b9dcea");
    dot(pen, 0, 0.25, 0.62, "#b9dcea");
    dot(pen, 0, 0.28, 0.49, "#d65bb4");
    dot(pen, -0.18, 0.1, 0.11, "#ffd9f3");
    slab(pen, -0.25, -0.88, 0.5, 0.28, 0.08, "#96653c");
  },
  tool(pen) {
    line(pen, [-0.6, 0.7, 0.35, -0.45], 0.22, "#96653c");
    shape(pen, [-0.35, -0.72, 0.42, -0.6, 0.78, 0.15, 0.25, -0.3], "#8d949e", 0.16);
  },
  bread(pen) {
    blob(pen, 0, 0.1, 0.88, 0.55, "#b9772f");
    blob(pen, 0, 0, 0.82, 0.47, "#e0a250");
    for (const x of [-0.38, 0, 0.38]) line(pen, [x - 0.08, 0.1, x + 0.08, -0.25], 0.11, "#fbe3b4");
  },
};

function parcel(pen) {
  slab(pen, -0.65, -0.6, 1.3, 1.25, 0.18, "#c79a55");
  slab(pen, -0.1, -0.6, 0.2, 1.25, 0, "#8a5a33");
}

export const drawGood = (pen, item) => (Object.hasOwn(PAINTERS, item) ? PAINTERS[item] : parcel)(pen);

export function goodIcon(item) {
  const canvas = Object.assign(sheet(56), { className: "village-good", ariaHidden: "true" });
  const pen = canvas.getContext("2d");
  pen.setTransform(28, 0, 0, 28, 28, 28);
  drawGood(pen, item);
  return canvas;
}
