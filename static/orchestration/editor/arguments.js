// A step's arguments, as a form made from its tool's schema.

import { fill, h } from "../../core/dom.js";
import { button, checkbox, iconButton, labelled, withList } from "../../studio/forms/controls.js";
import { insertMenu, valuePaths } from "./references.js";
import { freeName, isTemplate, renameKey } from "./steps.js";

/** An optional argument's schema is often "this, or null". */
const bare = (schema) => ({ ...schema, ...schema.anyOf?.find(({ type }) => type !== "null") });
const isMap = (value) => value?.constructor === Object;
const isListOfTexts = (schema) => schema.type === "array" && schema.items?.type === "string";

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function shown(value, schema) {
  if (isListOfTexts(schema) && Array.isArray(value)) return value.join("\n");
  const wouldChangeType = schema.type !== "string" && parsed(value) !== value;
  return typeof value === "string" && !wouldChangeType ? value : (JSON.stringify(value) ?? "");
}

/** Text stays text where text is wanted; elsewhere 3 is a number and true is true. */
function read(text, schema) {
  if (text === "") return undefined;
  if (schema.type === "string") return text;
  if (!isListOfTexts(schema) || (isTemplate(text) && !text.includes("\n"))) return parsed(text);
  return text.split("\n").filter((line) => line.trim());
}

/** `slot` has `get()` and `set(value, source)`, so that one form serves a map inside a map too. */
function valueField(form, name, schema, slot, { path, required, extra }) {
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : null);
  const usual = schema.default == null || schema.default === "" ? gettext("Optional") : shown(schema.default, schema);
  const box = h(choices ? "input" : "textarea", {
    value: shown(slot.get(), schema),
    placeholder: required ? gettext("Required") : usual,
    spellcheck: "false",
    autocomplete: "off",
    class: ["code", "query", "expression"].includes(name) ? "studio-code" : null,
  });
  box.oninput = () => slot.set(read(box.value, schema), box);
  const menu = insertMenu(
    name,
    box,
    () => valuePaths(form.draft, form.step),
    (each) => `{{ ${each} }}`,
  );
  const hint = [schema.description, isListOfTexts(schema) && gettext("One on each line.")].filter(Boolean).join(" ");
  const control = choices ? withList(box, choices.map(String)) : box;
  return labelled(name, control, { path, hint, beside: [menu, extra] });
}

function slotIn(parent, name) {
  return {
    get: () => parent.get()?.[name],
    set(value, source) {
      const map = { ...parent.get(), [name]: value };
      if (value === undefined) delete map[name];
      parent.set(Object.keys(map).length ? map : undefined, source);
    },
  };
}

/** A value whose name the author chooses, such as one of `run_python`'s variables. */
function namedValue(form, parent, name, path, redraw) {
  const nameBox = h("input.r-input", { value: name, "aria-label": gettext("Name"), spellcheck: "false" });
  const slot = { get: () => parent.get()[name], set: (value, source) => slotIn(parent, name).set(value ?? "", source) };
  const drop = () => {
    slotIn(parent, name).set(undefined);
    redraw();
  };
  const field = valueField(form, name, {}, slot, { path, extra: iconButton("close", gettext("Remove"), drop) });
  const label = field.querySelector("label");
  label.classList.add("r-hidden");
  label.after(nameBox);
  nameBox.onchange = () => {
    const others = Object.keys(parent.get()).filter((key) => key !== name);
    const wanted = freeName(nameBox.value.trim() || name, others);
    parent.set(renameKey(parent.get(), name, wanted));
    name = wanted;
    nameBox.value = wanted;
    label.textContent = wanted;
  };
  return field;
}

function fieldsOf(form, schema, slot, path, { mayInfer = false } = {}) {
  const element = h(".r-stack");
  const properties = schema.properties ?? {};
  const takesAnyName = !Object.keys(properties).length && schema.additionalProperties !== false;

  function known([name, written]) {
    const own = bare(written);
    const inner = slotIn(slot, name);
    const required = schema.required?.includes(name);
    const here = `${path}.${name}`;
    if (form.step.infer?.includes(name) && mayInfer) {
      return labelled(name, h("p.r-muted", gettext("The model works this out.")), { path: here });
    }
    if (own.type === "object" && own.title !== "File" && (inner.get() === undefined || isMap(inner.get()))) {
      const group = h("fieldset.studio-box.r-stack", { "data-path": here }, h("legend.t-legend", name));
      group.append(fieldsOf(form, own, inner, here), h(".studio-found"));
      return group;
    }
    return valueField(form, name, own, inner, { path: here, required });
  }

  function add() {
    slotIn(slot, freeName("value", Object.keys(slot.get() ?? {}))).set("");
    draw();
    [...element.querySelectorAll("input.r-input")].at(-1).select();
  }

  function draw() {
    const others = Object.keys(slot.get() ?? {}).filter((name) => !(name in properties));
    fill(
      element,
      Object.entries(properties).map(known),
      others.map((name) => namedValue(form, slot, name, `${path}.${name}`, draw)),
      takesAnyName && h("div", button("add", gettext("Add a value"), add)),
    );
  }

  draw();
  return element;
}

export function argumentFields(draft, step) {
  const slot = {
    get: () => step.args,
    set: (value, source) =>
      draft.change(() => {
        if (value) step.args = value;
        else delete step.args;
      }, source),
  };
  const fields = fieldsOf({ draft, step }, draft.toolOf(step) ?? {}, slot, "args", { mayInfer: true });
  return h(".r-stack", { "data-path": "args" }, fields, h(".studio-found"));
}

export function inferredChoices(draft, step) {
  function set(name, isInferred) {
    draft.change(() => {
      step.infer = [...(step.infer ?? []).filter((each) => each !== name), ...(isInferred ? [name] : [])];
      if (isInferred) delete step.args?.[name];
    });
    draft.select(step);
  }
  const names = Object.keys(draft.toolOf(step)?.properties ?? {});
  return names.map((name) => checkbox(name, step.infer?.includes(name), (on) => set(name, on)));
}
