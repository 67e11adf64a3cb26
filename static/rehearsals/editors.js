// A rehearsal's turns as rows. Only what a turn has is shown; a menu adds the rest.

import { fill, h } from "../core/dom.js";
import { folded, keyed, list, record, sideBySide, titled, withKey } from "../core/rows/groups.js";
import { choice, flag, lines, number, text } from "../core/rows/inputs.js";
import { anyValue, namedValues } from "../core/rows/values.js";

const EACH_LINE = gettext("One on each line");
const ACTIONS = [
  ["say", gettext("The customer says")],
  ["press", gettext("The customer presses or ticks")],
  ["hand_back", gettext("An operator hands back")],
  ["wait", gettext("The customer is silent for")],
  ["start", gettext("The agent speaks first, in the journey")],
];

function calls({ tools }, more = {}) {
  const editors = {
    name: text({ label: gettext("Tool"), code: true, suggest: () => tools }),
    args: titled(gettext("With at least these arguments"), namedValues(gettext("Add an argument"))),
    result: titled(gettext("Result"), anyValue()),
    error: text({ label: gettext("Or this error") }),
    variables: titled(gettext("Variables that it sets"), namedValues(gettext("Add a variable"))),
    ...more,
  };
  const layout = (parts) => [
    sideBySide(parts.name, parts.refused),
    parts.args,
    folded(gettext("Its answer, in place of a real call"), false, parts.result, parts.error, parts.variables),
  ];
  const call = record(editors, layout);
  const byName = (value, change) => call(typeof value === "string" ? { name: value } : value, change);
  return list(byName, { add: gettext("Add a call"), blank: {}, boxed: true });
}

/** By key: its title, and its editor given the title. Where a key has `none`, an empty list expects nothing at all. */
function expectations(known) {
  const texts = (label) => lines({ label, placeholder: EACH_LINE });
  const expectedCalls = (label) => titled(label, calls(known, { refused: flag(gettext("A rule refuses it")) }));
  return {
    contains: {
      title: gettext("The reply contains"),
      editor: (label) => titled(label, list(text({ label, bare: true, long: true }), { add: gettext("Add words") })),
    },
    lacks: { title: gettext("The reply lacks"), editor: texts },
    choices: { title: gettext("At least these buttons"), editor: texts },
    sources: { title: gettext("At least these sources"), editor: texts, none: true },
    journey: { title: gettext("Journey"), editor: (label) => text({ label, suggest: () => known.journeys }) },
    path: { title: gettext("Exactly these states"), editor: texts, none: true },
    fields: {
      title: gettext("At least these values"),
      editor: (label) => titled(label, namedValues(gettext("Add a value"))),
    },
    tools: { title: gettext("Exactly these calls"), editor: expectedCalls, none: true },
    changes: { title: gettext("Exactly these calls that change things"), editor: expectedCalls, none: true },
    lookups: { title: gettext("What look-ups find from here on"), editor: (label) => titled(label, calls(known)) },
    handoff: { title: gettext("A person is called"), editor: flag, first: true },
    error: { title: gettext("Something goes wrong"), editor: flag, first: true },
    max_llm_calls: { title: gettext("At most this many model calls"), editor: (label) => number({ label }) },
  };
}

const turn = (known) => (value, change) => {
  const all = expectations(known);
  const [action, parts, adder] = [h(".rows-stack"), h(".rows-stack"), h("div")];
  let current = value;

  function set(key, changed) {
    current = withKey(current, key, changed);
    change(current);
  }

  function drawAction(key) {
    const label = ACTIONS.find(([each]) => each === key)[1];
    const editors = {
      say: () => text({ label, bare: true, long: true, placeholder: " " })(current.say, (said) => set("say", said)),
      press: () =>
        lines({ label, bare: true, placeholder: EACH_LINE })(current.press, (labels) =>
          set("press", labels?.length === 1 ? labels[0] : labels),
        ),
      wait: () => text({ label, bare: true, placeholder: "10m" })(current.wait, (length) => set("wait", length)),
      start: () =>
        text({ label, bare: true, suggest: () => known.journeys })(current.start, (slug) => set("start", slug)),
    };
    const values = titled(gettext("With these values"), namedValues(gettext("Add a value")));
    const given = () => values(current.given, (changed) => set("given", changed));
    fill(action, key in editors && keyed(key, editors[key]()), key === "start" && keyed("given", given()));
  }

  function chooseAction(key) {
    for (const [each] of [...ACTIONS, ["given"]]) current = withKey(current, each, undefined);
    set("hand_back", key === "hand_back" || undefined);
    drawAction(key);
  }

  function part(key) {
    const { title, editor, none } = all[key];
    const remove = () => {
      set(key, undefined);
      element.remove();
      drawAdder();
    };
    const inputs = editor(title)(current[key], (changed) => set(key, changed ?? (none ? [] : undefined)));
    const button = h("button.rows-as-text", { type: "button", onclick: remove }, gettext("Do not check this"));
    const element = keyed(key, h("div", inputs, button));
    return element;
  }

  function add(key) {
    set(key, all[key].none ? [] : all[key].first);
    parts.appendChild(part(key)).querySelector("input, textarea, button").focus();
    drawAdder();
  }

  function drawAdder() {
    const shown = [...parts.children].map((each) => each.dataset.key);
    const others = Object.entries(all).filter(([key]) => !shown.includes(key));
    const choices = [[undefined, gettext("Expect…")], ...others.map(([key, { title }]) => [key, title])];
    fill(adder, choice(choices, { label: gettext("Expect"), bare: true })(undefined, add));
  }

  const [first] = ACTIONS.find(([key]) => current?.[key]) ?? ACTIONS[0];
  drawAction(first);
  fill(
    parts,
    Object.keys(all)
      .filter((key) => current?.[key] !== undefined)
      .map(part),
  );
  drawAdder();
  return h(
    ".rows-stack",
    sideBySide(choice(ACTIONS, { label: gettext("What happens"), bare: true })(first, chooseAction), action),
    parts,
    adder,
  );
};

export const turns = (known) => list(turn(known), { add: gettext("Add a turn"), blank: {}, boxed: true });
