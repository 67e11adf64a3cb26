// The workflow editor: a graph, and beside it the panels to edit, run and schedule.

import { api } from "../../core/api.js";
import { data, fill, guarded, h, icon, toast } from "../../core/dom.js";
import { ask } from "../../studio/dialogs.js";
import { button, iconButton } from "../../studio/forms/controls.js";
import { addAfter, canvas } from "./canvas.js";
import { Draft } from "./draft.js";
import { controlAt, findingsList, findingsOf, markFindings } from "./findings.js";
import { runPanel } from "./run-panel.js";
import { schedulePanel } from "./schedule-panel.js";
import { stepForm } from "./step-form.js";
import { workflowForm } from "./workflow-form.js";

const KEYS = [
  ["← ↑ → ↓", gettext("Move between steps")],
  ["Enter", gettext("Edit the step")],
  ["Esc", gettext("Go back to the graph")],
  ["N", gettext("Add a step after it")],
  ["Delete", gettext("Delete the step")],
  ["Ctrl Z, Ctrl Y", gettext("Undo, redo")],
  ["Ctrl S", gettext("Save")],
];

function editPanel(draft) {
  const form = h("fieldset.r-form", { disabled: !draft.setup.author });
  const back = h(
    "div",
    button("arrow_back", gettext("Workflow"), () => draft.select(null), "quiet studio-back"),
  );

  function mark() {
    const isHere = ({ step, place }) => step === draft.selected && !place.startsWith("schedule") && place !== "steps";
    const isUntouched = draft.isNew && !draft.isDirty;
    markFindings(form, isUntouched ? [] : findingsOf(draft).filter(isHere));
  }

  function open() {
    back.hidden = !draft.selected;
    fill(form, h(".studio-found"), draft.selected ? stepForm(draft, draft.selected) : workflowForm(draft));
    mark();
  }

  draft.on("status", mark);
  return { element: h(".r-form", back, form), open };
}

function sidePanels(draft, save) {
  const edit = { title: gettext("Edit"), ...editPanel(draft) };
  const schedule = { title: gettext("Schedule"), ...schedulePanel(draft) };
  const panels = [edit, draft.setup.mayRun && { title: gettext("Run"), ...runPanel(draft, save) }, schedule].filter(
    Boolean,
  );
  let current;

  function show(chosen) {
    current = chosen;
    for (const panel of panels) {
      panel.tab.setAttribute("aria-selected", panel === chosen);
      panel.tab.tabIndex = panel === chosen ? 0 : -1;
      panel.frame.hidden = panel !== chosen;
    }
    chosen.open();
  }

  function onkeydown({ key }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    show(panels.at((panels.indexOf(current) + step) % panels.length));
    current.tab.focus();
  }

  for (const panel of panels) {
    panel.tab = h("button", { type: "button", role: "tab", onclick: () => show(panel) }, panel.title);
    panel.frame = h(".studio-panel", { role: "tabpanel", "aria-label": panel.title }, panel.element);
  }
  draft.on("select", ({ detail: { focus } }) => {
    if (focus?.startsWith("schedule")) show(schedule);
    else show(focus || draft.selected ? edit : current);
    const control = focus && controlAt(current.frame, focus);
    control?.closest("details")?.setAttribute("open", "");
    const box = control?.querySelector("input, textarea, select:not(.studio-menu)");
    box?.focus();
    if (focus === "id" || focus?.startsWith("inputs")) box?.select?.();
  });
  draft.on("saved", () => current === edit && !draft.selected && edit.open());
  show(edit);
  const tabs = h(
    ".studio-tabs",
    { role: "tablist", onkeydown },
    panels.map(({ tab }) => tab),
  );
  return h(
    "aside.studio-side",
    tabs,
    panels.map(({ frame }) => frame),
  );
}

/** Returns the notice's element, and `save`, which resolves to whether the server now holds the draft. */
function saver(draft) {
  const notice = h(".r-notice.error.r-row", { role: "alert", hidden: true });

  function complain(error) {
    const theirs = guarded(async () => {
      await draft.reload();
      notice.hidden = true;
    });
    const choices = error.isConflict && [
      button("", gettext("Load their version"), theirs),
      button("", gettext("Replace it with mine"), () => save(true), "danger"),
    ];
    fill(
      notice,
      h("span.r-grow", `${error.message} ${gettext("Your latest changes are not saved.")}`),
      choices,
    ).hidden = false;
  }

  async function save(overwrite = false) {
    document.activeElement.dispatchEvent(new Event("change", { bubbles: true })); // a name is taken once it is whole
    await draft.check();
    const [first] = findingsOf(draft);
    if (first && !draft.trouble) {
      draft.select(first.step, first.place || "id");
      toast(gettext("Mend the errors first."));
      return false;
    }
    const wasNew = draft.isNew;
    try {
      await draft.save(overwrite);
    } catch (error) {
      complain(error);
      return false;
    }
    notice.hidden = true;
    // A reload then opens what was saved.
    if (wasNew) history.replaceState(null, "", `?slug=${encodeURIComponent(draft.workflow.slug)}`);
    return true;
  }

  return { notice, save };
}

function toolBar(draft, save) {
  const undo = iconButton("undo", gettext("Undo"), draft.undo);
  const redo = iconButton("redo", gettext("Redo"), draft.redo);
  const standing = h("span.r-muted.studio-saved", { role: "status" });
  const saving = button(
    "save",
    gettext("Save"),
    guarded(() => save()),
    "primary",
  );

  function draw() {
    undo.disabled = !draft.past.length;
    redo.disabled = !draft.future.length;
    standing.textContent =
      draft.trouble?.message ?? (draft.isDirty || draft.isNew ? gettext("Not saved") : gettext("Saved"));
  }

  draft.on("change status", draw);
  draw();
  const add = button("add", gettext("Add step"), () => addAfter(draft));
  return h(".r-row", add, undo, redo, h("span.studio-spacer"), standing, saving);
}

function emptyState(draft) {
  const element = h(
    ".studio-blank",
    icon("account_tree"),
    h("h2.r-heading", gettext("This workflow has no steps yet")),
    h("p.r-muted", gettext("A step calls one tool: once, or for each item of a list.")),
    button("add", gettext("Add the first step"), () => addAfter(draft), "primary"),
  );
  const draw = () => {
    element.hidden = draft.workflow.steps.length > 0;
  };
  draft.on("change", draw);
  draw();
  return element;
}

function zoomButtons(graph) {
  const keys = () =>
    h(
      "dl.studio-facts.studio-keys",
      KEYS.map(([key, what]) => [h("dt", h("kbd", key)), h("dd", what)]),
    );
  return h(
    ".studio-zoom",
    iconButton("add", gettext("Zoom in"), () => graph.view.zoom(1.25)),
    iconButton("remove", gettext("Zoom out"), () => graph.view.zoom(0.8)),
    iconButton("fit_screen", gettext("Show all"), graph.fit),
    iconButton("keyboard", gettext("Keyboard"), () => ask(gettext("Keyboard"), keys())),
  );
}

function listenForKeys(draft, graph, save) {
  document.addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open]") || event.isComposing) return;
    const isTyping = event.target.matches("input:not([type=checkbox]), textarea");
    const key = `${event.ctrlKey || event.metaKey ? "ctrl " : ""}${event.key?.toLowerCase()}`;
    const action = {
      "ctrl z": !isTyping && (event.shiftKey ? draft.redo : draft.undo),
      "ctrl y": !isTyping && draft.redo,
      "ctrl s": draft.setup.author && (() => save()),
      escape: draft.selected && (() => graph.show(draft.selected)),
    }[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

async function open(root, setup) {
  const draft = new Draft(setup);
  const lastRun = setup.lastRun && api.get(`tasks/${setup.lastRun}`).catch(() => null);
  await draft.check();
  const found = await lastRun;
  if (found) draft.samples = { inputs: found.inputs, steps: found.result.steps };
  const graph = canvas(draft);
  const { notice, save } = saver(draft);
  const stage = h(".studio-stage", graph.element, emptyState(draft), findingsList(draft), zoomButtons(graph));
  fill(root, setup.author && toolBar(draft, save), notice, h(".studio-body", stage, sidePanels(draft, save)));
  draft.emit("status");
  listenForKeys(draft, graph, save);
  addEventListener("beforeunload", (event) => draft.isDirty && event.preventDefault());
}

const root = document.getElementById("editor");
open(root, data("editor-setup")).catch((error) => fill(root, h("p.r-notice.error", error.message)));
