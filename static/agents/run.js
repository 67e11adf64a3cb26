// A team's live page. Everything on it is rebuilt from the run's events, so a reload loses nothing.

import { api } from "../core/api.js";
import { isFinished, questionCard, runControls } from "../core/controls.js";
import { data, fill, format, guarded, h } from "../core/dom.js";
import { follow } from "../core/feed.js";
import { artifactPanel } from "./artifacts.js";
import { rolePanel } from "./roles.js";
import { timeline } from "./timeline.js";

const { id, diagram, isChild, mayControl, mayAnswer, mayFork } = data("team-run");
const part = (name) => document.getElementById(`team-${name}`);
const composer = part("composer");
const controls = runControls(part("controls"), { mayControl, mayAnswer });
const artifacts = artifactPanel(part("artifacts"), id);
const messages = timeline(part("timeline"), {
  index: (slug) => diagram.roles.findIndex((role) => role.slug === slug),
  name: (slug) => diagram.roles.find((role) => role.slug === slug)?.name ?? slug,
  open: artifacts.open,
});
// The graph's libraries are large, so the page does not wait for them.
const drawn = import("./diagram.js").then((module) => module.diagram(part("diagram"), diagram));
const roles = rolePanel(part("roles"), diagram.roles, async (classes) => (await drawn)(classes));
let round = 0;
let offset = 0;
let current;
let noticed;

function roundsForm() {
  const more = guarded(({ target }) => api.post(`runs/${id}/resume`, { rounds: round + Number(target.more.value) }));
  return h("form.r-row.bottom", { onsubmit: more },
    h("label.r-field", gettext("More rounds"), h("input", { name: "more", type: "number", min: 1, value: 5, required: true })),
    h("button.r-button.primary", gettext("Add rounds and go on")));
}

const unpriced = (run) => run.budget.cost != null && run.usage.cost == null && !isFinished(run);

async function forkWithCurrentTeam() {
  const fork = await api.post(`runs/${id}/fork`, { offset, definition: "current" });
  location.assign(`/teams/runs/${fork.id}/`);
}

function notices(run) {
  const retry = h("button.r-button.primary", { onclick: guarded(() => api.post(`runs/${id}/retry`, {})) }, gettext("Try the failed actions again"));
  const fork = h("button.r-button", { onclick: guarded(forkWithCurrentTeam) }, gettext("Fork with the team as it is now"));
  const problems = run.result?.problems ?? [];
  return [
    run.reason === "rounds" && h(".r-notice.warning.r-stack",
      format(gettext("The rounds ran out after %(round)s, with work left."), { round }), mayControl && roundsForm()),
    run.status === "failed" && !isChild && h(".r-row", mayControl && retry, mayFork && fork),
    unpriced(run) && h("p.r-notice.warning", gettext("The model has no prices, so the cost budget cannot stop this run. Give the model prices, or use a token budget.")),
    run.status === "succeeded" && run.result.note && h("p.r-notice.warning.r-text", run.result.note),
    problems.length > 0 && h(".r-notice.warning", gettext("These files have problems:"),
      h("ul.team-problems", problems.map(({ path, message }) => h("li", h("strong", path), ": ", message)))),
  ];
}

/** A run that is not stepping holds on to messages and finished text, which its events do not show yet. */
async function showPending() {
  const held = ["paused", "cancelled"].includes(current.status);
  const { pending } = held ? await api.get(`runs/${id}/messages`) : { pending: [] };
  pending.filter((each) => each.stream).forEach(messages.token);
  const posts = current.status === "paused" ? pending.filter((each) => !each.stream) : [];
  fill(part("pending"), posts.map(({ text }) => h("p.r-notice.r-text", format(gettext("Will be posted when the run goes on: %(text)s"), { text }))));
}

function showRun(run) {
  current = run;
  const placed = (question) => messages.ask(question, mayAnswer && questionCard(id, { ...question, prompt: "" }));
  controls.run({ ...run, waiting_for: run.waiting_for.filter((question) => !placed(question)) });
  roles.run(run);
  part("timeline").dataset.status = run.status;
  if (noticed !== (noticed = `${run.status} ${run.reason} ${round} ${unpriced(run)} ${run.result?.rounds}`)) fill(part("notices"), notices(run));
  composer.hidden = !mayControl || run.status === "cancelled" || (isChild && isFinished(run));
  composer.text.placeholder = isFinished(run) ? gettext("Ask for a change…") : gettext("Say something to the team…");
  guarded(showPending)();
}

composer.onsubmit = guarded(async () => {
  await api.post(`runs/${id}/messages`, { text: composer.text.value, send_to: composer.to.value ? [composer.to.value] : [] });
  composer.text.value = "";
  await showPending();
});

composer.text.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.querySelector("button").click();
};

follow(id, {
  event(event) {
    offset = event.offset;
    if (event.kind === "round_start") round = event.data.round;
    for (const panel of [artifacts, messages, roles]) panel.event(event);
  },
  run: showRun,
  token: messages.token,
  connection: controls.connection,
});
