// The draft in this page: changes, undo, and saving as the author types.

import { api } from "../core/api.js";
import { fromDocument, toDocument, unfinished } from "./journey.js";

const SAVE_AFTER = 400;
const RETRY_AFTER = 4000;
const UNDO_STEPS = 200;

/** Events: `change` (anything drawn), `select` (the forms must be built again), `status` (saving and findings). */
export class Store extends EventTarget {
  past = [];
  future = [];
  selectedId = null;
  results = new Map(); // what each tool returned in a test, to suggest in templates and conditions
  dirty = false;
  trouble = null; // the error that keeps the draft from being saved
  #saving = null;
  #timer = 0;
  #last = {};

  constructor(setup, draft, palette) {
    super();
    Object.assign(this, { setup, palette, journey: fromDocument(draft) });
    this.#adopt(draft);
  }

  static path = (setup, tail) => `agents/${encodeURIComponent(setup.agent)}/journeys/${encodeURIComponent(setup.slug)}/${tail}`;
  path = (tail) => Store.path(this.setup, tail);
  on = (names, listener) => names.split(" ").forEach((name) => this.addEventListener(name, listener));
  emit = (name, detail) => this.dispatchEvent(new CustomEvent(name, { detail }));

  get selected() {
    return this.journey.states.find((state) => state.id === this.selectedId);
  }

  get findings() {
    return [...unfinished(this.journey), ...this.found].sort((one, other) => other.error - one.error);
  }

  /** `focus` is the path of the control to go to, such as `next.0`. */
  select(state, focus) {
    this.selectedId = state?.id ?? null;
    this.emit("select", { focus });
  }

  /** Changes that follow quickly from one `source`, such as the keys of a word, are undone together. */
  change(work, source) {
    if (!this.setup.author) return undefined;
    const joins = source && source === this.#last.source && Date.now() - this.#last.at < 1500;
    if (!joins) this.#remember();
    this.#last = { source, at: Date.now() };
    const result = work(this.journey);
    this.#changed();
    return result;
  }

  /** Put another document in the draft's place, as one step that can be undone. */
  replace(draft) {
    this.change(() => (this.journey = fromDocument(draft)));
    this.select(null);
  }

  /** Take what the server holds. What was here before can be had again with undo. */
  reset(draft) {
    this.#remember();
    Object.assign(this, { journey: fromDocument(draft), dirty: false, trouble: null });
    this.#adopt(draft);
    this.emit("change");
    this.select(null);
  }

  undo = () => this.#travel(this.past, this.future);
  redo = () => this.#travel(this.future, this.past);

  /** Resolves when the server holds all that was typed, and rejects if it cannot. */
  async save() {
    clearTimeout(this.#timer);
    while (this.#saving || this.dirty) {
      if (this.trouble?.status === 409) throw this.trouble;
      await (this.#saving ??= this.#send().finally(() => ((this.#saving = null), this.emit("status"))));
    }
  }

  get saving() {
    return this.dirty || Boolean(this.#saving);
  }

  /** After a conflict, and only when the author says so. */
  async overwrite() {
    this.revision = (await api.get(this.path("draft"))).revision;
    Object.assign(this, { trouble: null, dirty: true });
    await this.save();
  }

  /** Publish, withdraw or roll back exactly the draft that the author sees. */
  async act(action, body = {}) {
    await this.save();
    try {
      const draft = await api.post(this.path(action), { ...body, revision: this.revision });
      if (action === "rollback") this.reset(draft);
      else if (draft.revision === this.revision) this.#adopt(draft);
      this.emit("published");
      return draft;
    } catch (error) {
      if (error.code === "outdated") this.trouble = error;
      this.emit("status");
      throw error;
    }
  }

  async #send() {
    this.dirty = false;
    try {
      const draft = await api.put(this.path("draft"), { ...toDocument(this.journey), revision: this.revision });
      this.trouble = null;
      this.#adopt(draft);
    } catch (error) {
      Object.assign(this, { dirty: true, trouble: error });
      if (!(error.status < 500)) this.#saveIn(RETRY_AFTER);
      throw error;
    }
  }

  #saveIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save().catch(() => {}), delay); // `trouble` is shown by whoever listens
  }

  #adopt({ revision, version, changed, findings }) {
    Object.assign(this, { revision, version, changed, found: findings });
    this.emit("status");
  }

  #remember() {
    this.past = [...this.past.slice(-UNDO_STEPS), JSON.stringify(this.journey)];
    this.future = [];
    this.#last = {};
  }

  #changed() {
    this.dirty = true;
    this.#saveIn(SAVE_AFTER);
    this.emit("change");
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(JSON.stringify(this.journey));
    this.journey = JSON.parse(from.pop());
    this.#last = {};
    this.#changed();
    this.select(this.selected);
  }
}
