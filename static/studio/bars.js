// What surrounds the graph: the tool bar, the conflict notice, the list of findings and the empty state.

import { api } from "../core/api.js";
import { fill, format, guarded, h, icon } from "../core/dom.js";
import { addAfter } from "./canvas/gestures.js";
import { describe, publish, shortcuts } from "./dialogs.js";
import { button, iconButton, withList } from "./forms/controls.js";
import { stateNamed } from "./journey.js";
import { formPath } from "./panels/edit.js";

/** Run `draw` now and whenever the draft or its standing changes. */
const watch = (store, draw) => (store.on("change status", draw), draw());

function finder(store, graph) {
  const input = h("input.r-input.studio-find", { type: "search", placeholder: gettext("Find a state"), "aria-label": gettext("Find a state") });
  const box = withList(input, []);
  input.onfocus = () => fill(box.lastChild, store.journey.states.map(({ name }) => h("option", { value: name })));
  input.onchange = () => {
    const wanted = input.value.trim().toLowerCase();
    const has = (text) => text.toLowerCase().includes(wanted);
    const { states } = store.journey;
    const state = stateNamed(store.journey, input.value) ?? states.find(({ name }) => has(name)) ?? states.find((each) => has(JSON.stringify([each.reply, each.say, each.tool, each.ask, each.goal, each.tools])));
    if (!wanted || !state) return;
    input.value = "";
    store.select(state);
    graph.show(state, true);
  };
  return box;
}

export function toolBar(store, graph) {
  const [undo, redo] = [iconButton("undo", gettext("Undo"), store.undo), iconButton("redo", gettext("Redo"), store.redo)];
  const [saved, standing] = [h("span.r-muted.studio-saved", { role: "status" }), h("span")];
  const publishing = button("rocket_launch", gettext("Publish"), () => guarded(() => publish(store))(), "primary");
  watch(store, () => {
    const blocked = store.findings.some((finding) => finding.error);
    [undo.disabled, redo.disabled] = [!store.past.length, !store.future.length];
    publishing.disabled = blocked || !(store.changed || store.saving);
    publishing.title = blocked ? gettext("Mend the errors first.") : "";
    saved.textContent = store.trouble ? gettext("Not saved") : store.saving ? gettext("Saving…") : gettext("Saved");
    const live = store.changed ? gettext("Changes since version %(number)s") : gettext("Version %(number)s is live");
    standing.className = `r-badge ${store.version ? (store.changed ? "warning" : "success") : ""}`;
    standing.textContent = store.version ? format(live, { number: store.version }) : gettext("Not published");
  });
  const editing = [button("add", gettext("Add state"), () => addAfter(store, store.selected)), button("auto_awesome", gettext("Describe it"), () => describe(store)), undo, redo];
  const { author } = store.setup;
  return h(".r-row", author && editing, finder(store, graph), h("span.studio-spacer"), author && saved, standing, author && publishing);
}

export function troubleNotice(store) {
  const element = h(".r-notice.error.r-row", { role: "alert" });
  const theirs = guarded(async () => store.reset(await api.get(store.path("draft"))));
  let shown;
  watch(store, () => {
    element.hidden = !store.trouble;
    if (!store.trouble || shown === (shown = store.trouble)) return;
    fill(element,
      h("span.r-grow", `${store.trouble.message} ${gettext("Your latest changes are not saved.")}`),
      store.trouble.status === 409 && [button("", gettext("Load their version"), theirs), button("", gettext("Replace it with mine"), guarded(() => store.overwrite()), "danger")]);
  });
  return element;
}

export function findingsList(store, graph) {
  const [summary, list] = [h("summary"), h("ul")];
  const element = h("details.studio-findings", summary, list);
  const go = (finding) => () => {
    const state = stateNamed(store.journey, finding.state);
    store.select(state, formPath(finding) || "name");
    graph.show(state);
  };
  let shown;
  watch(store, () => {
    const { findings } = store;
    element.hidden = !store.journey.states.length;
    if (shown === (shown = JSON.stringify(findings))) return;
    const errors = findings.filter((finding) => finding.error).length;
    const count = errors || findings.length;
    const text = errors ? ngettext("%(count)s error", "%(count)s errors", count) : ngettext("%(count)s warning", "%(count)s warnings", count);
    summary.className = errors ? "error" : count ? "warning" : "success";
    fill(summary, icon(count ? summary.className : "check_circle"), count ? format(text, { count }) : gettext("No problems"));
    fill(list, findings.slice(0, 100).map((finding) =>
      h("li", h("button", { type: "button", onclick: go(finding) },
        h("span", { class: finding.error ? "error" : "warning" }, icon(finding.error ? "error" : "warning")), h("span", h("strong", finding.state), " ", finding.message)))));
  });
  return element;
}

export const zoomButtons = (graph) =>
  h(".studio-zoom",
    iconButton("add", gettext("Zoom in"), () => graph.view.zoom(1.25)), iconButton("remove", gettext("Zoom out"), () => graph.view.zoom(0.8)),
    iconButton("fit_screen", gettext("Show all"), graph.fit), iconButton("keyboard", gettext("Keyboard"), shortcuts));

export function emptyState(store) {
  const element = h(".studio-blank", icon("account_tree"), h("h2.r-heading", gettext("This journey has no states yet")),
    h("p.r-muted", gettext("A state is one step: say something, ask for something, or call a tool.")),
    store.setup.author && h(".r-row", button("add", gettext("Add the first state"), () => addAfter(store), "primary"), button("auto_awesome", gettext("Describe it in words"), () => describe(store))));
  watch(store, () => (element.hidden = store.journey.states.length > 0));
  return element;
}
