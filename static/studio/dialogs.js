import { api } from "../core/api.js";
import { fill, format, h, toast } from "../core/dom.js";
import { SHORTCUTS } from "./canvas/gestures.js";
import { labelled } from "./forms/controls.js";
import { changeList } from "./panels/changes.js";

/** A modal form. It stays open, and says why, if `work` fails. `work` is told how to see whether it still is open. */
export function ask(title, body, action, work) {
  const status = h("div");
  const submit = action && h("button.r-button.primary", action);
  const cancel = h("button.r-button", { type: "button", onclick: () => dialog.close() }, action ? gettext("Cancel") : gettext("Close"));
  const form = h("form.r-form", h("h2.r-heading", title), h(".r-stack.studio-scroll", body), status, h(".r-row", h("span.r-grow"), cancel, submit));
  const dialog = h("dialog.r-dialog.r-card.studio-dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await work({ isOpen: () => dialog.open, say: (text) => fill(status, h("p.r-notice", { role: "status" }, text)) });
      dialog.close();
    } catch (error) {
      fill(status, h("p.r-notice.error", { role: "alert" }, error.message));
      submit.disabled = false;
    }
  };
  document.body.appendChild(dialog).showModal();
}

export async function publish(store) {
  await store.save();
  const { changes } = await api.get(store.path("diff"));
  const warnings = store.findings.filter((finding) => !finding.error);
  ask(gettext("Publish this journey"), [
    h("p", gettext("New conversations will use it at once. Those under way keep the version they began with.")),
    warnings.length > 0 && h(".r-notice.warning.r-stack", h("strong", gettext("These may be mistakes:")),
      h("ul.studio-list", warnings.map(({ state, message }) => h("li", state && [h("strong", state), ": "], message)))),
    store.version && changeList(changes),
  ], gettext("Publish"), async () => {
    const { version } = await store.act("publish");
    toast(format(gettext("Version %(number)s is live."), { number: version }), "success");
  });
}

export function describe(store) {
  const title = gettext("Describe it");
  if (!store.palette.model) {
    return ask(title, h("p", gettext("This needs a model."), " ", h("a.r-link", { href: "/setup/" }, gettext("Connect a model"))));
  }
  const placeholder = gettext("Customers want to book a table. Ask how many people, which day and their name. Groups of more than 8 go to a person.");
  const text = h("textarea.studio-tall", { required: true, placeholder });
  const hint = store.journey.states.length ? gettext("The result replaces this draft. Undo brings the draft back.") : gettext("Say what to ask for, which tool to use, and any special cases.");
  return ask(title, labelled(gettext("What should happen?"), text, { hint }), gettext("Draft it"), async ({ isOpen, say }) => {
    say(gettext("The model is drafting. A small local one may take several minutes."));
    const draft = await api.post(store.path("describe"), { text: text.value });
    const { title: mine } = store.journey.settings;
    if (isOpen()) store.replace({ ...draft, document: { ...draft.document, ...(mine && { title: mine }) } });
  });
}

export const shortcuts = () =>
  ask(gettext("Keyboard"), h("dl.studio-facts.studio-keys", SHORTCUTS.map(([keys, what]) => [h("dt", h("kbd", keys)), h("dd", what)])));
