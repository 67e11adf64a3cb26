// The journey editor: a graph, and beside it the panels to edit, try, rehearse, watch and roll back.

import { api } from "../core/api.js";
import { data, fill, h } from "../core/dom.js";
import { emptyState, findingsList, toolBar, troubleNotice, zoomButtons } from "./bars.js";
import { canvas } from "./canvas/canvas.js";
import { listen } from "./canvas/gestures.js";
import { editPanel } from "./panels/edit.js";
import { insightsPanel } from "./panels/insights.js";
import { rehearsePanel } from "./panels/rehearse.js";
import { trialPanel } from "./panels/trial.js";
import { versionsPanel } from "./panels/versions.js";
import { Store } from "./store.js";

const PANELS = [
  { title: gettext("Edit"), make: editPanel },
  { title: gettext("Try"), make: trialPanel, authors: true },
  { title: gettext("Rehearse"), make: rehearsePanel, authors: true },
  { title: gettext("Insights"), make: insightsPanel },
  { title: gettext("Versions"), make: versionsPanel },
];

function sidePanels(store, graph) {
  let current;
  // Before the panels' own listeners, so that a form is visible by the time it wants the focus.
  store.on("select", ({ detail }) => (detail.focus || (store.selected && !current.keepsSelection)) && show(panels[0]));
  const panels = PANELS.filter(({ authors }) => !authors || store.setup.author).map(({ title, make }) => {
    const panel = make(store, graph);
    panel.tab = h("button", { type: "button", role: "tab", onclick: () => show(panel) }, title);
    panel.frame = h(".studio-panel", { role: "tabpanel", "aria-label": title }, panel.element);
    return panel;
  });

  function show(chosen) {
    if (chosen === current) return;
    current = chosen;
    for (const panel of panels) {
      panel.tab.setAttribute("aria-selected", panel === chosen);
      [panel.tab.tabIndex, panel.frame.hidden] = panel === chosen ? [0, false] : [-1, true];
    }
    if (chosen !== panels[0] && store.selected) store.select(null);
    chosen.open?.();
    graph.mark(chosen.marks);
  }

  function onkeydown({ key }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) (show(panels.at((panels.indexOf(current) + step) % panels.length)), current.tab.focus());
  }

  show(panels[0]);
  return h("aside.studio-side", h(".studio-tabs", { role: "tablist", onkeydown }, panels.map(({ tab }) => tab)), panels.map(({ frame }) => frame));
}

function pageKeys(store, graph) {
  document.addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]") || event.isComposing) return;
    const typing = event.target.matches("input:not([type=checkbox]), textarea");
    const key = `${event.ctrlKey || event.metaKey ? "ctrl " : ""}${event.key?.toLowerCase()}`;
    const action = {
      "ctrl z": !typing && (event.shiftKey ? store.redo : store.undo),
      "ctrl y": !typing && store.redo,
      "ctrl s": () => store.save().catch(() => {}),
      "/": !typing && (() => document.querySelector(".studio-find").focus()),
      escape: event.target.closest(".studio-side") && (() => graph.show(store.selected, true)),
    }[key];
    if (action) (event.preventDefault(), action());
  });
}

async function open(root, setup) {
  const [draft, palette] = await Promise.all(["draft", "palette"].map((tail) => api.get(Store.path(setup, tail))));
  const store = new Store(setup, draft, palette);
  const graph = canvas(store);
  listen(store, graph);
  pageKeys(store, graph);
  const stage = h(".studio-stage", graph.element, emptyState(store), findingsList(store, graph), zoomButtons(graph));
  fill(root, toolBar(store, graph), troubleNotice(store), h(".studio-body", stage, sidePanels(store, graph)));
  // On a narrow page the form is under the graph, and would be out of sight.
  graph.element.addEventListener("click", () => store.selected && matchMedia("(max-width: 900px)").matches && stage.parentElement.scrollIntoView());
  addEventListener("beforeunload", (event) => store.saving && (store.save().catch(() => {}), event.preventDefault()));
  // A tool may have been made in another tab.
  addEventListener("focus", async () => {
    const latest = await api.get(store.path("palette")).catch(() => store.palette);
    if (JSON.stringify(store.palette) !== JSON.stringify((store.palette = latest))) store.select(store.selected);
  });
}

const root = document.getElementById("studio");
open(root, data("studio-setup")).catch((error) => fill(root, h("p.r-notice.error", error.message)));
