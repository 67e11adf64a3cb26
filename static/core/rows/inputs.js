// Editors of single values. An editor is `(value, change) => element`; `change(undefined)` leaves the value out.

import { fill, h } from "../dom.js";

let lastId = 0;

/** The control under its caption or, with `bare`, with the label inside it. */
function captioned(control, { label, bare, hint }, ...more) {
  control.id = `rows-${++lastId}`;
  if (bare) {
    control.setAttribute("aria-label", label);
    control.placeholder ||= label;
  }
  const caption = !bare && h("label", { for: control.id }, label);
  return h(".r-field", caption, control, more, hint && h("small", hint));
}

/** `suggest` is asked each time, since names may have been added elsewhere in the form. */
function suggestions(input, suggest) {
  const list = h("datalist", { id: `rows-${++lastId}` });
  input.setAttribute("list", list.id);
  input.onfocus = () => {
    const values = suggest().map((value) => h("option", { value }));
    fill(list, values);
  };
  return list;
}

/** Buttons that type a name at the cursor. They show while the input has the focus. */
function inserts(input, names) {
  const shelf = h(".rows-inserts", { onmousedown: (event) => event.preventDefault() });
  const insert = (name) => () => {
    input.setRangeText(name, input.selectionStart, input.selectionEnd, "end");
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  input.onfocus = () => {
    const buttons = names().map((name) => h("button", { type: "button", tabindex: -1, onclick: insert(name) }, name));
    fill(shelf, buttons);
  };
  return shelf;
}

/** Options: `label`, `bare`, `hint`, `placeholder`, `code`, `long`, `suggest`, `insert`, `show` and `read`. */
export const text = (options) => (value, change) => {
  const { placeholder, code, suggest, insert, show = String, read = (typed) => typed || undefined } = options;
  const shown = value == null ? "" : show(value);
  const input = h(options.long || shown.includes("\n") ? "textarea" : "input", {
    value: shown,
    placeholder,
    class: code ? "rows-code" : null,
    spellcheck: code ? "false" : null,
    autocomplete: "off",
    oninput: () => change(read(input.value)),
  });
  return captioned(input, options, suggest && suggestions(input, suggest), insert && inserts(input, insert));
};

/** A number with more digits than JavaScript holds is kept as it was written, where the browser can. */
export function exactNumber(written) {
  const number = Number(written);
  return Math.abs(number) > Number.MAX_SAFE_INTEGER && JSON.rawJSON ? JSON.rawJSON(written) : number;
}

/** What is not a number stays text, for the server to say what is wrong with it. */
export function readNumber(typed) {
  const written = typed.trim();
  return /^-?(0|[1-9]\d*)(\.\d+)?$/.test(written) ? exactNumber(written) : written || undefined;
}

export const showValue = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export const number = (options) => text({ ...options, show: showValue, read: readNumber });

/** A list, one item on each line. */
export function lines({ item = (line) => line, ...options }) {
  const show = (values) => [values].flat().map(showValue).join("\n");
  const read = (typed) => {
    const kept = typed.split("\n").filter((line) => line.trim());
    return kept.length ? kept.map((line) => item(line.trim())) : undefined;
  };
  return text({ ...options, long: true, show, read });
}

/** `choices` are `[value, title]`. A value that is not among them is added, so that it is not lost. */
export const choice = (choices, options) => (value, change) => {
  const isKnown = choices.some(([each]) => each === value);
  const all = isKnown ? choices : [...choices, [value, value === undefined ? "" : showValue(value)]];
  const titles = all.map(([each, title]) => h("option", { selected: each === value }, title));
  const select = h("select", { onchange: () => change(all[select.selectedIndex][0]) }, titles);
  return captioned(select, options);
};

export const flag = (label) => (value, change) => {
  const box = h("input", { type: "checkbox", checked: Boolean(value) });
  box.onchange = () => change(box.checked || undefined);
  return h("label.rows-flag", box, label);
};
