// A state's ways on, each with a condition in plain words, on a value, or both.

import { fill, format, h } from "../../core/dom.js";
import { END, addState, connect } from "../journey.js";
import { Controls, button, folded, iconButton, labelled, options, readable, withList } from "./controls.js";

const NEW_STATE = "\n";
const MODES = [
  ["", gettext("Always, or otherwise")],
  ["when", gettext("When the customer means…")],
  ["if", gettext("If a value…")],
  ["if when", gettext("Both a value and a meaning")],
  ["after", gettext("After a silence…")],
  ["if after", gettext("After a silence, if a value…")],
];
const TESTS = [
  ["", gettext("is given, or yes")], ["not", gettext("is empty, or no")], ["==", gettext("is")], ["!=", gettext("is not")],
  [">", gettext("is more than")], [">=", gettext("is at least")], ["<", gettext("is less than")], ["<=", gettext("is at most")],
];
const SIMPLE = /^(not )?([\p{L}\p{N}_.]*)(?: (==|!=|[<>]=?) (?:(-?[\d.]+|true|false)|"([^"\\]*)"|'([^'\\]*)'))?$/u;

/** Three inputs that write an expression, above the expression itself, which may say anything. */
function condition(store, form) {
  const field = form.text("if", gettext("Expression"), { class: "studio-code", spellcheck: "false" });
  const written = field.querySelector("input");
  const subject = h("input", { "aria-label": gettext("Which value"), placeholder: gettext("Which value"), autocomplete: "off" });
  const test = options(h("select", { "aria-label": gettext("Test") }), TESTS);
  const other = h("input", { "aria-label": gettext("Compared with") });
  const builder = h(".r-field", h(".studio-inline", withList(subject, readable(store)), test), other);
  const compares = () => !["", "not"].includes(test.value);

  function parse() {
    const [whole, not, name = "", sign, ...values] = written.value.trim().match(SIMPLE) ?? [];
    builder.hidden = whole === undefined || Boolean(not && sign);
    [subject.value, test.value, other.value] = [name, not ? "not" : (sign ?? ""), values.find(Boolean) ?? ""];
    other.hidden = !compares();
  }

  builder.oninput = () => {
    const name = subject.value.trim();
    const field = store.journey.fields.find((each) => each.name === name);
    const literal = (!field || ["integer", "number", "boolean"].includes(field.type)) && /^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/.test(other.value);
    written.value = name && (compares() ? `${name} ${test.value} ${literal ? other.value : JSON.stringify(other.value)}` : `${test.value} ${name}`.trim());
    other.hidden = !compares();
    form.set("if", written.value, builder);
  };
  written.addEventListener("input", parse);
  parse();
  return [builder, field];
}

function target(store, edge) {
  const select = h("select");
  const names = () => store.journey.states.map(({ name }) => [name, name]);
  select.onfocus = () => options(select, [...names(), [END, gettext("End the journey")], [NEW_STATE, gettext("+ A new state")]], edge.to);
  select.onchange = () => {
    store.change((journey) => (edge.to = select.value === NEW_STATE ? addState(journey).name : select.value));
    select.onfocus();
  };
  return select.onfocus();
}

function card(store, state, edge, index) {
  const form = new Controls(store, edge, `next.${index}.`);
  const mode = options(h("select"), MODES, ["if", edge.after ? "after" : "when"].filter((key) => edge[key]).join(" "));
  const details = h(".r-stack");
  const draw = () => {
    const spoken = mode.value.includes("when");
    const teaching = [
      form.lines("examples", gettext("Examples"), { placeholder: gettext("Things that customers say, one on each line") }),
      form.words("label", gettext("Button")),
    ];
    if (mode.value.includes("after")) {
      const hint = gettext("Such as 30s, 10m, 2h or 1d. Silence never counts as a yes.");
      return fill(details, form.text("after", gettext("After a silence of"), { hint }), mode.value.includes("if") && condition(store, form));
    }
    return fill(details,
      mode.value.includes("if") && condition(store, form),
      spoken && form.text("when", gettext("Meaning"), { placeholder: gettext("they want a refund") }),
      spoken ? teaching : (["say", "ask"].includes(state.kind) || edge.label || edge.examples) && folded(gettext("Button and examples"), edge.label || edge.examples, teaching));
  };
  mode.onchange = () => {
    store.change(() => {
      ["if", "when", "after"].forEach((key) => mode.value.includes(key) || delete edge[key]);
      if (mode.value.includes("after")) (edge.after ||= "10m"), delete edge.label, delete edge.examples;
    });
    draw();
  };
  const rearrange = (work, focus) => () => (store.change(work), store.select(state, focus));
  const move = (to) => rearrange(() => state.next.splice(to, 0, ...state.next.splice(index, 1)), `next.${to}.to`);
  const tools = [
    iconButton("arrow_upward", gettext("Try it earlier"), move(index - 1), index === 0),
    iconButton("arrow_downward", gettext("Try it later"), move(index + 1), index === state.next.length - 1),
    iconButton("close", gettext("Remove the transition"), rearrange(() => state.next.splice(index, 1), "next")),
  ];
  return h(".studio-box.r-stack", { role: "group", "aria-label": format(gettext("Transition %(number)s"), { number: index + 1 }), "data-path": `next.${index}` },
    labelled(gettext("Go to"), target(store, edge), { path: `next.${index}.to`, beside: tools }),
    labelled(gettext("Condition"), mode, { path: `next.${index}.mode` }),
    draw(), h(".studio-found"));
}

export function transitions(store, state) {
  const add = () => store.select(state, `next.${store.change(() => connect(state, END))}.to`);
  return h("section.r-stack",
    h("h3.r-heading", gettext("Then")),
    state.next.length !== 1 && h("p.r-muted", state.next.length ? gettext("The first that fits is taken.") : gettext("The journey ends here.")),
    state.next.map((edge, index) => card(store, state, edge, index)),
    h("div", { "data-path": "next" }, button("add", gettext("Add a transition"), add)));
}
