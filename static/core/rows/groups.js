// Editors made of editors: records, lists and maps. Each part has its `data-key`, by which a problem finds it.

import { fill, h, icon } from "../dom.js";
import { text } from "./inputs.js";

export const isRecord = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON?.(value);

/** A copy with the key set, or left out if the value is undefined. */
export function withKey(object, key, value) {
  const changed = { ...object, [key]: value };
  if (value === undefined) delete changed[key];
  return changed;
}

export function keyed(key, element) {
  return h(".rows-part", { "data-key": String(key) }, element);
}

/** `layout` arranges the parts, given by key. Keys that have no editor are kept as they are. */
export const record =
  (editors, layout = Object.values) =>
  (value, change) => {
    let current = isRecord(value) ? value : {};
    const part = ([key, editor]) => {
      const changePart = (part) => {
        current = withKey(current, key, part);
        change(current);
      };
      return [key, keyed(key, editor(Object.hasOwn(current, key) ? current[key] : undefined, changePart))];
    };
    return h(".rows-stack", layout(Object.fromEntries(Object.entries(editors).map(part))));
  };

export const sideBySide = (...parts) => h(".rows-inline", parts);

export const folded = (title, open, ...parts) =>
  h("details.rows-fold", { open: Boolean(open) }, h("summary", title), h(".rows-stack", parts));

export const titled = (title, editor, hint) => (value, change) =>
  h(".r-field", { role: "group", "aria-label": title }, title, editor(value, change), hint && h("small", hint));

/** Rows that can be added and removed. `draw(row, changed)` gives a row's inputs, and `write` is told of changes. */
function rowsOf(rows, { add, blank, boxed, draw, write }) {
  const elements = h(".rows-stack");
  const adder = h("button.r-button.small", { type: "button", onclick: append }, icon("add"), add);

  function label() {
    for (const [index, row] of rows.entries()) elements.children[index].dataset.key = row.name ?? index;
  }

  function changed() {
    label();
    write();
  }

  function rowElement(row) {
    const remove = () => {
      rows.splice(rows.indexOf(row), 1);
      element.remove();
      changed();
      adder.focus();
    };
    const title = gettext("Remove");
    const properties = { type: "button", title, "aria-label": title, onclick: remove };
    const button = h("button.r-button.small.quiet.rows-remove", properties, icon("close"));
    const element = h(boxed ? ".rows-row.boxed" : ".rows-row", h(".rows-part", draw(row, changed)), button);
    return element;
  }

  function append() {
    rows.push(blank());
    elements
      .appendChild(rowElement(rows.at(-1)))
      .querySelector("input, select, textarea")
      ?.focus();
    changed();
  }

  fill(elements, rows.map(rowElement));
  label();
  return h(".rows-stack", elements, h("div", adder));
}

/** Options: `add` (the button's words), `blank` (a new item), and `boxed`. */
export const list = (item, options) => (values, change) => {
  const rows = (Array.isArray(values) ? values : [values ?? []].flat()).map((value) => ({ value }));
  const blank = options.blank ?? "";
  const draw = (row, changed) =>
    item(row.value, (value) => {
      row.value = value === undefined ? blank : value;
      changed();
    });
  const write = () => change(rows.length ? rows.map((row) => row.value) : undefined);
  return rowsOf(rows, { ...options, blank: () => ({ value: blank }), draw, write });
};

/** As `list`, and `name` has the options of the names' input. A row whose name is missing or taken is invalid. */
export const map = (item, options) => (values, change) => {
  const rows = Object.entries(isRecord(values) ? values : {}).map(([name, value]) => ({ name, value }));
  const blank = options.blank ?? "";

  function draw(row, changed) {
    const rename = (name = "") => {
      row.name = name.trim();
      changed();
    };
    const name = text({ label: gettext("Name"), bare: !options.boxed, code: true, ...options.name })(row.name, rename);
    const value = item(row.value, (value) => {
      row.value = value === undefined ? blank : value;
      changed();
    });
    row.input = name.querySelector("input, textarea");
    return h(options.boxed ? ".rows-stack.rows-named" : ".rows-inline.rows-pair", name, value);
  }

  function complaint(row) {
    if (!row.name) return row.value === blank ? "" : gettext("Give it a name, or remove it.");
    return rows.find(({ name }) => name === row.name) === row ? "" : gettext("Another has this name.");
  }

  function write() {
    for (const row of rows) row.input.setCustomValidity(complaint(row));
    const named = rows.filter((row) => row.name && !complaint(row));
    change(named.length ? Object.fromEntries(named.map((row) => [row.name, row.value])) : undefined);
  }

  return rowsOf(rows, { ...options, blank: () => ({ name: "", value: blank }), draw, write });
};

/** The part of an editor's element that a path leads to, or the nearest that holds it. */
export function partAt(root, path) {
  let place = root;
  for (const key of path) {
    const isOwn = (part) => part.dataset.key === String(key) && part.parentElement.closest("[data-key]") === place;
    const next = [...place.querySelectorAll("[data-key]")].find(isOwn);
    if (!next) break;
    place = next;
  }
  return place;
}
