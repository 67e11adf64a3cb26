// A tool's page: checks the form as the author types, and tries the tool as the form stands.

import { api } from "../api.js";
import { h } from "../dom.js";
import { mounted, redraws, showProblems } from "../rows/mount.js";
import { checked } from "./editors.js";
import { tryIt } from "./trial.js";

const CHECK_AFTER = 500;
const form = document.getElementById("tool_form");
const panel = document.getElementById("try-it");
const draft = () => ({ id: Number(panel.dataset.tool) || null, form: Object.fromEntries(new FormData(form)) });
const trial = tryIt(panel.lastElementChild, draft);
const approval = h(".rows", { "data-key": "approval_if", "data-field": "approval_if" });
let timer;
let asked = 0;

async function check() {
  const mine = ++asked;
  const found = await api.post("tool-form/check", draft()).catch(() => null); // saving checks it again
  if (!found || mine !== asked) return;
  for (const root of form.querySelectorAll("[data-field]")) {
    const own = found.problems.filter((problem) => problem.field === root.dataset.field);
    // One that has not been filled in yet is left for saving to report.
    const isBlank = !form.elements[root.dataset.field].value;
    showProblems(root, isBlank ? [] : own);
  }
  checked.parameters = found.parameters ?? checked.parameters;
  if (found.parameters) trial.describe(found);
}

function changed() {
  trial.outdate();
  clearTimeout(timer);
  timer = setTimeout(check, CHECK_AFTER);
}

function changeKind() {
  form.elements.config.value = "";
  form.elements.config.dataset.value = "null";
  redraws.get("config")?.();
}

form.elements.approval_if.after(approval);
form.addEventListener("input", changed);
form.elements.kind.addEventListener("change", changeKind);
mounted.then(check);
