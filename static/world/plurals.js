// Goods that are counted take a plural. The others are amounts, as in "2 wood".

import { format } from "../core/dom.js";

const COUNTED = {
  herb: (count) => ngettext("%(count)s herb", "%(count)s herbs", count),
  rope: (count) => ngettext("%(count)s rope", "%(count)s ropes", count),
  potion: (count) => ngettext("%(count)s potion", "%(count)s potions", count),
  tool: (count) => ngettext("%(count)s tool", "%(count)s tools", count),
};
// A lot in one of the rules' English sentences. What follows a colon is somebody's own words.
const LOT = new RegExp(
  `(?<!:.*)\\b(?!1 )\\d+ (${Object.keys(COUNTED).join("|")})(?=\\.?$| for | from | instead| appeared)`,
  "gs",
);

/** A label such as "2 tools", in the page's language. `name` is what the good is called there. */
export function amountOf(item, count, name) {
  if (Object.hasOwn(COUNTED, item)) return format(COUNTED[item](count), { count });
  return `${count} ${name}`;
}

/** The rules write "sold 2 tool", and must go on doing so for stored runs to replay to the same state. */
export function withPlurals(sentence) {
  return sentence.replace(LOT, "$&s");
}
