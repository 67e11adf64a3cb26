// Simulated customers at work, and the report.

import { badge, isFinished, runControls } from "../core/controls.js";
import { fill, format, h } from "../core/dom.js";
import { follow } from "../core/feed.js";
import { aside, said, saveAsRehearsal, toolCall } from "../desk/transcript.js";

const OUTCOMES = {
  reached: ["success", gettext("reached their goal")],
  stuck: ["failed", gettext("got stuck")],
  error: ["failed", gettext("met an error")],
  handoff: ["warning", gettext("needed a person")],
  out_of_turns: ["warning", gettext("ran out of messages")],
  unplayed: ["", gettext("could not be played")],
};
const [top, report, conversations] = ["controls", "report", "conversations"].map((id) => document.getElementById(id));
const controls = runControls(top, { mayControl: Boolean(top.dataset.control), mayAnswer: false });
const cards = [];

const place = ({ journey, state }) => (journey ? `${journey} › ${state}` : gettext("Outside any journey"));

function addCard({ persona, name, description, goal }) {
  name ||= format(gettext("Customer %(number)s"), { number: persona + 1 });
  const card = { name, goal, standing: h("span", badge("queued")), log: h(".transcript", { tabindex: 0 }), end: h(".r-stack") };
  cards[persona] = card;
  conversations.append(h("section.r-card.r-stack", { id: `customer-${persona}` }, h(".r-row", h("h2.r-heading.r-grow.r-text", name), card.standing),
    h("div", h("p.r-text", goal), h("p.r-muted.r-text", description)), card.log, card.end));
}

function addTurn({ persona, say, reply, choices, ticks, sources, path, tools = [] }) {
  const { name, log, standing } = cards[persona];
  fill(standing, badge("running"));
  log.append(said("customer", say, { who: name }), path.length ? aside(path.join(" → ")) : "", ...tools.map(({ name, ...details }) => toolCall(name, details)),
    said("agent", reply, { choices, ticks, sources }));
  log.scrollTop = log.scrollHeight;
}

function finish(ending) {
  const card = cards[ending.persona];
  card.over = true;
  fill(card.standing, badge(...OUTCOMES[ending.outcome]));
  fill(card.end, ending.outcome !== "reached" && h("p.r-notice.warning.r-text", [ending.turns && place(ending), ending.detail].filter(Boolean).join("\n")),
    ending.turns > 0 && h(".r-row",
      top.dataset.author && h("button.r-button.small", { onclick: () => saveAsRehearsal(ending.session, card.goal) }, gettext("Save as a rehearsal")),
      h("a.r-link", { href: `/runs/${ending.session}/` }, gettext("Open in the inspector"))));
}

function showReport({ reached, conversations, stuck }) {
  const who = (persona) => [h("a.r-link", { href: `#customer-${persona}` }, cards[persona].name), " "];
  const row = (spot) => h("tr", h("td.r-text", place(spot)), h("td", spot.personas.map(who)), h("td.r-text", spot.messages.join("\n")));
  report.hidden = false;
  fill(report, h("h2", format(gettext("%(reached)s of %(count)s reached their goal"), { reached, count: conversations.length })),
    stuck.length > 0 && h("table.r-table",
      h("thead", h("tr", h("th", gettext("Where they got stuck")), h("th", gettext("Who")), h("th", gettext("What they last wrote")))), h("tbody", stuck.map(row))),
    h("p.r-muted", gettext("Whether a goal was reached is the model's judgement. Read the conversations before you rely on it.")));
}

follow(top.dataset.run, {
  connection: controls.connection,
  event: ({ kind, data }) => ({ persona: addCard, turn: addTurn, outcome: finish })[kind]?.(data),
  run(run) {
    controls.run(run);
    if (run.result) showReport(run.result);
    if (isFinished(run)) cards.filter((card) => !card.over).forEach((card) => fill(card.standing, badge(run.status)));
  },
});
