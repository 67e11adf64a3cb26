import { request } from "./api.js";
import { data, fill, h } from "./dom.js";

const form = document.getElementById("setup");
const outcome = document.getElementById("outcome");
const presets = data("presets");

function usePreset() {
  const preset = presets[form.preset.value];
  form.base_url.value = preset.url;
  form.base_url.placeholder = preset.example || "https://…/v1";
  form.api_key.required = preset.key;
  form.api_key.placeholder = preset.key ? "" : gettext("Optional");
}

function say(text, tone = "") {
  outcome.hidden = false;
  outcome.className = `r-notice ${tone}`;
  outcome.textContent = text;
}

async function connect(event) {
  event.preventDefault();
  const button = form.querySelector("button");
  button.disabled = true;
  say(gettext("Asking the provider…"));
  try {
    const reply = await request("POST", location.pathname, new FormData(form));
    if (reply.ok) return location.reload();
    say(reply.message, reply.models ? "" : "error");
    if (reply.detail) outcome.append(h("details", h("summary.r-link", gettext("Details")), h("p.r-text", reply.detail)));
    if (reply.models) {
      fill(document.getElementById("offered"), reply.models.map((value) => h("option", { value })));
      if (reply.models.length === 1) form.model.value = reply.models[0];
      form.model.focus();
    }
  } catch (error) {
    say(error.message, "error");
  } finally {
    button.disabled = false;
  }
}

form.preset.addEventListener("change", usePreset);
form.addEventListener("submit", connect);
usePreset();
