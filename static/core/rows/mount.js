// Puts an editor in the place of each text box of a `RowsField`. The box stays in the form, and is what is sent.

import { fill, h } from "../dom.js";
import { partAt } from "./groups.js";
import { exactNumber } from "./inputs.js";

const parse = (json) =>
  JSON.parse(json, (_, value, written) => (typeof value === "number" && written ? exactNumber(written.source) : value));

/** The value of the field with this name, as it stands in its editor. */
export function valueOfField(name) {
  const json = document.querySelector(`textarea[name="${name}"]`)?.dataset.value;
  return json ? (parse(json) ?? undefined) : undefined;
}

function unfold(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

/** Show each `{path, message}` under the input that it is about, in place of those shown before. */
export function showProblems(root, problems) {
  for (const earlier of root.querySelectorAll(".rows-problem")) earlier.remove();
  for (const { path, message } of problems) {
    const place = partAt(root, path);
    const holder = place.matches(".rows-row") ? place.firstChild : place;
    unfold(holder.appendChild(h("p.rows-problem", { role: "alert" }, message)));
  }
}

/** Draws the editor again, for one that depends on another input. */
export const redraws = new Map();

async function mount(box) {
  const [address, name] = box.dataset.editor.split("#");
  const editorFor = (await import(address))[name];
  const caption = box.labels[0]?.textContent.replace("*", "").trim();
  const root = h(".rows", { role: "group", "aria-label": caption, "data-key": box.name, "data-field": box.name });
  const inputs = h("div");

  function change(value) {
    box.dataset.value = JSON.stringify(value ?? null);
    box.value = value === undefined ? "" : JSON.stringify(value, null, 2);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function showText() {
    box.hidden = false;
    inputs.remove();
    asText.remove();
    box.focus();
  }

  const draw = () => fill(inputs, editorFor(JSON.parse(box.dataset.known), box)(valueOfField(box.name), change));
  const asText = h("button.rows-as-text", { type: "button", onclick: showText }, gettext("Edit as text"));
  box.after(root);
  // After Back, a browser would put its old text in the hidden box, which the editor would not show.
  box.form.setAttribute("autocomplete", "off");
  if (box.dataset.value) {
    // Without one, what was typed could not be read, and stays as it is to be mended.
    box.hidden = true;
    fill(root, draw(), asText);
    redraws.set(box.name, draw);
  }
  showProblems(root, JSON.parse(box.dataset.problems ?? "[]"));
  box.form.addEventListener("submit", (event) => {
    const invalid = root.querySelector(":invalid");
    if (!invalid?.isConnected) return; // its inline form may have been removed
    event.preventDefault();
    unfold(invalid);
    invalid.reportValidity();
  });
}

/** Admin's blank inline form is left alone: it is copied for each new one, and a copy would lose its handlers. */
const mountAll = (within) =>
  Promise.all([...within.querySelectorAll("textarea[data-editor]:not([name*=__prefix__])")].map(mount));

document.addEventListener("formset:added", (event) => mountAll(event.target));

// Not awaited here: the editors' modules import this one.
export const mounted = mountAll(document);
