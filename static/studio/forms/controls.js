// Inputs that are bound to a key of some part of the journey, and write to it as the author types.

import { fill, h, icon } from "../../core/dom.js";
import { isIdentifier } from "../journey.js";

const LANGUAGES = ["en", "zh", "es", "fr", "de", "pt", "it", "ja", "ko"];
let lastId = 0;

const isEmpty = (value) => value == null || value === "" || (typeof value === "object" && !Object.keys(value).length);
export const splitLines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

export const button = (symbol, text, onclick, more = "") => h("button", { type: "button", class: `r-button small ${more}`, onclick }, symbol && icon(symbol), text);
export const iconButton = (symbol, label, onclick, disabled = false) =>
  h("button.r-button.small.quiet.studio-icon", { type: "button", title: label, "aria-label": label, onclick, disabled }, icon(symbol));

export function options(select, choices, value = "") {
  const known = choices.some(([each]) => each === value) ? choices : [...choices, [value, value]];
  fill(select, known.map(([each, title]) => h("option", { value: each }, title))).value = value;
  return select;
}

/** A label, its control, a hint, and the place where findings about `path` are shown. */
export function labelled(label, control, { path, hint, beside } = {}) {
  const input = control.matches("input, select, textarea") ? control : control.querySelector("input, select, textarea");
  if (input) input.id ||= `studio-${++lastId}`;
  return h(".r-field", { "data-path": path }, h(".studio-label", h("label", { for: input?.id }, label), beside), control, hint && h("small", hint), h(".studio-found"));
}

/** `values` may be a function, for suggestions that depend on what else has been typed. */
export function withList(input, values) {
  const list = h("datalist", { id: `studio-${++lastId}` });
  const draw = () => fill(list, (values.call?.() ?? values).map((value) => h("option", { value })));
  input.setAttribute("list", list.id);
  input.addEventListener("focus", draw);
  return h("div", input, draw());
}

export const folded = (title, open, ...children) => h("details.studio-fold", { open: Boolean(open) }, h("summary", title), h(".r-stack", children));

/** What templates and expressions may read. */
export function readable(store) {
  const variables = store.palette.variables.map((name) => `variables.${name}`);
  const used = store.journey.states.filter((state) => state.tool);
  const keys = used.flatMap(({ tool }) => (store.results.get(tool)?.constructor === Object ? Object.keys(store.results.get(tool)) : [])).filter(isIdentifier);
  const tools = used.length ? [...new Set(keys.map((key) => `result.${key}`)), "result", "error", ...used.filter(({ name }) => isIdentifier(name)).map(({ name }) => `results.${name}`)] : [];
  return [...store.journey.fields.map((field) => field.name), ...tools, ...variables, "customer", "today", "now"];
}

/** A name that is taken only once it is whole, and if `refuse` has nothing against it. */
export function nameInput(value, refuse, take) {
  const input = h("input", { value, maxlength: 100, spellcheck: "false", autocomplete: "off" });
  input.oninput = () => input.setCustomValidity("");
  input.onchange = () => {
    const name = input.value.trim().replace(/[\s\p{C}]+/gu, " ");
    input.setCustomValidity((name !== value && refuse(name)) || "");
    if (input.reportValidity() && name !== value) take((value = input.value = name));
  };
  return input;
}

export class Controls {
  constructor(store, target, prefix = "") {
    Object.assign(this, { store, target, prefix });
  }

  set(key, value, source) {
    this.store.change(() => (isEmpty(value) ? delete this.target[key] : (this.target[key] = value)), source);
  }

  #field(key, label, control, more) {
    return labelled(label, control, { path: this.prefix + key, ...more });
  }

  text(key, label, { tag = "input", show = (value) => value ?? "", read = (text) => text, hint, suggest, ...attributes } = {}) {
    const input = h(tag, { value: show(this.target[key]), autocomplete: "off", ...attributes });
    input.oninput = () => this.set(key, read(input.value), input);
    return this.#field(key, label, suggest ? withList(input, suggest) : input, { hint });
  }

  lines(key, label, more) {
    return this.text(key, label, { tag: "textarea", show: (value) => (value ?? []).join("\n"), read: splitLines, ...more });
  }

  select(key, label, choices, { usual = "", then = () => {}, hint } = {}) {
    const select = options(h("select"), choices, this.target[key] ?? usual);
    select.onchange = () => (this.set(key, select.value, select), then(select));
    return this.#field(key, label, select, { hint });
  }

  /** A template: one text, or one for each language. */
  words(key, label, { hint, placeholder, plain = false, names: more = () => [] } = {}) {
    const boxes = h(".studio-words");
    let texts = typeof this.target[key] === "object" ? { ...this.target[key] } : { "": this.target[key] ?? "" };
    let active;
    const write = (source) => this.set(key, texts[""] ?? Object.fromEntries(Object.entries(texts).filter(([, text]) => text)), source);
    const box = ([language, value], index) => {
      const area = h("textarea", { value, placeholder, "aria-label": index ? `${label} (${language})` : null });
      area.onfocus = () => (active = area);
      area.oninput = () => ((texts[language] = area.value), write(area));
      return h("div", area, language && h("span.r-badge", language));
    };
    const draw = () => {
      const id = boxes.querySelector("textarea")?.id;
      active = fill(boxes, Object.entries(texts).map(box)).querySelector("textarea");
      if (id) active.id = id;
    };
    const insert = (name) => {
      active.setRangeText(`{{ ${name} }}`, active.selectionStart, active.selectionEnd, "end");
      active.oninput();
      active.focus();
    };
    const translate = (language) => {
      if ("" in texts) texts = { [this.store.setup.language]: texts[""] };
      texts[language] ??= "";
      draw();
      [...boxes.querySelectorAll("textarea")].at(-1).focus();
    };
    const names = new Intl.DisplayNames([document.documentElement.lang || "en"], { type: "language" });
    draw();
    const menus = [
      menu(gettext("Insert"), () => [...more(), ...readable(this.store)].map((name) => [name, name]), insert),
      !plain && menu(gettext("Translate"), () => LANGUAGES.filter((each) => !(each in texts)).map((each) => [each, names.of(each)]), translate),
    ];
    return this.#field(key, label, boxes, { hint, beside: menus });
  }
}

function menu(title, choices, pick) {
  const select = h("select.studio-menu", { "aria-label": title });
  select.onfocus = () => options(select, [["", title], ...choices()]);
  select.onchange = () => {
    const { value } = select;
    select.value = "";
    if (value) pick(value);
  };
  return select.onfocus();
}

export const checkbox = (label, checked, onchange) =>
  h("label.studio-check", h("input", { type: "checkbox", checked, onchange: (event) => onchange(event.target.checked) }), label);
