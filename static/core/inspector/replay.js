// What a replay found.

import { format, h } from "../dom.js";
import { captioned } from "./calls.js";

const family = (report) => [report, ...report.children.flatMap(family)];

function difference(report, { offset, message, recorded, replayed }) {
  const place = offset == null ? report.title : format(gettext("%(run)s, event %(offset)s"), { run: report.title, offset });
  const side = (caption, value) => captioned(caption, value ?? gettext("(nothing)"));
  return h(".r-stack", h("strong.r-text", place),
    message ? h("p.r-text", message) : h(".i-pair", side(gettext("Recorded"), recorded), side(gettext("Replayed"), replayed)));
}

export function verdict(report) {
  const runs = family(report);
  const counts = { events: runs.reduce((sum, run) => sum + run.compared, 0), runs: runs.length };
  const text = report.same
    ? gettext("The replay gave the same events, with no model or tool call. Events compared: %(events)s. Runs: %(runs)s.")
    : gettext("The replay differs from the log. The code or a tool may have changed since. No model or tool was called.");
  return [
    h("p", { class: `r-notice ${report.same ? "success" : "warning"}` }, format(text, counts), !report.complete && ` ${gettext("It stopped before the end.")}`),
    runs.flatMap((run) => run.differences.map((each) => difference(run, each))),
  ];
}
