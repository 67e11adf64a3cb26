// Which model the village thinks with, and whether it works.

import { format, guarded } from "../../core/dom.js";
import { $ } from "../widgets.js";

const STATES = {
  none: [gettext("No model: following routines"), ""],
  untried: [gettext("%(name)s: not tried on this visit"), ""],
  working: [gettext("Thinking with %(name)s"), "active"],
  failing: [gettext("%(name)s is failing: following routines"), "error"],
  limit: [gettext("Token limit reached: following routines"), "warning"],
};

export function model(village) {
  // A paused village asks its model nothing, so the frames alone cannot tell.
  let name;
  let health = { state: "untried", error: "" };
  let before = null;

  const render = () => {
    if (name === undefined) return;
    let state = name ? health.state : "none";
    if (name && village.live?.mind.mode === "limit") state = "limit";
    const [label, tone] = STATES[state];
    const error = name ? health.error : "";
    const textContent = format(label, { name });
    Object.assign($("mind"), { textContent, title: error, className: `r-badge ${tone}` });
    Object.assign($("model-error"), { textContent: error, hidden: !error });
    $("model-in-use").textContent = textContent;
    $("connect").hidden = Boolean(name);
    $("try-model").hidden = !name;
  };

  const look = async () => {
    const reply = await village.api("model");
    if (!reply) return;
    if (name !== undefined && reply.name !== name) health = { state: "untried", error: "" };
    name = reply.name;
    render();
  };

  const tryIt = async () => {
    const verdict = name && (await village.api("model", {}));
    if (!verdict) return;
    health = verdict.ok ? { state: "working", error: "" } : { state: "failing", error: verdict.message };
    render();
  };

  village.on("frame", () => {
    const { mind, token_usage: usage } = village.live;
    const now = { mode: mind.mode, error: mind.error, tokens: usage.total_tokens_used };
    if (now.mode === "failing" && now.error !== before?.error) {
      health = { state: "failing", error: now.error };
    } else if (now.mode === "model" && before && now.tokens > before.tokens) {
      health = { state: "working", error: "" };
    }
    if (now.mode !== before?.mode) look();
    before = now;
    render();
  });
  village.on("tab", (tab) => tab === "settings" && look());
  village.on("settings", () => {
    health = { state: "untried", error: "" };
    look();
  });
  addEventListener("focus", look);
  $("try-model").onclick = guarded(tryIt);
}
