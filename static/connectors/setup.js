// A connector's set-up page: its copy buttons, its test, and the messages that were not delivered.

import { api } from "../core/api.js";
import { fill, guarded, h, toast } from "../core/dom.js";

const connector = document.getElementById("connector");
const route = `connectors/${encodeURIComponent(connector.dataset.slug)}`;

async function copy(id) {
  const element = document.getElementById(id);
  getSelection().selectAllChildren(element); // where the clipboard is refused, it is ready to copy by hand
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(element.textContent);
  toast(gettext("Copied."), "success");
}

async function trial(name) {
  const outcome = fill(document.getElementById("outcome"));
  const { ok, message } = await api.post(`${route}/${name}`, {});
  fill(outcome, h(ok ? "p.r-notice.success" : "p.r-notice.error", message));
}

async function delivery(action) {
  await api.post(`${route}/deliveries/${action}`, {});
  location.reload();
}

for (const [name, act] of Object.entries({ copy, trial, delivery })) {
  for (const button of connector.querySelectorAll(`button[data-${name}]`)) {
    button.onclick = guarded(() => act(button.dataset[name]));
  }
}
