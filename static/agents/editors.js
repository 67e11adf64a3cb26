// The editors of an action's output, arguments and routes.

import { fill, h } from "../core/dom.js";
import { list, record, sideBySide } from "../core/rows/groups.js";
import { flag, lines, number, text } from "../core/rows/inputs.js";
import { namedValues } from "../core/rows/values.js";
import { valueSchema } from "../core/tools/parameters.js";

export const output = () => (value, change) => {
  const inputs = h(".rows-stack");
  // What was entered is kept while the page is open, even if the box is unticked.
  let schema = value ?? { type: "object", properties: {} };

  function write(changed) {
    schema = changed;
    change(schema);
  }

  const draw = (isFixed) => fill(inputs, isFixed && valueSchema(schema, write));

  function toggle(isFixed) {
    change(isFixed && schema);
    draw(isFixed);
  }

  draw(Boolean(value));
  return h(".rows-stack", flag(gettext("The reply has a fixed form"))(value, toggle), inputs);
};

/** `tools` has each tool's parameters, and `names` what a template may read. */
export function args({ tools = {}, names = [] }, box) {
  const chosenTool = () => box.form.elements[box.name.replace(/args$/, "tool")].value;
  return namedValues(
    gettext("Add an argument"),
    { placeholder: "{{ idea }}", insert: () => names.map((name) => `{{ ${name} }}`) },
    { label: gettext("Argument"), suggest: () => tools[chosenTool()] ?? [] },
  );
}

/** `names` are what a condition may read. */
export function routes({ names = [] }) {
  const editors = {
    cause_by: text({ label: gettext("Publish as"), placeholder: "Revise", code: true }),
    limit: number({ label: gettext("At most this many times") }),
    when: text({ label: gettext("The model picks it when"), placeholder: gettext("it needs more work") }),
    if: text({ label: gettext("Or take it if"), placeholder: "output.score < 7", code: true, insert: () => names }),
    send_to: lines({ label: gettext("Send to"), placeholder: gettext("Roles, one on each line") }),
  };
  const layout = (parts) => [sideBySide(parts.cause_by, parts.limit), sideBySide(parts.when, parts.if), parts.send_to];
  return list(record(editors, layout), { add: gettext("Add a route"), blank: {}, boxed: true });
}
