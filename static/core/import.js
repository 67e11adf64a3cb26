// The import page: list what a source has, choose, import.

import { api } from "./api.js";
import { badge } from "./controls.js";
import { fill, format, guarded, h } from "./dom.js";

const form = document.getElementById("source");
const found = document.getElementById("found");
const CHANGES = { created: gettext("new"), updated: gettext("changed"), unchanged: gettext("up to date") };

function showFields() {
  for (const field of form.querySelectorAll("[data-for]")) {
    field.hidden = field.querySelector("input, textarea").disabled = !field.dataset.for.split(" ").includes(form.from.value);
  }
  fill(found);
}

function headers() {
  const lines = form.headers.value.split("\n").filter((line) => line.trim());
  if (lines.some((line) => !line.includes(":"))) throw new Error(gettext("Write each header as Name: value."));
  return Object.fromEntries(lines.map((line) => line.split(/:(.*)/s, 2).map((part) => part.trim())));
}

async function text(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
}

async function source() {
  const from = form.from.value;
  const prefix = form.elements.prefix.value.trim();
  if (from.startsWith("server:")) return ["imports/mcp", { prefix, server: from.slice("server:".length) }];
  const where = from === "file" ? { document: await text(form.file.files[0]) } : { url: form.url.value };
  if (from === "mcp") return ["imports/mcp", { prefix, headers: headers(), ...where }];
  return ["imports/openapi", { prefix, headers: headers(), base_url: form.base_url.value || null, query: Object.fromEntries(new URLSearchParams(form.query.value.trim())), ...where }];
}

function chooser(route, body, tools) {
  const boxes = tools.map((tool) => h("input", { type: "checkbox", checked: true, value: tool.name, "aria-label": tool.name }));
  const all = h("input", { type: "checkbox", checked: true, "aria-label": gettext("All"), onchange: () => boxes.forEach((box) => (box.checked = all.checked)) });
  const row = (tool, index) =>
    h("tr", h("td", boxes[index]), h("td", h("strong.r-text", tool.name), h("p.r-muted.r-text", tool.description)),
      h("td.number", !tool.idempotent && badge("warning", gettext("may change things")), " ", badge("", CHANGES[tool.change])));
  const save = guarded(async () => {
    const done = await api.post(route, { ...body, only: boxes.filter((box) => box.checked).map((box) => box.value) });
    fill(found, h("p.r-notice.success", format(gettext("Tools imported: %(count)s."), { count: done.tools.length }), " ",
      h("a.r-link", { href: "/admin/tools/tool/" }, gettext("See the tools"))));
  });
  return h("form.r-card.r-stack", { onsubmit: save },
    h("table.r-table", h("thead", h("tr", h("th", { style: "width: 2rem" }, all), h("th", gettext("Tool")), h("th"))), h("tbody", tools.map(row))),
    h(".r-row", h("button.r-button.primary", gettext("Import"))));
}

form.from.onchange = showFields;
form.onsubmit = guarded(async () => {
  fill(found, h("p.r-muted", gettext("Looking…")));
  try {
    const [route, body] = await source();
    const { tools, skipped, warnings } = await api.post(route, { ...body, dry_run: true });
    fill(found, warnings.map((warning) => h("p.r-notice.warning.r-text", warning)),
      tools.length ? chooser(route, body, tools) : h("p.r-card.r-empty", gettext("There is nothing to import.")),
      skipped.length > 0 && h(".r-notice.warning", h("strong", gettext("Left out")), skipped.map(({ name, reason }) => h("p", `${name}: ${reason}`))));
  } catch (error) {
    fill(found, h("p.r-notice.error.r-text", { role: "alert" }, error.message));
  }
  found.scrollIntoView({ block: "nearest" });
});
showFields();
