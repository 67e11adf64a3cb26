// A knowledge base's page: its documents, how far indexing has come, and a search to try.

import { api } from "../core/api.js";
import { badge } from "../core/controls.js";
import { data, fill, format, guarded, h } from "../core/dom.js";
import { setUpAdding, writeDocument } from "./adding.js";
import { errorNotice, openDialog, pagedList, placeOf } from "./parts.js";

const { slug, mayEdit } = data("options");
const route = `knowledge/${encodeURIComponent(slug)}`;
const filter = document.getElementById("filter");
const refreshButton = document.getElementById("refresh");
const BADGES = {
  pending: ["running", gettext("pending")],
  ready: ["succeeded", gettext("ready")],
  failed: ["failed", gettext("failed")],
};
const VERDICTS = {
  answer: gettext("With no model, an agent would quote the first passage."),
  offer: gettext("With no model, an agent would offer the closest titles."),
  nothing: gettext("With no model, an agent would say that it does not know."),
};

const countPassages = (count) => format(ngettext("%(count)s passage", "%(count)s passages", count), { count });
const passageText = (passage) => h("p.r-text.knowledge-passage", { tabindex: 0 }, passage.text);
const routeOf = (item) => `${route}/documents/${encodeURIComponent(item.id)}`;

// Documents

function showPassages(id, title) {
  const list = h(".r-stack");
  openDialog(title, list);
  pagedList(list, {
    load: (paging) => api.get(`${route}/passages?${new URLSearchParams({ document: id, ...paging })}`),
    row: (passage) => h(".knowledge-item", h("strong.r-text", placeOf(passage)), h("p.r-text", passage.text)),
    empty: () => h("p.r-empty", gettext("This document has no passages.")),
  })();
}

function documentRow(item) {
  if (refreshButton && ["url", "sitemap"].includes(item.origin)) refreshButton.hidden = false;
  const edit = guarded(async () => writeDocument(route, await api.get(routeOf(item)), update));
  const remove = guarded(async () => {
    if (!confirm(format(gettext("Delete “%(title)s”?"), item))) return;
    await api.delete(routeOf(item));
    await update();
  });
  return h(
    ".knowledge-item",
    h(
      ".r-row",
      h("button.r-link.r-grow.r-text", { onclick: () => showPassages(item.id, item.title) }, item.title),
      mayEdit && item.origin === "text" && h("button.r-button.small.quiet", { onclick: edit }, gettext("Edit")),
      mayEdit && h("button.r-button.small.quiet.danger", { onclick: remove }, gettext("Delete")),
    ),
    h("p.r-muted.r-text", badge(...BADGES[item.state]), ` ${countPassages(item.passages)} · ${item.id}`),
    item.error && h("p.r-text.knowledge-error", item.error),
    item.error && item.passages > 0 && h("p.r-muted", gettext("Its last good version is still searched.")),
  );
}

const showDocuments = pagedList(document.getElementById("documents"), {
  load(paging) {
    const query = new URLSearchParams({ q: filter.q.value, state: filter.state.value, ...paging });
    return api.get(`${route}/documents?${query}`);
  },
  row: documentRow,
  empty() {
    if (filter.q.value || filter.state.value) return h("p.r-empty", gettext("No document matches."));
    return h("p.r-empty", gettext("There are no documents yet."));
  },
});

// Progress

function progressOf(status) {
  const count = status.documents;
  const totals = [format(ngettext("%(count)s document", "%(count)s documents", count), { count })];
  totals.push(countPassages(status.passages));
  if (status.failed) totals.push(format(gettext("%(failed)s failed"), status));
  if (!status.model) totals.push(gettext("searched by words alone, with no embedding model"));
  const label = format(gettext("Indexing: %(pending)s to go"), status);
  // Passages move the bar within a long document.
  const embedded = status.passages ? status.embedded / status.passages : 0;
  const bar = h("progress", { value: (1 - status.pending / count + embedded) / 2 || 0, "aria-label": label });
  return [
    h("p.r-muted", totals.join(" · ")),
    status.pending > 0 && h("p.r-row", bar, label),
    status.pending > 0 &&
      status.error &&
      h("p.r-notice.warning.r-text", gettext("Embedding failed, and will be tried again."), " ", status.error),
  ];
}

let timer;
let shownStatus = "";

async function update() {
  const progress = document.getElementById("progress");
  let seconds = 10;
  try {
    const status = await api.get(`${route}/status`);
    if (shownStatus !== JSON.stringify(status)) fill(progress, progressOf(status));
    shownStatus = JSON.stringify(status);
    if (status.pending) seconds = 1;
    await showDocuments();
  } catch (error) {
    shownStatus = "";
    fill(progress, errorNotice(error));
  }
  clearTimeout(timer);
  timer = setTimeout(update, seconds * 1000);
}

// Search

function resultRow(result) {
  const parts = [format(gettext("words %(share)s"), { share: result.words.toFixed(2) })];
  if (result.meaning !== null) parts.push(format(gettext("meaning %(share)s"), { share: result.meaning.toFixed(2) }));
  return h(
    ".knowledge-item",
    h(
      ".r-row",
      h("button.r-link.r-grow.r-text", { onclick: () => showPassages(result.document, result.title) }, result.title),
      h("small.r-muted", parts.join(" · ")),
      h("span.r-badge", { title: gettext("Score") }, result.score.toFixed(2)),
    ),
    h("strong.r-text", placeOf(result)),
    passageText(result),
  );
}

const search = document.getElementById("search");
search.onsubmit = guarded(async () => {
  const results = document.getElementById("results");
  const history = [search.earlier.value].filter((text) => text.trim());
  try {
    const found = await api.post(`${route}/search`, { query: search.query.value, history });
    if (!found.results.length) return fill(results, h("p.r-empty", gettext("Nothing was found.")));
    fill(results, h("p.r-notice", VERDICTS[found.verdict]), found.results.map(resultRow));
  } catch (error) {
    fill(results, errorNotice(error));
  }
});

filter.oninput = () => showDocuments(0);
filter.onsubmit = (event) => event.preventDefault();
if (mayEdit) {
  setUpAdding(route, update);
  refreshButton.onclick = guarded(async () => {
    await api.post(`${route}/refresh`);
    await update();
  });
}
update();
