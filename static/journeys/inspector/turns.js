// A conversation's turns. What lies behind one is fetched when it is opened.

import { api } from "../../core/api.js";
import { fill, format, guarded, h } from "../../core/dom.js";
import { turnDetails, turnSummary } from "./turn.js";

export function mount(element, runId) {
  const turns = new Map(); // by the id of the input that began each
  const empty = h("p.r-empty", gettext("The customer has not written yet."));
  fill(element, empty);

  function begin(id) {
    const turn = { said: "…", replies: [], summary: h("summary"), body: h(".r-stack") };
    turn.load = guarded(async () => {
      if (!turn.element.open) return;
      const facts = await api.get(`sessions/${runId}/turns/${id}`);
      const replies = turn.replies.map((reply) => h("p.turn-reply.r-text", { dir: "auto" }, reply));
      fill(turn.body, replies, turnDetails(facts));
    });
    turn.element = h("details.i-row.i-turn", { ontoggle: turn.load }, turn.summary, turn.body);
    turns.set(id, turn);
    empty.remove();
    element.append(turn.element);
    return turn;
  }

  function add({ kind, source, data, correlation_id: id }) {
    const isCustomers = kind === "message" && source === "customer";
    const isUnprompted = ["silence", "opened"].includes(data.status);
    const turn = turns.get(id) ?? (id && (isCustomers || isUnprompted || data.turn) && begin(id));
    if (!turn) return;
    if (isCustomers) turn.said = data.text;
    if (data.status === "silence") turn.said = format(gettext("No message for %(length)s"), { length: data.after });
    if (data.status === "opened") turn.said = format(gettext("The agent speaks first, in %(journey)s"), data);
    if (data.turn?.message) turn.replies.push(data.turn.message);
    turn.metadata = data.turn?.metadata ?? turn.metadata;
    turn.hasRefusal ||= data.refused === true || data.refused?.length > 0;
    const [rung, said, cost] = turnSummary(turn.said, turn.metadata);
    fill(turn.summary, rung, said, turn.hasRefusal && h("span.r-badge.failed", gettext("refused")), cost);
    if (data.turn) turn.load();
  }

  return { add };
}
