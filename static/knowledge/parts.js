// What the knowledge pages share: dialogs, paged lists and a passage's place.

import { fill, format, h } from "../core/dom.js";

const PAGE = 25;

export const errorNotice = (error) => h("p.r-notice.error.r-text", { role: "alert" }, error.message);

/** A modal dialog that removes itself when it closes. */
export function openDialog(title, ...children) {
  const close = h("button.r-button.small", { type: "button", onclick: () => dialog.close() }, gettext("Close"));
  const dialog = h(
    "dialog.r-card.r-dialog.knowledge-dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h(".r-row", h("h2.r-heading.r-grow.r-text", title), close),
    children,
  );
  document.querySelector(".r-page").append(dialog);
  dialog.showModal();
  return dialog;
}

/** The headings above a passage, and its page. */
export function placeOf(passage) {
  const page = passage.page && format(gettext("page %(page)s"), { page: passage.page });
  return [passage.headings.join(" › "), page].filter(Boolean).join(" · ");
}

/** Shows a list of the API's a page at a time. `load` gets the paging parameters; `empty` gives the empty state. */
export function pagedList(element, { load, row, empty }) {
  let offset = 0;
  let shown = "";
  let latest = 0;

  function pager(page) {
    const button = (label, step, enabled) =>
      h("button.r-button.small", { disabled: !enabled, onclick: () => show(offset + step) }, label);
    const range = { first: offset + 1, last: offset + page.results.length, count: page.count };
    return h(
      ".r-row",
      h("span.r-muted.r-grow", format(gettext("%(first)s to %(last)s of %(count)s"), range)),
      button(gettext("Previous"), -PAGE, page.previous),
      button(gettext("Next"), PAGE, page.next),
    );
  }

  async function show(from = offset) {
    const request = ++latest;
    let page;
    try {
      page = await load({ offset: from, limit: PAGE });
    } catch (error) {
      shown = "";
      return fill(element, errorNotice(error));
    }
    if (request !== latest) return;
    if (!page.results.length && from > 0) return show(from - PAGE);
    offset = from;
    // Drawing the same list again would take the keyboard's focus away.
    if (page.count && shown === JSON.stringify(page)) return;
    shown = JSON.stringify(page);
    if (!page.count) return fill(element, empty());
    fill(element, page.results.map(row), page.count > PAGE && pager(page));
  }

  return show;
}
