// A tool's parameters as rows. Whatever else its JSON Schema says is kept as it is.

import { fill, format, h } from "../dom.js";
import { isRecord, map, sideBySide, titled, withKey } from "../rows/groups.js";
import { choice, flag, lines, readNumber, text } from "../rows/inputs.js";

const TYPES = [
  ["string", gettext("Text")],
  ["integer", gettext("Whole number")],
  ["number", gettext("Number")],
  ["boolean", gettext("Yes or no")],
  ["object", gettext("Record")],
];
const SHOWN = ["type", "description", "enum", "items", "properties", "required"];

/** The schema of one value: the parameter's own, or that of its list's items. */
const single = (schema) => (schema.type === "array" && isRecord(schema.items) ? schema.items : schema);
const typeOf = (schema) => TYPES.find(([type]) => type === single(schema).type)?.[0];

/** Whether each allowed value would be read back from its line as what it is. */
function fitsLines(one) {
  const fits = (value) =>
    one.type === "string" ? typeof value === "string" && /^\S(.*\S)?$/.test(value) : typeof value === "number";
  return (one.enum ?? []).every(fits);
}

function keptNote(schema, shown = SHOWN) {
  const kept = Object.keys({ ...schema, ...single(schema) }).filter((key) => !shown.includes(key));
  const note = format(gettext("Also kept, under “Edit as text”: %(keys)s."), { keys: kept.join(", ") });
  return kept.length > 0 && h("small.r-muted", note);
}

/** Edits `{schema, required}`. */
function parameter(given, change, mayBeRequired = true) {
  let { schema, required } = given;
  const details = h(".rows-stack");
  const update = (changed) => {
    schema = changed;
    change({ schema, required });
  };
  const updateSingle = (one) => update(single(schema) === schema ? one : { ...schema, items: one });

  function setType(type) {
    const { enum: _allowed, properties: _parts, required: _needed, ...rest } = single(schema);
    updateSingle({ ...rest, type });
    drawDetails();
  }

  function setList(isList) {
    const { description, ...rest } = schema;
    update(withKey(isList ? { type: "array", items: rest } : schema.items, "description", description));
  }

  function setRequired(isRequired) {
    required = isRequired;
    update(schema);
  }

  function drawDetails() {
    const one = single(schema);
    const type = typeOf(schema);
    const allowed = lines({
      label: gettext("Allowed values"),
      placeholder: gettext("Any; or one on each line"),
      item: type === "string" ? undefined : readNumber,
    });
    const hasValues = ["string", "integer", "number"].includes(type) && fitsLines(one);
    const setAllowed = (values) => updateSingle(withKey(single(schema), "enum", values));
    const setParts = ({ properties, required }) =>
      updateSingle(withKey({ ...single(schema), properties }, "required", required));
    const shown = type ? SHOWN.filter((key) => key !== "enum" || hasValues) : ["description"];
    fill(
      details,
      hasValues && allowed(one.enum, setAllowed),
      type === "object" && titled(gettext("Its parts"), properties(gettext("Add a part")))(one, setParts),
      keptNote(schema, shown),
    );
  }

  const isRequired = mayBeRequired && h("div", flag(gettext("Required"))(required, setRequired));
  if (!isRecord(schema)) return isRequired;
  const describe = (words) => update(withKey(schema, "description", words));
  drawDetails();
  return h(
    ".rows-stack",
    sideBySide(
      typeOf(schema) && choice(TYPES, { label: gettext("Type") })(typeOf(schema), setType),
      typeOf(schema) && h("div", flag(gettext("A list of them"))(schema.type === "array", setList)),
      isRequired,
    ),
    text({ label: gettext("What it is") })(schema.description, describe),
    details,
  );
}

/** Edits the schema of a value that stands alone, such as a model's reply. */
export const valueSchema = (schema, change) => parameter({ schema }, (changed) => change(changed.schema), false);

/** Edits the `properties` and `required` of an object's schema. */
const properties = (add) => (schema, change) => {
  const described = Object.entries(isRecord(schema.properties) ? schema.properties : {});
  const needed = Array.isArray(schema.required) ? schema.required : [];
  const undescribed = needed.filter((name) => !described.some(([each]) => each === name));
  const rows = described.map(([name, each]) => [name, { schema: each, required: needed.includes(name) }]);

  function write(changed = {}) {
    const entries = Object.entries(changed);
    const required = new Set([...entries.filter(([, row]) => row.required).map(([name]) => name), ...undescribed]);
    const whole = { ...schema, properties: Object.fromEntries(entries.map(([name, row]) => [name, row.schema])) };
    change(withKey(whole, "required", required.size ? [...required] : undefined));
  }

  const blank = { schema: { type: "string" }, required: true };
  return map(parameter, { add, blank, boxed: true })(Object.fromEntries(rows), write);
};

export const parameters = () => (schema, change) => {
  const whole = { type: "object", ...schema };
  const isEmpty = (changed) => Object.keys(changed).length === 2 && !Object.keys(changed.properties).length;
  const rows = properties(gettext("Add a parameter"))(whole, (changed) =>
    change(isEmpty(changed) ? undefined : changed),
  );
  return h(".rows-stack", rows, keptNote(whole));
};
