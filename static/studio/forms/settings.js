import { h } from "../../core/dom.js";
import { freeName, renameField } from "../journey.js";
import { Controls, button, folded, iconButton, labelled, nameInput } from "./controls.js";
import { TYPES, fieldForm, refuseFieldName } from "./field.js";

function fieldCard(store, field) {
  const title = h("strong", field.name);
  const name = nameInput(field.name, (text) => refuseFieldName(store, text), (text) => {
    store.change((journey) => renameField(journey, field, text));
    title.textContent = text;
  });
  const drop = () => (store.change((journey) => journey.fields.splice(journey.fields.indexOf(field), 1)), store.select(null, "fields"));
  const card = folded([title, " ", h("span.r-muted", TYPES[field.type ?? "string"])], false,
    labelled(gettext("Field name"), name, { path: `fields.${field.name}.name`, beside: iconButton("delete", gettext("Delete the field"), drop) }),
    fieldForm(store, field));
  card.classList.add("studio-box");
  return card;
}

export function settingsForm(store) {
  const form = new Controls(store, store.journey.settings);
  const add = () => {
    const name = freeName(store.journey.fields, "field");
    store.change((journey) => journey.fields.push({ name }));
    store.select(null, `fields.${name}.name`);
  };
  const priority = (text) => Math.max(-1e6, Math.min(1e6, Math.trunc(Number(text)))) || null;
  return [
    h(".studio-found", { "data-path": "" }),
    form.text("title", gettext("Title"), { maxlength: 200 }),
    form.lines("when", gettext("Starts when"), { placeholder: gettext("the customer wants to return an item"), hint: gettext("One on each line. Any one of them starts it.") }),
    form.lines("examples", gettext("Examples"), { hint: gettext("Things that customers say. The more there are, the less a model is needed.") }),
    folded(gettext("More"), false,
      form.text("description", gettext("Description"), { tag: "textarea" }),
      form.text("priority", gettext("Priority"), { type: "number", read: priority, hint: gettext("The higher one wins a tie.") })),
    h("section.r-stack",
      h("h3.r-heading", gettext("Fields")),
      !store.journey.fields.length && h("p.r-muted", gettext("A field holds something the customer tells you, such as an order number.")),
      store.journey.fields.map((field) => fieldCard(store, field)),
      h("div", { "data-path": "fields" }, button("add", gettext("Add a field"), add))),
  ];
}
