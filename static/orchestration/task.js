// A task's live page.

import { isFinished, runControls } from "../core/controls.js";
import { data, fill, format, guarded, h, icon } from "../core/dom.js";
import { follow } from "../core/feed.js";
import { colour, graph } from "../core/graph.js";
import { notes, stateBadge, stepView, toneOf } from "./cards.js";
import { editPlan } from "./dialogs.js";
import { saveWorkflow } from "./saving.js";
import { newStory, tell } from "./story.js";

const setup = data("setup");
const story = newStory();
const part = (id) => document.getElementById(id);
const controls = runControls(part("controls"), { mayControl: setup.mayControl, mayAnswer: setup.mayOperate });
const chosen = { version: null, step: null }; // null follows the run
const drawn = new Map();
let run;
let due;

const picture = graph(part("graph"), {
  rankSep: 32,
  select: (id) => choose({ step: id }),
  style: () => [
    { selector: "node.skipped, node.passed_over", style: { opacity: 0.5 } },
    { selector: "node.loop", style: { height: 64, "border-style": "double", "border-width": 5 } },
    { selector: "node.kept", style: { "border-style": "dashed" } },
    { selector: "node.chosen", style: { "outline-width": 2, "outline-offset": 3, "outline-color": colour("strong") } },
  ],
});
picture.cy.autounselectify(true);

function choose(change) {
  Object.assign(chosen, change);
  draw();
}

/** Replaces a part only if what it shows has changed, which keeps focus, selections and scrolling. */
function paint(id, shows, content) {
  const key = JSON.stringify(shows);
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  const element = part(id);
  const focused = [...element.children].indexOf(document.activeElement);
  fill(element, content()).children[focused]?.focus({ preventScroll: true });
}

function stateOf(step) {
  const busy = ["running", "reflecting"].includes(step.status);
  if (run && isFinished(run)) return busy ? "interrupted" : step.status === "pending" ? "skipped" : step.status;
  const sent = JSON.stringify(step.attempts.at(-1)?.sent);
  const asked = run?.waiting_for.some(({ data }) => data.tool === step.tool && (step.loop || JSON.stringify(data.arguments) === sent));
  return step.status === "running" && asked ? "waiting" : step.status;
}

function drawPlan(plan) {
  const steps = [...plan.steps.values()];
  const states = new Map(steps.map((step) => [step, stateOf(step)]));
  const first = (...wanted) => steps.find((step) => wanted.includes(states.get(step)));
  const current = plan.steps.get(chosen.step) ?? first("waiting", "failed", "reflecting") ?? first("running", "pending") ?? steps.at(-1);
  const short = (text) => (text.length > 20 ? `${text.slice(0, 19)}…` : text);
  const node = (step) => ({
    id: step.id,
    label: `${short(step.id)}${step.attempts.length > 1 ? ` ×${step.attempts.length}` : ""}\n${short(step.tool)}${step.for_each ? `\n${step.loop ? `${step.loop.done} / ${step.loop.total}` : gettext("for each")}` : ""}`,
    classes: [...new Set([toneOf(states.get(step)), states.get(step), step === current ? "chosen" : "", step.for_each ? "loop" : ""])].join(" "),
  });
  picture.show(steps.map(node), steps.flatMap((step) => step.needs.map((source) => ({ source, target: step.id }))));
  const row = (step) =>
    h("button", { "aria-pressed": step === current, onclick: () => choose({ step: step.id }) },
      h("b", step.id), h("span.r-grow.r-muted", step.description || step.tool), stateBadge(states.get(step), step));
  paint("steps", [current.id, steps.map((step) => [step.id, step.tool, step.description, states.get(step), step.loop?.done])], () => steps.map(row));
  paint("step", [current, states.get(current)], () => stepView(current, states.get(current), setup.id));
}

function drawButtons(plan) {
  const version = (each) =>
    h("button.r-button.small", { "aria-pressed": each === plan, onclick: () => choose({ version: each === story.plans.at(-1) ? null : each.version, step: null }) },
      format(gettext("Plan %(version)s"), each));
  paint("versions", [story.plans.length, plan?.version], () => story.plans.map(version));
  const editable = setup.mayOperate && plan?.status === "proposed" && run && !isFinished(run);
  const savable = setup.mayAuthor && run?.status === "succeeded" && run.kind === "task";
  paint("tools", [editable, savable], () => [
    editable && h("button.r-button.small", { onclick: () => editPlan(setup, story.plans.at(-1)) }, icon("edit"), gettext("Edit the plan")),
    savable && h("button.r-button.small", { onclick: guarded(() => saveWorkflow(setup, story)) }, icon("save"), gettext("Save as workflow")),
  ]);
}

function draw() {
  const plan = story.plans[chosen.version - 1] ?? story.plans.at(-1);
  const answer = run?.error ? story.answer.replace(`Not achieved. ${run.error}`, "").trim() : story.answer; // the error shows above
  const waitingFor = story.selection ? gettext("Writing a plan…") : gettext("Choosing tools…");
  if (story.goal) paint("goal", story.goal, () => story.goal);
  paint("answer", answer, () => [h("h2", gettext("Answer")), h("p.r-text", answer)]);
  part("answer").hidden = !answer || run?.kind !== "task";
  const files = run?.result?.files ?? [];
  paint("files", files, () => files.map(({ name, url }) => h("a.r-button.small.primary", { href: url }, icon("download"), name)));
  part("plan").hidden = !plan;
  part("empty").hidden = Boolean(plan);
  fill(part("empty"), run && isFinished(run) ? gettext("No plan was made.") : waitingFor);
  drawButtons(plan);
  if (plan) drawPlan(plan);
  const shows = [plan?.version, plan?.evaluation, plan?.reflection, [...(plan?.steps.values() ?? [])].map(({ planned }) => planned)];
  paint("notes", [shows, story.children, story.notices, story.selection, story.inputs], () => notes(story, plan));
}

function drawSoon() {
  cancelAnimationFrame(due);
  due = requestAnimationFrame(draw);
}

follow(setup.id, {
  connection: controls.connection,
  event(event) {
    tell(story, event);
    drawSoon();
  },
  run(latest) {
    controls.run((run = latest));
    drawSoon();
  },
});
