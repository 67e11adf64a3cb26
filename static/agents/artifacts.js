// A run's files: the list, and a viewer that shows one version or what changed between two.

import { api } from "../core/api.js";
import { fill, format, guarded, h, icon } from "../core/dom.js";
import { hasPreview, openPreview } from "./preview.js";
import { prose } from "./prose.js";

function difference(diff) {
  if (!diff) return h("p.r-empty", gettext("These versions have the same lines."));
  const line = (text) => h({ "+": "ins", "-": "del", "@": "span.r-muted" }[text[0]] ?? "span", text);
  return h("pre.r-pre.team-diff", diff.split("\n").slice(2).map(line));
}

export function artifactPanel(element, runId) {
  const newest = new Map();
  const dialog = document.body.appendChild(h("dialog.r-card.r-dialog.team-viewer", { "aria-label": gettext("Artifact") }));
  const address = (path) => `runs/${runId}/artifacts/${path.split("/").map(encodeURIComponent).join("/")}`;

  function picker(name, label, chosen, choices, change) {
    const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
    return h("select.r-input", { name, "aria-label": label, onchange: ({ target }) => change(Number(target.value)) }, options);
  }

  const previewButton = (path, version, size = "") => hasPreview(path) &&
    h("button", { class: `r-button ${size}`, onclick: guarded(() => openPreview(path, `${address(path)}?version=${version}`)) }, icon("play_arrow"), gettext("Preview"));

  const open = (path, version, compare = 0) => guarded(async () => {
    const file = await api.get(`${address(path)}?version=${version}&compare=${compare}`);
    const numbers = Array.from({ length: newest.get(path) }, (_, index) => index + 1);
    const named = (text) => (number) => [number, format(text, { number })];
    const others = numbers.filter((number) => number !== version).map(named(gettext("Changes since version %(number)s")));
    const focused = dialog.open && document.activeElement.name;
    const content = /\.(md|markdown)$/i.test(path) ? h(".team-prose", prose(file.content)) : h("pre.r-pre", file.content);
    fill(dialog,
      h("header.r-row", h("h2.r-heading.r-grow.r-text", path),
        others.length > 0 && [
          picker("version", gettext("Version"), version, numbers.map(named(gettext("Version %(number)s"))), (to) => open(path, to, to === compare ? 0 : compare)),
          picker("compare", gettext("Compare"), compare, [[0, gettext("The whole file")], ...others], (to) => open(path, version, to)),
        ],
        previewButton(path, version),
        h("a.r-button", { href: `/api/v1/${address(path)}?version=${version}&download=1` }, icon("download"), gettext("Download")),
        h("button.r-button", { onclick: () => dialog.close() }, gettext("Close"))),
      h(".team-viewer-body", { tabindex: 0 }, compare ? difference(file.diff) : content));
    if (!dialog.open) dialog.showModal();
    if (focused) dialog.querySelector(`[name=${focused}]`).focus();
  })();

  function draw() {
    const zip = h("a.r-button.small", { href: `/api/v1/runs/${runId}/artifacts.zip` }, icon("download"), gettext("Download zip"));
    const row = ([path, version]) =>
      h("li", icon("description"), h("button.r-link.r-grow.r-text", { onclick: () => open(path, version) }, path), previewButton(path, version, "small"), h("span.r-muted", `v${version}`));
    fill(element, h(".r-row", h("h2.r-heading.r-grow", gettext("Artifacts")), newest.size > 0 && zip),
      newest.size ? h("ul.team-list", [...newest].map(row)) : h("p.r-muted", gettext("Files that the roles write appear here.")));
  }

  function event({ kind, data }) {
    if (kind !== "message" || !data.files) return;
    for (const { path, version } of data.files) newest.set(path, version);
    draw();
  }

  draw();
  return { event, open };
}
