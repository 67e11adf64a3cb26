// What the panels share: the frame on show, the scene, and the ways to reach the server.

import { request } from "../core/api.js";
import { toast } from "../core/dom.js";
import { withPlurals } from "./plurals.js";
import { Scene } from "./scene/scene.js";
import { connect } from "./socket.js";
import { $ } from "./widgets.js";

export class Village extends EventTarget {
  /** The newest frame, and the one on show: they differ while looking into the past. */
  live = null;
  frame = null;
  past = null;
  tab = "people";

  constructor(root) {
    super();
    Object.assign(this, { root, slug: root.dataset.slug, scene: new Scene($("map"), (point) => this.emit("tap", point)) });
  }

  start() {
    this.socket = connect(this.slug, {
      onFrame: (frame) => {
        const wentBack = frame.tick < this.live?.tick;
        this.live = frame;
        if (wentBack) this.emit("restored");
        this.emit("events", frame.events);
        if (!this.past) this.show(frame);
      },
      onError: (text) => this.notify(withPlurals(text), true),
      onStatus: (connected) => ($("offline").hidden = connected),
    });
  }

  show(frame) {
    this.frame = frame;
    this.root.dataset.tick = frame.tick;
    this.scene.show(frame);
    this.emit("frame", frame);
  }

  emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  on(name, handle) {
    this.addEventListener(name, (event) => handle(event.detail));
  }

  /** Call `render` with each frame while a tab is open, and when it opens. */
  whileOpen(tab, render) {
    for (const name of ["frame", "tab"]) this.on(name, () => this.frame && this.tab === tab && render(this.frame));
  }

  send(message) {
    if (this.past) this.notify(gettext("This is the past. Go back to the present to act."), true);
    else this.socket(message);
  }

  act(action, parameters = {}) {
    this.send({ type: "player_action", action, ...parameters });
  }

  control(command, value) {
    this.send({ type: "control", command, value });
  }

  npc(id) {
    return this.frame?.npcs.find((npc) => npc.id === id);
  }

  distance({ x, y }) {
    return Math.max(Math.abs(x - this.frame.player.x), Math.abs(y - this.frame.player.y));
  }

  /** The reply, or undefined once `onError` has been told what went wrong. */
  async api(path, body, method = body === undefined ? "GET" : "POST", onError = (text) => this.notify(text, true)) {
    const type = body instanceof Blob ? { "Content-Type": "application/json" } : {};
    try {
      return await request(method, `/api/v1/worlds/${encodeURIComponent(this.slug)}/${path}`, body, type);
    } catch (error) {
      onError(error.message);
    }
  }

  /** A held key repeats the same refusal many times; it is shown once. */
  notify(text, bad = false) {
    if (text === this.noticed?.text && performance.now() < this.noticed.until) return;
    this.noticed = { text, until: performance.now() + 3500 };
    toast(text, bad ? "warning" : "success");
  }
}

/** Run an async job at most once at a time and `gap` ms apart, always finishing with the latest request. */
export function paced(job, gap) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) {
        again = false;
        await job();
        await new Promise((resolve) => setTimeout(resolve, gap));
      }
    } finally {
      running = false;
    }
  };
}
