// Editing a plan before it runs, and saving one that worked.

import { api } from "../core/api.js";
import { fill, format, h, icon } from "../core/dom.js";

export function open(title, content, label, submit, classes = "") {
  const problems = h(".r-stack", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await submit();
      dialog.close();
    } catch (error) {
      const lines = Array.isArray(error.details) ? error.details.map(({ path, message }) => `${path}: ${message}`) : [error.message];
      fill(problems, lines.map((line) => h("p.r-notice.error", line)));
    }
  }
  const cancel = h("button.r-button", { type: "button", onclick: () => dialog.close() }, gettext("Close"));
  const dialog = h("dialog", { class: `r-card r-dialog ${classes}`, "aria-label": title, onclose: () => dialog.remove() },
    h("form.r-form", { onsubmit }, h("h2.r-heading", title), content, problems, h(".r-row", h("button.r-button.primary", label), cancel)));
  document.body.appendChild(dialog).showModal();
}

const field = (label, box) => h("label.r-field", label, box);

function stepEditor(step, tools, remove) {
  const id = h("input", { value: step.id, required: true });
  const description = h("input", { value: step.description ?? "" });
  const after = h("input", { value: (step.after ?? []).join(", ") });
  const list = h("input", { value: step.for_each ?? "" });
  const condition = h("input", { value: step.if ?? "" });
  const args = h("textarea.r-code", { rows: 2, spellcheck: "false", value: JSON.stringify(step.args ?? {}) });
  const blank = () => (args.value = JSON.stringify(Object.fromEntries(tools[tool.value].map((name) => [name, ""]))));
  const tool = h("select", { onchange: blank }, Object.keys(tools).map((name) => h("option", { selected: name === step.tool }, name)));
  function value() {
    let given;
    try {
      given = JSON.parse(args.value.trim() || "{}");
    } catch {
      throw new Error(format(gettext("The arguments of %(step)s are not JSON."), { step: id.value }));
    }
    const infer = tool.value === step.tool ? (step.infer ?? []).filter((name) => given?.[name] === undefined) : [];
    return { id: id.value.trim(), description: description.value, tool: tool.value, args: given, infer, after: after.value.split(/[\s,]+/).filter(Boolean),
      for_each: list.value, if: condition.value, concurrency: step.concurrency, file: step.file };
  }
  const element = h("fieldset.r-stack.t-attempt",
    h(".t-fields", field(gettext("Id"), id), field(gettext("Tool"), tool), field(gettext("After"), after), field(gettext("Description"), description),
      field(gettext("Repeat for each of"), list), field(gettext("Only if"), condition)),
    h(".r-row.bottom", h(".r-grow", field(gettext("Arguments"), args)),
      h("button.r-button.danger", { type: "button", onclick: remove, "aria-label": gettext("Remove this step") }, icon("delete"))));
  return { element, value };
}

export function editPlan({ id, tools }, plan) {
  const editors = new Set();
  const rows = h(".r-stack");
  function add(step) {
    const editor = stepEditor(step, tools, () => editors.delete(editor) && editor.element.remove());
    editors.add(editor);
    rows.append(editor.element);
  }
  [...plan.steps.values()].filter(({ kept }) => !kept).forEach(add);
  let added = plan.steps.size;
  const more = h("button.r-button.small", { type: "button", onclick: () => add({ id: `step${++added}` }) }, icon("add"), gettext("Add a step"));
  const save = () => api.put(`tasks/${id}/plans/${plan.version}`, { steps: [...editors].map(({ value }) => value()) });
  open(format(gettext("Edit plan %(version)s"), plan), [rows, h("div", more)], gettext("Save the plan"), save, "t-editor");
}
