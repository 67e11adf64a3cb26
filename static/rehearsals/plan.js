// The form that starts simulated customers.

import { api } from "../core/api.js";
import { guarded, h, icon, leaveFor } from "../core/dom.js";
import { namedValues } from "../core/rows/values.js";

const form = document.getElementById("plan");
const personas = document.getElementById("personas");
let variables;

document.getElementById("variables").append(namedValues(gettext("Add a variable"))(variables, (changed) => (variables = changed)));

document.getElementById("add").onclick = () => {
  const field = (label, properties) => h("label.r-field", label, h("input", { maxlength: 2000, ...properties }));
  const row = h(".r-row.bottom.simulation-persona",
    field(gettext("What they want"), { name: "goal", required: true, placeholder: gettext("A refund for order 1042") }),
    field(gettext("How they behave"), { name: "description", placeholder: gettext("Impatient, writes in fragments") }),
    h("button.r-button.quiet", { type: "button", "aria-label": gettext("Remove"), onclick: () => row.remove() }, icon("close")));
  if (!personas.children.length) form.invent.value = 0;
  personas.appendChild(row).querySelector("input").focus();
};

form.onsubmit = guarded(async () => {
  const run = await api.post(`agents/${encodeURIComponent(form.dataset.agent)}/simulations`, {
    personas: [...personas.children].map((row) => Object.fromEntries([...row.querySelectorAll("input")].map((input) => [input.name, input.value]))),
    variables,
    invent: Number(form.invent.value),
    turns: Number(form.turns.value),
    budget: { tokens: form.tokens.value ? Number(form.tokens.value) : null },
  });
  await leaveFor(`/simulations/${run.id}/`);
});
