// The journey being edited. Its states and fields are lists, since objects reorder keys that look like numbers.

export const END = "end";
const ROOT = "start";

export const KINDS = {
  say: { icon: "chat_bubble", title: gettext("Say"), hint: gettext("Tell the customer something, or offer choices.") },
  ask: { icon: "help", title: gettext("Ask"), hint: gettext("Ask for a value. It is skipped if the customer has given it already.") },
  tool: { icon: "bolt", title: gettext("Tool"), hint: gettext("Look something up, or do something, in another system.") },
  open: { icon: "forum", title: gettext("Open"), hint: gettext("Give the model a goal and tools, and let it lead until the goal is met.") },
  fork: { icon: "call_split", title: gettext("Branch"), hint: gettext("Choose a way on without saying anything.") },
  journey: { icon: "account_tree", title: gettext("Journey"), hint: gettext("Run another journey, then come back here.") },
  handoff: { icon: "support_agent", title: gettext("Person"), hint: gettext("Call an operator, and go on when they hand back.") },
};
const KEYS_OF = { say: ["say", "reply", "wait"], ask: ["ask", "say", "reply"], tool: ["tool", "args", "for_each"], open: ["goal", "instructions", "tools", "fills", "max_steps", "reply"], fork: [], journey: ["journey", "args", "for_each"], handoff: ["handoff", "say", "reply"] };

let lastId = 0;
const isOpen = (state) => Boolean(state.goal || state.tools?.length || state.fills?.length);
const kindOf = (state) => ["tool", "journey", "handoff", "ask"].find((key) => state[key]) ?? (isOpen(state) ? "open" : state.say || state.reply ? "say" : "fork");

export function fromDocument({ document: { states = {}, fields = {}, ...settings }, order }) {
  return {
    settings,
    fields: Object.entries(fields).map(([name, field]) => ({ name, ...field })),
    states: order.map((name) => ({ id: ++lastId, name, kind: kindOf(states[name]), next: [], ...states[name] })),
  };
}

export function toDocument({ settings, fields, states }) {
  const document = {
    ...settings,
    fields: Object.fromEntries(fields.map(({ name, ...field }) => [name, field])),
    states: Object.fromEntries(states.map(({ id, name, kind, ...state }) => [name, state])),
  };
  return { document, order: states.map((state) => state.name) };
}

export const stateNamed = (journey, name) => journey.states.find((state) => state.name === name);
export const fieldNamed = (journey, name) => journey.fields.find((field) => field.name === name);
export const rootOf = (journey) => stateNamed(journey, ROOT) ?? journey.states[0];
export const isBare = (edge) => !(edge.if || edge.when || edge.after || edge.label || edge.examples?.length);

/** One language of a text that may have several: the reader's, if it is there. */
export const inWords = (words) =>
  typeof words === "object" ? words[document.documentElement.lang.slice(0, 2)] || Object.values(words).find(Boolean) || "" : (words ?? "");

export const edgeText = (edge) => (edge.after && `${gettext("after")} ${edge.after}${edge.if ? ` ${gettext("if")} ${edge.if}` : ""}`) || inWords(edge.label) || edge.when || (edge.if && `${gettext("if")} ${edge.if}`) || edge.examples?.[0] || "";

export function freeName(taken, stem, from = 1) {
  for (let number = from; ; number++) if (!taken.some(({ name }) => name === `${stem}_${number}`)) return `${stem}_${number}`;
}

export function addState(journey) {
  const name = journey.states.length ? freeName(journey.states, "step", journey.states.length + 1) : ROOT;
  journey.states.push({ id: ++lastId, name, kind: "say", next: [] });
  return journey.states.at(-1);
}

/** Returns the new transition's index. */
export function connect(state, to) {
  state.next.push({ to });
  return state.next.length - 1;
}

/** What led to the state now leads to where it led, if that was one place. */
export function removeState(journey, gone) {
  const [only, ...others] = gone.next.map((edge) => edge.to).filter((to) => to !== gone.name);
  journey.states = journey.states.filter((state) => state !== gone);
  for (const state of journey.states) {
    state.next = state.next.filter((edge) => edge.to !== gone.name || (only && !others.length && only !== state.name));
    for (const edge of state.next) if (edge.to === gone.name) edge.to = only;
  }
}

export function setKind(state, kind) {
  for (const key of Object.values(KEYS_OF).flat()) if (!KEYS_OF[kind].includes(key) || key === "args") delete state[key];
  state.kind = kind;
  if (kind === "handoff") state.handoff = true;
}

const putFirst = (journey, first) => (journey.states = [first, ...journey.states.filter((state) => state !== first)]);

export function startAt(journey, state) {
  const root = stateNamed(journey, ROOT);
  if (root) renameState(journey, root, freeName(journey.states, "step"));
  putFirst(journey, state);
}

/** Rewrite every expression, and the code inside every template. Quoted texts are left alone. */
function rewriteCode(journey, pattern, replacement) {
  const code = (text) => text.split(/("[^"]*"|'[^']*')/).map((part, index) => (index % 2 ? part : part.replace(pattern, () => replacement))).join("");
  const template = (value) => {
    if (typeof value === "string") return value.replace(/\{\{.*?\}\}|\{%.*?%\}/gs, code);
    if (Array.isArray(value)) return value.map(template);
    return value && typeof value === "object" ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, template(each)])) : value;
  };
  for (const state of journey.states) {
    for (const key of ["say", "reply", "args", "set", "goal", "instructions"]) if (state[key]) state[key] = template(state[key]);
    if (state.for_each) state.for_each = code(state.for_each);
    for (const edge of state.next) Object.assign(edge, edge.if && { if: code(edge.if) }, edge.label && { label: template(edge.label) });
  }
  for (const field of journey.fields) {
    for (const key of ["options", "value"]) if (field[key]) field[key] = code(field[key]);
    for (const key of ["label", "choices"]) if (field[key]) field[key] = template(field[key]);
  }
}

export const isIdentifier = (name) => /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name);
const wholeName = (name) => new RegExp(`(?<![\\p{L}\\p{N}_.])${name}(?![\\p{L}\\p{N}_])`, "gu");

export function renameState(journey, state, name) {
  const old = state.name;
  if (state === rootOf(journey)) putFirst(journey, state);
  state.name = name;
  for (const edge of journey.states.flatMap((each) => each.next)) if (edge.to === old) edge.to = name;
  if (isIdentifier(old)) rewriteCode(journey, wholeName(`results\\.${old}`), isIdentifier(name) ? `results.${name}` : `results[${JSON.stringify(name)}]`);
}

export function renameField(journey, field, name) {
  const old = field.name;
  const renamed = (each) => (each === old ? name : each);
  field.name = name;
  for (const state of journey.states) {
    if (state.ask) state.ask = renamed(state.ask);
    if (state.forget) state.forget = state.forget.map(renamed);
    if (state.fills) state.fills = state.fills.map(renamed);
    if (state.set) state.set = Object.fromEntries(Object.entries(state.set).map(([key, value]) => [renamed(key), value]));
  }
  if (isIdentifier(old)) rewriteCode(journey, wholeName(old), name);
}

/** A state that has been given a kind and not what the kind needs. The server would take it for a branch. */
export function unfinished(journey) {
  const wanted = { ask: gettext("Name the field to ask for."), tool: gettext("Choose a tool."), journey: gettext("Choose a journey.") };
  return journey.states.flatMap((state) => {
    const at = (key) => ({ state: state.name, path: ["states", state.name, key] });
    if (state.kind === "say" && !state.say && !inWords(state.reply)) return [{ ...at("reply"), error: false, message: gettext("It says nothing yet.") }];
    if (state.kind === "open" && !isOpen(state)) return [{ ...at("goal"), error: true, message: gettext("Say what the goal is.") }];
    return wanted[state.kind] && !state[state.kind] ? [{ ...at(state.kind), error: true, message: wanted[state.kind] }] : [];
  });
}
