// The workflow in this page: changes, undo, the server's checks, and saving.

import { api } from "../../core/api.js";

const CHECK_AFTER = 250;
const JOIN_WITHIN = 1500;
const UNDO_STEPS = 200;

const address = (slug) => `workflows/${encodeURIComponent(slug)}`;

/** Events: `change` (the workflow), `select` (the form must be built again), `status` (checks, saving and runs). */
export class Draft extends EventTarget {
  past = [];
  future = [];
  selectedId = null;
  checked = { problems: [], needs: {}, schedule: "", next_times: [] };
  trouble = null; // why the last check could not be made
  samples = { inputs: {}, steps: {} }; // from the latest run, to suggest references
  marks = new Map(); // how each step stands in the run that is being shown
  #stored; // the workflow as the server had it, as JSON; null if it is new
  #saved;
  #timer = 0;
  #last = {};

  constructor(setup) {
    super();
    this.setup = setup;
    this.workflow = structuredClone(setup.workflow) ?? { slug: "", steps: [] };
    this.#stored = setup.workflow && JSON.stringify(setup.workflow);
    this.#saved = JSON.stringify(this.workflow);
  }

  on(names, listener) {
    for (const name of names.split(" ")) this.addEventListener(name, listener);
  }

  emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  get isNew() {
    return !this.#stored;
  }

  get isDirty() {
    return JSON.stringify(this.workflow) !== this.#saved;
  }

  get selected() {
    return this.workflow.steps.find(({ id }) => id === this.selectedId);
  }

  toolOf(step) {
    return this.setup.tools.find(({ name }) => name === step.tool);
  }

  /** `focus` is the path of the control to go to, such as `args.query`. */
  select(step, focus) {
    this.selectedId = step?.id ?? null;
    this.emit("select", { focus });
  }

  /** Changes that follow quickly from one `source`, such as the keys of a word, are undone together. */
  change(work, source) {
    if (!this.setup.author) return undefined;
    if (!source || source !== this.#last.source || Date.now() - this.#last.at > JOIN_WITHIN) {
      this.past = [...this.past.slice(-UNDO_STEPS), JSON.stringify(this.workflow)];
      this.future = [];
    }
    this.#last = { source, at: Date.now() };
    const result = work(this.workflow);
    this.#changed();
    return result;
  }

  undo = () => this.#travel(this.past, this.future);
  redo = () => this.#travel(this.future, this.past);

  async check() {
    clearTimeout(this.#timer);
    const asked = JSON.stringify(this.workflow);
    try {
      const checked = await api.post("workflow-checks", this.workflow);
      if (asked !== JSON.stringify(this.workflow)) return;
      // A step with a half-typed reference keeps its place in the graph.
      this.checked = { ...checked, needs: { ...this.checked.needs, ...checked.needs } };
      this.trouble = null;
    } catch (error) {
      this.trouble = error;
    }
    this.emit("status");
  }

  /** Throws an error with `isConflict` if someone else has saved since, unless `overwrite`. */
  async save(overwrite = false) {
    if (!this.isNew && !this.isDirty) return;
    const sent = JSON.stringify(this.workflow);
    if (!this.isNew && !overwrite && JSON.stringify(await api.get(address(this.workflow.slug))) !== this.#stored) {
      throw Object.assign(new Error(gettext("Someone else has saved this workflow since you opened it.")), {
        isConflict: true,
      });
    }
    const body = JSON.parse(sent);
    const { warnings: _, ...stored } = await (this.isNew
      ? api.post("workflows", body)
      : api.put(address(body.slug), body));
    this.#stored = JSON.stringify(stored);
    this.#saved = sent;
    this.emit("saved");
    this.emit("status");
  }

  /** Take what the server holds. What was here can be had again with undo. */
  async reload() {
    const stored = await api.get(address(this.workflow.slug));
    this.#stored = JSON.stringify(stored);
    this.#saved = this.#stored;
    this.change(() => {
      this.workflow = stored;
    });
    this.select(null);
  }

  #changed() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.check(), CHECK_AFTER);
    this.marks = new Map();
    this.emit("change");
  }

  #travel(from, to) {
    if (!from.length) return;
    const place = this.workflow.steps.indexOf(this.selected);
    const { slug } = this.workflow;
    to.push(JSON.stringify(this.workflow));
    this.workflow = JSON.parse(from.pop());
    if (!this.isNew) this.workflow.slug = slug;
    this.#last = {};
    this.#changed();
    this.select(this.selected ?? this.workflow.steps[place]);
  }
}
