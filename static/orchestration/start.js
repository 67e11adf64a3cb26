// The forms that start a task or a workflow.

import { api } from "../core/api.js";
import { data, fill, guarded, leaveFor } from "../core/dom.js";
import { inputFields, readFile } from "./inputs.js";

const workflows = data("workflows");
const free = document.getElementById("free");
const saved = document.getElementById("saved");

async function start(form, body) {
  const settings = form.elements.approve.checked ? { approve_plan: true } : {};
  const run = await api.post("tasks", { ...body, settings });
  await leaveFor(`/tasks/${run.id}/`);
}

free.onsubmit = guarded(async () => {
  const { description, tools, tokens } = free.elements;
  const files = await Promise.all([...free.elements.files.files].map(readFile));
  const names = [...tools.selectedOptions].map((option) => option.value);
  const budget = { tokens: tokens.value ? Number(tokens.value) : null };
  return start(free, { description: description.value, tools: names.length ? names : null, budget, files });
});

if (workflows.length) {
  const picker = saved.elements.workflow;
  let fields;
  picker.onchange = () => {
    const workflow = workflows[picker.selectedIndex];
    fields = inputFields(workflow.inputs);
    fill(document.getElementById("about"), workflow.description);
    fill(document.getElementById("inputs"), fields.elements);
  };
  picker.selectedIndex = Math.max(0, workflows.findIndex(({ slug }) => `#${encodeURIComponent(slug)}` === location.hash));
  picker.onchange();
  saved.onsubmit = guarded(async () => start(saved, { workflow: picker.value, inputs: await fields.values() }));
}
