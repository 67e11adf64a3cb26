// A streaming conversation with choice buttons. The session's events are the truth; the rest is shown early.

import { api } from "../core/api.js";
import { fill, h, icon } from "../core/dom.js";
import { follow } from "../core/feed.js";
import { lines, sourceList, tickList } from "./reply.js";

const NOTES = {
  handoff: gettext("Waiting for a person"),
  takeover: gettext("A person has joined"),
  handback: gettext("The agent is back"),
  cancelled: gettext("This conversation has ended"),
  failed: gettext("This conversation has ended"),
};

const bubble = (source, text, sources) => h("div", { class: `chat-message ${source}`, dir: "auto" }, lines(text), sourceList(sources));
const newKey = () => [...crypto.getRandomValues(new Uint32Array(4))].join("-");

/**
 * Options: `session` (an id) or `start` (makes one and returns its id), `greeting`, `starters` (texts to try),
 * `readOnly`, and `onEvent(event)`, `onTurn(turn, event)`, `onRun(run)`. Returns `{send, focus, stop}`.
 */
export function conversation(element, { session, start, greeting, starters = [], readOnly, onEvent, onTurn, onRun }) {
  const log = h(".chat-log", { role: "log", "aria-label": gettext("Conversation") }, greeting && bubble("agent", greeting));
  const early = h(".chat-log"); // messages that were sent and a reply being written, until their events come
  const choices = h(".chat-choices");
  const scroller = h(".chat-scroll", { tabindex: 0 }, log, early, choices);
  const notice = h("p.r-notice.error", { hidden: true, role: "alert" });
  const box = h("textarea.r-input", { rows: 1, placeholder: gettext("Write a message"), "aria-label": gettext("Message"), onkeydown });
  const form = h("form.chat-form", { onsubmit, hidden: Boolean(readOnly) }, box, h("button.r-button.primary", { "aria-label": gettext("Send") }, icon("send")));
  const unanswered = new Map(); // by input id, or by a key until the id is known
  const heard = new Set();
  const answered = new Set();
  let draft = null;
  let offered = [];
  let stop = () => {};
  let sending = Promise.resolve();
  fill(element, scroller, notice, form).classList.add("chat");

  function redraw() {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 240;
    for (const id of unanswered.keys()) if (answered.has(id)) unanswered.delete(id);
    const typing = unanswered.size > 0 && h("p.chat-message.agent.chat-typing", { "aria-label": gettext("Writing…") }, h("i"), h("i"), h("i"));
    const unheard = [...unanswered].filter(([id]) => !heard.has(id));
    fill(early, unheard.map(([, text]) => bubble("customer", text)), draft ? bubble("agent", draft) : typing);
    if (atEnd) scroller.scrollTop = scroller.scrollHeight;
  }

  function offer(buttons) {
    const button = ({ label, id }) => h("button.r-button.small", { onclick: () => send(id ? { choice: id } : { text: label }, label) }, label);
    const many = buttons.filter((each) => each.many);
    const sendTicked = (ticked) => send({ choice: ticked.map(({ id }) => id) }, ticked.map(({ label }) => label).join(", "));
    fill(choices, !readOnly && [many.length > 0 && tickList(many, sendTicked), buttons.filter((each) => !each.many).map(button)]);
  }

  function event(event) {
    const { kind, source, data } = event;
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 240;
    if (kind === "message") {
      log.append(bubble(source, data.text, data.sources));
      heard.add(event.id);
      draft = null;
      offer((offered = data.choices ?? []));
    } else if (kind === "status" && NOTES[data.status]) {
      log.append(h("p.chat-note", NOTES[data.status]));
      if (data.status !== "handoff") offer((offered = []));
      form.hidden ||= ["cancelled", "failed"].includes(data.status);
    }
    onEvent?.(event);
    if (data.turn) {
      answered.add(event.correlation_id);
      if (!data.turn.message) offer((offered = data.turn.choices ?? []));
      onTurn?.(data.turn, event);
    }
    if (atEnd) scroller.scrollTop = scroller.scrollHeight;
    redraw();
  }

  function token({ text, meta }) {
    if (answered.has(meta.turn)) return;
    draft = text;
    redraw();
  }

  function say(text) {
    notice.textContent = text;
    notice.hidden = !text;
  }

  function open(id) {
    session = id;
    stop = follow(id, { event, token, run: onRun, connection: (up) => say(up ? "" : gettext("The connection was lost. Reconnecting…")) });
  }

  async function deliver(key, body, label) {
    try {
      if (!session) open(await start());
      const { id } = await api.post(`sessions/${session}/messages?wait=0`, body, { "Idempotency-Key": key });
      unanswered.set(id, label);
    } catch (error) {
      say(error.message);
      box.value ||= body.text ?? "";
      offer(offered);
    }
    unanswered.delete(key);
    redraw();
  }

  /** `{text}` or `{choice}`. Messages go one at a time, so that they arrive in order. */
  function send(body, label = body.text) {
    const key = newKey();
    say("");
    offer([]);
    unanswered.set(key, label);
    redraw();
    scroller.scrollTop = scroller.scrollHeight;
    box.focus();
    return (sending = sending.then(() => deliver(key, body, label)));
  }

  function onsubmit(event) {
    event.preventDefault();
    const text = box.value.trim();
    box.value = "";
    if (text) send({ text });
  }

  function onkeydown(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  }

  if (session) open(session);
  else offer(starters.map((label) => ({ label })));
  return { send, focus: () => box.focus(), stop: () => stop() };
}
