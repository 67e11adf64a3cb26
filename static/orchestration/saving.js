// Saving a plan that worked as a workflow, with a say in how each argument is kept.

import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { open } from "./dialogs.js";

const KINDS = {
  fixed: gettext("Fixed"),
  reference: gettext("A reference"),
  infer: gettext("Worked out by the model each time"),
  input: gettext("Asked for each time"),
};

const shown = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

function choicesFor({ place, kind, changed, planned }, obstacle) {
  const isValue = kind === "fixed" || (changed && !/\{[{%]/.test(JSON.stringify(planned)));
  if (place.endsWith(".for_each")) return changed ? [kind, "fixed"] : [kind];
  const others = [changed || obstacle ? "fixed" : kind, isValue && "input", planned != null && "infer"];
  return [...new Set([kind, ...others])].filter(Boolean);
}

function argumentRow(argument, obstacle) {
  const choices = choicesFor(argument, obstacle);
  const select = h(
    "select.r-input",
    { "aria-label": argument.place, required: true, disabled: choices.length < 2 && !obstacle },
    obstacle && h("option", { value: "" }, gettext("Choose…")),
    choices.map((choice) => h("option", { value: choice }, KINDS[choice])),
  );
  const value = h("span.t-mono");
  select.onchange = () => {
    value.textContent = shown(select.value === "reference" ? argument.saved : argument.planned);
    value.classList.toggle("r-muted", ["infer", "input"].includes(select.value));
  };
  select.onchange();
  const note = obstacle ?? (argument.changed && gettext("The model took this from an input or an earlier result."));
  const element = h(
    ".t-argument",
    h("div", h("b", argument.place), " ", value, note && h("p", { class: obstacle ? "t-warning" : "r-muted" }, note)),
    select,
  );
  return { ...argument, select, element, obstacle };
}

export async function saveWorkflow({ id }, story) {
  const preview = await api.get(`tasks/${id}/workflow`);
  const rows = preview.arguments.map((argument) => argumentRow(argument, preview.obstacles[argument.place]));
  const slug = h("input", { required: true, maxlength: 100, placeholder: "order-status" });
  const description = h("textarea", { rows: 2, value: story.goal });

  function inputs() {
    const asked = rows.filter(({ select }) => select.value === "input").map(({ place }) => place);
    const nameOf = (place) => place.slice(place.indexOf(".") + 1);
    const clashes = (name) => name in story.inputs || asked.filter((place) => nameOf(place) === name).length > 1;
    return Object.fromEntries(
      asked.map((place) => [clashes(nameOf(place)) ? place.replace(".", "_") : nameOf(place), place]),
    );
  }

  async function save() {
    const turnedTo = (kind) =>
      rows.filter((row) => row.select.value === kind && (row.kind !== kind || row.obstacle)).map(({ place }) => place);
    const name = slug.value.trim();
    const choices = { inputs: inputs(), fixed: turnedTo("fixed"), infer: turnedTo("infer") };
    await api.post(`tasks/${id}/workflow`, { slug: name, description: description.value, ...choices });
    location.assign(`/tasks/#${encodeURIComponent(name)}`);
  }

  const content = [
    h("label.r-field", gettext("Slug"), slug),
    h("label.r-field", gettext("Description"), description),
    rows.length > 0 &&
      h(
        "fieldset.r-stack",
        h("legend.t-label", gettext("How each argument is saved")),
        rows.map(({ element }) => element),
      ),
  ];
  open(gettext("Save as workflow"), content, gettext("Save"), save, "t-editor");
}
