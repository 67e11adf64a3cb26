// What the checks found: in a list over the graph, and under the controls that they are about.

import { fill, format, h, icon } from "../../core/dom.js";

/** In an editor, a thing that is not filled in yet is no misspelling. */
function worded({ path, message }) {
  if (path.join() === "slug" && /required|use only/.test(message))
    return gettext("Give the workflow a name, of letters, digits, - and _.");
  if (path.join() === "steps" && message.includes("at least 1")) return gettext("Add a step.");
  return message.startsWith("there is no tool ''") ? gettext("Choose a tool.") : message;
}

/** Each has `step` (unless it is about the workflow), the `place` of its control, and `message`. */
export function findingsOf(draft) {
  return draft.checked.problems.map((problem) => {
    const step = problem.path[0] === "steps" ? draft.workflow.steps[problem.path[1]] : undefined;
    const keys = step ? problem.path.slice(2) : problem.path;
    const missing = problem.message.match(/'(.+)' is a required property/)?.[1];
    const place = [...keys, ...(missing ? [missing] : [])].join(".");
    return {
      step,
      place,
      message: missing ? format(gettext("%(name)s needs a value."), { name: missing }) : worded(problem),
    };
  });
}

/** The control that is nearest to a place. */
export function controlAt(form, place) {
  const controls = [...form.querySelectorAll("[data-path]")];
  const around = controls.filter(({ dataset }) => `${place}.`.startsWith(`${dataset.path}.`));
  return around.sort((one, other) => other.dataset.path.length - one.dataset.path.length)[0];
}

export function markFindings(form, findings) {
  for (const shelf of form.querySelectorAll(".studio-found")) fill(shelf);
  for (const { place, message } of findings) {
    const shelf =
      controlAt(form, place)?.querySelector(":scope > .studio-found") ?? form.querySelector(":scope > .studio-found");
    shelf?.append(h("p.error", message));
  }
}

export function findingsList(draft) {
  const summary = h("summary");
  const list = h("ul");
  const element = h("details.studio-findings", summary, list);
  let shown;

  function row({ step, place, message }) {
    const onclick = () => draft.select(step, place || "id");
    return h(
      "li",
      h(
        "button",
        { type: "button", onclick },
        h("span.error", icon("error")),
        h("span", step && h("strong", step.id), " ", message),
      ),
    );
  }

  draft.on("status", () => {
    const findings = findingsOf(draft);
    element.hidden = !draft.workflow.steps.length;
    const look = JSON.stringify(findings);
    if (look === shown) return;
    shown = look;
    const count = findings.length;
    summary.className = count ? "error" : "success";
    const text = count
      ? format(ngettext("%(count)s error", "%(count)s errors", count), { count })
      : gettext("No problems");
    fill(summary, icon(count ? "error" : "check_circle"), text);
    fill(list, findings.map(row));
  });
  element.hidden = true;
  return element;
}
