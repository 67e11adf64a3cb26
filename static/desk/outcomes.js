// Charts of how conversations ended. Each bar also says its figures, to a pointer and to a screen reader.

import { amount, money } from "../core/dashboard/figures.js";
import { format, h } from "../core/dom.js";

const OUTCOMES = {
  resolved: gettext("Resolved without a person"),
  handed_off: gettext("Handed off"),
  abandoned: gettext("Abandoned"),
  ongoing: gettext("Still going"),
};
const KINDS = Object.keys(OUTCOMES);
const language = document.documentElement.lang || undefined;

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const countOf = (figures) => sum(KINDS.map((kind) => figures[kind]));
const percent = (part, whole) => `${Math.round((100 * part) / (whole || 1))}%`;
const described = (text) => ({ role: "img", "aria-label": text, title: text });
const inWords = (figures) => KINDS.map((kind) => `${OUTCOMES[kind]}: ${figures[kind]}`).join(", ");
const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString(language, { month: "short", day: "numeric" });
const moment = (time) => new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
const tokensEach = ({ tokens, conversations }) =>
  format(gettext("%(tokens)s tokens"), { tokens: amount(Math.round(tokens / conversations)) });

export const stars = (score) =>
  h(
    "span.outcomes-stars",
    described(format(gettext("%(score)s of 5"), { score })),
    "★".repeat(score) + "☆".repeat(5 - score),
  );

export const legend = () =>
  h(
    "ul.outcomes-legend",
    KINDS.map((kind) => h("li", h(`i.${kind}`), OUTCOMES[kind])),
  );

export function totals(figures) {
  const figure = (name, value, note) => h("div", h("dt", name), h("dd", value, h("small", note)));
  const share = (kind) =>
    figure(OUTCOMES[kind], percent(figures[kind], figures.conversations), figures[kind].toLocaleString());
  const rated = format(gettext("Ratings: %(count)s"), { count: sum(figures.ratings).toLocaleString() });
  return h(
    "dl.outcomes-totals",
    ["resolved", "handed_off", "abandoned"].map(share),
    figure(gettext("Rating"), figures.rating?.toFixed(1) ?? "–", rated),
    figure(gettext("Cost of a conversation"), money(figures.cost_per_conversation), tokensEach(figures)),
  );
}

function parts(figures, caption = () => "") {
  const present = KINDS.filter((kind) => figures[kind] > 0);
  return present.map((kind) => h(`i.${kind}`, { style: `flex-grow: ${figures[kind]}` }, caption(figures[kind])));
}

export function dayChart(days) {
  const most = Math.max(1, ...days.map(countOf));
  const column = (day) => {
    const text = `${dayName(day.day)}: ${inWords(day)}`;
    const height = `height: ${(100 * countOf(day)) / most}%`;
    return h("div", countOf(day) > 0 && h(".outcomes-column", { style: height, ...described(text) }, parts(day)));
  };
  const ends = [...new Set([days[0].day, days.at(-1).day])];
  return h(
    ".outcomes-days",
    h("small.r-muted", most.toLocaleString()),
    h(".outcomes-columns", days.map(column)),
    h(
      ".outcomes-axis",
      ends.map((day) => h("small.r-muted", dayName(day))),
    ),
  );
}

function meter(share, text, tone) {
  return h(".outcomes-meter", h(".track", h(`i.${tone}`, { style: `width: ${100 * share}%` })), h("span", text));
}

export function ratingChart(ratings) {
  if (sum(ratings) === 0) return h("p.r-empty", gettext("Nobody has given a rating yet."));
  const row = (count, index) => [stars(index + 1), meter(count / Math.max(...ratings), String(count), "rating")];
  return h(".outcomes-ratings", ratings.map(row).reverse());
}

export function versionChart(versions) {
  const isPriced = versions.every((each) => each.cost_per_conversation !== null);
  const spent = (each) => (isPriced ? each.cost : each.tokens) / each.conversations;
  const most = Math.max(...versions.map(spent)) || 1;
  const cell = (title, content) => h("div", h("small.r-muted", title), content);
  const row = (each) => {
    const changed = format(gettext("Changed: %(journeys)s"), { journeys: each.changed.join(", ") });
    const caption = (count) => count / each.conversations >= 0.12 && percent(count, each.conversations);
    const rating = each.rating ? `${each.rating.toFixed(1)} (${sum(each.ratings)})` : "–";
    const cost = isPriced ? money(spent(each)) : tokensEach(each);
    return h(
      "li.outcomes-version",
      h(
        "div",
        h("strong", format(gettext("From %(time)s"), { time: moment(each.first_at) })),
        h("small.r-muted", h("code", each.version), each.changed.length > 0 && ` · ${changed}`),
      ),
      cell(
        format(gettext("Conversations: %(count)s"), { count: each.conversations.toLocaleString() }),
        h(".outcomes-bar", described(inWords(each)), parts(each, caption)),
      ),
      cell(gettext("Rating"), meter((each.rating ?? 0) / 5, rating, "rating")),
      cell(gettext("Cost of a conversation"), meter(spent(each) / most, cost, "cost")),
    );
  };
  return h("ul.outcomes-versions", versions.map(row));
}
