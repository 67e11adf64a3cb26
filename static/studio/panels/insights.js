// What customers did in the journey, and what they said that the agent could be taught.

import { api } from "../../core/api.js";
import { fill, format, guarded, h, toast } from "../../core/dom.js";
import { unansweredSummary } from "../../knowledge/insights.js";
import { legend, versionChart } from "../../desk/outcomes.js";
import { button, checkbox, options } from "../forms/controls.js";
import { edgeText, fieldNamed, stateNamed } from "../journey.js";

const PERIODS = [["1", gettext("The last day")], ["7", gettext("The last 7 days")], ["30", gettext("The last 30 days")], ["365", gettext("The last year")]];

/** What a message could be an example of: `{title, likely, add(text)}`. */
function lessons(store, miss) {
  const example = (owner, key = "examples") => (text) => {
    const known = owner[key] ?? [];
    owner[key] = Array.isArray(known) ? [...known, text] : { ...known, [text]: [] };
  };
  const state = stateNamed(store.journey, miss.state);
  if (!miss.state) return [{ title: gettext("Starts this journey"), likely: miss.understood, add: example(store.journey.settings) }];
  const edges = (state?.next ?? []).map((edge, index) => ({ edge, index })).filter(({ edge }) => edge.when || edge.label || edge.examples);
  const field = fieldNamed(store.journey, state?.ask);
  const open = field && (field.type ?? "string") === "string" && !field.choices && !field.pattern;
  return [
    ...edges.map(({ edge, index }) => ({ title: edgeText(edge), likely: index === miss.transition, add: example(edge) })),
    ...(open ? [{ title: format(gettext("A value of %(field)s"), { field: field.name }), add: example(field, "suggestions") }] : []),
  ];
}

export function insightsPanel(store, graph) {
  const output = h(".r-form");
  const period = options(h("select.r-input", { "aria-label": gettext("Period"), onchange: load }), PERIODS, "30");
  let unanswered = null;
  let [figures, trials, outcomes] = [null, false];

  function missCard(miss) {
    const teach = (lesson) => () => {
      store.change(({ settings }) => (lesson.add(miss.text), (settings.private = [...(settings.private ?? []), miss.text])));
      figures.misses.splice(figures.misses.indexOf(miss), 1);
      toast(gettext("Added to the draft. Publish it to teach the agent. Other customers will not see it."), "success");
      store.select(store.selected);
    };
    const dismiss = guarded(async () => {
      await api.post(store.path("analytics/dismiss"), { text: miss.text, state: miss.state });
      figures.misses.splice(figures.misses.indexOf(miss), 1);
      draw();
    });
    const standing = miss.refused.length ? gettext("Refused") : miss.understood ? gettext("Needed the model") : gettext("Not understood");
    const where = miss.state ? format(gettext("at %(state)s"), { state: miss.state }) : gettext("outside any journey");
    return h("li.studio-box.r-stack",
      h(".r-row", h("q.r-grow.r-text", miss.text), miss.count > 1 && h("span.r-badge", `× ${miss.count}`)),
      h("small.r-muted", [standing, where, ...miss.refused].join(" · ")),
      store.setup.author && h(".r-row", lessons(store, miss).map((lesson) => button("add", lesson.title, teach(lesson), lesson.likely ? "primary" : "")), button("", gettext("Dismiss"), dismiss, "quiet")));
  }

  function draw() {
    if (!figures) return;
    const share = (count) => (figures.started ? `${Math.round((100 * count) / figures.started)}%` : "");
    const figure = (title, count, note) => h(".studio-box", h("small.r-muted", title), h("div", h("strong", count.toLocaleString()), " ", h("span.r-muted", note)));
    const misses = figures.misses.filter((miss) => !store.selected || miss.state === store.selected.name);
    fill(output,
      h(".studio-figures", figure(gettext("Started"), figures.started), figure(gettext("Completed"), figures.completed, share(figures.completed)), figure(gettext("Abandoned"), figures.abandoned, share(figures.abandoned))),
      !store.selected && unanswered,
      !store.selected && outcomes && h(".outcomes.r-stack", h("h3.r-heading", gettext("The whole agent, by version")), versionChart(outcomes.versions.slice(0, 2)), legend(),
        h("a.r-link", { href: `/insights/?${new URLSearchParams({ agent: outcomes.agent })}` }, gettext("All outcomes and ratings"))),
      h("h3.r-heading", store.selected ? format(gettext("To teach at %(state)s"), { state: store.selected.name }) : gettext("Messages to teach")),
      misses.length
        ? [h("p.r-muted", gettext("Say what each one meant, and it becomes an example.")), h("ul.r-stack", misses.slice(0, 100).map(missCard))]
        : h("p.r-empty", gettext("Nothing to teach. Messages that are not understood will appear here.")));
  }

  async function load() {
    try {
      await store.save().catch(() => {}); // the figures are worth showing even so
      unanswered = await unansweredSummary(store.setup.agent);
      const whole = api.get(`insights?${new URLSearchParams({ agent: store.setup.agent, days: period.value })}`);
      [figures, { agents: [outcomes] }] = await Promise.all([api.get(store.path(`analytics?days=${period.value}&trials=${trials}`)), whole]);
      draw();
      graph.draw();
    } catch (error) {
      fill(output, h("p.r-notice.error", error.message));
    }
  }

  function marks() {
    if (!figures?.started) return {};
    const states = new Map(figures.states.map((each) => [each.name, each]));
    const moves = new Map(figures.transitions.map((each) => [JSON.stringify([each.from, each.to]), each.taken]));
    const state = ({ name }) => {
      const { reached = 0, abandoned = 0 } = states.get(name) ?? {};
      const left = abandoned ? [{ tone: "failed", text: format(gettext("%(count)s left"), { count: abandoned }) }] : [];
      return { tone: reached ? "" : "faint", notes: [{ tone: reached ? "active" : "", text: format(gettext("%(count)s reached"), { count: reached }) }, ...left] };
    };
    const edge = ({ name }, index, to) => {
      const taken = moves.get(JSON.stringify([name, to]));
      return taken ? { tone: "lit", note: String(taken) } : { tone: "" };
    };
    return { state, edge };
  }

  store.on("select", draw);
  const filters = h(".studio-inline", period, checkbox(gettext("Include tests"), false, (on) => ((trials = on), load())));
  return { element: h(".r-form", filters, output), open: load, marks, keepsSelection: true };
}
