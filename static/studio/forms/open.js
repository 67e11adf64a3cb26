// The form of an open state, in which the model talks and calls tools until it has met a goal.

import { fill, format, h } from "../../core/dom.js";
import { fieldNamed, isIdentifier } from "../journey.js";
import { folded, iconButton, labelled, nameInput, options, withList } from "./controls.js";
import { fieldForm } from "./field.js";

const without = (names, gone) => names.filter((name) => name !== gone);
const removal = (name, onclick) => iconButton("close", format(gettext("Remove %(name)s"), { name }), onclick);

function toolList(store, state, form) {
  const list = h("ul.studio-list");
  const adder = h("select", { onchange: () => change([...(state.tools ?? []), adder.value]) });

  function change(tools) {
    form.set("tools", tools);
    draw();
    adder.focus();
  }

  function row(name) {
    const tool = store.palette.tools.find((each) => each.name === name);
    return h(
      "li.studio-chosen",
      h("span.r-grow", { title: tool?.description }, name),
      tool && !tool.idempotent && h("span.r-badge.warning", gettext("changes things")),
      removal(name, () => change(without(state.tools, name))),
    );
  }

  function draw() {
    const others = store.palette.tools.filter(({ name }) => !state.tools?.includes(name));
    fill(list, (state.tools ?? []).map(row));
    options(adder, [["", gettext("Add a tool…")], ...others.map(({ name }) => [name, name])]);
  }

  draw();
  const hint = gettext("Each tool's rules hold here, and the customer confirms any call that changes things.");
  return labelled(gettext("Tools it may call"), h(".studio-list", list, adder), { path: "tools", hint });
}

/** Naming a field that does not exist yet makes it. */
function fieldList(store, state, form) {
  const tidy = (text) => text.replaceAll(" ", "_");
  const refuse = (text) => !isIdentifier(tidy(text)) && gettext("Use letters, digits and _, and start with a letter.");
  const input = nameInput("", refuse, (text) => {
    const name = tidy(text);
    store.change((journey) => {
      state.fills = [...without(state.fills ?? [], name), name];
      if (!fieldNamed(journey, name)) journey.fields.push({ name });
    });
    // Not at once: this may be the input's blur, during which it cannot be taken off the page.
    setTimeout(() => store.selected === state && store.select(state, "fills"));
  });

  function card(name) {
    const field = fieldNamed(store.journey, name);
    const drop = () => {
      form.set("fills", without(state.fills, name));
      store.select(state, "fills");
    };
    return h(
      "li.studio-chosen",
      h(".r-grow", folded(name, false, field && fieldForm(store, field))),
      removal(name, drop),
    );
  }

  const others = store.journey.fields.map(({ name }) => name).filter((name) => !state.fills?.includes(name));
  const hint = gettext("Pick one, or type a new name. The state is left once all have values.");
  return h(
    ".studio-list",
    labelled(gettext("Fields it must settle"), withList(input, others), { path: "fills", hint }),
    state.fills && h("ul.studio-list", state.fills.map(card)),
  );
}

const readSteps = (text) => (text ? Math.max(1, Math.min(100, Math.trunc(Number(text)))) : null);

export function openForm(store, state, form) {
  const connect = h("a.r-link", { href: "/setup/" }, gettext("Connect a model"));
  return [
    !store.palette.model && h("p.r-notice", gettext("This state needs a model."), " ", connect),
    form.words("goal", gettext("Goal"), { plain: true, placeholder: gettext("Find the size that the customer needs") }),
    form.words("instructions", gettext("Instructions"), {
      plain: true,
      hint: gettext("Optional. The agent's own instructions apply too."),
    }),
    toolList(store, state, form),
    fieldList(store, state, form),
    form.words("reply", gettext("Words with no model"), { hint: gettext("If there are none, a person is offered.") }),
    form.text("max_steps", gettext("Most steps in a turn"), {
      type: "number",
      min: 1,
      max: 100,
      read: readSteps,
      placeholder: gettext("As the agent says"),
    }),
  ];
}
