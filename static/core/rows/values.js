// Editors of any JSON value: freely, or as a JSON Schema describes it.

import { fill, h } from "../dom.js";
import { isRecord, list, map, record, titled } from "./groups.js";
import { choice, number, showValue, text } from "./inputs.js";

const YES_OR_NO = [
  [true, gettext("Yes")],
  [false, gettext("No")],
];
const KINDS = {
  text: { title: gettext("Text"), blank: "", editor: text },
  number: { title: gettext("Number"), blank: 0, editor: number },
  boolean: { title: gettext("Yes or no"), blank: true, editor: (options) => choice(YES_OR_NO, options) },
  list: {
    title: gettext("List"),
    blank: [],
    editor: (options) => list(anyValue(options), { add: gettext("Add an item") }),
  },
  record: { title: gettext("Record"), blank: {}, editor: (options) => namedValues(gettext("Add a part"), options) },
  nothing: { title: gettext("Nothing"), blank: null, editor: () => () => h("span") },
};

function kindOf(value) {
  if (value === null) return "nothing";
  if (Array.isArray(value)) return "list";
  if (isRecord(value)) return "record";
  return { string: "text", undefined: "text", boolean: "boolean" }[typeof value] ?? "number";
}

/** An input, and beside it a menu of what kind of value it holds. The options are those of `text`. */
export const anyValue = (options) => (value, change) => {
  const inputs = h(".rows-part");
  const draw = (kind, shown) => {
    const { editor, blank } = KINDS[kind];
    const changeTo = (changed) => change(changed === undefined && kind !== "text" ? blank : changed);
    fill(inputs, editor({ label: gettext("Value"), ...options, bare: true })(shown, changeTo));
  };
  const titles = Object.entries(KINDS).map(([kind, { title }]) => [kind, title]);
  const menu = choice(titles, { label: gettext("Kind of value"), bare: true })(kindOf(value), (kind) => {
    draw(kind, KINDS[kind].blank);
    change(KINDS[kind].blank);
  });
  draw(kindOf(value), value);
  return h(".rows-value", inputs, menu);
};

/** `name` and `value` are the options of the two inputs. */
export const namedValues = (add, value, name) => map(anyValue(value), { add, name });

/** A schema that allows one type or null is read as that type. */
function plainSchema(schema) {
  if (!isRecord(schema)) return {};
  const ways = (schema.anyOf ?? []).filter((way) => way?.type !== "null");
  const types = [schema.type ?? []].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? { type: types[0] } : {};
  return { ...(ways.length === 1 ? ways[0] : {}), ...schema, ...type };
}

/** The properties of an object, each under its name. */
export function bySchema(schema, leftOut = []) {
  const { properties = {}, required = [] } = plainSchema(schema);
  const editor = ([name, property]) => {
    const placeholder = required.includes(name) ? gettext("Required") : "";
    return [name, valueBySchema(property, { label: name, placeholder })];
  };
  const wanted = Object.entries(properties).filter(([name]) => !leftOut.includes(name));
  return record(Object.fromEntries(wanted.map(editor)));
}

function valueBySchema(given, options) {
  const schema = plainSchema(given);
  const hint = options.bare ? "" : schema.description;
  const unset = [undefined, ""];
  if (Array.isArray(schema.enum)) {
    return choice([unset, ...schema.enum.map((value) => [value, showValue(value)])], { ...options, hint });
  }
  if (schema.type === "boolean") return choice([unset, ...YES_OR_NO], { ...options, hint });
  if (schema.type === "string") return text({ ...options, hint });
  if (schema.type === "integer" || schema.type === "number") return number({ ...options, hint });
  let editor = anyValue({ label: options.label });
  if (schema.type === "array") {
    const isOfRecords = plainSchema(schema.items).type === "object";
    const item = valueBySchema(schema.items, { label: options.label, bare: true });
    editor = list(item, { add: gettext("Add an item"), blank: isOfRecords ? {} : "", boxed: isOfRecords });
  } else if (schema.type === "object") {
    editor = schema.properties ? bySchema(schema) : namedValues(gettext("Add a part"));
  }
  return options.bare ? editor : titled(options.label, editor, hint);
}
