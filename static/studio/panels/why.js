// Why a turn went as it did.

import { format, h, pretty } from "../../core/dom.js";
import { folded } from "../forms/controls.js";

const RUNGS = { rules: gettext("Rules"), matching: gettext("Matching"), model: gettext("Model") };
const rung = (name) => name && h("span", { class: `r-badge ${name === "model" ? "warning" : "success"}` }, RUNGS[name] ?? name);
const seconds = (value) => format(gettext("%(seconds)s s"), { seconds: value.toFixed(2) });
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const row = (title, items) => items.length > 0 && [h("dt", title), h("dd", items.map((item) => h("div", item)))];

const exchange = (title, sides, error) =>
  folded(title, false, sides.map(([name, value]) => [h("strong", name), pretty(value ?? null)]), error && h("p.r-notice.error", error));

function modelCall({ name, purpose, tokens, seconds: took, request, response, error }) {
  const prompt = request?.messages?.map(({ role, content }) => `[${role}]\n${asText(content)}`).join("\n\n");
  const title = `${name} (${purpose}) · ${format(gettext("%(tokens)s tokens"), { tokens })} · ${seconds(took)}`;
  return exchange(title, [[gettext("Prompt"), prompt], [gettext("Reply"), response?.text]], error);
}

const toolCall = ({ data }) => exchange(data.tool_name, [[gettext("Arguments"), data.tool_params], [gettext("Result"), data.tool_result]], data.error);

export function why({ events, calls, guidelines, seconds: took }, turn) {
  const understood = events.find(({ data }) => data.status === "understood")?.data ?? {};
  const steps = events.flatMap(({ data }) => data.steps ?? []).filter((step) => step.from);
  const errors = events.filter(({ data }) => data.status === "error");
  const said = events.find(({ kind, source }) => kind === "message" && source === "customer")?.data.text ?? "";
  const cost = format(gettext("%(tokens)s tokens"), { tokens: turn?.metadata?.total_tokens ?? 0 });
  const summary = [rung(understood.rung), h("span.studio-said", said), h("span.r-muted", `${cost} · ${seconds(took)}`)];
  const card = folded(summary, true,
    errors.map(({ data }) => h("p.r-notice.error", asText(data.error))),
    h("dl.studio-facts",
      row(gettext("Reason"), [understood.reason].filter(Boolean)),
      row(gettext("Candidates"), (understood.candidates ?? []).filter(({ score }) => score > 0).map(({ journey, score }) => [journey, " ", h("span.r-muted", Number(score).toFixed(2))])),
      row(gettext("Values"), Object.entries(understood.values ?? {}).map(([name, value]) => `${name}: ${asText(value)}`)),
      row(gettext("Guidelines"), guidelines.map(({ slug, condition, action }) => [condition, action].filter(Boolean).join(" → ") || slug)),
      row(gettext("Path"), steps.map((step) => [`${step.from} → ${step.to} `, h("span.r-muted", step.reason)])),
      row(gettext("Model"), calls.length ? [] : [gettext("Not used")])),
    calls.map(modelCall), events.filter(({ kind }) => kind === "tool_call").map(toolCall));
  card.classList.add("studio-box", "studio-why");
  return card;
}
