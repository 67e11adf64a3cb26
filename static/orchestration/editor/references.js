// What a step may refer to, with the keys that the latest run showed.

import { h } from "../../core/dom.js";
import { options } from "../../studio/forms/controls.js";
import { pathTo, stepsBefore } from "./steps.js";

const MAX_DEPTH = 2;
const MAX_KEYS = 30;

function withKeys(path, value, depth = 0) {
  const found = [{ path, value }];
  if (value?.constructor !== Object || depth === MAX_DEPTH) return found;
  const keys = Object.keys(value).slice(0, MAX_KEYS);
  return [...found, ...keys.flatMap((key) => withKeys(pathTo(path, key), value[key], depth + 1))];
}

function inputReferences({ workflow, samples }) {
  return Object.entries(workflow.inputs ?? {}).flatMap(([name, schema]) => {
    const path = pathTo("inputs", name);
    const sample = samples.inputs[name];
    if (schema.type !== "file")
      return withKeys(path, sample ?? schema.default ?? (schema.type === "array" ? [] : undefined));
    const content =
      sample?.data === undefined
        ? [{ path: `${path}.rows`, value: sample?.rows ?? [] }]
        : withKeys(`${path}.data`, sample.data);
    return [{ path, value: "" }, { path: `${path}.name`, value: "" }, ...content];
  });
}

/** Each is `{path, value}`, where `value` is undefined if no run has shown it. */
function references(draft, step) {
  const outputs = stepsBefore(draft.workflow, draft.checked.needs, step).flatMap(({ id, for_each: list }) =>
    withKeys(pathTo("steps", id), draft.samples.steps[id] ?? (list ? [] : undefined)),
  );
  return [...inputReferences(draft), ...outputs];
}

export function listPaths(draft, step) {
  return references(draft, step)
    .filter(({ value }) => value === undefined || Array.isArray(value))
    .map(({ path }) => path);
}

export function valuePaths(draft, step) {
  const found = references(draft, step);
  const first = found.find(({ path }) => path === step.for_each?.trim())?.value?.[0];
  const item = step.for_each ? withKeys("item", first) : [];
  return [...item, ...found].map(({ path }) => path).concat("now");
}

/** A menu that puts a reference into a text box, at its cursor. */
export function insertMenu(label, box, paths, spell = (path) => path) {
  const title = gettext("Insert");
  const select = h("select.studio-menu", { "aria-label": `${title}: ${label}` });
  const refresh = () => options(select, [["", title], ...paths().map((path) => [path, path])]);
  select.onfocus = refresh;
  select.onchange = () => {
    const path = select.value;
    select.value = "";
    if (!path) return;
    box.setRangeText(spell(path), box.selectionStart, box.selectionEnd, "end");
    box.dispatchEvent(new Event("input"));
    box.focus();
  };
  return refresh();
}
