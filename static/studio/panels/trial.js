// A test chat with the draft, which lights up the path that it takes.

import { api } from "../../core/api.js";
import { fill, format, guarded, h, toast } from "../../core/dom.js";
import { anyValue } from "../../core/rows/values.js";
import { conversation } from "../../journeys/chat.js";
import { ask } from "../dialogs.js";
import { button, iconButton, labelled } from "../forms/controls.js";
import { inWords } from "../journey.js";
import { why } from "./why.js";

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function trialPanel(store, graph) {
  const [chat, reasons] = [h(".studio-chat"), h(".r-stack.studio-reasons", { role: "region", "aria-label": gettext("Why") })];
  const stale = h("p.r-notice.warning", { hidden: true }, gettext("The draft has changed. Start over to try it."));
  const hint = h("p.r-empty", gettext("Write as a customer would. This tries your draft, and each turn is explained here."));
  const pretended = { stubs: new Map(), variables: new Map() };
  const given = (values) => Object.fromEntries([...values].filter(([, value]) => value !== undefined && value !== ""));
  const skip = h(".r-stack");
  let trial;

  async function start(mine) {
    await store.save();
    mine.id = (await api.post(store.path("trials"), { stubs: given(pretended.stubs), variables: given(pretended.variables) })).id;
    keep.disabled = false;
    return mine.id;
  }

  function onEvent(mine, { kind, data, correlation_id: turn }) {
    if (mine !== trial) return;
    if (kind === "status" && data.status === "ready" && data.turn) explain(mine, turn, data.turn);
    if (data.turn) offerToSkip(mine);
    if (kind === "tool_call" && !data.error) store.results.set(data.tool_name, data.tool_result);
    if (data.journey !== store.setup.slug) return;
    for (const step of data.steps ?? []) {
      mine.states.add(step.from).add(step.to);
      mine.edges.add(JSON.stringify([step.from, step.transition]));
      mine.here = step.to;
    }
    graph.draw();
  }

  async function offerToSkip(mine) {
    const { timer } = await api.get(`sessions/${mine.id}`).catch(() => ({}));
    const press = guarded(() => api.post(`sessions/${mine.id}/skip`, {}));
    if (mine === trial) fill(skip, timer && button("fast_forward", format(gettext("Skip the wait of %(after)s"), timer), press));
  }

  async function explain(mine, id, turn) {
    if (mine.explained.has(id)) return;
    mine.explained.add(id);
    const update = turn.journey_updates?.findLast(({ journey }) => journey === store.setup.slug);
    update?.passed.forEach((name) => mine.states.add(name));
    if (update) mine.here = update.status === "active" ? (update.passed.at(-1) ?? mine.here) : null;
    graph.show(store.journey.states.find(({ name }) => name === (mine.here ?? update?.passed.at(-1))));
    hint.remove();
    for (const earlier of reasons.children) earlier.open = false;
    const slot = h("p.r-muted", "…");
    reasons.prepend(slot);
    slot.replaceWith(await api.get(`sessions/${mine.id}/turns/${id}`).then((facts) => why(facts, turn), (error) => h("p.r-notice.error", error.message)));
  }

  function restart() {
    trial?.chat.stop();
    const mine = (trial = { states: new Set(), edges: new Set(), explained: new Set() });
    [stale.hidden, keep.disabled] = [true, true];
    fill(reasons, hint);
    fill(skip);
    const [greeting, starters] = [inWords(store.setup.greeting), store.journey.settings.examples?.slice(0, 3)];
    mine.chat = conversation(fill(chat, h("div")).firstChild, { start: () => start(mine), greeting, starters, onEvent: (event) => onEvent(mine, event) });
    graph.draw();
  }

  function pretend() {
    const inputs = [];
    const input = (values, placeholder) => (name) => {
      let value = values.get(name);
      inputs.push(() => values.set(name, value));
      const pasted = (text) => (/^\s*[[{]/.test(text) ? parsed(text) : text);
      return h(".rows.r-field", name, anyValue({ label: name, placeholder, read: pasted })(value, (changed) => (value = changed)));
    };
    const tools = [...new Set(store.journey.states.flatMap((state) => [state.tool, ...(state.tools ?? [])]).filter(Boolean))];
    ask(gettext("Pretend"), [
      h("p", gettext("A test calls your tools for real, unless you give a result here to use in their place.")),
      tools.length ? tools.map(input(pretended.stubs, gettext("Call it for real"))) : h("p.r-muted", gettext("This journey calls no tools.")),
      store.palette.variables.length > 0 && [h("h3.r-heading", gettext("Variables")), store.palette.variables.map(input(pretended.variables, gettext("Not set")))],
    ], gettext("Start over"), () => (inputs.forEach((take) => take()), restart()));
  }

  function rehearsal() {
    const name = h("input", { required: true, maxlength: 200 });
    const hint = gettext("It keeps the path, the tool calls and the words, and tells you if a change breaks them.");
    ask(gettext("Save as a rehearsal"), labelled(gettext("Name"), name, { hint }), gettext("Save"), async () => {
      await api.post(`sessions/${trial.id}/rehearsal`, { name: name.value });
      toast(format(gettext("Saved the rehearsal “%(name)s”."), { name: name.value }), "success");
    });
  }

  const keep = button("bookmark_add", gettext("Save as a rehearsal"), guarded(rehearsal));
  const tools = h(".r-row", button("restart_alt", gettext("Start over"), restart), keep, h("span.r-grow"), iconButton("theater_comedy", gettext("Pretend"), pretend));
  store.on("change", () => (stale.hidden = !trial?.id));
  return {
    element: h(".studio-trial", tools, stale, chat, skip, reasons),
    open: () => trial?.id || chat.querySelector("textarea")?.value || restart(),
    marks: () => ({
      state: ({ name }) => ({ tone: name === trial?.here ? "lit here" : trial?.states.has(name) ? "lit" : "" }),
      edge: ({ name }, index) => ({ tone: trial?.edges.has(JSON.stringify([name, index])) ? "lit" : "" }),
    }),
  };
}
