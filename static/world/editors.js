// The editors, in admin, of a world's goods and of a character's relationships.

import { h } from "../core/dom.js";
import { map, titled } from "../core/rows/groups.js";
import { number, text } from "../core/rows/inputs.js";

const itemName = ({ items = [] }) => ({ label: gettext("Item"), suggest: () => items });

function numbers(known, label, add = gettext("Add an item")) {
  const short = (value, change) => h(".rows-short", number({ label, bare: true })(value, change));
  return map(short, { add, name: itemName(known) });
}

export const amounts = (known) => numbers(known, gettext("Amount"));

export const prices = (known) => numbers(known, gettext("Price in gold"));

export function recipes(known) {
  const ingredients = titled(gettext("Made from"), numbers(known, gettext("Amount"), gettext("Add an ingredient")));
  return map(ingredients, { add: gettext("Add a recipe"), name: itemName(known), blank: {}, boxed: true });
}

export const relationships = ({ people = [] }) =>
  map(text({ label: gettext("Relationship"), bare: true, placeholder: gettext("My daughter.") }), {
    add: gettext("Add a relationship"),
    name: { label: gettext("Character's id"), suggest: () => people },
  });
