// The form of the selected state, or of the journey, with each finding beside the input it is about.

import { fill, h } from "../../core/dom.js";
import { settingsForm } from "../forms/settings.js";
import { stateForm } from "../forms/state.js";

/** The path of a finding within the form that shows it. */
export const formPath = ({ state, path }) => path.slice(state === null ? 0 : 2).join(".");

function unfold(element) {
  for (let fold = element; (fold = fold.parentElement.closest("details")); ) fold.open = true;
}

export function editPanel(store, graph) {
  const element = h("fieldset.r-form", { disabled: !store.setup.author });

  /** The element for a path, or for the nearest thing that holds it. */
  function at(path) {
    const found = [...element.querySelectorAll("[data-path]")].find((each) => each.dataset.path === path);
    return found ?? at(path.split(".").slice(0, -1).join("."));
  }

  function showFindings() {
    const slots = new Map([...element.querySelectorAll(".studio-found")].map((slot) => [slot, []]));
    const name = store.selected?.name ?? null;
    for (const finding of store.journey.states.length ? store.findings : []) {
      const ofAskedField = finding.path[0] === "fields" && [store.selected?.ask, ...(store.selected?.fills ?? [])].includes(finding.path[1]);
      if (finding.state !== name && !ofAskedField) continue;
      const place = at(formPath(finding));
      const slot = place.querySelector(":scope > .studio-found") ?? at("");
      if (finding.error) unfold(slot);
      slots.get(slot).push(h("p", { class: finding.error ? "error" : "warning" }, finding.message));
    }
    for (const [slot, notes] of slots) if (slot.textContent !== notes.map((note) => note.textContent).join("")) fill(slot, notes);
  }

  function build(focus) {
    const same = element.dataset.shown === (element.dataset.shown = String(store.selectedId));
    fill(element, store.selected ? stateForm(store, graph, store.selected) : settingsForm(store));
    if (!same) element.parentElement?.scrollTo(0, 0);
    showFindings();
    if (!focus) return;
    const place = at(focus);
    const control = place.matches("button") ? place : (place.querySelector("input, textarea, select:not(.studio-menu)") ?? place.querySelector("button"));
    if (!control) return;
    unfold(control);
    control.focus();
    if (focus.endsWith("name")) control.select?.();
  }

  store.on("select", (event) => build(event.detail.focus));
  store.on("status change", showFindings);
  build();
  return { element };
}
