// Draws the latest frame, over and over, with everything between frames eased.

import { Actors } from "./actors.js";
import { blob, dot, noise, slab } from "./brush.js";
import { Camera } from "./camera.js";
import { drawBubble, drawGain, drawMood, drawNames, placeBubble, placeNames } from "./captions.js";
import { drawFigure } from "./figures.js";
import { Ground } from "./ground.js";
import { drawProp } from "./props.js";
import { Sky } from "./sky.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)");
const SPECKS = { w: "#2c6e3f", h: "#b388f0", f: "#e8434f", s: "#74787f", o: "#2fa8d8" };
// Below this many pixels a tile, things are drawn as specks and names are left out.
const CLOSE = 14;
const MOST_BUBBLES = 10;
const MOST_NAMES = 60;
const GAIN_SECONDS = 1.6;

/** The stall is tall enough to hide someone on the tile behind it, so it is drawn before them. */
const depth = (thing) => thing.y - (thing.kind === "stall" ? 1 : 0);

export class Scene {
  actors = new Actors();
  ground = new Ground();
  sky = new Sky();
  selected = null;
  /** Tiles being painted, by "x,y", until the world has them. */
  wet = new Map();

  constructor(canvas, onTap) {
    Object.assign(this, { canvas, pen: canvas.getContext("2d", { alpha: false }), camera: new Camera(canvas, onTap) });
    new ResizeObserver(() => this.resize()).observe(canvas);
    canvas.addEventListener("wheel", () => (this.touched = performance.now()), { passive: true });
    const loop = (milliseconds) => {
      requestAnimationFrame(loop);
      const now = milliseconds / 1000;
      if (this.frame && now - (this.drawn ?? 0) >= this.rest) this.draw(now);
    };
    requestAnimationFrame(loop);
  }

  /** Seconds between drawings: a paused village that nobody is touching need not use a whole core. */
  get rest() {
    if (this.camera.pointers.size) return 0;
    if (STILL.matches) return 0.2;
    return this.frame.simulation_running || performance.now() - this.touched < 2000 ? 0 : 0.06;
  }

  resize() {
    const { canvas, camera } = this;
    this.density = Math.min(2, devicePixelRatio);
    Object.assign(camera, { width: canvas.clientWidth || 1, height: canvas.clientHeight || 1 });
    Object.assign(canvas, { width: camera.width * this.density, height: camera.height * this.density });
    if (camera.map && !camera.moved) camera.frameTown();
    if (this.frame) this.draw(this.drawn ?? 0);
  }

  show(frame) {
    const { tiles, npcs } = frame;
    const map = { tiles, width: tiles.at(-1).x + 1, height: tiles.at(-1).y + 1, exchange: tiles.find((tile) => tile.e), homes: npcs.map((npc) => npc.home) };
    const fresh = map.tiles.length !== this.map?.tiles.length;
    Object.assign(this, { frame, touched: performance.now() });
    this.map = this.camera.map = map;
    this.ground.set(map);
    this.actors.set(frame, performance.now() / 1000);
    if (fresh) this.resize();
  }

  draw(now) {
    const { pen, camera, sky, density, map } = this;
    const [seconds, time] = [STILL.matches ? 10 : Math.min(0.25, now - (this.drawn ?? now)), STILL.matches ? 0 : now];
    this.drawn = now;
    this.actors.walk(seconds);
    sky.ease(this.frame, seconds);
    if (this.actors.all.has(camera.following)) camera.keepInView(this.actors.all.get(camera.following), seconds);
    const { view, scale } = camera;
    const inView = ({ x, y }) => x > view.left - 1 && x < view.right + 1 && y > view.top - 0.5 && y < view.bottom + 2;
    const [props, actors] = [[...this.growth(view), ...this.buildings().filter(inView)], [...this.actors.all.values()].filter(inView)];
    pen.setTransform(scale * density, 0, 0, scale * density, -view.left * scale * density, -view.top * scale * density);
    sky.drawSea(pen, view, time, scale);
    this.ground.draw(pen, view, scale * density);
    this.drawMarks();
    for (const thing of [...props, ...actors].sort((a, b) => depth(a) - depth(b))) {
      if (thing.person) this.drawActor(thing, now, time);
      else this.drawThing(thing, time);
    }
    sky.drawClouds(pen, map, time);
    pen.setTransform(density, 0, 0, density, 0, 0);
    sky.drawLight(pen, camera, this.lamps(props));
    sky.drawFireflies(pen, camera, props.filter((prop) => prop.kind === "h").slice(0, 40), time);
    sky.drawRain(pen, camera, time);
    this.drawCaptions(actors, now, time);
  }

  growth(view) {
    const { tiles, width, height } = this.map;
    const props = [];
    for (let y = Math.max(0, Math.floor(view.top)); y < Math.min(height, view.bottom + 1); y++) {
      for (let x = Math.max(0, Math.floor(view.left) - 1); x < Math.min(width, view.right + 1); x++) {
        const { r: kind, q, mq } = tiles[y * width + x];
        if (!kind) continue;
        const variant = "ws".includes(kind) ? Math.floor(noise(x, y, 60) * 10) : 0;
        props.push({ kind, variant, stage: Math.ceil((3 * q) / mq), x: x + 0.36 + noise(x, y, 61) * 0.28, y: y + 0.55 + noise(x, y, 62) * 0.17 });
      }
    }
    return props;
  }

  buildings() {
    const [{ x, y }, stage] = [this.map.exchange, Number(this.sky.dark > 0.3)];
    return [
      { kind: "stall", x: x + 0.5, y: y + 0.3 },
      ...[[-1, -0.9], [1.9, -0.9], [-1, 2], [1.9, 2]].map(([dx, dy]) => ({ kind: "lamp", stage, x: x + dx, y: y + dy })),
      ...this.frame.npcs.map(({ home, color }) => ({ kind: "house", stage, variant: color, x: home[0] + 0.5, y: home[1] + 0.55 })),
    ];
  }

  lamps(props) {
    const { camera } = this;
    const lit = props.filter(({ kind }) => kind === "house" || kind === "lamp").slice(0, 150);
    return [...lit, this.actors.all.get("player")].map(({ x, y, kind }) => ({ ...camera.toScreen(x + 0.1, y - 0.25), radius: camera.scale * (kind === "house" ? 1.35 : 1.9) }));
  }

  drawMarks() {
    const { pen, map, camera: { hover } } = this;
    for (const { x, y, colour } of this.wet.values()) slab(pen, x, y, 1, 1, 0.15, colour);
    if (hover && hover.x >= 0 && hover.y >= 0 && hover.x < map.width && hover.y < map.height) {
      slab(pen, hover.x + 0.03, hover.y + 0.03, 0.94, 0.94, 0.18, "rgb(255 255 255 / 0.22)");
    }
    const chosen = this.actors.all.get(this.selected);
    if (!chosen) return;
    blob(pen, chosen.x, chosen.y, 0.42, 0.2, "#fff");
    blob(pen, chosen.x, chosen.y, 0.36, 0.16, chosen.person.color);
  }

  drawThing(prop, time) {
    const { pen, camera: { scale } } = this;
    if (scale < CLOSE && prop.kind !== "stall") {
      pen.fillStyle = SPECKS[prop.kind] ?? "#f7ecd4";
      return pen.fillRect(prop.x - 0.25, prop.y - 0.45, 0.5, 0.5);
    }
    const wind = prop.kind === "w" && prop.stage && scale > 24 ? Math.sin(time * 1.4 + prop.x * 0.8) * (0.015 + this.sky.gloom * 0.06) : 0;
    drawProp(pen, prop, scale * this.density, wind);
    if (prop.kind !== "house" || scale < 24) return;
    for (let puff = 0; puff < 3; puff++) {
      const rise = (time * 0.18 + puff / 3 + prop.x * 0.37) % 1;
      dot(pen, prop.x + 0.28 + rise * rise * 0.3, prop.y - 1.22 - rise * 0.55, 0.05 + rise * 0.08, `rgb(255 255 255 / ${0.5 * (1 - rise)})`);
    }
  }

  drawActor(actor, now, time) {
    const { pen } = this;
    if (this.camera.scale < CLOSE) {
      dot(pen, actor.x, actor.y - 0.35, 0.55, "#fff");
      return dot(pen, actor.x, actor.y - 0.35, 0.42, actor.person.color);
    }
    const working = time && actor.gain && now - actor.gain.from < 0.9;
    pen.save();
    pen.transform(1.12, 0, 0, 1.12, actor.x, actor.y);
    drawFigure(pen, actor.person, { facing: actor.facing, stride: time && actor.walked * 9, swing: working ? (now - actor.gain.from) * 14 : 0, breath: Math.sin(time * 2 + actor.x) });
    pen.restore();
  }

  drawCaptions(actors, now, time) {
    const { pen, camera } = this;
    const head = (actor) => camera.toScreen(actor.x, actor.y - 1);
    const close = camera.scale >= CLOSE * 1.5;
    const marked = ({ person }) => person.id === "player" || person.id === this.selected;
    const named = close && actors.length < MOST_NAMES ? actors : actors.filter(marked);
    const names = named.toSorted((a, b) => marked(b) - marked(a) || b.y - a.y).map((actor) => ({
      text: actor.person.name, at: camera.toScreen(actor.x, actor.y), colour: actor.person.id === "player" ? actor.person.color : null, always: marked(actor),
    }));
    drawNames(pen, placeNames(pen, names));
    for (const actor of actors) {
      const { person, gain } = actor;
      if (close) drawMood(pen, person, head(actor), time);
      if (close && gain && now - gain.from < GAIN_SECONDS) drawGain(pen, gain, head(actor), Math.max(0, now - gain.from) / GAIN_SECONDS);
    }
    const placed = [];
    for (const actor of close ? actors.filter(({ bubble }) => bubble?.until > now).slice(0, MOST_BUBBLES) : []) {
      const { from, until } = actor.bubble;
      placeBubble(pen, actor.bubble, head(actor), camera, placed, Math.max(0, Math.min(1, (now - from) * 6, (until - now) * 3)));
    }
    for (const box of placed.sort((a, b) => a.y - b.y)) drawBubble(pen, box); // highest first, so that no tail covers words
  }
}
