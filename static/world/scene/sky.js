// The sea, the light of the hour, and the weather.

import { blob, dot, noise, sheet, TAU } from "./brush.js";

// The colour that the land is multiplied by, hour by hour.
const LIGHT = [
  [0, 78, 88, 158], [4, 78, 88, 158], [5.5, 222, 186, 190], [6, 252, 230, 214], [8, 255, 255, 255], [16.5, 255, 255, 250],
  [18.5, 255, 214, 168], [20, 186, 140, 168], [21.5, 78, 88, 158], [24, 78, 88, 158],
];
const GLOOM = { sunny: 0, rainy: 0.5, storm: 1 };
const OVERCAST = [140, 150, 180];
const SHRINK = 6;

function lightAt(hour) {
  const next = Math.max(1, LIGHT.findIndex(([at]) => at > hour));
  const [from, to] = [LIGHT[next - 1], LIGHT[next]];
  const share = (hour - from[0]) / (to[0] - from[0]);
  return [1, 2, 3].map((channel) => from[channel] + (to[channel] - from[channel]) * share);
}

export class Sky {
  film = sheet(1);

  /** Move smoothly towards the frame's hour and weather. */
  ease(frame, seconds) {
    const share = Math.min(1, seconds * 1.6);
    const goal = lightAt(frame.time.hour);
    this.light = goal.map((value, i) => (this.light ? this.light[i] + (value - this.light[i]) * share : value));
    this.gloom = this.gloom === undefined ? GLOOM[frame.weather] : this.gloom + (GLOOM[frame.weather] - this.gloom) * share;
    this.dark = Math.max(0, Math.min(1, (225 - this.light[0]) / 140));
  }

  drawSea(pen, view, time, scale) {
    pen.fillStyle = "#62b8d0";
    pen.fillRect(view.left, view.top, view.right - view.left, view.bottom - view.top);
    if (scale < 12) return;
    Object.assign(pen, { strokeStyle: "rgb(255 255 255 / 0.35)", lineWidth: 0.05, lineCap: "round" }).beginPath();
    for (let y = Math.floor(view.top); y < view.bottom; y++) {
      for (let x = Math.floor(view.left); x < view.right; x++) {
        if (noise(x, y, 40) > 0.1) continue;
        const swell = Math.sin(time * 0.9 + noise(x, y, 41) * TAU);
        pen.moveTo(x + swell * 0.15, y);
        pen.quadraticCurveTo(x + 0.25 + swell * 0.15, y + 0.1 + swell * 0.06, x + 0.5 + swell * 0.15, y);
      }
    }
    pen.stroke();
  }

  drawClouds(pen, map, time) {
    const fill = `rgb(20 50 70 / ${0.045 + this.gloom * 0.04})`;
    for (let cloud = 0; cloud < 3; cloud++) {
      const x = ((noise(cloud, 1) * map.width + time * 0.12) % (map.width + 16)) - 8;
      blob(pen, x, ((cloud + 0.5) * map.height) / 3, 3.4, 1.5, fill);
    }
  }

  /** Multiply the picture by the light of the hour, with pools of lamplight. In screen units. */
  drawLight(pen, { width, height }, lamps) {
    const colour = this.light.map((value, i) => Math.round(value * (1 + (OVERCAST[i] / 255 - 1) * this.gloom * (1 - this.dark * 0.6))));
    if (Math.min(...colour) > 248) return;
    const film = Object.assign(this.film, { width: Math.ceil(width / SHRINK), height: Math.ceil(height / SHRINK) });
    const brush = film.getContext("2d");
    brush.scale(1 / SHRINK, 1 / SHRINK);
    brush.fillStyle = `rgb(${colour.join(" ")})`;
    brush.fillRect(0, 0, width + SHRINK, height + SHRINK);
    for (const { x, y, radius } of this.dark > 0.05 ? lamps : []) {
      const glow = brush.createRadialGradient(x, y, 0, x, y, radius);
      [[0, 0.95], [0.35, 0.6], [1, 0]].forEach(([at, alpha]) => glow.addColorStop(at, `rgb(255 218 150 / ${alpha * this.dark})`));
      dot(brush, x, y, radius, glow);
    }
    pen.globalCompositeOperation = "multiply";
    pen.drawImage(film, 0, 0, film.width * SHRINK, film.height * SHRINK);
    pen.globalCompositeOperation = "source-over";
  }

  drawFireflies(pen, camera, woods, time) {
    if (this.dark < 0.5 || this.gloom > 0.3) return;
    for (const { x, y } of woods) {
      const phase = noise(x, y, 50) * TAU + time * 0.6;
      const at = camera.toScreen(x + Math.cos(phase) * 0.6, y - 0.5 + Math.sin(phase * 1.3) * 0.4);
      const alpha = Math.max(0, Math.sin(phase * 2.3)) * this.dark;
      dot(pen, at.x, at.y, 6, `rgb(230 255 140 / ${alpha * 0.2})`);
      dot(pen, at.x, at.y, 1.8, `rgb(245 255 170 / ${alpha})`);
    }
  }

  drawRain(pen, { width, height }, time) {
    if (this.gloom < 0.05) return;
    const slant = 0.1 + Math.max(0, this.gloom - 0.5) * 0.8;
    Object.assign(pen, { strokeStyle: "rgb(225 238 255 / 0.5)", lineWidth: 1.2 }).beginPath();
    for (let drop = 0; drop < (this.gloom * width * height) / 2400; drop++) {
      const fall = noise(drop, 2) + time * (0.9 + noise(drop, 3) * 0.6);
      const [y, length] = [(fall % 1) * height, 10 + this.gloom * 12];
      const x = (noise(drop, Math.floor(fall)) * width + y * slant) % width;
      pen.moveTo(x, y);
      if (drop % 9) pen.lineTo(x + slant * length, y + length);
      else {
        const [rx, ry, ring] = [noise(drop, Math.floor(fall * 2), 4) * width, noise(drop, Math.floor(fall * 2), 5) * height, ((fall * 2) % 1) * 7];
        pen.moveTo(rx + ring, ry);
        pen.ellipse(rx, ry, ring, ring * 0.4, 0, 0, TAU);
      }
    }
    pen.stroke();
    if (this.gloom > 0.85 && time) this.drawLightning(pen, width, height, time);
  }

  /** One soft flash every nine seconds, well under the rate that troubles sensitive eyes. */
  drawLightning(pen, width, height, time) {
    const [strike, fade] = [Math.floor(time / 9), 1 - (time % 9) / 0.5];
    if (fade <= 0) return;
    pen.fillStyle = `rgb(235 240 255 / ${fade * 0.3})`;
    pen.fillRect(0, 0, width, height);
    Object.assign(pen, { strokeStyle: `rgb(255 255 255 / ${fade})`, lineWidth: 3 }).beginPath();
    for (let joint = 0; joint < 8; joint++) pen.lineTo(noise(strike, 6) * width + noise(strike, joint, 7) * 60, (joint * height) / 14);
    pen.stroke();
  }
}
