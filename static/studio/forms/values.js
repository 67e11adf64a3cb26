// Named values: a tool's arguments, a sub-journey's, and what a state sets.

import { fill, h } from "../../core/dom.js";
import { fieldNamed } from "../journey.js";
import { button, checkbox, iconButton, labelled, readable, withList } from "./controls.js";
import { itemNames } from "./lists.js";

const show = (value) => (typeof value === "string" ? value : value === undefined ? "" : JSON.stringify(value));

/** Text stays text where text is wanted; elsewhere 3 is a number and true is true. */
function read(text, type) {
  try {
    return type === "string" ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

const templates = (store, state) => () => [...itemNames(store, state.for_each), ...readable(store)].map((name) => `{{ ${name} }}`);

export function pairs(store, state, key, label) {
  const rows = Object.entries(state[key] ?? {}).map(([name, value]) => ({ name, value }));
  const list = h(".r-stack");
  const write = (source) =>
    store.change(() => {
      state[key] = Object.fromEntries(rows.filter((row) => row.name).map((row) => [row.name, row.value]));
      if (!rows.length) delete state[key];
    }, source);
  const rowOf = (row) => {
    const name = h("input", { value: row.name, "aria-label": gettext("Name"), placeholder: gettext("Name"), oninput: () => ((row.name = name.value.trim()), write(name)) });
    const value = h("input", { value: show(row.value), "aria-label": gettext("Value"), placeholder: gettext("Value"), oninput: () => ((row.value = read(value.value)), write(value)) });
    const drop = () => (rows.splice(rows.indexOf(row), 1), write(), draw());
    return h(".studio-inline", withList(name, store.journey.fields.map((field) => field.name)), withList(value, templates(store, state)), iconButton("close", gettext("Remove"), drop));
  };
  const add = () => (rows.push({ name: "", value: "" }), draw(), list.lastChild.querySelector("input").focus());
  const draw = () => fill(list, rows.map(rowOf));
  return labelled(label, h(".r-stack", draw(), h("div", button("add", gettext("Add a value"), add))), { path: key });
}

const parametersOf = (tool) => Object.entries(tool?.parameters?.properties ?? {});

/** Each argument that has a field of its name starts out taking that field. */
export const matchedArguments = (store, tool) =>
  Object.fromEntries(parametersOf(tool).filter(([name]) => fieldNamed(store.journey, name)).map(([name]) => [name, `{{ ${name} }}`]));

/** A state that repeats must pass its item on: the first argument that no field matches starts out taking it. */
export function argumentsWithItem(store, state, tool) {
  const args = state.args ?? matchedArguments(store, tool);
  const [free] = parametersOf(tool).find(([name]) => !(name in args) || args[name] === `{{ ${state.for_each} }}`) ?? [];
  return free && !/\bitem\b/.test(JSON.stringify(Object.values(args))) ? { ...args, [free]: "{{ item }}" } : state.args;
}

export function toolArguments(store, state) {
  const tool = store.palette.tools.find(({ name }) => name === state.tool);
  if (!parametersOf(tool).length) return state.tool && pairs(store, state, "args", gettext("Arguments"));
  const inputs = h(".r-stack");
  const argument = ([name, schema]) => {
    const input = h("input", { value: show(state.args[name]), autocomplete: "off", placeholder: tool.parameters.required?.includes(name) ? gettext("Required") : gettext("Optional") });
    input.oninput = () => store.change(() => (input.value ? (state.args[name] = read(input.value, schema.type)) : delete state.args[name]), input);
    return labelled(name, withList(input, templates(store, state)), { hint: schema.description });
  };
  const draw = () => {
    const extra = Object.keys(state.args ?? {}).map((name) => [name, {}]);
    return fill(inputs, state.args && [...new Map([...parametersOf(tool), ...extra, ...parametersOf(tool)])].map(argument));
  };
  const automatic = (on) => (store.change(() => (on ? delete state.args : (state.args = matchedArguments(store, tool)))), draw());
  return h(".studio-box.r-stack", { "data-path": "args" },
    checkbox(gettext("Take the arguments from fields of the same names, and ask for any that are missing"), !state.args, automatic),
    draw(), h(".studio-found"));
}
