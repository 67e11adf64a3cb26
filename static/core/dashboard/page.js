// The dashboard. It starts from what the page carries, and looks again every few seconds.

import { api } from "../api.js";
import { badge } from "../controls.js";
import { data, fill, format, h, icon } from "../dom.js";
import { showSpending } from "./charts.js";
import { ago, amount, money, seconds } from "./figures.js";

const REFRESH_SECONDS = 5;
const MODEL_STATES = {
  ok: ["success", gettext("answering")],
  unsteady: ["warning", gettext("unsteady")],
  failing: ["error", gettext("failing")],
  idle: ["", gettext("no recent calls")],
};

const element = (id) => document.getElementById(id);
let overview = data("overview");
const chosen = { by: "by_agent", days: String(overview.days) };
const shown = new Map();

/** Draw only what has changed, so that focus and the pointer's place survive a refresh. */
function update(id, value, draw) {
  const content = JSON.stringify(value);
  if (shown.get(id) !== content) draw(element(id));
  shown.set(id, content);
}

function showRuns(id, runs, nothing, count = runs.length) {
  const notes = runs.map((run) => [run.need, run.label, ago(run.since)].filter(Boolean).join(" · "));
  const item = (run, index) => h("a.d-item", { href: run.page }, h("strong", run.title), badge(run.status), h("small", notes[index]));
  update(id, [notes, count, runs.map((run) => [run.id, run.status])], (list) =>
    fill(list, runs.map(item), count === 0 && h("p.r-empty", nothing),
      count > runs.length && h("p.d-item.r-muted", format(gettext("And %(count)s more."), { count: (count - runs.length).toLocaleString() }))));
}

function figures({ spending: { total }, decisions }) {
  const figure = (name, value, note) => h("div", h("dt", name), h("dd", value, h("small", note)));
  const unpriced = total.unpriced_tokens > 0 && format(gettext("%(tokens)s tokens have no price"), { tokens: amount(total.unpriced_tokens) });
  const counts = { rules: amount(decisions.rules), matching: amount(decisions.matching), model: amount(decisions.model) };
  return [
    figure(gettext("Cost"), money(total.cost), unpriced),
    figure(gettext("Tokens"), amount(total.tokens), format(gettext("in %(calls)s model calls"), { calls: amount(total.calls) })),
    figure(gettext("Mean latency"), seconds(total.latency), total.failures > 0 && format(gettext("%(calls)s calls failed"), { calls: amount(total.failures) })),
    figure(gettext("Decided without the model"), decisions.without_model == null ? "–" : `${Math.round(decisions.without_model * 100)}%`,
      format(gettext("rules %(rules)s · matching %(matching)s · model %(model)s"), counts)),
  ];
}

function health({ workers, models }) {
  const item = (name, state, note) => h(".d-item", h("strong", name), badge(...state), h("small", note));
  const load = (worker) => format(gettext("Worker · %(busy)s of %(threads)s threads busy · %(queues)s"), { ...worker, queues: worker.queues.join(", ") });
  const trouble = (model) => model.failures > 0 && ` · ${format(gettext("%(failures)s of the last %(calls)s calls failed: %(error)s"), model)}`;
  return [
    workers.unserved_queues.length > 0 && h("p.r-notice.error", { role: "alert" },
      format(gettext("No worker serves these queues: %(queues)s. Start one with: repertory worker"), { queues: workers.unserved_queues.join(", ") })),
    workers.living.map((worker) => item(worker.name, ["success", gettext("up")], load(worker))),
    models.map((model) => item(model.name, MODEL_STATES[model.state], [`${gettext("Model")} · ${model.provider}`, trouble(model)])),
  ];
}

function alerts({ waiting, failed }) {
  const alert = (id, tone, text, count) => count > 0 && h("a", { class: `r-notice d-alert ${tone}`, href: `#${id}` }, icon(tone), format(text, { count: count.toLocaleString() }));
  return [
    alert("waiting", "warning", ngettext("%(count)s run waits for a person", "%(count)s runs wait for a person", waiting.count), waiting.count),
    alert("failed", "error", ngettext("%(count)s run failed in the last 24 hours", "%(count)s runs failed in the last 24 hours", failed.last_day), failed.last_day),
  ];
}

function show() {
  const { waiting, failed, running, spending } = overview;
  for (const button of document.querySelectorAll("[data-choice] button")) {
    button.setAttribute("aria-pressed", chosen[button.parentElement.dataset.choice] === button.value);
  }
  fill(element("waiting-count"), waiting.count.toLocaleString()).classList.toggle("warning", waiting.count > 0);
  fill(element("running-count"), running.count.toLocaleString()).classList.toggle("running", running.count > 0);
  showRuns("waiting", waiting.runs, gettext("Nothing needs you."), waiting.count);
  fill(element("failed-count"), failed.count.toLocaleString()).classList.toggle("failed", failed.count > 0);
  showRuns("failed", failed.runs, gettext("Nothing has failed."), failed.count);
  update("alerts", [waiting.count, failed.last_day], (list) => fill(list, alerts(overview)));
  showRuns("running", running.runs, gettext("Nothing is running."), running.count);
  showRuns("latest", overview.latest, gettext("Nothing has run yet."));
  update("figures", [spending.total, overview.decisions], (list) => fill(list, figures(overview)));
  update("spending", [spending, chosen.by], (charts) => showSpending(charts, spending, chosen.by));
  update("health", [overview.workers, overview.models], (list) => fill(list, health(overview)));
}

async function refresh() {
  const fresh = await api.get(`dashboard?days=${chosen.days}`).catch(() => null);
  element("offline").hidden = fresh !== null;
  if (String(fresh?.days) === chosen.days) overview = fresh;
  show();
}

for (const button of document.querySelectorAll("[data-choice] button")) {
  button.onclick = () => {
    chosen[button.parentElement.dataset.choice] = button.value;
    history.replaceState(null, "", `?days=${chosen.days}`);
    show();
    refresh();
  };
}
setInterval(() => document.hidden || refresh(), REFRESH_SECONDS * 1000);
show();
