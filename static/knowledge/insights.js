// The part of Insights that tells of an agent's unanswered questions.

import { api } from "../core/api.js";
import { format, h } from "../core/dom.js";

const SHOWN = 3;

/** Nothing, if no question is waiting. */
export async function unansweredSummary(agent) {
  const query = new URLSearchParams({ agent });
  const { count, results } = await api.get(`unanswered?${query}&limit=${SHOWN}`);
  if (count === 0) return null;
  const row = (each) =>
    h("li.r-row", h("q.r-grow.r-text", each.question), each.count > 1 && h("span.r-badge", `× ${each.count}`));
  const label = format(ngettext("Answer %(count)s question", "Answer %(count)s questions", count), { count });
  return [
    h("h3.r-heading", gettext("Not in the documents")),
    h("ul.r-stack", results.map(row)),
    h("a.r-link", { href: `/unanswered/?${query}` }, label),
  ];
}
