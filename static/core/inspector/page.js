// The run inspector.

import { api } from "../api.js";
import { badge, runControls } from "../controls.js";
import { data, fill, format, guarded, h, pretty, toast } from "../dom.js";
import { follow } from "../feed.js";
import { callList } from "./calls.js";
import { eventList } from "./events.js";
import { openFork } from "./fork.js";
import { verdict } from "./replay.js";

const setup = data("setup");
const element = (id) => document.getElementById(id);
const controls = runControls(element("controls"), { ...setup, inspect: false });
const calls = callList(element("calls"), setup.id);
const events = eventList(element("events"), setup, setup.mayFork && ((event) => openFork(setup, event)));
const panels = [...document.querySelectorAll("[data-script]")]; // the tabs that the run's kind adds
const tabs = panels.map(async (panel) => (await import(panel.dataset.script)).mount(panel, setup.id));
const VIEWS = ["calls", ...panels.map((panel) => panel.id), "events"];

function branch(run) {
  const usage = format(gettext("%(tokens)s tokens · %(calls)s calls"), { tokens: run.total_tokens.toLocaleString(), calls: run.llm_calls + run.tool_calls });
  return h("li",
    h("a", { href: `/runs/${run.id}/`, "aria-current": run.id === setup.id ? "page" : null },
      h("span.i-line", run.title), badge(run.status), h("small", `${run.label} · ${usage}`)),
    run.children.length > 0 && h("ul", run.children.map(branch)));
}

let treeShown;
async function showTree() {
  const tree = await api.get(`runs/${setup.id}/tree`);
  if (treeShown === (treeShown = JSON.stringify(tree))) return;
  fill(element("tree"), h("ul", branch(tree)), tree.truncated && h("p.r-muted", gettext("There are more runs than can be shown.")));
}

let timer;
function refreshSoon(delay = 700) {
  timer ??= setTimeout(() => {
    timer = null;
    Promise.all([calls.refresh(), showTree()]).catch((error) => toast(error.message));
  }, delay);
}

function show(name) {
  for (const each of VIEWS) {
    element(each).hidden = each !== name;
    element(`show-${each}`).setAttribute("aria-pressed", each === name);
  }
  history.replaceState(null, "", `#${name}`);
}

for (const name of VIEWS) element(`show-${name}`).onclick = () => show(name);
element("replay").onclick = guarded(async () => fill(element("verdict"), verdict(await api.post(`runs/${setup.id}/replay`, {}))));
if (VIEWS.includes(location.hash.slice(1))) show(location.hash.slice(1));

refreshSoon(0);
follow(setup.id, {
  connection: controls.connection,
  event(event) {
    events.add(event);
    for (const tab of tabs) tab.then((mounted) => mounted.add(event));
    refreshSoon();
  },
  run(run) {
    controls.run(run);
    setup.status = run.status;
    fill(element("result"), run.result != null && h("div", h("p.i-caption", gettext("Result")), pretty(run.result)));
    refreshSoon();
  },
}, events.first);
