// Pan and zoom by mouse, wheel and pinch. A press that does not move is a tap.

import { clamp } from "./brush.js";

const CLOSEST = 130;
const SLOP = 6;

export class Camera {
  x = 0;
  y = 0;
  scale = 32;
  width = 1;
  height = 1;
  pointers = new Map();
  /** While set, a drag calls this with each tile instead of panning. */
  brush = null;

  constructor(canvas, onTap) {
    const at = (event) => ({ x: event.offsetX, y: event.offsetY });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, at(event));
      this.travel = this.pointers.size > 1 ? Infinity : 0;
      this.brush?.(this.toTile(at(event)));
    });
    canvas.addEventListener("pointermove", (event) => {
      this.hover = event.pointerType === "mouse" ? this.toTile(at(event)) : null;
      if (this.pointers.has(event.pointerId)) this.drag(event.pointerId, at(event));
    });
    canvas.addEventListener("pointerup", (event) => {
      if (this.pointers.delete(event.pointerId) && this.travel < SLOP) onTap(this.toWorld(at(event)));
    });
    canvas.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    canvas.addEventListener("pointerleave", () => (this.hover = null));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -120, 120) / 500), at(event));
    }, { passive: false });
  }

  drag(id, to) {
    const from = this.pointers.get(id);
    const other = [...this.pointers].find(([key]) => key !== id)?.[1];
    const span = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    this.pointers.set(id, to);
    this.travel += Math.hypot(to.x - from.x, to.y - from.y);
    if (other) return this.zoom(span(to) / span(from), other);
    if (this.brush) return this.brush(this.toTile(to));
    if (this.travel < SLOP) return;
    this.following = null;
    this.moved = true;
    this.moveTo(this.x - (to.x - from.x) / this.scale, this.y - (to.y - from.y) / this.scale);
  }

  get widest() {
    return Math.min(this.width / (this.map.width + 2), this.height / (this.map.height + 2.5));
  }

  fit() {
    Object.assign(this, { scale: this.widest, following: null, moved: true });
    this.moveTo(this.map.width / 2, this.map.height / 2);
  }

  /** The opening view: the town, close enough to see faces. */
  frameTown() {
    this.scale = clamp(Math.min(this.width / 15, this.height / 16.5), 30, 64);
    this.moveTo(this.map.exchange.x + 0.5, this.map.exchange.y + 0.9);
  }

  zoom(factor, around = { x: this.width / 2, y: this.height / 2 }) {
    if (!this.map) return;
    const before = this.toWorld(around);
    this.scale = clamp(this.scale * factor, Math.min(this.widest * 0.8, 30), CLOSEST);
    const after = this.toWorld(around);
    this.moved = true;
    this.moveTo(this.x + before.x - after.x, this.y + before.y - after.y);
  }

  moveTo(x, y) {
    if (this.map) [this.x, this.y] = [clamp(x, 0, this.map.width), clamp(y, 0, this.map.height)];
  }

  /** Drift just enough to keep a point in the middle part of the view. */
  keepInView(point, seconds) {
    const beyond = (offset, span) => offset - clamp(offset, (-span * 0.24) / this.scale, (span * 0.24) / this.scale);
    const share = Math.min(1, seconds * 4);
    this.moveTo(this.x + beyond(point.x - this.x, this.width) * share, this.y + beyond(point.y - this.y, this.height) * share);
  }

  toScreen(x, y) {
    return { x: (x - this.x) * this.scale + this.width / 2, y: (y - this.y) * this.scale + this.height / 2 };
  }

  toWorld({ x, y }) {
    return { x: (x - this.width / 2) / this.scale + this.x, y: (y - this.height / 2) / this.scale + this.y };
  }

  toTile(point) {
    const { x, y } = this.toWorld(point);
    return { x: Math.floor(x), y: Math.floor(y) };
  }

  get view() {
    const [from, to] = [this.toWorld({ x: 0, y: 0 }), this.toWorld({ x: this.width, y: this.height })];
    return { left: from.x, top: from.y, right: to.x, bottom: to.y };
  }
}
