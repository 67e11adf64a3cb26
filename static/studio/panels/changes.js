// The differences between two versions, in words.

import { h } from "../../core/dom.js";

const CHANGES = { added: [gettext("Added"), "success"], removed: [gettext("Removed"), "failed"], changed: [gettext("Changed"), "warning"] };
const PARTS = { journey: gettext("Journey settings"), field: gettext("Field"), state: gettext("State"), transition: gettext("Transition") };
const KEYS = {
  title: gettext("Title"), description: gettext("Description"), when: gettext("When"), examples: gettext("Examples"), priority: gettext("Priority"),
  first_state: gettext("Start"), type: gettext("Type"), choices: gettext("Only these values"), suggestions: gettext("Likely values"),
  pattern: gettext("Pattern"), min: gettext("Least"), max: gettext("Most"), ask: gettext("Field"), say: gettext("Instruction"),
  reply: gettext("Exact words"), tool: gettext("Tool"), journey: gettext("Journey"), args: gettext("Arguments"), handoff: gettext("Person"),
  wait: gettext("Wait"), forget: gettext("Forget"), set: gettext("Set"), to: gettext("Go to"), if: gettext("If"), after: gettext("After a silence of"), label: gettext("Button"),
  many: gettext("Several"), options: gettext("List to choose from"), value: gettext("Value to keep"), for_each: gettext("For each item of"),
  sensitive: gettext("Sensitive"),
  goal: gettext("Goal"), instructions: gettext("Instructions"), tools: gettext("Tools"), fills: gettext("Fields to settle"),
  max_steps: gettext("Most steps"), private: gettext("Examples not shown to customers"),
};

function lines(value) {
  const plain = (each) => (typeof each === "boolean" ? (each ? gettext("Yes") : gettext("No")) : typeof each === "object" ? JSON.stringify(each) : String(each));
  if (value === undefined || Array.isArray(value)) return (value ?? []).map(plain);
  return typeof value === "object" ? Object.entries(value).map(([key, each]) => `${key}: ${plain(each)}`) : [plain(value)];
}

function compared(before, after) {
  const [old, now] = [lines(before), lines(after)];
  const marked = [old.filter((line) => !now.includes(line)).map((line) => h("del", line)), now.filter((line) => !old.includes(line)).map((line) => h("ins", line))].flat();
  return marked.length ? marked : h("span.r-muted", gettext("In another order"));
}

function card({ part, name, to, change, before, after }) {
  const keys = Object.keys({ ...before, ...after }).filter((key) => key !== "to" || change === "changed");
  return h("li.studio-box.r-stack",
    h(".r-row", h("span.r-grow.r-text", `${PARTS[part]} `, h("strong", to ? `${name} → ${to}` : name)), h("span", { class: `r-badge ${CHANGES[change][1]}` }, CHANGES[change][0])),
    keys.length > 0 && h("dl.studio-facts", keys.map((key) => [h("dt", KEYS[key] ?? key), h("dd", compared(before[key], after[key]))])));
}

export const changeList = (changes) => (changes.length ? h("ul.r-stack", changes.map(card)) : h("p.r-muted", gettext("There are no differences.")));
