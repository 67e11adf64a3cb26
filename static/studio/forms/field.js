import { h } from "../../core/dom.js";
import { fieldNamed, isIdentifier } from "../journey.js";
import { Controls, checkbox, folded, splitLines } from "./controls.js";
import { optionsForm } from "./lists.js";

export const TYPES = {
  string: gettext("Text"), integer: gettext("Whole number"), number: gettext("Number"),
  boolean: gettext("Yes or no"), date: gettext("Date"), time: gettext("Time of day"), email: gettext("Email address"),
  phone: gettext("Phone number"), name: gettext("Person's name"),
};

export function refuseFieldName(store, name) {
  if (!isIdentifier(name)) return gettext("Use letters, digits and _, and start with a letter.");
  return fieldNamed(store.journey, name) && gettext("Another field has this name.");
}

const showListing = (values = []) =>
  (Array.isArray(values) ? values : Object.entries(values).map(([name, others]) => (others.length ? `${name} = ${others.join(", ")}` : name))).join("\n");

function readListing(text) {
  const lines = splitLines(text).map((line) => line.split(/ = (.*)/));
  const synonyms = (others = "") => others.split(/[,，]/).map((word) => word.trim()).filter(Boolean);
  return lines.some((line) => line[1]) ? Object.fromEntries(lines.map(([name, others]) => [name.trim(), synonyms(others)])) : lines.map(([name]) => name);
}

const readBound = (text) => (/^-?\d{1,15}(\.\d+)?$/.test(text.trim()) ? Number(text) : text.trim());

export function fieldForm(store, field) {
  const form = new Controls(store, field, `fields.${field.name}.`);
  const listing = { tag: "textarea", show: showListing, read: readListing };
  return h(".r-stack", { "data-path": `fields.${field.name}` },
    h(".studio-inline", form.select("type", gettext("Type"), Object.entries(TYPES), { usual: "string" }), form.text("description", gettext("What it is"))),
    checkbox(gettext("The customer may give several"), Boolean(field.many), (on) => form.set("many", on || null)),
    checkbox(gettext("Sensitive: hide it from the model, from staff and from the records"), Boolean(field.sensitive), (on) => form.set("sensitive", on || null)),
    optionsForm(store, field, form),
    folded(gettext("Accepted values"), field.choices || field.suggestions || field.pattern || field.min != null || field.max != null,
      form.text("choices", gettext("Only these values"), { ...listing, hint: gettext("One on each line. Synonyms follow an equals sign: large = big, XL") }),
      form.text("suggestions", gettext("Likely values"), { ...listing, hint: gettext("Recognised at once. Others are accepted too.") }),
      h(".studio-inline", form.text("min", gettext("Least"), { read: readBound }), form.text("max", gettext("Most"), { read: readBound })),
      form.text("pattern", gettext("Pattern"), { class: "studio-code", placeholder: "[A-Z]\\d{4}" })),
    h(".studio-found"));
}
