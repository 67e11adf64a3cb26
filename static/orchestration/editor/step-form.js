// The form for one step.

import { h } from "../../core/dom.js";
import { button, Controls, checkbox, folded, labelled, nameInput, options } from "../../studio/forms/controls.js";
import { argumentFields, inferredChoices } from "./arguments.js";
import { remove } from "./canvas.js";
import { insertMenu, listPaths, valuePaths } from "./references.js";
import { addStep, freeName, isName, renameStep, stepsBefore } from "./steps.js";

export function refusalOf(name, taken) {
  if (!isName(name)) return gettext("Use only letters, digits, - and _.");
  return taken.includes(name) ? gettext("That name is taken.") : "";
}

export const checkList = (legend, boxes, hint) =>
  boxes.length > 0 && h("fieldset.t-checks", h("legend.t-legend", legend), boxes, hint && h("small.r-muted", hint));

function rename(draft, step, id) {
  draft.checked.needs[id] = draft.checked.needs[step.id];
  draft.samples.steps[id] = draft.samples.steps[step.id];
  draft.selectedId = id;
  renameStep(draft.workflow, step, id);
}

function idField(draft, step) {
  const ids = () => draft.workflow.steps.map(({ id }) => id);
  const box = nameInput(
    step.id,
    (id) => refusalOf(id, ids()),
    (id) => draft.change(() => rename(draft, step, id)),
  );
  return labelled(gettext("Step name"), box, { path: "id" });
}

function toolField(draft, step) {
  const names = draft.setup.tools.map(({ name }) => [name, name]);
  const select = options(h("select"), [["", gettext("Choose a tool")], ...names], step.tool);
  select.onchange = () => {
    draft.change((workflow) => {
      const wasNamedForUs = /^step\d+$/.test(step.id) || step.id === step.tool;
      step.tool = select.value;
      const takes = (name) => name in (draft.toolOf(step)?.properties ?? {});
      step.args = Object.fromEntries(Object.entries(step.args ?? {}).filter(([name]) => takes(name)));
      step.infer = step.infer?.filter(takes);
      const others = workflow.steps.filter((other) => other !== step).map(({ id }) => id);
      if (wasNamedForUs && isName(step.tool)) rename(draft, step, freeName(step.tool, others));
    });
    draft.select(step, "tool");
  };
  const tool = draft.toolOf(step);
  const beside = tool?.idempotent === false && h("span.r-badge.warning", gettext("changes things"));
  return labelled(gettext("Tool"), select, { path: "tool", hint: tool?.description, beside });
}

function expressionField(controls, key, label, hint, paths) {
  const field = controls.text(key, label, { tag: "textarea", class: "studio-code", spellcheck: "false", hint });
  field.querySelector(".studio-label").append(insertMenu(label, field.querySelector("textarea"), paths));
  return field;
}

function afterChoices(draft, step, controls) {
  const toggle = (id, on) =>
    controls.set("after", [...(step.after ?? []).filter((each) => each !== id), ...(on ? [id] : [])]);
  const before = stepsBefore(draft.workflow, draft.checked.needs, step).map(({ id }) => id);
  const ids = [...new Set([...before, ...(step.after ?? [])])];
  return ids.map((id) => checkbox(id, step.after?.includes(id), (on) => toggle(id, on)));
}

export function stepForm(draft, step) {
  const controls = new Controls(draft, step);
  const copy = () =>
    draft.select(
      draft.change((workflow) => addStep(workflow, { ...structuredClone(step), file: undefined })),
      "id",
    );
  const inferHint = draft.setup.hasModel
    ? gettext("From the outputs of the steps that it waits for.")
    : gettext("This needs a model.");
  return [
    idField(draft, step),
    toolField(draft, step),
    expressionField(
      controls,
      "for_each",
      gettext("Repeat for each of"),
      gettext("A list. Leave empty to call the tool once."),
      () => listPaths(draft, step),
    ),
    step.tool && argumentFields(draft, step),
    expressionField(controls, "if", gettext("Only if"), gettext("When this is false, the step is passed over."), () =>
      valuePaths(draft, step),
    ),
    folded(
      gettext("More"),
      step.infer?.length || step.file || step.concurrency,
      controls.text("description", gettext("What it does")),
      controls.text("file", gettext("Save its output as"), {
        placeholder: "report.csv",
        hint: gettext("A file to download: csv, xlsx, json, txt or md."),
      }),
      controls.text("concurrency", gettext("Items at a time"), {
        type: "number",
        min: 1,
        max: 100,
        placeholder: "8",
        read: (text) => text && Number(text),
      }),
      h(
        "div",
        { "data-path": "after" },
        checkList(
          gettext("Also wait for"),
          afterChoices(draft, step, controls),
          gettext("It always waits for the steps that it refers to."),
        ),
        h(".studio-found"),
      ),
      checkList(gettext("Let the model work out"), inferredChoices(draft, step), inferHint),
    ),
    draft.setup.author &&
      h(
        ".r-row",
        button("content_copy", gettext("Duplicate"), copy),
        button("delete", gettext("Delete step"), () => remove(draft, step), "danger"),
      ),
  ];
}
