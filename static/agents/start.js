// The form that gives a team an idea.

import { api } from "../core/api.js";
import { guarded, leaveFor } from "../core/dom.js";

const form = document.getElementById("team-start");
const number = (name) => (form[name].value === "" ? null : Number(form[name].value));

form.onsubmit = guarded(async () => {
  const body = { idea: form.idea.value, rounds: number("rounds"), budget: { tokens: number("tokens"), cost: number("cost") } };
  const run = await api.post(`teams/${encodeURIComponent(form.dataset.team)}/runs`, body);
  await leaveFor(`/teams/runs/${run.id}/`);
});
