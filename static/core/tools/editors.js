// The editors of a tool's headers, configuration and rules.

import { fill, h } from "../dom.js";
import { folded, isRecord, list, map, record, sideBySide, titled } from "../rows/groups.js";
import { choice, text } from "../rows/inputs.js";
import { valueOfField } from "../rows/mount.js";
import { anyValue, bySchema, namedValues } from "../rows/values.js";

export { parameters } from "./parameters.js";

const LANGUAGES = ["en", "zh", "es", "fr", "de", "pt", "it", "ja", "ko"];

/** What the server last said that the tool's parameters are: they may come from its address, or from its kind. */
export const checked = { parameters: undefined };

const parameterNames = () => Object.keys((valueOfField("parameters") ?? checked.parameters)?.properties ?? {});

/** What a rule may read. */
const readable = ({ variables }, ...more) => [
  ...parameterNames().map((name) => `args.${name}`),
  ...Object.keys(valueOfField("lookups") ?? {}),
  ...more,
  ...variables.map((name) => `variables.${name}`),
  "customer",
  "today",
  "now",
];
const expression = (known, ...more) => ({ code: true, insert: () => readable(known, ...more) });
const template = (known, ...more) => ({ insert: () => readable(known, ...more).map((name) => `{{ ${name} }}`) });

export const headers = () =>
  map(text({ label: gettext("Value"), bare: true, placeholder: "Bearer {{ secrets.shop }}" }), {
    add: gettext("Add a header"),
    name: { placeholder: "Authorization" },
  });

/** `kinds` has, for each kind of tool, the `names` that its configuration may be, or else its `schema`. */
export function config({ kinds }) {
  const { names, schema } = kinds[document.getElementById("id_kind").value] ?? {};
  if (!names) return schema?.properties ? bySchema(schema) : anyValue();
  const choices = [[undefined, gettext("Choose…")], ...names.map((name) => [name, name])];
  const editor = choice(choices, { label: gettext("Which one"), bare: true });
  return (value, change) => editor(typeof value === "string" ? value : undefined, change);
}

export const bind = (known) =>
  namedValues(
    gettext("Fill in a parameter"),
    { ...template(known), placeholder: "{{ variables.user_id }}" },
    { label: gettext("Parameter"), suggest: parameterNames },
  );

export function lookups(known) {
  const tools = [[undefined, gettext("Choose…")], ...Object.keys(known.tools).map((name) => [name, name])];
  const lookup = (value, change) => {
    let current = value;
    const editors = {
      tool: choice(tools, { label: gettext("Tool") }),
      args: titled(
        gettext("Arguments"),
        namedValues(gettext("Add an argument"), template(known, "item"), {
          label: gettext("Argument"),
          suggest: () => known.tools[current?.tool] ?? [],
        }),
      ),
      for_each: text({ label: gettext("For each item of"), placeholder: "order.parcels", ...expression(known) }),
      if: text({ label: gettext("Only if"), placeholder: "order.shipped", ...expression(known, "item") }),
    };
    const layout = (parts) => [
      parts.tool,
      parts.args,
      folded(gettext("Repeat or skip it"), value?.for_each || value?.if, sideBySide(parts.for_each, parts.if)),
    ];
    return record(editors, layout)(value, (changed) => {
      current = changed;
      change(changed);
    });
  };
  const name = { label: gettext("Call its result"), placeholder: "order" };
  return map(lookup, { add: gettext("Add a look-up"), name, blank: {}, boxed: true });
}

export function requires(known) {
  const rule = record({
    if: text({
      label: gettext("Allowed only if"),
      placeholder: "order.status == 'pending'",
      ...expression(known, "result"),
    }),
    otherwise: text({
      label: gettext("Otherwise say"),
      placeholder: gettext("Only a pending order can be cancelled."),
      ...template(known),
    }),
  });
  return list(rule, { add: gettext("Add a rule"), blank: {}, boxed: true });
}

const ASKING = [
  [undefined, gettext("When a model calls it, if it changes things")],
  ["question", gettext("Always, with my own question")],
  ["languages", gettext("Always, with my own question in several languages")],
  [true, gettext("Always, listing the arguments")],
  [false, gettext("Never")],
];

export const confirm = (known) => (value, change) => {
  const words = { label: gettext("Question"), long: true, ...template(known) };
  const inputs = h(".rows-stack");
  const editors = {
    question: text({ ...words, placeholder: gettext("Cancel order {{ args.order_id }}?"), read: (typed) => typed }),
    languages: map(text({ ...words, bare: true }), {
      add: gettext("Add a language"),
      name: { label: gettext("Language"), suggest: () => LANGUAGES },
    }),
  };
  // What was typed is kept while the page is open, whichever way of asking is chosen.
  const typed = {
    question: typeof value === "string" ? value : undefined,
    languages: isRecord(value) ? value : undefined,
  };

  function draw(way) {
    const write = (words) => {
      typed[way] = words;
      change(words ?? "");
    };
    fill(inputs, editors[way]?.(typed[way], write));
  }

  function choose(way) {
    if (way === "question") typed.question ||= Object.values(typed.languages ?? {})[0] ?? "";
    if (way === "languages") typed.languages ??= { en: typed.question ?? "" };
    change(way in editors ? typed[way] : way);
    draw(way);
  }

  const way = Object.keys(typed).find((key) => typed[key] !== undefined) ?? value;
  draw(way);
  return h(".rows-stack", choice(ASKING, { label: gettext("When to ask"), bare: true })(way, choose), inputs);
};

export const reveal = () =>
  list(text({ label: gettext("Parameter"), bare: true, suggest: parameterNames }), {
    add: gettext("Reveal a parameter"),
  });

export const sets = (known) =>
  namedValues(
    gettext("Set a variable"),
    { ...template(known, "result"), placeholder: "{{ result.id }}" },
    { label: gettext("Variable"), suggest: () => known.variables },
  );
