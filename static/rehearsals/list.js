// An agent's rehearsals: how each last went, and the transitions that none takes.

import { api } from "../core/api.js";
import { badge } from "../core/controls.js";
import { fill, format, guarded, h, icon, toast } from "../core/dom.js";
import { ago, aside, dialog, opening, said, silence, toolCall } from "../desk/transcript.js";

const [results, coverage, against, runAll] = ["results", "coverage", "against", "run"].map((id) => document.getElementById(id));
const route = `agents/${encodeURIComponent(results.dataset.agent)}/rehearse`;
const running = new Set();
let summary;

function standing({ slug, passed }) {
  if (running.has(slug)) return badge("running");
  return passed === null ? badge("", gettext("not run")) : passed ? badge("success", gettext("passed")) : badge("failed");
}

const turn = ({ say, hand_back, wait, start, reply, choices = [], ticks, sources, path = [], tools = [], problems = [] }) => [
  hand_back ? aside(gettext("Handed back to the agent")) : wait ? silence(wait) : start ? opening(start) : said("customer", say),
  path.length > 0 && aside(path.join(" → ")),
  tools.map(({ name, ...details }) => toolCall(name, details)),
  reply && said("agent", reply, { choices, ticks, sources }),
  problems.map((problem) => h("p.r-notice.error.r-text", problem)),
];

async function run(only) {
  only.forEach((slug) => running.add(slug));
  draw();
  try {
    summary = await api.post(route, { only, drafts: against.value === "drafts" });
  } finally {
    only.forEach((slug) => running.delete(slug));
    draw(only);
  }
}

function buttons({ id, slug, name, passed, session }) {
  const item = `rehearsals/${encodeURIComponent(slug)}`;
  const accept = () => dialog(gettext("Accept what happened"), h("p", gettext("Where the last run differed, the rehearsal will expect that from now on.")), gettext("Accept"), async () => {
    await api.post(`${item}/accept`, {});
    run([slug]).catch((error) => toast(error.message));
  });
  const remove = () => dialog(gettext("Delete this rehearsal"), h("p.r-text", name), gettext("Delete"), () => api.delete(item).then(load), "danger");
  return h(".r-row",
    results.dataset.author && [
      h("button.r-button.small", { onclick: guarded(() => run([slug])) }, icon("play_arrow"), gettext("Run")),
      passed === false && session && h("button.r-button.small", { onclick: accept }, gettext("Accept what happened")),
      h("a.r-button.small", { href: `/admin/rehearsals/rehearsal/${id}/change/` }, gettext("Edit")),
      h("button.r-button.small.danger", { onclick: remove }, gettext("Delete")),
    ],
    session && h("a.r-link", { href: `/runs/${session}/` }, gettext("Open in the inspector")));
}

function rehearsal(result, open) {
  const placed = result.turns.some((each) => each.problems?.length);
  return h("details.rehearsal", { open, "data-slug": result.slug },
    h("summary", icon("chevron_right"), h("strong.r-grow", result.name),
      result.at && h("span.r-muted", result.drafts && `${gettext("Drafts")} · `, ago(result.at)), standing(result)),
    h(".r-stack", !placed && result.problems.map((problem) => h("p.r-notice.error.r-text", problem)),
      h(".transcript", result.turns.map(turn)), buttons(result)));
}

function journey({ title, transitions, uncovered }) {
  const taken = transitions - uncovered.length;
  const edge = ({ state, to, condition }) => h("li", `${state} → ${to} `, h("span.r-muted", condition));
  return h(".coverage-journey", h("p.r-row", h("strong.r-grow.r-text", title), h("span.r-muted", `${taken} / ${transitions}`)),
    h("progress", { max: transitions || 1, value: transitions ? taken : 1, "aria-label": title }),
    uncovered.length > 0 && h("details", h("summary.r-muted", gettext("Not covered")), h("ul", uncovered.map(edge))));
}

const tool = ({ tool, called, refused }) =>
  h("p.r-row", h("span.r-grow.r-text", tool), refused !== null && (refused ? badge("success", gettext("seen refused")) : badge("warning", gettext("never refused"))),
    called ? badge("success", gettext("called")) : badge("warning", gettext("not called")));

/** Those that were open stay so, and those that have just failed open. */
function draw(justRun = []) {
  const open = new Set([...results.querySelectorAll(".rehearsal[open]")].map((each) => each.dataset.slug));
  const focused = document.activeElement.closest(".rehearsal")?.dataset.slug;
  const count = (passed) => summary.results.filter((each) => each.passed === passed).length;
  const totals = format(gettext("%(passed)s passed · %(failed)s failed · %(unrun)s not run"), { passed: count(true), failed: count(false), unrun: count(null) });
  if (runAll) runAll.hidden = against.hidden = summary.results.length === 0;
  fill(results, summary.results.length === 0 ?
    h("p.r-empty", gettext("A rehearsal is a conversation kept as a test. Save one from the editor's test chat, or from any conversation in the inbox.")) :
    [h("h2", { role: "status" }, totals), summary.results.map((each) => rehearsal(each, open.has(each.slug) || (each.passed === false && justRun.includes(each.slug))))]);
  fill(coverage, h("h2", gettext("Transitions covered")),
    summary.coverage.length ? summary.coverage.map(journey) : h("p.r-muted", gettext("This agent has no published journeys.")),
    summary.tools.length > 0 && [h("h2", gettext("Tools covered")), summary.tools.map(tool)]);
  [...results.children].find((each) => focused && each.dataset.slug === focused)?.firstChild.focus();
}

async function load() {
  summary = await api.get(`${route}?drafts=${against?.value === "drafts"}`);
  draw();
}

if (against) against.onchange = guarded(load);
if (runAll) runAll.onclick = guarded(() => run(summary.results.map((each) => each.slug)));
load().catch((error) => fill(results, h("p.r-notice.error", { role: "alert" }, error.message)));
