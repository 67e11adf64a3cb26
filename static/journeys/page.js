// The chat page: a conversation, and beside it what each turn did.

import { api } from "../core/api.js";
import { badge, runControls } from "../core/controls.js";
import { data, fill, format, h } from "../core/dom.js";
import { asText } from "./inspector/turn.js";
import { conversation } from "./chat.js";

const config = data("config");
const RUNGS = { rules: gettext("a rule"), matching: gettext("local matching"), model: gettext("the model") };
const STATUSES = {
  active: gettext("active"),
  suspended: gettext("suspended"),
  completed: gettext("completed"),
  cancelled: gettext("cancelled"),
};
const SHOWN_STATES = 12;
const paths = new Map();
const details = h(".r-stack");
const controls = h("div");
const runView = runControls(controls, { mayControl: false, mayAnswer: config.mayAnswer });
let problems = [];

function journey({ visit, journey, status, passed, fields }) {
  paths.set(visit, [...(paths.get(visit) ?? []), ...passed].slice(-SHOWN_STATES));
  return h(".r-stack",
    h(".r-row", h("strong", journey), badge(status, STATUSES[status])),
    h("ol.chat-path", paths.get(visit).map((state) => h("li", state))),
    Object.keys(fields).length > 0 &&
      h("table.r-table", h("tbody", Object.entries(fields).map(([name, value]) => h("tr", h("th", name), h("td.r-text", [value].flat().map(asText).join(", ")))))));
}

function summary({ rung, model, llm_calls: calls, total_tokens: tokens }) {
  const hasFailed = !["ok", "none", "budget"].includes(model);
  if (hasFailed && !tokens) return gettext("The model gave no answer, so the agent went on without it.");
  return format(gettext("Understood by %(rung)s. Model calls: %(calls)s. Tokens: %(tokens)s."), { rung: RUNGS[rung], calls, tokens });
}

function onTurn({ journey_updates, metadata }) {
  fill(details, h("p", summary(metadata)), journey_updates.map(journey),
    metadata.model === "budget" && h("p.r-notice.warning", gettext("The budget is spent, so the agent goes on without the model.")),
    problems.map((text) => h("p.r-notice.error", text)));
  problems = [];
  if (!details.isConnected) fill(document.getElementById("insight"), details, controls);
}

async function start() {
  const { id } = await api.post("sessions", { agent: config.agent });
  history.replaceState(null, "", `/chat/sessions/${id}/`);
  return id;
}

conversation(document.getElementById("chat"), {
  ...config,
  start,
  onTurn,
  onRun: runView.run,
  onEvent: ({ kind, data }) => kind === "status" && data.status === "error" && problems.push(data.error),
}).focus();
