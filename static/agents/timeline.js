// The messages by round. An action's card appears when it starts and takes its place in the history when it is published.

import { format, h } from "../core/dom.js";
import { card } from "./cards.js";

export function timeline(element, team) {
  const working = new Map(); // by role: the stream and card of the action in hand
  const finished = new Map(); // by role: cards that wait for the round's end
  const texts = new Map(); // by stream: text that has yet to be drawn
  let heading;
  let following = true;
  let scheduled = false;
  let drawnHeight = 0;
  let drawnTop = 0;
  const asked = new Set();

  function draw() {
    scheduled = false;
    for (const { stream, card } of working.values()) {
      if (texts.has(stream)) card.write(texts.get(stream));
      texts.delete(stream);
    }
    drawnHeight = element.scrollHeight;
    if (following) element.scrollTop = drawnHeight;
    drawnTop = element.scrollTop;
  }

  function redraw() {
    if (!scheduled) requestAnimationFrame(draw);
    scheduled = true;
  }

  const handlers = {
    round_start({ round, rounds }) {
      heading = element.appendChild(h("h3.team-round", h("span", format(gettext("Round %(round)s of at most %(rounds)s"), { round, rounds }))));
    },
    round_end({ total_tokens, cost }) {
      const tokens = format(gettext("%(count)s tokens so far"), { count: total_tokens.toLocaleString() });
      heading.append(h("small", cost ? `${tokens} · ${format(gettext("cost %(cost)s"), { cost: +cost.toFixed(4) })}` : tokens));
    },
    action_executing(data) {
      working.get(data.role)?.card.element.remove(); // a fork has started the action again, under another definition
      working.set(data.role, { stream: data.stream, card: card(data, team) });
      working.get(data.role).card.show(data, data.using === "person" ? "asking" : "working");
      element.append(working.get(data.role).card.element);
    },
    tool_call: (data) => working.get(data.role)?.card.tool(data),
    action_complete(data) {
      const done = working.get(data.role)?.card ?? card(data, team);
      working.delete(data.role);
      done.show(data, data.text == null ? "failed" : "finished");
      if (!done.element.isConnected) element.append(done.element);
      if (data.text != null) finished.set(data.role, [...(finished.get(data.role) ?? []), done]);
    },
    message(data) {
      const begun = data.partial ? working.get(data.role)?.card : data.action && finished.get(data.role)?.shift();
      const published = begun || card(data, team);
      published.show(data, "published");
      element.append(published.element);
    },
    status(data) {
      if (data.status !== "child_started") return;
      const href = data.kind === "team" ? `/teams/runs/${data.run}/` : `/runs/${data.run}/`;
      element.append(h("p.r-muted", gettext("A child run started:"), " ", h("a.r-link", { href }, data.title)));
    },
  };

  element.onscroll = () => {
    // Content that has grown since the last drawing is not the reader scrolling away.
    if (scheduled && element.scrollHeight !== drawnHeight) return;
    // Nor is our own scrolling, which may be reported after the controls above have taken some of the height.
    if (following && element.scrollTop >= drawnTop) return;
    following = element.scrollTop + element.clientHeight > element.scrollHeight - 40;
  };
  new ResizeObserver(redraw).observe(element);

  return {
    event({ kind, data }) {
      handlers[kind]?.(data);
      redraw();
    },
    /** Puts a question in the card of the role that it is for. Returns whether there is such a card. */
    ask(question, form) {
      const now = working.get(question.data.role);
      if (!now || now.stream !== question.data.stream) return false;
      now.card.ask(question, form);
      following ||= !asked.has(question.id);
      asked.add(question.id);
      redraw();
      return true;
    },
    token({ stream, text }) {
      texts.set(stream, text);
      redraw();
    },
  };
}
