// The form for the workflow itself: its name, inputs and settings.

import { h } from "../../core/dom.js";
import { button, Controls, checkbox, folded, iconButton, labelled, nameInput } from "../../studio/forms/controls.js";
import { checkList, refusalOf } from "./step-form.js";
import { freeName, renameInput } from "./steps.js";

const TYPES = [
  ["string", gettext("Text")],
  ["number", gettext("Number")],
  ["integer", gettext("Whole number")],
  ["boolean", gettext("Yes or no")],
  ["file", gettext("File")],
  ["array", gettext("List")],
  ["object", gettext("Keys and values")],
  ["", gettext("Anything")],
];
const SWITCHES = [
  ["approve_plan", gettext("A person approves each run")],
  ["enable_step_level_reflection", gettext("The model may correct a step that fails")],
  ["enable_auto_reflection", gettext("The model may plan again")],
];

function defaultField(draft, schema, path) {
  const isText = schema.type === "string";
  const box = h("input", { value: isText ? schema.default : JSON.stringify(schema.default ?? undefined) });
  box.oninput = () =>
    draft.change(() => {
      try {
        schema.default = isText ? box.value || null : JSON.parse(box.value || "null");
      } catch {
        schema.default = box.value;
      }
    }, box);
  return labelled(gettext("Default"), box, { path });
}

function inputBox(draft, name) {
  const schema = draft.workflow.inputs[name];
  const path = `inputs.${name}`;
  const controls = new Controls(draft, schema, `${path}.`);
  const rebuild = (focus) => draft.select(null, focus);

  function rename(to) {
    draft.samples.inputs[to] = draft.samples.inputs[name];
    draft.change((workflow) => renameInput(workflow, name, to));
    name = to;
    box.dataset.path = `inputs.${to}`;
  }

  function drop() {
    draft.change((workflow) => {
      delete workflow.inputs[name];
      delete workflow.schedule?.inputs?.[name];
    });
    rebuild();
  }

  function setRequired(isRequired) {
    draft.change(() => {
      if (isRequired) delete schema.default;
      else schema.default = null;
    });
    rebuild();
  }

  function retyped(select) {
    if ("default" in schema) draft.change(() => Object.assign(schema, { default: null }), select);
    rebuild(`inputs.${name}.type`);
  }

  const nameBox = nameInput(name, (to) => refusalOf(to, Object.keys(draft.workflow.inputs)), rename);
  const box = h(
    ".studio-box.r-stack",
    { "data-path": path },
    h(
      ".studio-inline",
      labelled(gettext("Input name"), nameBox),
      // biome-ignore lint/suspicious/noThenProperty: the shared control names its callback so
      controls.select("type", gettext("Type"), TYPES, { then: retyped }),
      iconButton("close", gettext("Remove this input"), drop),
    ),
    controls.text("description", gettext("Hint")),
    checkbox(gettext("Required"), !("default" in schema), setRequired),
    "default" in schema && schema.type !== "file" && defaultField(draft, schema, `${path}.default`),
    h(".studio-found"),
  );
  return box;
}

function addInput(draft) {
  const name = freeName("input", Object.keys(draft.workflow.inputs ?? {}));
  draft.change((workflow) => {
    workflow.inputs = { ...workflow.inputs, [name]: { type: "string" } };
  });
  draft.select(null, `inputs.${name}`);
}

function settingsFields(draft) {
  const { workflow } = draft;

  function set(name, value, source) {
    draft.change(() => {
      workflow.settings = { ...workflow.settings, [name]: value };
    }, source);
  }

  function choice([name, label]) {
    const choices = [
      ["", gettext("As in the task settings")],
      ["true", gettext("Yes")],
      ["false", gettext("No")],
    ];
    const current = String(workflow.settings?.[name] ?? "");
    const select = h(
      "select",
      choices.map(([value, text]) => h("option", { value, selected: value === current }, text)),
    );
    select.onchange = () => set(name, select.value ? select.value === "true" : undefined);
    return labelled(label, select, { path: `settings.${name}` });
  }

  const limit = h("input", { type: "number", min: 1, value: workflow.settings?.task_timeout_secs });
  limit.oninput = () => set("task_timeout_secs", limit.value ? Number(limit.value) : undefined, limit);
  return [
    SWITCHES.map(choice),
    labelled(gettext("Time limit in seconds"), limit, { path: "settings.task_timeout_secs" }),
  ];
}

function spareTools(draft, controls) {
  const spare = () => draft.workflow.tools ?? [];
  const toggle = (name, on) =>
    controls.set("tools", [...spare().filter((each) => each !== name), ...(on ? [name] : [])]);
  const names = [...new Set([...spare(), ...draft.setup.tools.map(({ name }) => name)])];
  const boxes = names.map((name) => checkbox(name, spare().includes(name), (on) => toggle(name, on)));
  const hint = gettext("Other tools that the model may turn to when a step fails.");
  return h("div", { "data-path": "tools" }, checkList(gettext("Spare tools"), boxes, hint), h(".studio-found"));
}

export function workflowForm(draft) {
  const { workflow } = draft;
  const controls = new Controls(draft, workflow);
  const hasSettings = Object.keys(workflow.settings ?? {}).length || workflow.tools?.length;
  return [
    controls.text("slug", gettext("Workflow name"), {
      placeholder: "open-invoices",
      maxlength: 100,
      disabled: !draft.isNew,
    }),
    controls.text("description", gettext("Description"), {
      tag: "textarea",
      hint: gettext("What it does, for models and people."),
    }),
    h("strong", gettext("Inputs")),
    Object.keys(workflow.inputs ?? {}).map((name) => inputBox(draft, name)),
    draft.setup.author &&
      h(
        "div",
        button("add", gettext("Add an input"), () => addInput(draft)),
      ),
    folded(gettext("Settings"), hasSettings, settingsFields(draft), spareTools(draft, controls)),
  ];
}
