// The ground never moves, so it is painted once, in square chunks, and again only when the map changes.

import { blob, dot, line, noise, sheet, slab } from "./brush.js";

const CHUNK = 12;
const MOST_PIXELS = 24e6;
const MOST_LANES = 40;
const PATCHES = {
  f: ["#62ad4b", "#4a9247", "#418746"],
  r: ["#93b673", "#a7a89f", "#9e9e9e"],
  o: ["#a9b866", "#b99a6c", "#c8a87a"],
};
const FLOWERS = ["#ffffff", "#ffe27a", "#ffc2d6", "#cfe0ff"];

export class Ground {
  chunks = new Map();

  set(map) {
    const key = `${map.width}|${map.tiles.map((tile) => tile.t).join("")}|${map.homes.slice(0, MOST_LANES)}`;
    if (key !== this.key) this.chunks.clear();
    Object.assign(this, { key, map });
  }

  draw(pen, view, pixels) {
    const detail = pixels > 70 ? 96 : pixels > 28 ? 56 : pixels > 12 ? 20 : 8;
    if (detail !== this.detail || this.chunks.size * (CHUNK * detail) ** 2 > MOST_PIXELS) this.chunks.clear();
    this.detail = detail;
    const first = (edge) => Math.floor((Math.max(edge, -1) + 1) / CHUNK) * CHUNK - 1;
    for (let y = first(view.top); y < Math.min(view.bottom, this.map.height + 1); y += CHUNK) {
      for (let x = first(view.left); x < Math.min(view.right, this.map.width + 1); x += CHUNK) {
        const key = `${x},${y}`;
        if (!this.chunks.has(key)) this.chunks.set(key, this.paint(x, y));
        pen.drawImage(this.chunks.get(key), x, y, CHUNK + 2 / detail, CHUNK + 2 / detail);
      }
    }
  }

  paint(left, top) {
    const { map, detail } = this;
    const canvas = sheet(CHUNK * detail + 2);
    const pen = canvas.getContext("2d");
    pen.setTransform(detail, 0, 0, detail, -left * detail, -top * detail);
    const tiles = [];
    for (let y = Math.max(0, top - 2); y < Math.min(map.height, top + CHUNK + 2); y++) {
      for (let x = Math.max(0, left - 2); x < Math.min(map.width, left + CHUNK + 2); x++) {
        tiles.push(map.tiles[y * map.width + x]);
      }
    }
    island(pen, map, tiles);
    patches(pen, tiles, "f");
    patches(pen, tiles, "r");
    if (map.homes.length <= MOST_LANES) lanes(pen, map);
    patches(pen, tiles, "o");
    if (detail >= 20) for (const tile of tiles) DETAILS[tile.t](pen, tile.x, tile.y);
    return canvas;
  }
}

function island(pen, { width, height }, tiles) {
  const coast = tiles.filter(({ x, y }) => !x || !y || x === width - 1 || y === height - 1);
  const rings = [[1.3, 0.04, "#8fd3dc"], [1.08, 0.14, "#c9b27c"], [1.06, 0.04, "#efdfac"], [0.8, 0.05, "#62a844"], [0.8, 0, "#7ec850"]];
  for (const [radius, drop, fill] of rings) {
    for (const { x, y } of coast) dot(pen, x + 0.5, y + 0.5 + drop, radius + noise(x, y) * 0.15, fill);
  }
  slab(pen, 0, 0, width, height, 0.5, "#7ec850");
  for (const { x, y } of tiles) {
    if (!x || !y || x === width - 1 || y === height - 1 || noise(x, y, 1) > 0.3) continue;
    const fill = noise(x, y, 2) > 0.5 ? "rgb(190 230 110 / 0.2)" : "rgb(70 160 70 / 0.12)";
    blob(pen, x + 0.5, y + 0.5, 0.7 + noise(x, y, 3) * 0.7, 0.5 + noise(x, y, 4) * 0.4, fill);
  }
}

function patches(pen, tiles, kind) {
  const own = tiles.filter((tile) => tile.t === kind);
  PATCHES[kind].forEach((fill, layer) => {
    const grow = [0.2, 0.09, 0.03][layer];
    for (const { x, y } of own) {
      if (kind === "o") slab(pen, x - grow, y - grow, 1 + 2 * grow, 1 + 2 * grow, 0.1 + grow, fill);
      else dot(pen, x + 0.5, y + 0.5, 0.7 + grow + noise(x, y, 5) * 0.06, fill);
    }
  });
}

function lanes(pen, { homes, exchange }) {
  pen.lineCap = "round";
  for (const [width, stroke] of [[0.42, "#9cc25f"], [0.28, "#d6c48d"]]) {
    for (const [x, y] of homes) {
      const bend = (noise(x, y, 6) - 0.5) * 1.6;
      pen.beginPath();
      pen.moveTo(x + 0.5, y + 0.75);
      pen.quadraticCurveTo((x + exchange.x + 1) / 2 + bend, (y + exchange.y + 1) / 2 + 0.7, exchange.x + 0.5, exchange.y + 0.5);
      Object.assign(pen, { lineWidth: width, strokeStyle: stroke }).stroke();
    }
  }
}

function scatter(x, y, count, draw) {
  for (let i = 0; i < count; i++) draw(x + 0.1 + noise(x, y, 10 + i) * 0.8, y + 0.1 + noise(x, y, 20 + i) * 0.8, noise(x, y, 30 + i));
}

function tuft(pen, x, y, stroke) {
  line(pen, [x - 0.06, y - 0.07, x - 0.02, y, x, y - 0.1, x + 0.02, y, x + 0.06, y - 0.07], 0.022, stroke);
}

const DETAILS = {
  g: (pen, x, y) =>
    scatter(x, y, 2, (px, py, roll) => {
      if (roll < 0.42) tuft(pen, px, py, "rgb(60 140 55 / 0.5)");
      if (roll < 0.9) return;
      const fill = FLOWERS[Math.floor(noise(x, y, 8) * FLOWERS.length)];
      for (let petal = 0; petal < 5; petal++) dot(pen, px + Math.cos(petal * 1.26) * 0.04, py + Math.sin(petal * 1.26) * 0.04, 0.028, fill);
      dot(pen, px, py, 0.022, "#f5a623");
    }),
  f: (pen, x, y) =>
    scatter(x, y, 3, (px, py, roll) => {
      if (roll < 0.6) return tuft(pen, px, py, roll < 0.3 ? "#357340" : "#58a353");
      if (roll < 0.95) return blob(pen, px, py, 0.16, 0.08, "rgb(40 100 55 / 0.3)");
      slab(pen, px - 0.018, py - 0.03, 0.036, 0.08, 0.01, "#f3e9d2");
      blob(pen, px, py - 0.04, 0.06, 0.038, "#d9534f");
    }),
  r: (pen, x, y) =>
    scatter(x, y, 4, (px, py, roll) => {
      if (roll < 0.2) line(pen, [px, py, px + 0.1, py + 0.04, px + 0.2, py], 0.018, "#8b8c8c");
      else blob(pen, px, py, 0.03 + roll * 0.05, 0.02 + roll * 0.03, roll > 0.6 ? "#b4b5b3" : "#8d8f90");
    }),
  o: (pen, x, y) => {
    for (let stone = 0; stone < 9; stone++) {
      const [column, row] = [stone % 3, Math.floor(stone / 3)];
      const fill = ["#d8bd92", "#d1b385", "#dfc8a0"][Math.floor(noise(x * 3 + column, y * 3 + row) * 3)];
      slab(pen, x + column / 3 + (row % 2 ? 0.04 : 0), y + row / 3 + 0.02, 0.29, 0.29, 0.09, fill);
    }
  },
};
