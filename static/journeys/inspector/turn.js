// Why a conversation's turn went as it did. The inspector and the editor's test chat both show this.

import { format, h, pretty } from "../../core/dom.js";
import { exchange } from "../../core/inspector/calls.js";

const RUNGS = { rules: gettext("Rules"), matching: gettext("Matching"), model: gettext("Model") };
const ORIGINS = {
  button: gettext("a button"),
  example: gettext("an example"),
  reader: gettext("code that read all of it"),
  author: gettext("the author"),
  tool: gettext("a tool"),
  agreed: gettext("the customer's yes"),
  partial: gettext("code that read part of it"),
  similarity: gettext("similarity"),
  model: gettext("the model"),
};
const UNVERIFIED = ["partial", "similarity", "model"];

export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const badge = (tone, text) => h("span", { class: `r-badge ${tone}` }, text);
const seconds = (value) => format(gettext("%(seconds)s s"), { seconds: value.toFixed(2) });
const tokens = (count) => format(gettext("%(tokens)s tokens"), { tokens: count });
const note = (text) => h("span.r-muted", text);
const from = (source) => note(format(gettext("from %(origin)s"), { origin: ORIGINS[source] ?? source }));
const standing = (isVerified) =>
  isVerified ? badge("success", gettext("verified")) : badge("warning", gettext("unverified"));
const folded = (title, ...content) => h("details.turn-call", h("summary", title), h(".r-stack", content));

function row(title, items) {
  const lines = items.map((item) => h("div", item));
  return items.length > 0 && [h("dt", title), h("dd", lines)];
}

const command = ({ command, source, verified }) => [
  h("code.turn-command", command),
  " ",
  from(source),
  " ",
  standing(verified),
];

/** A tool's value is as sure as the arguments of its call, which the event does not say. */
function value([name, { held, source }]) {
  const origin = source && [" ", from(source), " ", source !== "tool" && standing(!UNVERIFIED.includes(source))];
  return [`${name}: ${asText(held)}`, origin];
}

/** Each field that has a value after the turn, with where that came from. */
function valuesIn(events, understood) {
  const found = new Map();
  for (const { data } of events.filter(({ kind }) => kind === "context_update")) {
    for (const [name, held] of Object.entries(data.fields ?? {}))
      found.set(name, { held, source: data.sources?.[name] });
    for (const [name, held] of Object.entries(data.variables ?? {})) found.set(`variables.${name}`, { held });
  }
  for (const [name, held] of Object.entries(understood.values ?? {})) if (!found.has(name)) found.set(name, { held });
  return [...found];
}

function modelCall(call) {
  const title = `${call.name} (${call.purpose}) · ${tokens(call.tokens)} · ${seconds(call.seconds)}`;
  return folded(title, call.error && h("p.r-notice.error.r-text", call.error), exchange(call));
}

function toolCall({ data }) {
  const outcome = data.error && badge("failed", data.refused ? gettext("refused by a rule") : gettext("failed"));
  const side = (caption, shown) => h("div", h("p.i-caption", caption), pretty(shown));
  const result = !data.refused && side(gettext("Result"), data.tool_result ?? null);
  return [
    folded([data.tool_name, " ", outcome], side(gettext("Arguments"), data.tool_params), result),
    data.error && h("p.turn-error.r-text", data.error),
  ];
}

/** One line about a turn: who decided it, what was said, and what it cost. */
export function turnSummary(said, metadata, took) {
  const { rung, total_tokens: spent = 0 } = metadata ?? {};
  const cost = [tokens(spent), took !== undefined && seconds(took)].filter(Boolean).join(" · ");
  return [
    rung && badge(rung === "model" ? "warning" : "success", RUNGS[rung] ?? rung),
    h("span.turn-said", said),
    note(cost),
  ];
}

/** Given the reply of `GET /sessions/{id}/turns/{message}`. */
export function turnDetails({ events, calls, guidelines }) {
  const understood = events.find(({ data }) => data.status === "understood")?.data ?? {};
  const steps = events.flatMap(({ data }) => data.steps ?? []).filter((step) => step.from);
  const errors = events.filter(({ data }) => data.status === "error");
  const candidates = (understood.candidates ?? []).filter(({ score }) => score > 0);
  const sources = events.flatMap(({ kind, data }) => (kind === "message" && data.sources) || []);
  const refusal = ({ command, why }) => [h("code.turn-command", command), " ", h("span.turn-error", why)];
  const candidate = ({ journey, score }) => [journey, " ", note(Number(score).toFixed(2))];
  const guideline = ({ slug, condition, action }) => [condition, action].filter(Boolean).join(" → ") || slug;
  const step = ({ from, to, reason }) => [`${from} → ${to} `, note(reason)];
  const source = ({ title, document }) => title || document;
  return [
    errors.map(({ data }) => h("p.r-notice.error.r-text", asText(data.error))),
    h(
      "dl.turn-facts",
      row(gettext("Reason"), [understood.reason].filter(Boolean)),
      row(gettext("Commands"), (understood.commands ?? []).map(command)),
      row(gettext("Refused"), (understood.refused ?? []).map(refusal)),
      row(gettext("Candidates"), candidates.map(candidate)),
      row(gettext("Values"), valuesIn(events, understood).map(value)),
      row(gettext("Guidelines"), guidelines.map(guideline)),
      row(gettext("Path"), steps.map(step)),
      row(gettext("Sources"), sources.map(source)),
      row(gettext("Model"), calls.length ? [] : [gettext("Not used")]),
    ),
    calls.map(modelCall),
    events.filter(({ kind }) => kind === "tool_call").map(toolCall),
  ];
}
