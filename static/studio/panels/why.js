// Why a turn went as it did.

import { format, h, pretty } from "../../core/dom.js";
import { folded } from "../forms/controls.js";

const RUNGS = { rules: gettext("Rules"), matching: gettext("Matching"), model: gettext("Model") };
const rung = (name) => name && h("span", { class: `r-badge ${name === "model" ? "warning" : "success"}` }, RUNGS[name] ?? name);
const seconds = (value) => format(gettext("%(seconds)s s"), { seconds: value.toFixed(2) });
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const row = (title, items) => items.length > 0 && [h("dt", title), h("dd", items.map((item) => h("div", item)))];

function callDetails(call) {
  const title = call.kind === "model" ? format(gettext("%(name)s: %(tokens)s tokens"), { name: `${call.name} (${call.purpose})`, tokens: call.tokens }) : call.name;
  const prompt = call.request?.messages?.map(({ role, content }) => `[${role}]\n${asText(content)}`).join("\n\n");
  return folded(`${title} · ${seconds(call.seconds)}`, false,
    h("strong", prompt ? gettext("Prompt") : gettext("Arguments")), pretty(prompt ?? call.request),
    h("strong", prompt ? gettext("Reply") : gettext("Result")), pretty((prompt && call.response?.text) || call.response),
    call.error && h("p.r-notice.error", call.error));
}

export function why({ events, calls, seconds: took }, turn) {
  const understood = events.find(({ data }) => data.status === "understood")?.data ?? {};
  const steps = events.flatMap(({ data }) => data.steps ?? []);
  const guidelines = new Set(events.flatMap(({ data }) => data.guidelines ?? []).map(asText));
  const errors = events.filter(({ data }) => data.status === "error");
  const said = events.find(({ kind, source }) => kind === "message" && source === "customer")?.data.text ?? "";
  const cost = format(gettext("%(tokens)s tokens"), { tokens: turn?.metadata?.total_tokens ?? 0 });
  const summary = [rung(understood.rung), h("span.studio-said", said), h("span.r-muted", `${cost} · ${seconds(took)}`)];
  const card = folded(summary, true,
    errors.map(({ data }) => h("p.r-notice.error", asText(data.error))),
    h("dl.studio-facts",
      row(gettext("Reason"), [understood.reason].filter(Boolean)),
      row(gettext("Candidates"), (understood.candidates ?? []).map(({ journey, score }) => [journey, " ", h("span.r-muted", Number(score).toFixed(2))])),
      row(gettext("Values"), Object.entries(understood.values ?? {}).map(([name, value]) => `${name}: ${asText(value)}`)),
      row(gettext("Guidelines"), [...guidelines]),
      row(gettext("Path"), steps.map((step) => [[step.from, step.to].filter(Boolean).join(" → "), " ", h("span.r-muted", step.reason)])),
      row(gettext("Calls"), calls.length ? calls.map(callDetails) : [gettext("None")])));
  card.classList.add("studio-box", "studio-why");
  return card;
}
