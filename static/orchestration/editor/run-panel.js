// Running the workflow, and its results as they come.

import { api } from "../../core/api.js";
import { isFinished, runControls } from "../../core/controls.js";
import { fill, guarded, h, icon } from "../../core/dom.js";
import { follow } from "../../core/feed.js";
import { labelOf, stateBadge, stepBody, toneOf } from "../cards.js";
import { inputFields } from "../inputs.js";
import { newStory, outputOf, tell } from "../story.js";

function stateOf(step, run) {
  if (!run || !isFinished(run)) return step.status;
  return { running: "interrupted", reflecting: "interrupted", pending: "skipped" }[step.status] ?? step.status;
}

/** Shows a run in `element`, and on the graph. Returns a function that stops it. */
function watch(draft, id, element) {
  const story = newStory();
  const head = h("div");
  const replanned = h(
    "p.r-notice.warning",
    { hidden: true },
    gettext("The model replaced your steps with a new plan, shown below. The run's page says why."),
  );
  const list = h(".r-stack");
  const controls = runControls(head, { mayAnswer: draft.setup.mayOperate, inspect: false });
  const boxes = new Map();
  let run;
  let due;

  function paint(step, state, isLast) {
    if (!boxes.has(step.id)) boxes.set(step.id, h("details.studio-fold.studio-box", { "data-step": step.id }));
    const box = boxes.get(step.id);
    const look = JSON.stringify([state, step.attempts.length, step.loop?.done]);
    if (box.look === look) return box;
    box.look = look;
    box.open ||= state === "failed" || (isLast && state === "succeeded");
    return fill(box, h("summary", step.id, " ", stateBadge(state, step)), h(".r-stack", stepBody(step, id)));
  }

  function draw() {
    replanned.hidden = story.plans.length < 2;
    const steps = [...(story.plans.at(-1)?.steps.values() ?? [])];
    const states = steps.map((step) => stateOf(step, run));
    const painted = steps.map((step, index) => paint(step, states[index], index === steps.length - 1));
    if (painted.some((box, index) => list.children[index] !== box)) fill(list, painted);
    draft.marks = new Map(
      steps.map((step, index) => [step.id, { tone: toneOf(states[index]), text: labelOf(states[index], step) }]),
    );
    draft.samples.inputs = story.inputs;
    for (const step of steps.filter(({ status }) => status === "succeeded"))
      draft.samples.steps[step.id] = outputOf(step);
    draft.emit("status");
  }

  function drawSoon() {
    cancelAnimationFrame(due);
    due = requestAnimationFrame(draw);
  }

  fill(element, head, replanned, list, h("a.r-link", { href: `/tasks/${id}/` }, gettext("Open the run's page")));
  return follow(id, {
    connection: controls.connection,
    event(event) {
      tell(story, event);
      drawSoon();
    },
    run(latest) {
      run = latest;
      controls.run(run);
      drawSoon();
    },
  });
}

export function runPanel(draft, save) {
  const fields = h(".r-form");
  const start = h("button.r-button.primary");
  const note = h("p.r-muted", gettext("This is a real run: its tools are called."));
  const result = h(".r-stack", { "aria-label": gettext("Result"), role: "region" });
  let given;
  let schemas;
  let stop = () => {};

  const onsubmit = guarded(async () => {
    const inputs = await given.values();
    if (!(await save())) return;
    const run = await api.post("tasks", { workflow: draft.workflow.slug, inputs });
    stop();
    stop = watch(draft, run.id, result);
  });

  function label() {
    const text = draft.isDirty || draft.isNew ? gettext("Save and run") : gettext("Run");
    if (start.lastChild?.textContent !== text) fill(start, icon("play_arrow"), text);
  }

  /** What was typed and chosen stays for the next run, unless the inputs have changed. */
  function open() {
    const inputs = draft.workflow.inputs ?? {};
    if (schemas === JSON.stringify(inputs)) return;
    schemas = JSON.stringify(inputs);
    given = inputFields(inputs);
    fill(fields, given.elements).hidden = !given.elements.length;
  }

  draft.on("change status", label);
  label();
  return { element: h(".r-form", h("form.r-form", { onsubmit }, fields, h(".r-row", start), note), result), open };
}
