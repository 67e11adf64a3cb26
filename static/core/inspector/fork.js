// The dialog that forks a run.

import { api } from "../api.js";
import { format, guarded, h, leaveFor } from "../dom.js";

export function openFork(run, event) {
  const editor = h("textarea.r-input.r-code", { hidden: true, spellcheck: "false", "aria-label": gettext("The definition, as YAML") });
  const problem = h("p.r-notice.error.r-text", { hidden: true, role: "alert" });
  const choice = h("select",
    h("option", { value: "same" }, gettext("The one that this run began with")),
    run.hasCurrent && h("option", { value: "current", selected: run.status === "failed" }, gettext("The one in admin now")),
    run.mayEdit && h("option", { value: "edited" }, gettext("Edit it here, for the fork only")));

  choice.onchange = guarded(async () => {
    if (choice.value === "edited") editor.value ||= (await api.get(`runs/${run.id}/definition`)).yaml;
    editor.hidden = choice.value !== "edited";
  });

  const start = guarded(async () => {
    const definition = { same: null, current: "current", edited: editor.value }[choice.value];
    try {
      const fork = await api.post(`runs/${run.id}/fork`, { offset: event.offset, definition });
      await leaveFor(`/runs/${fork.id}/#events`);
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: error.message });
    }
  });

  const dialog = h("dialog.r-card.r-dialog.i-fork", { onclose: () => dialog.remove() },
    h("form.r-form", { onsubmit: start },
      h("h2.r-heading", format(gettext("Fork from event %(offset)s"), event)),
      h("p", gettext("A new run gets this run's past and takes this step anew. Models are called again; tools that change things ask first.")),
      h("label.r-field", gettext("Definition"), choice), editor, problem,
      h(".r-row", h("button.r-button.primary", gettext("Fork")), h("button.r-button", { type: "button", onclick: () => dialog.close() }, gettext("Cancel")))));
  document.body.appendChild(dialog).showModal();
}
