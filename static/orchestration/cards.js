// The pieces of the task page: a step with its attempts, and notes on a whole plan.

import { badge } from "../core/controls.js";
import { fill, format, h, icon, pretty } from "../core/dom.js";
import { difference, outputOf } from "./story.js";

const STATES = {
  pending: ["", gettext("pending")],
  running: ["running", gettext("running")],
  waiting: ["waiting", gettext("waiting")],
  reflecting: ["waiting", gettext("reflecting")],
  succeeded: ["succeeded", gettext("succeeded")],
  passed_over: ["", gettext("passed over")],
  kept: ["succeeded", gettext("kept")],
  failed: ["failed", gettext("failed")],
  skipped: ["", gettext("skipped")],
  interrupted: ["waiting", gettext("interrupted")],
};
const ACTIONS = {
  retry_with_params: gettext("Retry with other arguments"),
  retry_with_tool: gettext("Retry with another tool"),
  replan: gettext("Plan again"),
  stop: gettext("Stop"),
};
const CHANGES = { kept: gettext("kept"), unchanged: gettext("unchanged"), added: gettext("added"), removed: gettext("removed") };

export const toneOf = (state) => STATES[state][0];
export const labelOf = (state, step) => (step?.loop ? `${STATES[state][1]} ${step.loop.done}/${step.loop.total}` : STATES[state][1]);
export const stateBadge = (state, step) => badge(toneOf(state), labelOf(state, step));

const labelled = (label, content) => h("div", h("p.t-label", label), content);
const list = (label, items) => items?.length > 0 && labelled(label, h("ul.t-list", items.map((item) => h("li", item))));
const card = (title, ...content) => h("section.r-card.r-stack", h("h2", title), content);
const decision = ({ action, overruled, warnings }) => [
  [overruled, ...warnings].map((text) => text && h("p.r-muted", text)),
  h("p", h("b", `→ ${ACTIONS[action]}`)),
];

const stepReflection = (found) =>
  h(".r-notice.r-stack",
    h(".r-row", h("b.r-grow", gettext("Reflection")), h("span.t-mono", found.root_cause_category),
      h("span.r-muted", format(gettext("confidence %(score)s"), { score: found.confidence }))),
    h("p.r-text", found.root_cause),
    found.analysis !== found.root_cause && h("p.r-text.r-muted", found.analysis),
    list(gettext("Alternatives"), found.alternative_solutions),
    decision(found));

const attemptView = (attempt, index, all) =>
  h(".r-stack.t-attempt",
    all.length > 1 && h("p", h("b", format(gettext("Attempt %(number)s"), { number: index + 1 })), " ", h("span.t-mono", attempt.tool)),
    attempt.sent && labelled(gettext("Input"), pretty(attempt.sent)),
    attempt.reused && h("p.r-muted", format(gettext("Not called again: step %(step)s had made this call."), { step: attempt.reused })),
    "output" in attempt && labelled(gettext("Output"), pretty(attempt.output)),
    attempt.error && h("p.r-notice.error.r-text", attempt.error),
    attempt.reflection && stepReflection(attempt.reflection));

/** Items that went wrong come first. One is drawn when it is opened, since there may be a thousand. */
function loopView({ total, done, items }) {
  const isPlain = ([, item]) => ["succeeded", "passed_over"].includes(item.status) && item.attempts.length < 2;
  const sorted = Object.entries(items).sort((one, other) => isPlain(one) - isPlain(other));
  function row([index, item]) {
    const body = h(".r-stack");
    const sent = item.attempts.at(-1)?.sent;
    return h("details", { ontoggle: () => fill(body, item.attempts.map(attemptView)) },
      h("summary", h("b", Number(index) + 1), " ", stateBadge(item.status), " ", sent && h("span.t-mono.r-muted", JSON.stringify(sent).slice(0, 100))), body);
  }
  return [
    h("progress.t-loop-bar", { max: total || 1, value: total ? done : 1, "aria-label": gettext("Items done") }),
    h("p.r-muted", format(gettext("%(done)s of %(total)s items"), { done, total })),
    h(".r-stack.t-items", sorted.map(row)),
  ];
}

function downloads(step, runId) {
  const address = `/api/v1/tasks/${runId}/download?step=${encodeURIComponent(step.id)}`;
  const link = (text, query) => h("a.r-button.small", { href: address + query }, icon("download"), text);
  const output = outputOf(step);
  const formats = typeof output === "string" ? { txt: gettext("Text") } : { csv: "CSV", xlsx: "Excel", json: "JSON" };
  if (step.file) return h(".r-row", link(step.file, ""));
  return output && ["object", "string"].includes(typeof output) && h(".r-row", Object.entries(formats).map(([as, text]) => link(text, `&as=${as}`)));
}

export const stepBody = (step, runId) => [
  step.for_each && labelled(gettext("For each of"), h("p.t-mono", step.for_each.slice(0, 300))),
  step.if && labelled(gettext("Only if"), h("p.t-mono", step.if)),
  !step.attempts[0]?.sent && labelled(gettext("Planned input"), pretty(step.args ?? {})),
  list(gettext("Inferred when the step starts"), step.infer),
  step.loop && loopView(step.loop),
  step.attempts.filter((attempt) => !(step.loop || step.status === "passed_over") || attempt.error).map(attemptView),
  ["succeeded", "kept"].includes(step.status) && downloads(step, runId),
];

export const stepView = (step, state, runId) => [
  h(".r-row", h("h2.r-heading.r-grow.r-text", step.id), stateBadge(state)),
  step.description && h("p.r-text", step.description),
  h("p.r-muted", h("span.t-mono", step.tool), step.needs.length > 0 && ` · ${format(gettext("after %(steps)s"), { steps: step.needs.join(", ") })}`),
  stepBody(step, runId),
];

const meter = (label, value) => h("p.r-row", h("span.r-grow", label), h("span.t-meter", { style: `--share: ${value}%` }), h("span", value));

const evaluationCard = (found) =>
  card(format(gettext("Evaluation: %(score)s of 100"), found), found.summary && h("p.r-text", found.summary),
    meter(gettext("Completeness"), found.completeness), meter(gettext("Correctness"), found.correctness), meter(gettext("Efficiency"), found.efficiency));

const reflectionCard = (found) =>
  card(gettext("Reflection on the task"),
    list(gettext("Root causes"), found.root_causes), list(gettext("Wrong assumptions"), found.incorrect_assumptions),
    list(gettext("Other approaches"), found.alternative_approaches), list(gettext("Improvements"), found.optimization_suggestions),
    list(gettext("Lessons"), found.lessons_learned), decision(found));

const changeRow = ({ change, step }) =>
  h("p", { class: `t-change ${change}` }, h("span.t-label", CHANGES[change]), " ", h("b", step.id), " ",
    h("span.t-mono", step.planned.tool, change !== "kept" && ` ${JSON.stringify(step.args ?? {})}`));

const differenceCard = (before, plan) =>
  card(format(gettext("Changes since plan %(version)s"), before), difference(before, plan).map(changeRow));

function selectionCard({ task_type: type, scene, shortlist, tools, scores, lessons }) {
  const chip = (name) => h("span", { class: `r-badge ${tools.includes(name) ? "active" : ""}` }, name, name in scores && ` ${scores[name]}`);
  return card(gettext("Before planning"),
    labelled(gettext("Scene"), h("p", scene, type && type !== scene && ` (${type})`)),
    labelled(gettext("Tools"), h(".r-row", shortlist.slice(0, 40).map(chip))), list(gettext("Lessons recalled"), lessons));
}

function childRow({ run, kind, title, done, total }) {
  const href = ["task", "workflow"].includes(kind) ? `/tasks/${run}/` : `/runs/${run}/`;
  return h("p", h("a.r-link.r-text", { href }, title || kind), total && h("span.r-muted", ` ${done}/${total}`));
}

export function notes(story, plan) {
  const before = plan && story.plans[plan.version - 2];
  return [
    before && differenceCard(before, plan),
    plan?.evaluation && evaluationCard(plan.evaluation),
    plan?.reflection && reflectionCard(plan.reflection),
    story.children.length > 0 && card(gettext("Child runs"), story.children.map(childRow)),
    story.notices.length > 0 && card(gettext("Notices"), story.notices.map((text) => h("p.r-notice.warning.r-text", text))),
    story.selection && selectionCard(story.selection),
    Object.keys(story.inputs).length > 0 && card(gettext("Inputs"), pretty(story.inputs)),
  ];
}
