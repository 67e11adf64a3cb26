import { api } from "../../core/api.js";
import { fill, format, guarded, h, toast } from "../../core/dom.js";
import { ask } from "../dialogs.js";
import { button, folded } from "../forms/controls.js";
import { changeList } from "./changes.js";

const titleOf = (number) => format(gettext("Version %(number)s"), { number });

export function versionsPanel(store, graph) {
  const element = h(".r-form");
  const changes = async (query = "") => (await api.get(store.path(`diff?${query}`))).changes;
  let pending = [];

  async function rollBack(number) {
    await store.save();
    ask(format(gettext("Roll back to version %(number)s"), { number }), [
      h("p", gettext("New conversations will use it at once, and it will replace your draft. Undo brings the draft back.")),
      changeList(await changes(`to=${number}`)),
    ], gettext("Roll back"), async () => {
      await store.act("rollback", { version: number });
      toast(format(gettext("Rolled back to version %(number)s."), { number }), "success");
    });
  }

  const restore = (number) => guarded(async () => (store.replace(await api.get(store.path(`versions/${number}`))), load()));
  const withdraw = () =>
    ask(gettext("Withdraw the journey"), h("p", gettext("New conversations will not use it until you publish it again.")), gettext("Withdraw"), () => store.act("withdraw"));

  function versionCard({ number, author, created_at: at, current }) {
    const details = h("div");
    const fold = folded(gettext("What changed"), false, details);
    fold.ontoggle = guarded(async () => fold.open && fill(details, changeList(await changes(`from=${number - 1}&to=${number}`))));
    const actions = current
      ? [store.changed && button("", gettext("Discard the draft's changes"), restore(number)), button("", gettext("Withdraw"), withdraw)]
      : [button("history", gettext("Roll back"), guarded(() => rollBack(number))), button("", gettext("Copy to the draft"), restore(number))];
    const time = new Date(at).toLocaleString(document.documentElement.lang || undefined, { dateStyle: "medium", timeStyle: "short" });
    return h("li.studio-box.r-stack", { "aria-label": titleOf(number) },
      h("div", h(".r-row", h("strong.r-grow", titleOf(number)), current && h("span.r-badge.success", gettext("Live"))), h("small.r-muted", [time, author].filter(Boolean).join(" · "))),
      fold, store.setup.author && h(".r-row", actions));
  }

  async function load() {
    try {
      await store.save().catch(() => {}); // the history is worth showing even so
      const [{ results }, drafted] = await Promise.all([api.get(store.path("versions?limit=500")), changes()]);
      pending = store.version ? drafted : [];
      fill(element,
        store.version && [h("h3.r-heading", gettext("Not yet published")), changeList(drafted)],
        h("h3.r-heading", gettext("History")),
        results.length ? h("ul.r-stack", results.map(versionCard)) : h("p.r-empty", gettext("Nothing has been published yet.")));
      graph.draw();
    } catch (error) {
      fill(element, h("p.r-notice.error", error.message));
    }
  }

  function state({ name }) {
    const mine = pending.filter((change) => change.name === name && ["state", "transition"].includes(change.part));
    const added = mine.some(({ part, change }) => part === "state" && change === "added");
    return mine.length ? { notes: [added ? { tone: "success", text: gettext("Added") } : { tone: "warning", text: gettext("Changed") }] } : {};
  }

  store.on("published", () => element.checkVisibility() && load());
  return { element, open: load, marks: () => ({ state }) };
}
