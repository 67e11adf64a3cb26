// Changes to a workflow's steps and inputs that touch more than one place. Nothing here touches the page.

const KEYWORDS = new Set(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
  lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
const NAME_CHARACTER = "[\\p{L}\\p{N}_]";

export const isName = (name) => /^[\p{L}\p{N}_-]+$/u.test(name);
export const isTemplate = (value) => typeof value === "string" && /\{[{%#]/.test(value);

/** `steps.order`, or `steps['find-order']` for a key that cannot follow a dot. */
export function pathTo(start, key) {
  if (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(key) && !KEYWORDS.has(key)) return `${start}.${key}`;
  return `${start}['${key.replace(/['\\]/g, "\\$&")}']`;
}

export function freeName(wanted, taken) {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}_${number}`;
  return name;
}

function mapTexts(value, change) {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)]));
}

/** Names hold only letters, digits, - and _, so they need no escaping. */
function repoint(workflow, root, from, to) {
  const pattern = new RegExp(`\\b${root}(?:\\.${from}(?!${NAME_CHARACTER})|\\[\\s*['"]${from}['"]\\s*\\])`, "gu");
  const respell = (text) => text.replace(pattern, pathTo(root, to));
  for (const step of workflow.steps) {
    if (step.args) step.args = mapTexts(step.args, (text) => (isTemplate(text) ? respell(text) : text));
    for (const key of ["for_each", "if"]) {
      if (step[key]) step[key] = respell(step[key]);
    }
  }
}

export function renameKey(object, from, to) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key === from ? to : key, value]));
}

export function renameStep(workflow, step, id) {
  repoint(workflow, "steps", step.id, id);
  for (const other of workflow.steps) {
    if (other.after) other.after = other.after.map((each) => (each === step.id ? id : each));
  }
  step.id = id;
}

export function renameInput(workflow, from, to) {
  repoint(workflow, "inputs", from, to);
  workflow.inputs = renameKey(workflow.inputs, from, to);
  if (workflow.schedule?.inputs) workflow.schedule.inputs = renameKey(workflow.schedule.inputs, from, to);
}

export function addStep(workflow, fields = {}) {
  const ids = workflow.steps.map(({ id }) => id);
  const step = { tool: "", ...fields, id: freeName(fields.id ?? `step${ids.length + 1}`, ids) };
  workflow.steps.push(step);
  return step;
}

/** What waited for it waits for what it waited for. A reference to it is left for the checks to point out. */
export function removeStep(workflow, step) {
  workflow.steps = workflow.steps.filter((other) => other !== step);
  for (const other of workflow.steps.filter(({ after }) => after?.includes(step.id))) {
    other.after = [...new Set(other.after.flatMap((id) => (id === step.id ? (step.after ?? []) : id)))];
  }
}

/** The steps that a step may refer to without making a cycle. */
export function stepsBefore(workflow, needs, step) {
  const later = new Set([step.id]);
  for (const id of later) {
    for (const other of workflow.steps) {
      if (needs[other.id]?.includes(id)) later.add(other.id);
    }
  }
  return workflow.steps.filter(({ id }) => !later.has(id));
}
