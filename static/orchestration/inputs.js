// The controls for a workflow's inputs, and reading a chosen file.

import { format, h } from "../core/dom.js";

/** A file as the API takes it. The server reads the bytes, since only it can tell their encoding. */
export function readFile(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: file.size ? reader.result.split("base64,")[1] : "" });
    reader.onerror = () => reject(new Error(format(gettext("%(name)s cannot be read."), { name: file.name })));
    reader.readAsDataURL(file);
  });
}

function fileControl(schema, given) {
  const box = h("input", { type: "file", required: !("default" in schema) && !given });
  box.hasChangeListener = true; // or the admin theme gives it a listener that fails outside its own markup
  const note = given && h("small", format(gettext("Now: %(name)s"), given));
  return { box, note, value: () => (box.files.length ? readFile(box.files[0]) : given) };
}

function valueControl(name, schema, given) {
  const isText = schema.type === "string";
  const shown = (value) => (isText ? (value ?? "") : (JSON.stringify(value ?? undefined) ?? ""));
  const first = given ?? schema.default;
  const required = !("default" in schema);
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : null);
  let box;
  if (choices) {
    const options = choices.map((choice) => h("option", { selected: choice === first }, shown(choice)));
    box = h("select", { required }, first == null && h("option"), options);
  } else {
    const type = ["number", "integer"].includes(schema.type) ? "number" : "text";
    box = h("input", { type, step: "any", required, value: shown(first), placeholder: shown(schema.examples?.[0]) });
  }

  function value() {
    if (box.value === "") return undefined;
    try {
      return isText ? box.value : JSON.parse(box.value);
    } catch {
      if (!schema.type) return box.value;
      throw new Error(format(gettext("Write %(name)s as JSON."), { name }));
    }
  }
  return { box, value };
}

/** Returns the fields' elements, and a function that resolves to what they hold. An empty field is left out. */
export function inputFields(schemas, given = {}) {
  const fields = Object.entries(schemas).map(([name, schema]) => {
    const control = schema.type === "file" ? fileControl(schema, given[name]) : valueControl(name, schema, given[name]);
    const about = schema.description && h("small", schema.description);
    return { name, ...control, element: h("label.r-field", name, control.box, control.note, about) };
  });

  async function values() {
    const pairs = await Promise.all(fields.map(async ({ name, value }) => [name, await value()]));
    return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
  }
  return { elements: fields.map(({ element }) => element), values };
}
