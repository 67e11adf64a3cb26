// Import with a preview, and export.

import { api } from "./api.js";
import { badge } from "./controls.js";
import { fill, format, guarded, h } from "./dom.js";

const CHANGES = { created: ["success", gettext("new")], updated: ["warning", gettext("changed")] };
const shown = document.getElementById("preview");
let latest;

const diffLine = (line) => h({ "+": "ins", "-": "del" }[line[0]] ?? "span", line);

const change = ({ item, change, diff }, index) =>
  h("details.bundle-item", { open: change === "updated" && index < 5 },
    h("summary", h("strong", item), " ", badge(...CHANGES[change])), h("pre.r-pre.bundle-diff", { tabindex: 0 }, diff.map(diffLine)));

const problem = ({ line, path, message, text }) =>
  h("li.bundle-item", h("p.r-text", line && [badge("error", format(gettext("Line %(line)s"), { line })), " "], message),
    path && h("p.r-muted.r-text", path), text && h("pre.r-pre", text));

function showRefusal(name, error) {
  const problems = Array.isArray(error.details) ? error.details : [{ message: error.message }];
  fill(shown, h("section.r-card.r-stack", h("h2.r-text", name),
    h("p.r-notice.error", { role: "alert" }, gettext("This bundle cannot be imported. Nothing was changed.")),
    h("ul.r-stack", problems.map(problem))));
}

async function refreshExport() {
  const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
  fill(document.getElementById("export"), [...page.getElementById("export").children]);
}

function showPreview(name, bundle, { items, warnings }) {
  const changed = items.filter((item) => item.change !== "unchanged");
  const count = (change) => items.filter((item) => item.change === change).length;
  const totals = { created: count("created"), updated: count("updated"), unchanged: count("unchanged") };
  const load = guarded(async () => {
    const done = await api.post("bundles", bundle).catch((error) => showRefusal(name, error));
    if (!done) return;
    const counts = { created: done.created.length, updated: done.updated.length };
    fill(shown, h("p.r-notice.success", format(gettext("Imported: %(created)s new, %(updated)s changed."), counts)));
    await refreshExport();
  });
  fill(shown, h("section.r-card.r-stack", h("h2.r-text", name),
    h("p.r-muted", format(gettext("%(created)s new · %(updated)s changed · %(unchanged)s up to date"), totals)),
    warnings.length > 0 && h(".r-notice.warning", warnings.map((text) => h("p", text))),
    changed.map(change),
    changed.length === 0 ? h("p.r-notice", gettext("Everything in this bundle is here already.")) :
      h(".r-row", h("button.r-button.primary", { onclick: load }, gettext("Import")),
        h("button.r-button", { onclick: () => fill(shown) }, gettext("Cancel")),
        h("span.r-muted", gettext("Importing publishes. Whatever is running keeps its version.")))));
}

async function preview(name, source) {
  latest = source;
  fill(shown, h("p.r-muted", gettext("Checking…")));
  try {
    const bundle = new Blob([await source.arrayBuffer()]); // a copy, so what is imported is what was previewed
    const found = await api.post("bundles/preview", bundle);
    if (latest === source) showPreview(name, bundle, found);
  } catch (error) {
    if (latest === source) showRefusal(name, error);
  }
}

function offerImport() {
  const [drop, input, paste] = ["drop", "file", "paste"].map((id) => document.getElementById(id));
  const take = (file) => file && preview(file.name, file).finally(() => (input.value = ""));
  input.onchange = () => take(input.files[0]);
  drop.ondragover = drop.ondragleave = drop.ondrop = (event) => {
    event.preventDefault();
    drop.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files[0]);
  };
  paste.onsubmit = guarded(() => preview(gettext("Pasted text"), new Blob([paste.elements.text.value])));
}

document.getElementById("export").onchange = ({ target, currentTarget: form }) => {
  const section = target.closest(".bundle-section");
  const [all, ...boxes] = section.querySelectorAll("input");
  if (target === all) boxes.forEach((box) => (box.checked = all.checked));
  const ticked = boxes.filter((box) => box.checked).length;
  all.checked = ticked === boxes.length;
  all.indeterminate = ticked > 0 && !all.checked;
  fill(section.querySelector("[data-count]"), all.checked ? `${ticked}` : `${ticked} / ${boxes.length}`);
  for (const button of form.querySelectorAll("button")) button.disabled = !form.querySelector("[name=only]:checked");
};
if (shown) offerImport();
