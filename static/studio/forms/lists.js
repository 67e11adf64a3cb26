// Lists in a journey: a field's options, and a state that runs once for each item.

import { h } from "../../core/dom.js";
import { isIdentifier } from "../journey.js";
import { folded } from "./controls.js";

const isRecord = (value) => value?.constructor === Object;

/** What the journey's tools returned in a test, by the expression that reads it. Those not yet seen are undefined. */
function samples(store) {
  const found = new Map();
  const add = (expression, value, depth) => {
    found.set(expression, value);
    for (const [key, part] of isRecord(value) && depth < 3 ? Object.entries(value) : []) {
      if (isIdentifier(key)) add(`${expression}.${key}`, part, depth + 1);
    }
  };
  for (const state of store.journey.states.filter(({ tool, name }) => tool && isIdentifier(name))) {
    const result = store.results.get(state.tool);
    add(`results.${state.name}`, state.for_each ? [result] : result, 0);
  }
  return found;
}

function likelyLists(store) {
  const results = [...samples(store)].filter(([, value]) => value === undefined || Array.isArray(value));
  const fields = store.journey.fields.filter((field) => field.many);
  return [...fields.map((field) => field.name), ...results.map(([expression]) => expression)];
}

/** `item`, and its parts if a test has shown what the list holds. */
export function itemNames(store, list) {
  if (!list) return [];
  const first = samples(store).get(list.trim())?.[0];
  const keys = isRecord(first) ? Object.keys(first).filter(isIdentifier) : [];
  return ["item", ...keys.map((key) => `item.${key}`)];
}

const CODE = { class: "studio-code", spellcheck: "false" };

export function optionsForm(store, field, form) {
  const names = () => itemNames(store, field.options);
  return folded(
    gettext("Choose from a tool's result"),
    field.options || field.value || field.label,
    form.text("options", gettext("List to choose from"), {
      ...CODE,
      suggest: () => likelyLists(store),
      placeholder: "results.find_orders",
      hint: gettext("Each item becomes a button. Once the tool has answered under Try, its lists are suggested here."),
    }),
    form.text("value", gettext("Value to keep"), {
      ...CODE,
      suggest: names,
      placeholder: "item.id",
      hint: gettext("Leave it empty to keep the whole item."),
    }),
    form.words("label", gettext("Label of each"), { names, placeholder: "{{ item.name }}" }),
  );
}

/** `chosen` is called once the author has finished typing a list. */
export function forEachForm(store, form, chosen) {
  const field = form.text("for_each", gettext("Repeat for each item of"), {
    ...CODE,
    suggest: () => likelyLists(store),
    placeholder: gettext("Run it once"),
    hint: gettext("A list. In the arguments, {{ item }} stands for each. The result is the list of results."),
  });
  return h("div", { onchange: chosen }, field);
}
