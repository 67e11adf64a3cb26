// The pieces of a conversation as staff read it.

import { fill, format, guarded, h, pretty, toast } from "../core/dom.js";
import { api } from "../core/api.js";
import { lines, sourceList } from "../journeys/reply.js";

const SOURCES = { customer: gettext("Customer"), agent: gettext("Agent"), operator: gettext("Operator") };

export const aside = (text, bad) => h(bad ? "p.aside.bad" : "p.aside", text);

export const silence = (length) => aside(format(gettext("No message for %(length)s"), { length }));
export const opening = (journey) => aside(format(gettext("The agent speaks first, in %(journey)s"), { journey }));

export const said = (source, text, { who, when, choices = [], ticks = [], sources } = {}) =>
  h("div", { class: `said ${source}` }, h("small", [who || SOURCES[source], when].filter(Boolean).join(" · ")), h("p.r-text", { dir: "auto" }, lines(text)),
    sourceList(sources), choices.length > 0 && h(".r-row", choices.map((label) => h("span.r-badge", ticks.includes(label) && "☐ ", label))));

export const toolCall = (name, details) =>
  h(details.error ? "details.aside.bad" : "details.aside", h("summary", format(details.refused ? gettext("A rule refused %(tool)s") : gettext("Called %(tool)s"), { tool: name })), pretty(details));

/** A modal form. It closes once `act(form)` has succeeded. */
export function dialog(title, body, label, act, tone = "primary") {
  const onsubmit = guarded(async ({ target }) => {
    try {
      await act(target);
      box.close();
    } catch (error) {
      fill(problem, h("p.r-notice.error", { role: "alert" }, error.message));
    }
  });
  const problem = h(".r-stack");
  const box = h("dialog.r-card.r-dialog", { "aria-label": title, onclose: () => box.remove() },
    h("form.r-form", { onsubmit }, h("h2.r-heading", title), body, problem,
      h(".r-row", h("button", { class: `r-button ${tone}` }, label),
        h("button.r-button", { type: "button", autofocus: tone === "danger", onclick: () => box.close() }, gettext("Cancel")))));
  document.body.appendChild(box).showModal();
}

export function saveAsRehearsal(session, name = "") {
  const body = [
    h("p", gettext("Its messages, path, tool calls and authored words become a test. Tools will answer as they did here.")),
    h("label.r-field", gettext("Name"), h("input", { name: "title", required: true, maxlength: 200, value: name.slice(0, 200) })),
  ];
  dialog(gettext("Save as a rehearsal"), body, gettext("Save"), async (form) => {
    const { slug } = await api.post(`sessions/${session}/rehearsal`, { name: form.elements.title.value });
    toast(format(gettext("Saved as the rehearsal '%(slug)s'."), { slug }), "success");
  });
}

const language = document.documentElement.lang || undefined;

export function clock(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language, today ? { timeStyle: "short" } : { dateStyle: "medium", timeStyle: "short" });
}

export function ago(time) {
  const minutes = (Date.now() - new Date(time)) / 60000;
  const [unit, size] = [["day", 1440], ["hour", 60], ["minute", 1]].find(([, size]) => minutes >= size) ?? ["second", Infinity];
  return new Intl.RelativeTimeFormat(language, { numeric: "auto", style: "narrow" }).format(-Math.floor(minutes / size), unit);
}
