// The settings form. Only what the person changed is sent.

import { $, onSubmit } from "../widgets.js";

export function settings(village) {
  const form = $("settings");
  const changed = new Set();
  const read = (field) => (field.type === "checkbox" ? field.checked : field.type === "number" ? field.valueAsNumber : field.value);
  const showProvider = () => {
    for (const part of form.querySelectorAll("[data-provider]")) part.hidden = !part.dataset.provider.includes(form.elements.llm_provider.value);
  };
  form.oninput = ({ target }) => {
    changed.add(target);
    showProvider();
  };
  onSubmit(form, async () => {
    if (!(await village.api("settings", Object.fromEntries([...changed].map((field) => [field.name, read(field)]))))) return;
    changed.clear();
    form.elements.api_key.value = "";
    village.notify(gettext("Settings saved."));
    village.emit("settings");
  });
  village.whileOpen("settings", (frame) => {
    for (const [name, value] of Object.entries(frame.settings)) {
      const field = form.elements[name];
      if (field && !changed.has(field) && field !== document.activeElement) field[field.type === "checkbox" ? "checked" : "value"] = value;
    }
    showProvider();
  });
}
