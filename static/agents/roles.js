// Each role's state, worked out from the events.

import { badge } from "../core/controls.js";
import { fill, format, h } from "../core/dom.js";
import { avatar } from "./cards.js";

export function rolePanel(element, roles, onChange) {
  const doing = new Map();
  const heard = new Map(roles.map((role) => [role.slug, new Set()]));
  const acted = new Set();
  let status = "queued";
  let scheduled = false;

  /** A tone, a word for the badge, and a line of detail. */
  function state(role) {
    const now = doing.get(role.slug);
    if (now?.error) return ["failed", gettext("failed"), now.action];
    if (now && status === "cancelled") return ["", gettext("stopped"), now.action];
    if (now?.using === "person") return ["waiting", gettext("needs an answer"), now.action];
    if (now && status === "paused") return ["paused", gettext("paused"), now.action];
    if (now) return ["running", now.action ? gettext("acting") : gettext("thinking"), now.action];
    const missing = role.wait_for === "all" ? role.watch.filter((cause) => !heard.get(role.slug).has(cause)) : [];
    if (missing.length) return ["", gettext("waiting"), format(gettext("Waits for %(causes)s"), { causes: missing.join(", ") })];
    return acted.has(role.slug) ? ["succeeded", gettext("done")] : ["", gettext("idle")];
  }

  function draw() {
    scheduled = false;
    const states = roles.map(state);
    fill(element, roles.map((role, index) => {
      const [tone, word, detail] = states[index];
      return h("li", { "data-role": role.slug }, avatar(role.name, index),
        h("span.r-grow", h("strong", role.name), h("small", detail || role.profile)), badge(tone, word));
    }));
    onChange(Object.fromEntries(roles.map((role, index) => [role.slug, states[index][0]])));
  }

  function redraw() {
    if (!scheduled) requestAnimationFrame(draw);
    scheduled = true;
  }

  function event({ kind, data }) {
    const isRequirement = kind === "message" && !data.action && data.cause_by === "UserRequirement" && !data.send_to.length;
    if (isRequirement) heard.forEach((causes) => causes.clear());
    if (kind === "message") heard.forEach((causes, slug) => slug !== data.role && causes.add(data.cause_by));
    else if (kind === "action_executing" || (kind === "thinking" && !data.choice)) doing.set(data.role, data);
    else if (kind === "action_complete" && data.text == null) doing.set(data.role, data);
    else if (kind === "action_complete" || kind === "thinking") doing.delete(data.role) && acted.add(data.role);
    redraw();
  }

  redraw();
  return { event, run: (run) => redraw((status = run.status)) };
}
