// The forms that start a task or a workflow.

import { api } from "../core/api.js";
import { data, fill, format, guarded, h } from "../core/dom.js";

const workflows = data("workflows");
const free = document.getElementById("free");
const saved = document.getElementById("saved");

async function start(form, body) {
  const settings = form.elements.approve.checked ? { approve_plan: true } : {};
  const run = await api.post("tasks", { ...body, settings });
  location.assign(`/tasks/${run.id}/`);
}

free.onsubmit = guarded(() => {
  const { description, tools, tokens } = free.elements;
  const names = [...tools.selectedOptions].map((option) => option.value);
  const budget = { tokens: tokens.value ? Number(tokens.value) : null };
  return start(free, { description: description.value, tools: names.length ? names : null, budget });
});

/** A field for one input, and a function that gives its value, or undefined if it is empty. */
function field(name, schema) {
  const plain = schema.type === "string";
  const shown = (value) => (value == null ? "" : plain ? value : JSON.stringify(value));
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : null);
  const type = ["number", "integer"].includes(schema.type) ? "number" : "text";
  const box = choices
    ? h("select", choices.map((choice) => h("option", { selected: choice === schema.default }, shown(choice))))
    : h("input", { type, step: "any", required: !("default" in schema), value: shown(schema.default), placeholder: shown(schema.examples?.[0]) });
  function value() {
    if (box.value === "") return undefined;
    try {
      return plain ? box.value : JSON.parse(box.value);
    } catch {
      if (!schema.type) return box.value;
      throw new Error(format(gettext("Write %(name)s as JSON."), { name }));
    }
  }
  return { name, value, element: h("label.r-field", name, box, schema.description && h("small", schema.description)) };
}

if (workflows.length) {
  const picker = saved.elements.workflow;
  let fields;
  picker.onchange = () => {
    const workflow = workflows[picker.selectedIndex];
    fields = Object.entries(workflow.inputs).map(([name, schema]) => field(name, schema));
    fill(document.getElementById("about"), workflow.description);
    fill(document.getElementById("inputs"), fields.map(({ element }) => element));
  };
  picker.selectedIndex = Math.max(0, workflows.findIndex(({ slug }) => `#${encodeURIComponent(slug)}` === location.hash));
  picker.onchange();
  saved.onsubmit = guarded(() =>
    start(saved, { workflow: picker.value, inputs: Object.fromEntries(fields.map(({ name, value }) => [name, value()])) }));
}
