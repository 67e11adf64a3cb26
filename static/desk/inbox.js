// The inbox's list. What it shows is kept in the address, so a view can be linked to.

import { api, leaveIfShutOut } from "../core/api.js";
import { fill, format, h, icon } from "../core/dom.js";
import { nameOf, openThread, presence, standing } from "./thread.js";
import { ago } from "./transcript.js";

const PAGE = 50;
const EMPTY = {
  open: gettext("Nobody is waiting. Handoffs and errors appear here as they happen."),
  mine: gettext("You have not taken over any conversation."),
  all: gettext("There are no conversations yet."),
  trials: gettext("Authors' test conversations appear here."),
};
const [inbox, filters, views, list, total, thread] = ["inbox", "filters", "views", "list", "total", "thread"].map((id) => document.getElementById(id));
const params = new URLSearchParams(location.search);
const title = document.title;
let limit = PAGE;
let asked = 0;
let opened, typing;

const view = () => (params.get("view") in EMPTY ? params.get("view") : "open");
const query = (more) => new URLSearchParams({ view: view(), ...Object.fromEntries([...params].filter(([name]) => ["q", "agent", "customer"].includes(name))), ...more });

function remember(changes) {
  for (const [name, value] of Object.entries(changes)) value ? params.set(name, value) : params.delete(name);
  history.replaceState(null, "", `?${params}`);
}

function narrow(changes) {
  remember(changes);
  limit = PAGE;
  refresh();
}

function select(id) {
  remember({ session: id });
  opened?.close();
  inbox.classList.toggle("reading", Boolean(id));
  for (const row of list.querySelectorAll("a")) row.setAttribute("aria-current", row.dataset.id === id);
  const leave = () => (select(null), refresh());
  opened = id && openThread(thread, id, { leave, changed: refresh, byCustomer: (customer) => (select(null), narrow({ view: "all", customer })) });
  if (!id) fill(thread, h("p.r-empty", gettext("Choose a conversation.")));
}

function row(session) {
  const onclick = (event) => event.ctrlKey || event.metaKey || (event.preventDefault(), select(session.id));
  return h("a.inbox-row", { href: `?${query({ session: session.id })}`, "data-id": session.id, "aria-current": session.id === params.get("session"), onclick },
    h(".r-row", h("strong.r-grow.clipped", nameOf(session)), h("small", ago(session.updated_at))),
    h("p.r-muted.clipped", session.last_message?.text ?? gettext("No messages yet")),
    h(".r-row", h("small.r-grow.clipped", session.agent), presence(session), standing(session)));
}

function show({ count, results }) {
  const focused = document.activeElement.dataset?.id;
  const filtered = ["q", "agent", "customer"].some((name) => params.has(name));
  const everywhere = h("button.r-link", { onclick: () => narrow({ view: "all" }) }, gettext("Search all conversations"));
  const more = h("button.r-button.quiet", { onclick: () => ((limit += PAGE), refresh()) }, gettext("Show more"));
  const download = (kind) => h("a.r-link", { href: `/api/v1/transcripts?${query({ format: kind })}`, download: true }, kind.toUpperCase());
  fill(list, results.map(row), count > results.length && limit < 500 && more,
    count === 0 && h(".r-empty.r-stack", h("p", filtered ? gettext("Nothing matches.") : EMPTY[view()]), filtered && view() !== "all" && everywhere));
  fill(total, count > 0 && [h("span.r-grow.r-muted", format(gettext("Conversations: %(count)s"), { count })), h("span.r-muted", gettext("Export")), download("csv"), download("json")]);
  if (focused) list.querySelector(`[data-id="${focused}"]`)?.focus();
}

async function refresh() {
  const mine = ++asked;
  for (const button of views.children) button.setAttribute("aria-pressed", button.value === view());
  fill(document.getElementById("customer"), params.has("customer") &&
    h("button.r-button.small", { type: "button", title: gettext("Remove this filter"), onclick: () => narrow({ customer: null }) }, h("span.clipped", params.get("customer")), icon("close")));
  try {
    const found = await api.get(`inbox?${query({ limit })}`);
    if (mine === asked) show(found);
  } catch (error) {
    fill(list, h("p.r-empty", { role: "alert" }, error.message));
  }
}

function listen(failures = 0) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/inbox`);
  const offline = document.getElementById("offline");
  socket.onmessage = (message) => {
    const counts = JSON.parse(message.data);
    [failures, offline.hidden] = [0, true];
    for (const count of views.querySelectorAll("[data-count]")) fill(count, counts[count.dataset.count] || "");
    document.title = counts.waiting ? `(${counts.waiting}) ${title}` : title;
    if (!params.has("q") || ["open", "mine"].includes(view())) refresh(); // a search of everything is too dear to repeat
    opened?.refresh();
  };
  socket.onclose = () => {
    offline.hidden = false;
    leaveIfShutOut();
    setTimeout(() => listen(failures + 1), Math.min(5000, 250 * 2 ** failures));
  };
}

filters.q.value = params.get("q") ?? "";
filters.agent.value = params.get("agent") ?? "";
filters.onsubmit = (event) => event.preventDefault();
filters.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => narrow({ q: filters.q.value.trim(), agent: filters.agent.value }), 250);
};
for (const button of views.children) button.onclick = () => narrow({ view: button.value });
list.onkeydown = (event) => {
  const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
  if (next) event.preventDefault();
  next?.focus();
};
setInterval(() => params.has("q") || refresh(), 60000);
select(/^[\da-f-]{36}$/.test(params.get("session")) ? params.get("session") : null);
refresh();
listen();
