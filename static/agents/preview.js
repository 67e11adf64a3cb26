// A page that a role wrote, running in a frame with no origin. Its own policy allows no network.

import { api } from "../core/api.js";
import { format, h } from "../core/dom.js";

export const hasPreview = (path) => /\.html?$/i.test(path);

/** `address` is the artifact's REST route, with its query. Closing the dialog ends the page's scripts. */
export async function openPreview(path, address) {
  const { preview } = await api.get(`${address}&preview=1`);
  const title = format(gettext("Preview of %(path)s"), { path });
  const frame = h("iframe", {
    title,
    sandbox: "allow-scripts allow-forms allow-modals",
    srcdoc: preview,
    onload: () => frame.focus(),
  });
  const restart = () => frame.setAttribute("srcdoc", preview);
  const dialog = h(
    "dialog.r-card.r-dialog.team-viewer.team-preview",
    { "aria-label": title, onclose: () => dialog.remove() },
    h(
      "header.r-row",
      h("h2.r-heading.r-grow.r-text", path),
      h("button.r-button", { onclick: restart }, gettext("Restart")),
      h("button.r-button", { onclick: () => dialog.close() }, gettext("Close")),
    ),
    frame,
    h("p.r-muted", gettext("The page runs in a sandbox: it has no network, and nothing that it stores is kept.")),
  );
  document.body.appendChild(dialog).showModal();
}
