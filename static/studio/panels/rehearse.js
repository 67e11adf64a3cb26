// Running the agent's rehearsals against the drafts, and seeing which transitions none of them takes.

import { api } from "../../core/api.js";
import { fill, format, guarded, h } from "../../core/dom.js";
import { button } from "../forms/controls.js";
import { edgeText } from "../journey.js";

const result = ({ name, passed, problems }) =>
  h("li.studio-box.r-stack",
    h(".r-row", h("strong.r-grow.r-text", name), h("span", { class: `r-badge ${passed ? "success" : "failed"}` }, passed ? gettext("Passed") : gettext("Failed"))),
    problems.map((problem) => h("p.r-text", problem)));

export function rehearsePanel(store, graph) {
  const output = h(".r-form", { "aria-live": "polite" }, h("p.r-muted", gettext("A rehearsal is a saved conversation. Run them before you publish, to see that your draft breaks none.")));
  const stale = h("p.r-notice.warning", { hidden: true }, gettext("The draft has changed since this run."));
  const manage = h("a.r-button.small", { href: `/rehearsals/?agent=${encodeURIComponent(store.setup.agent)}` }, gettext("All rehearsals"));
  let covered = null;
  const isCovered = (state, index) => covered.has(JSON.stringify([state.name, index]));

  function coverage() {
    const all = store.journey.states.flatMap((state) => state.next.map((edge, index) => ({ state, edge, index })));
    const gaps = all.filter(({ state, index }) => !isCovered(state, index));
    const gap = ({ state, edge, index }) =>
      h("li", h("button.r-link", { type: "button", onclick: () => store.select(state, `next.${index}.to`) }, `${state.name} → ${edge.to}`), " ", h("span.r-muted", edgeText(edge)));
    return h("section.r-stack",
      h("h3.r-heading", format(gettext("%(covered)s of %(all)s transitions covered"), { covered: all.length - gaps.length, all: all.length })),
      gaps.length > 0 && [h("p.r-muted", gettext("No rehearsal takes these. They are dashed on the graph.")), h("ul.studio-list", gaps.map(gap))]);
  }

  async function run() {
    await store.save();
    fill(output, h("p.r-muted", gettext("Rehearsing…")));
    const reply = await api.post(`agents/${encodeURIComponent(store.setup.agent)}/rehearse`, { drafts: true }).catch((error) => ({ error }));
    if (reply.error) return fill(output, h("p.r-notice.error", reply.error.message));
    const results = reply.results.toSorted((one, other) => one.passed - other.passed);
    const passed = results.filter((each) => each.passed).length;
    covered = new Set((reply.covered[store.setup.slug] ?? []).map((pair) => JSON.stringify(pair)));
    stale.hidden = true;
    graph.draw();
    return fill(output,
      results.length
        ? h("p", { class: `r-notice ${passed === results.length ? "success" : "error"}` }, format(gettext("%(passed)s of %(all)s rehearsals passed"), { passed, all: results.length }))
        : h("p.r-empty", gettext("There are no rehearsals yet. Hold a conversation under Try, and save it.")),
      h("ul.r-stack", results.map(result)), coverage());
  }

  store.on("change", () => (stale.hidden = !covered));
  return {
    element: h(".r-form", h(".r-row", button("play_arrow", gettext("Run rehearsals"), guarded(run), "primary"), manage), stale, output),
    marks: () => (covered && stale.hidden ? { edge: (state, index) => ({ tone: isCovered(state, index) ? "covered" : "uncovered" }) } : {}),
  };
}
