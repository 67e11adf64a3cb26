// One message in the timeline, from the first streamed word to its publication.

import { badge } from "../core/controls.js";
import { fill, format, h, icon, pretty } from "../core/dom.js";
import { prose } from "./prose.js";

export function avatar(name, index) {
  const element = h("span.team-avatar", { "aria-hidden": true }, index < 0 ? icon("person") : [...name][0].toUpperCase());
  element.style.setProperty("--hue", index < 0 ? 250 : (175 + index * 77) % 360);
  return element;
}

function notes(data) {
  const leftOut = ({ input, characters }) =>
    format(gettext("To fit the model's context, %(count)s characters of %(input)s were left out."), { input, count: characters.toLocaleString() });
  return [
    ...(data.left_out ?? []).map(leftOut),
    ...(data.files ?? []).filter((file) => file.problem).map((file) => format(gettext("%(path)s does not parse: %(problem)s"), file)),
    data.truncated && gettext("The reply was cut off at its length limit."),
    data.partial && gettext("Cancelled before it was finished."),
    data.overruled && format(gettext("The verdict was %(route)s, but that route had reached its limit."), { route: data.overruled }),
  ].filter(Boolean).map((note) => h("p.team-note", note));
}

/** `team` gives each role's `index` and `name`, and can `open` an artifact. */
export function card(data, team) {
  const [head, tools, body, foot] = [h("header.r-row"), h(".r-stack"), h(".team-prose"), h("footer.r-stack")];
  const element = h("article.team-card", avatar(data.name, team.index(data.role)), h(".r-grow.r-stack", head, tools, body, foot));
  let shown;

  function write(text) {
    if (shown === (shown = text)) return;
    const wasAtEnd = [...body.querySelectorAll("pre")].map((pre) => (pre.scrollTop + pre.clientHeight < pre.scrollHeight - 8 ? pre.scrollTop : Infinity));
    fill(body, /^\s*[{[]\s*["{[]/.test(text) ? pretty(text) : prose(text));
    if (!element.classList.contains("working")) return;
    body.querySelectorAll("pre").forEach((pre, index) => (pre.scrollTop = Math.min(wasAtEnd[index] ?? Infinity, pre.scrollHeight)));
  }

  function show(data, state) {
    element.className = `team-card ${state}`;
    const to = data.send_to?.length > 0 && h("span.r-muted", `→ ${data.send_to.map(team.name).join(", ")}`);
    const who = team.index(data.role) < 0 ? (data.by ?? gettext("User")) : data.by ? `${data.name} (${data.by})` : data.name;
    fill(head, h("strong", who), badge(state === "working" ? "running" : "", data.cause_by ?? data.action), to);
    if (data.text != null) write(data.text);
    const files = (data.files ?? []).map(({ path, version }) =>
      h("button.r-button.small.team-file", { onclick: () => team.open(path, version) }, icon("description"), h("span", path), version > 1 && h("span.r-muted", `v${version}`)));
    fill(foot, data.error && data.text == null && h("p.r-notice.error.r-text", data.error), notes(data), files.length > 0 && h(".r-row", files));
  }

  function tool({ tool_name, tool_params, tool_result, error }) {
    tools.append(h("details.team-tool", h("summary", icon("build"), tool_name, /^(write|edit)_file$/.test(tool_name) && h("code", tool_params.path), error && badge("failed")), pretty(tool_params), pretty(error ?? tool_result)));
  }

  /** Shows a question to the person who plays this role, with the means to answer it if there are any. */
  function ask(question, form) {
    write(question.prompt);
    if (!foot.hasChildNodes()) fill(foot, form);
  }

  return { element, show, write, tool, ask };
}
