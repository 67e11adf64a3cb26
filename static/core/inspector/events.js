// A run's log. A long one opens at its end, and earlier events are fetched on request.

import { api } from "../api.js";
import { fill, guarded, h, icon, pretty } from "../dom.js";

const PAGE = 500;

function gist({ data }) {
  const words = [data.text, data.tool_name, data.journey, data.step, data.role, data.action, data.status, data.title,
    data.refused === true && gettext("refused by a rule"), data.error, ...(data.status === "understood" ? (data.commands ?? []) : []).map((each) => each.command)];
  return words.filter((word) => word && typeof word === "string").join(" · ").slice(0, 300) || JSON.stringify(data).slice(0, 300);
}

function row(event, onFork) {
  const body = h(".r-stack");
  const fork = onFork && h(".r-row", h("button.r-button.small", { onclick: () => onFork(event) }, icon("fork_right"), gettext("Fork from here")));
  return h("details.i-row.i-event", { ontoggle: () => fill(body, h("p.i-caption", event.source), pretty(event.data), fork) },
    h("summary", h("span.i-number", String(event.offset)), h("strong.i-line", event.kind), h("span.i-line", gist(event)),
      h("time.i-number", new Date(event.created_at).toLocaleTimeString())),
    body);
}

export function eventList(element, run, onFork) {
  let first = Math.max(0, run.events - PAGE);
  const rows = h("div");
  const empty = h("p.r-empty", gettext("Nothing has happened yet."));
  const earlier = h("button.r-button.small.quiet", { hidden: first === 0, onclick: guarded(showEarlier) }, gettext("Show earlier events"));
  fill(element, earlier, empty, rows);

  async function showEarlier() {
    const from = Math.max(0, first - PAGE);
    const { events } = await api.get(`runs/${run.id}/events?min_offset=${from}`);
    rows.prepend(...events.slice(0, first - from).map((event) => row(event, onFork)));
    earlier.hidden = (first = from) === 0;
  }

  function add(event) {
    empty.hidden = true;
    rows.append(row(event, onFork));
  }

  return { first, add };
}
