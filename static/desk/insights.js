// The Insights page: a card for each agent. Its filters are kept in the address.

import { api } from "../core/api.js";
import { fill, format, h } from "../core/dom.js";
import { unansweredSummary } from "../knowledge/insights.js";
import { dayChart, legend, ratingChart, stars, totals, versionChart } from "./outcomes.js";

const filters = document.getElementById("filters");
const output = document.getElementById("agents");
let asked = 0;

const section = (title, ...content) => h("section.r-stack", h("h3.r-heading", title), content);

function comment({ session, score, comment }) {
  const link = { href: `/inbox/?view=all&session=${session}` };
  return h("li", h("a.outcomes-comment", link, stars(score), h("span.r-text", { dir: "auto" }, comment)));
}

/** It is filled in when it comes, so that the charts neither wait for it nor fail with it. */
function unanswered(agent) {
  const place = h("section.r-stack", { hidden: true });
  const show = (content) => {
    fill(place, content);
    place.hidden = !content;
  };
  unansweredSummary(agent.agent).then(show, (error) => show(h("p.r-notice.error", error.message)));
  return place;
}

function card(agent) {
  const count = format(gettext("Conversations: %(count)s"), { count: agent.conversations.toLocaleString() });
  return h(
    "article.r-card.r-form.outcomes",
    h(".r-row", h("h2.r-heading.r-grow.r-text", agent.name), h("span.r-muted", count)),
    totals(agent),
    h(
      ".outcomes-pair",
      section(gettext("By day"), dayChart(agent.days), legend()),
      section(gettext("Ratings"), ratingChart(agent.ratings)),
    ),
    section(gettext("By version"), versionChart(agent.versions)),
    unanswered(agent),
    agent.comments.length > 0 && section(gettext("Latest comments"), h("ul", agent.comments.map(comment))),
  );
}

async function load() {
  const mine = ++asked;
  const query = new URLSearchParams(new FormData(filters));
  history.replaceState(null, "", `?${query}`);
  const found = await api.get(`insights?${query}`).catch((error) => error);
  if (mine !== asked) return;
  if (found instanceof Error) {
    const again = h("button.r-link", { onclick: load }, gettext("Try again"));
    fill(output, h("p.r-notice.error", { role: "alert" }, found.message, " ", again));
  } else if (found.agents.length === 0) {
    fill(output, h("p.r-card.r-empty", gettext("No customer has talked to an agent in this period.")));
  } else {
    fill(output, found.agents.map(card));
  }
}

for (const [name, value] of new URLSearchParams(location.search)) {
  const select = filters.elements.namedItem(name);
  if (select && [...select.options].some((option) => option.value === value)) select.value = value;
}
filters.onchange = load;
load();
