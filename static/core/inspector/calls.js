// The timeline of a run's model and tool calls. A call's prompt is fetched when it is opened.

import { api } from "../api.js";
import { fill, format, guarded, h, icon, pretty } from "../dom.js";

const PAGE = 100;
export const captioned = (caption, value) => h("div", h("p.i-caption", caption), pretty(value ?? ""));
const duration = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
const began = (call) => Date.parse(call.created_at) / 1000;

const written = (calls) => (calls ?? []).map((call) => `${call.name}(${call.arguments})`);
const withCalls = ({ content, tool_calls }) =>
  tool_calls ? [content, ...written(tool_calls.map((call) => call.function))].filter(Boolean).join("\n") : content;

function offered(tools) {
  const each = tools.map((tool) => tool.function ?? tool);
  return h("details", h("summary.r-link", format(gettext("Tools on offer: %(names)s"), { names: each.map(({ name }) => name).join(", ") })),
    h(".r-stack", each.map(({ name, ...about }) => captioned(name, about))));
}

/** A model call's prompt, the tools that it was offered, and its reply. */
export function exchange({ request, response }) {
  const { messages, tools, ...options } = request ?? {};
  return [(messages ?? []).map((message) => captioned(message.role, withCalls(message))), tools?.length > 0 && offered(tools),
    response?.text && captioned(gettext("Reply"), response.text),
    response?.calls?.length > 0 && captioned(gettext("Tool calls"), written(response.calls).join("\n")),
    h("details", h("summary.r-link", gettext("Options")), pretty(options))];
}

function details({ kind, key, error, request, response, created_at }) {
  const sides = kind === "model"
    ? exchange({ request, response })
    : [captioned(gettext("Arguments"), request), response?.result != null && captioned(gettext("Result"), response.result)];
  return [error && h("p.r-notice.error.r-text", error), sides, h("p.r-muted.r-text", `${new Date(created_at).toLocaleString()} · ${key}`)];
}

function row(runId, call) {
  const isModel = call.kind === "model";
  const bar = h("span", { class: `i-bar ${call.kind} ${call.error ? "failed" : ""}` });
  const body = h(".r-stack");
  const tokens = `${call.prompt_tokens.toLocaleString()} → ${call.completion_tokens.toLocaleString()}`;
  const summary = h("summary", icon(call.error ? "error" : isModel ? "neurology" : "build"),
    h("span.i-line", h("strong", isModel ? call.purpose : call.name), isModel && h("span.r-muted", ` · ${call.name}`)),
    h("span.i-track", bar),
    h("span.i-number", call.status === "started" ? "…" : duration(call.seconds)),
    h("span.i-number", { title: gettext("Tokens read and written") }, isModel && tokens),
    h("span.i-number.i-cost", { title: gettext("Cost") }, isModel && (call.cost == null ? gettext("unknown") : String(+call.cost.toFixed(5)))));
  const ontoggle = guarded(async ({ target }) => target.open && fill(body, details(await api.get(`runs/${runId}/calls/${call.id}`))));
  return { call, bar, element: h("details.i-row.i-call", { ontoggle }, summary, body) };
}

function placeBars(rows) {
  const start = Math.min(...rows.map(({ call }) => began(call)));
  const span = Math.max(...rows.map(({ call }) => began(call) + call.seconds)) - start || 1;
  for (const { call, bar } of rows) {
    bar.style.left = `min(${(100 * (began(call) - start)) / span}%, 100% - 4px)`;
    bar.style.width = `${(100 * call.seconds) / span}%`;
  }
}

export function callList(element, runId) {
  const rows = new Map();
  let offset = 0;
  let shown;

  function pager(count) {
    const turn = (label, to) => h("button.r-button.small", { disabled: to < 0 || to >= count, onclick: guarded(() => refresh(to)) }, label);
    const range = format(gettext("%(first)s to %(last)s of %(count)s"), { first: offset + 1, last: Math.min(count, offset + PAGE), count });
    return h(".r-row", turn(gettext("Earlier"), offset - PAGE), turn(gettext("Later"), offset + PAGE), h("span.r-muted", range));
  }

  async function refresh(to = offset) {
    const { count, results } = await api.get(`runs/${runId}/calls?limit=${PAGE}&offset=${(offset = to)}`);
    if (shown === (shown = JSON.stringify([count, results]))) return;
    for (const call of results) if (rows.get(call.id)?.call.status !== call.status) rows.set(call.id, row(runId, call));
    const page = results.map((call) => rows.get(call.id));
    placeBars(page);
    fill(element, page.map((each) => each.element), count > PAGE && pager(count),
      count === 0 && h("p.r-empty", gettext("This run has called no model and no tool itself.")));
  }

  return { refresh };
}
