// The parts of a reply that the chat and the inbox both show: its lines, its sources and its tick list.

import { h } from "../core/dom.js";

/** The text as it is, with each line of a list in an element of its own, so that it can hang from its dash. */
export const lines = (text) =>
  text.split(/(?<=\n)/).map((line) => (/^(-|\d+\.) /.test(line) ? h("span.r-item", line) : line));

function source({ document, title, url }) {
  const name = title || document;
  const isLink = /^https?:\/\//i.test(url ?? "");
  return h("li", isLink ? h("a.r-link", { href: url, target: "_blank", rel: "noopener noreferrer" }, name) : name);
}

export const sourceList = (sources) =>
  sources?.length > 0 &&
  h(".r-sources", h("span", gettext("Sources")), h("ul", { "aria-label": gettext("Sources") }, sources.map(source)));

/** `send` is given the choices that are ticked, in the order in which they were offered. */
export function tickList(choices, send) {
  const boxes = choices.map(() => h("input", { type: "checkbox" }));
  const ticked = () => choices.filter((_, index) => boxes[index].checked);
  const done = h("button.r-button.small.primary", { disabled: true }, gettext("Done"));

  function onsubmit(event) {
    event.preventDefault();
    send(ticked());
  }

  function onchange() {
    done.disabled = ticked().length === 0;
  }

  return h(
    "form.chat-ticks",
    { "aria-label": gettext("Choose one or more"), onsubmit, onchange },
    choices.map(({ label }, index) => h("label", boxes[index], h("span", { dir: "auto" }, label))),
    done,
  );
}
