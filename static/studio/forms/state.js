import { fill, h, icon } from "../../core/dom.js";
import { remove } from "../canvas/gestures.js";
import { END, KINDS, fieldNamed, isIdentifier, renameState, rootOf, setKind, startAt, stateNamed } from "../journey.js";
import { Controls, button, checkbox, folded, iconButton, labelled, nameInput, withList } from "./controls.js";
import { fieldForm } from "./field.js";
import { forEachForm } from "./lists.js";
import { openForm } from "./open.js";
import { transitions } from "./transitions.js";
import { argumentsWithItem, matchedArguments, pairs, toolArguments } from "./values.js";

const speech = (form) => [
  form.words("reply", gettext("Exact words")),
  form.words("say", gettext("Instruction to the model"), { plain: true, hint: gettext("Optional. With a model, this is used in place of the exact words.") }),
];

/** Naming a field that does not exist yet makes it. */
function question(store, state) {
  const details = h(".studio-box");
  const draw = () => {
    const field = fieldNamed(store.journey, state.ask);
    return Object.assign(fill(details, field && fieldForm(store, field)), { hidden: !field });
  };
  const tidy = (text) => text.replaceAll(" ", "_");
  const refuse = (name) => name && !isIdentifier(tidy(name)) && gettext("Use letters, digits and _, and start with a letter.");
  const input = nameInput(state.ask ?? "", refuse, (text) => {
    store.change((journey) => {
      input.value = state.ask = tidy(text);
      if (text && !fieldNamed(journey, state.ask)) journey.fields.push({ name: state.ask });
    });
    draw();
  });
  const hint = gettext("Pick one, or type a new name such as order_number.");
  return [labelled(gettext("Field"), withList(input, store.journey.fields.map(({ name }) => name)), { path: "ask", hint }), draw()];
}

function toolCall(store, state, form) {
  const details = h(".r-stack");
  const chosen = () => store.palette.tools.find(({ name }) => name === state.tool);
  const draw = () => fill(details,
    chosen()?.description && h("p.r-muted", chosen().description),
    chosen()?.confirms && h("p.r-notice", gettext("This tool asks the customer to confirm.")),
    chosen() && !chosen().idempotent && !chosen().confirms && h("p.r-notice.warning", gettext("This tool changes things. Have the customer confirm first.")),
    toolArguments(store, state));
  const repeat = () => {
    const args = state.for_each && argumentsWithItem(store, state, chosen());
    if (args && args !== state.args) (form.set("args", args), draw());
  };
  const then = (select) => {
    const args = matchedArguments(store, chosen());
    const complete = Object.keys(args).length && (chosen().parameters.required ?? []).every((name) => name in args);
    form.set("args", complete ? args : null, select);
    repeat();
    draw();
  };
  const choices = [["", gettext("Choose…")], ...store.palette.tools.map(({ name }) => [name, name])];
  const link = h("a.r-link", { href: "/admin/tools/tool/add/", target: "_blank" }, gettext("Make a new tool"));
  return [form.select("tool", gettext("Tool to call"), choices, { then, hint: link }), draw(), forEachForm(store, form, repeat)];
}

const BODIES = {
  say: (store, state, form) => [
    speech(form),
    checkbox(gettext("Wait for the customer's answer"), state.wait !== false, (on) => form.set("wait", on ? null : false)),
  ],
  ask: (store, state, form) => [speech(form), question(store, state)],
  tool: toolCall,
  open: openForm,
  fork: () => [],
  journey: (store, state, form) => [
    form.select("journey", gettext("Journey to run"), [["", gettext("Choose…")], ...store.palette.journeys.map(({ slug, title }) => [slug, title || slug])]),
    pairs(store, state, "args", gettext("Fields to start it with")),
    forEachForm(store, form),
  ],
  handoff: (store, state, form) => [
    speech(form),
    form.text("handoff", gettext("Note for the operator"), { show: (value) => (value === true ? "" : value), read: (text) => text || true }),
  ],
};

function kinds(store, state) {
  const choose = (kind) => () => kind !== state.kind && (store.change(() => setKind(state, kind)), store.select(state, `kind.${kind}`));
  return h(".studio-kinds", { role: "group", "aria-label": gettext("What it does") }, Object.entries(KINDS).map(([kind, about]) =>
    h("button.r-button", { type: "button", "aria-pressed": kind === state.kind, "data-path": `kind.${kind}`, title: about.hint, onclick: choose(kind) }, icon(about.icon), about.title)));
}

function forgetting(store, state, form) {
  const names = [...new Set([...store.journey.fields.map(({ name }) => name), ...(state.forget ?? [])])];
  const toggle = (name) => (on) => form.set("forget", [...(state.forget ?? []).filter((each) => each !== name), ...(on ? [name] : [])]);
  return names.length > 0 && h(".r-field", { role: "group", "aria-label": gettext("Forget"), "data-path": "forget" },
    gettext("Forget"), h(".r-row", names.map((name) => checkbox(name, Boolean(state.forget?.includes(name)), toggle(name)))), h(".studio-found"));
}

export function stateForm(store, graph, state) {
  const form = new Controls(store, state);
  const refuse = (name) => {
    if (!name || name === END) return gettext("Give it a name other than 'end'.");
    return stateNamed(store.journey, name) && gettext("Another state has this name.");
  };
  const name = nameInput(state.name, refuse, (text) => store.change((journey) => renameState(journey, state, text)));
  const makeFirst = () => (store.change((journey) => startAt(journey, state)), store.select(state));
  const tools = [
    iconButton("flag", gettext("Start the journey here"), makeFirst, state === rootOf(store.journey)),
    iconButton("delete", gettext("Delete the state"), () => remove(store, graph, state)),
  ];
  const speaksToo = !["say", "ask", "handoff", "open"].includes(state.kind) && (state.reply || state.say);
  return [
    h("div", button("arrow_back", gettext("Journey settings"), () => store.select(null, "title"), "quiet studio-back")),
    h(".studio-found", { "data-path": "" }),
    labelled(gettext("State name"), name, { path: "name", beside: tools }),
    h(".r-field", kinds(store, state), h("small", KINDS[state.kind].hint)),
    BODIES[state.kind](store, state, form),
    speaksToo && speech(form),
    transitions(store, state),
    folded(gettext("Forget or set values on arriving"), state.forget || state.set, forgetting(store, state, form), pairs(store, state, "set", gettext("Set"))),
  ];
}
