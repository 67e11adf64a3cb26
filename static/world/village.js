// What the panels share: the frame on show, the scene, and the ways to reach the server.

import { $ } from "./dom.js";
import { Scene } from "./scene/scene.js";
import { connect } from "./socket.js";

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
        this.live = frame;
        this.emit("events", frame.events);
        if (!this.past) this.show(frame);
      },
      onError: (text) => this.notify(text, true),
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

  /** The reply, or undefined once the person has been told what went wrong. */
  async api(path, body, method = body === undefined ? "GET" : "POST") {
    try {
      const headers = { "Content-Type": "application/json", "X-CSRFToken": this.root.dataset.csrf };
      const response = await fetch(`/api/v1/worlds/${this.slug}/${path}`, { method, headers, body: body instanceof Blob ? body : JSON.stringify(body) });
      const reply = await response.json();
      if (response.ok) return reply;
      this.notify(reply.error.message ?? reply.error, true);
    } catch {
      this.notify(gettext("The server could not be reached."), true);
    }
  }

  notify(text, bad = false) {
    Object.assign($("notice"), { textContent: text, hidden: false }).dataset.bad = bad;
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => ($("notice").hidden = true), bad ? 6000 : 2500);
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
