// One conversation in the inbox: its transcript, what is known, and the operator's controls.

import { api } from "../core/api.js";
import { badge, isFinished, questionCard } from "../core/controls.js";
import { data, fill, format, guarded, h, icon, toast } from "../core/dom.js";
import { follow } from "../core/feed.js";
import { aside, clock, dialog, said, saveAsRehearsal, silence, toolCall } from "./transcript.js";

const setup = data("setup");
const drafts = new Map(); // what was typed and not sent, by session

export const nameOf = (session) => session.customer || format(gettext("Visitor %(id)s"), { id: session.id.slice(0, 4) });

export function standing(session) {
  if (session.mode === "waiting" && !isFinished(session)) return badge("waiting", gettext("waiting for a person"));
  if (session.mode === "operator" && !isFinished(session)) return badge("active", format(gettext("with %(name)s"), { name: session.operator }));
  if (session.asking) return badge("waiting", gettext("needs a decision"));
  if (session.attention) return badge("error", gettext("needs attention"));
  return isFinished(session) && badge("", gettext("ended"));
}

export const presence = ({ present }) =>
  present !== null && h("small", { class: `inbox-presence ${present ? "here" : ""}` }, present ? gettext("still here") : gettext("has left"));

function shown({ kind, source, data, created_at }, session) {
  if (kind === "message") {
    const who = { customer: session.customer, operator: data.by }[source];
    const ticks = data.choices?.filter((choice) => choice.many).map((choice) => choice.label);
    return said(source, data.text, { who, when: clock(created_at), choices: data.choices?.map((choice) => choice.label), ticks, sources: data.sources });
  }
  if (kind === "tool_call") return toolCall(data.tool_name, { args: data.tool_params, result: data.tool_result, error: data.error ?? undefined, refused: data.refused });
  if (kind === "journey_start") return aside(format(gettext("Began the journey %(journey)s"), data));
  if (kind === "journey_end") return aside(format(gettext("Left the journey %(journey)s"), data));
  if (data.error) return aside(data.error, true);
  if (data.status === "silence") return !data.for_a_person && silence(data.after);
  if (data.status === "handback" && source === "system") return aside(gettext("They stopped waiting for a person"));
  const text = { handoff: gettext("A person was called"), takeover: gettext("%(by)s took over"), handback: gettext("Handed back to the agent") }[data.status];
  return text && aside(format(text, data));
}

function eraser(title, warning, erase, leave) {
  const act = async () => {
    await erase();
    toast(gettext("Erased."), "success");
    leave();
  };
  return h("button.r-link.danger", { onclick: () => dialog(title, h("p.r-text", warning), gettext("Erase"), act, "danger") }, title);
}

function facts(session, { leave, byCustomer }) {
  const { id, customer } = session;
  const section = (title, ...rows) => h("section", h("h3", title), rows);
  const fact = (name, value) => h("p", h("span.r-muted", name, ": "), typeof value === "string" ? value : JSON.stringify(value));
  const values = (object) => Object.entries(object ?? {}).filter(([, value]) => value != null).map(([name, value]) => fact(name, value));
  const download = (label, query) => h("a.r-link", { href: `/api/v1/transcripts?${new URLSearchParams(query)}`, download: true }, label);
  return [
    session.summary && section(gettext("Summary"), session.summary.split("\n").map((line) => h("p", { dir: "auto" }, line))),
    session.address && section(gettext("Reach them at"), h("p", session.address)),
    values(session.fields).length > 0 && section(gettext("Fields so far"), values(session.fields)),
    session.tools.length > 0 && section(gettext("Tools called"), session.tools.map(({ name, arguments: given, error }) =>
      h("details", h("summary", name, " ", error && badge("failed")), values(given), error && h("p.danger", error)))),
    session.rating && section(gettext("Rating"), h("p", format(gettext("%(score)s of 5"), session.rating)), h("p.r-text", { dir: "auto" }, session.rating.comment)),
    section(gettext("Conversation"), fact(gettext("Agent"), session.agent), fact(gettext("Started"), clock(session.created_at))),
    session.journeys.map(({ journey, state }) => section(gettext("Journey"), h("p", h("strong", journey), ` › ${state}`))),
    values(session.variables).length > 0 && section(gettext("Variables"), values(session.variables)),
    section(gettext("Actions"),
      h("a.r-link", { href: `/runs/${id}/` }, gettext("Open in the inspector")),
      download(gettext("Export as CSV"), { session: id, format: "csv" }),
      download(gettext("Export as JSON"), { session: id }),
      setup.author && h("button.r-link", { onclick: () => saveAsRehearsal(id) }, gettext("Save as a rehearsal")),
      setup.operate && eraser(gettext("Erase this conversation"),
        gettext("Its messages, calls and child runs, and rehearsals saved from it, are erased for good."), () => api.post(`sessions/${id}/erase`, {}), leave)),
    customer && section(gettext("Customer"),
      h("button.r-link", { onclick: () => byCustomer(customer) }, gettext("All their conversations")),
      download(gettext("Export their data"), { customer }),
      setup.operate && eraser(gettext("Erase their data"),
        format(gettext("Every conversation with %(name)s, their variables, and rehearsals saved from those conversations are erased for good."), { name: customer }),
        () => api.delete(`customers/${encodeURIComponent(customer)}`), leave)),
  ];
}

/** Shows a session live. `hooks` has `leave()`, `changed()` and `byCustomer(name)`. Returns `{refresh, close}`. */
export function openThread(element, id, hooks) {
  const [heading, actions, notice, questions, side] = [h("h2.r-row.r-grow"), h(".r-row"), h(".r-stack"), h(".r-stack"), h("aside.inbox-facts")];
  const log = h(".transcript", { role: "log", tabindex: 0 });
  const box = h("textarea.r-input", { rows: 1, value: drafts.get(id) ?? "", "aria-label": gettext("Your reply"), oninput: () => drafts.set(id, box.value) });
  const composer = h("form.r-row.bottom", { hidden: true, onsubmit: guarded(reply) }, box, h("button.r-button.primary", gettext("Send")));
  const brief = h("details.inbox-brief", { open: true, hidden: true }); // where there is no room for the panel
  const body = h(".inbox-body", h(".inbox-talk", brief, log, notice, questions, composer), side);
  const cards = new Map();
  let session, stop, closed, drawn, asked = 0;

  async function act(route, content = {}) {
    await api.post(`sessions/${id}/${route}`, content);
    refresh();
    hooks.changed();
  }

  async function reply() {
    const text = box.value.trim();
    if (!text) return;
    box.value = "";
    try {
      await act("replies", { text });
      drafts.delete(id);
    } catch (error) {
      box.value = [text, box.value].filter(Boolean).join("\n");
      throw error;
    }
  }

  function draw() {
    const button = (label, route, tone = "") => h("button", { class: `r-button small ${tone}`, onclick: guarded(() => act(route).then(() => box.focus())) }, label);
    const live = setup.operate && !isFinished(session);
    const mine = session.mode === "operator" && session.operator === setup.me;
    fill(heading, h("strong.clipped", nameOf(session)), standing(session), presence(session));
    fill(actions, live && [!mine && button(gettext("Take over"), "takeover", session.mode === "waiting" ? "primary" : ""), session.mode !== "agent" && button(gettext("Hand back"), "handback")]);
    fill(notice, session.attention && h(".r-notice.error.r-row", h("span.r-grow.r-text", session.attention), setup.operate && button(gettext("Mark as resolved"), "resolve")));
    fill(side, facts(session, hooks));
    brief.hidden = session.mode === "agent" || !session.summary;
    fill(brief, h("summary", gettext("Summary")), h("p.r-text", { dir: "auto" }, session.summary), session.address && h("p", h("strong", gettext("Reach them at")), ": ", session.address));
    composer.hidden = !live;
    box.placeholder = session.mode === "operator" ? gettext("Write to the customer") : gettext("Write to take over from the agent");
  }

  function run({ waiting_for }) {
    const open = waiting_for.filter((question) => !question.data?.handoff);
    for (const [key, card] of cards) if (!open.some((question) => question.id === key)) cards.delete(key) && card.remove();
    for (const question of open.filter((each) => !cards.has(each.id))) {
      cards.set(question.id, questions.appendChild(setup.operate ? questionCard(id, question) : h("p.r-notice.r-text", question.prompt)));
    }
    refresh();
  }

  function event(event) {
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 120;
    log.append(shown(event, session) || "");
    if (atEnd || event.source === "operator") log.scrollTop = log.scrollHeight;
  }

  async function refresh() {
    const mine = ++asked;
    const found = await api.get(`inbox/${id}`).catch((error) => error);
    if (closed || mine !== asked) return;
    if (found instanceof Error) {
      if (found.status === 404) stop?.();
      if (found.status === 404 || !session) fill(element, h(".r-empty.r-stack", h("p", found.message), h("button.r-link", { onclick: hooks.leave }, gettext("Back"))));
      return;
    }
    session = found;
    if (drawn !== (drawn = JSON.stringify({ ...found, updated_at: 0, last_message: 0, status: isFinished(found) }))) draw();
    stop ??= follow(id, { event, run });
  }

  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  };
  const toggle = h("button.r-button.small.facts-toggle", { "aria-label": gettext("Details"), "aria-pressed": false, onclick: () => toggle.setAttribute("aria-pressed", body.classList.toggle("facts")) }, icon("info"));
  fill(element, h("header.r-row", h("button.r-button.small.quiet.back", { "aria-label": gettext("Back"), onclick: hooks.leave }, icon("arrow_back")), heading, actions, toggle), body);
  refresh();
  return { refresh, close: () => ((closed = true), stop?.()) };
}
