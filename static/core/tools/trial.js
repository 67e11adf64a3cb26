// Try it: take a tool through its gate, and show the request, each rule's verdict and the reply.

import { api } from "../api.js";
import { isFinished, runControls } from "../controls.js";
import { fill, guarded, h, icon, pretty } from "../dom.js";
import { follow } from "../feed.js";
import { folded, titled } from "../rows/groups.js";
import { text } from "../rows/inputs.js";
import { bySchema, namedValues } from "../rows/values.js";

const VERDICTS = new Map([
  [true, ["success", gettext("holds")]],
  [false, ["failed", gettext("stops it")]],
  [null, ["", gettext("not reached")]],
]);
const ENDINGS = {
  stopped: ["error", gettext("The call was stopped, and nothing was sent.")],
  held: ["warning", gettext("The rules allow this call. It is sent only if you ask.")],
  unapproved: [
    "warning",
    gettext("The rules allow this call. It was not sent, since it needs an operator's approval."),
  ],
  failed: ["error", gettext("The call was sent, and failed.")],
  withheld: ["error", gettext("The call was sent, and a rule withholds its reply from the caller.")],
  done: ["success", gettext("The call was sent, and succeeded.")],
};

const section = (title, ...content) => h(".r-field", title, content);
const hasKeys = (object) => Object.keys(object).length > 0;

function verdict({ rule, passed, message }) {
  const [tone, title] = VERDICTS.get(passed);
  return h(
    "li.r-row",
    h("span", { class: `r-badge ${tone}` }, title),
    h("code.rows-code.r-text", rule),
    message && h("span.r-text", message),
  );
}

function report(found, run, send) {
  const [tone, ending] = ENDINGS[found.ending];
  const sending = h("button.r-button.danger", { type: "button", onclick: send }, gettext("Send it for real"));
  const lookups = Object.entries(found.lookups).map(([name, result]) => folded(name, false, pretty(result)));
  return [
    h("p", { class: `r-notice r-text ${tone}` }, ending, found.error && `\n${found.error}`),
    found.verdicts.length > 0 && section(gettext("Rules"), h("ul.rows-stack", found.verdicts.map(verdict))),
    lookups.length > 0 && section(gettext("Looked up"), lookups),
    found.question && section(gettext("The customer is asked"), h("p.r-notice.r-text", found.question)),
    found.needs_approval && h("p.r-notice", gettext("In a conversation, an operator must approve this call.")),
    found.request && section(gettext("Request"), pretty(found.request)),
    found.reply !== null && section(gettext("Reply"), pretty(found.reply)),
    hasKeys(found.variables) && section(gettext("Variables that it sets"), pretty(found.variables)),
    h(
      ".r-row",
      found.ending === "held" && sending,
      h("a.r-link", { href: `/runs/${run.id}/` }, gettext("Open in the inspector")),
    ),
  ];
}

/** `draft()` gives the form as it stands. Returns `describe({parameters, bound, variables})` and `outdate()`. */
export function tryIt(element, draft) {
  const given = { arguments: {}, variables: {}, customer: "" };
  const inputs = h(".rows-stack");
  const output = h(".rows-stack", { "aria-live": "polite" });
  let stop = () => {};
  let described;
  let attempt = 0;

  /** A report, and its button to send, stand only for the inputs that it was made from. */
  function outdate() {
    output.querySelector("button.danger")?.remove();
    output.classList.toggle("outdated", true);
    attempt += 1;
  }

  const setter = (key, blank) => (value) => {
    given[key] = value ?? blank;
    outdate();
  };

  function describe({ parameters, bound, variables }) {
    const latest = JSON.stringify([parameters, bound, variables]);
    if (described === latest) return;
    described = latest;
    const names = Object.keys(parameters.properties ?? {});
    const own = (values, keep) => Object.fromEntries(Object.entries(values).filter(keep));
    given.arguments = own(given.arguments, ([name]) => names.includes(name) && !bound.includes(name));
    given.variables = {
      ...Object.fromEntries(variables.map((name) => [name, ""])),
      ...own(given.variables, ([, value]) => value !== ""),
    };
    const argumentsEditor = names.length ? bySchema(parameters, bound) : namedValues(gettext("Add an argument"));
    const variablesEditor = namedValues(gettext("Add a variable"));
    fill(
      inputs,
      titled(gettext("Arguments"), argumentsEditor)(given.arguments, setter("arguments", {})),
      titled(
        gettext("Variables"),
        variablesEditor,
        gettext("One that is left empty is not set."),
      )(given.variables, setter("variables", {})),
      folded(
        gettext("As a named customer"),
        given.customer,
        text({ label: gettext("Customer") })(given.customer, setter("customer", "")),
      ),
    );
  }

  async function start(send) {
    const mine = ++attempt;
    const variables = Object.fromEntries(Object.entries(given.variables).filter(([, value]) => value !== ""));
    stop();
    output.classList.remove("outdated");
    fill(output, h("p.r-muted", gettext("Trying…")));
    try {
      watch(await api.post("tool-form/try", { ...draft(), ...given, variables, send }), mine);
    } catch (error) {
      fill(output, h("p.r-notice.error.r-text", { role: "alert" }, error.message));
    }
  }

  /** The run's own controls show while it waits, as it does for a child run or an unknown outcome. */
  function watch({ id }, mine) {
    const controls = h("div");
    const shown = runControls(controls);
    stop = follow(id, {
      run(run) {
        shown.run(run);
        if (run.status === "waiting" || isFinished(run)) fill(output, controls);
        if (!isFinished(run)) return;
        stop();
        if (run.result)
          fill(
            output,
            report(run.result, run, () => start(true)),
          );
        if (mine !== attempt) outdate();
      },
    });
  }

  const button = h("button.r-button.primary", icon("play_arrow"), gettext("Try it"));
  fill(element, h("form.rows-stack", { onsubmit: guarded(() => start(false)) }, inputs, h("div", button)), output);
  return { describe, outdate };
}
