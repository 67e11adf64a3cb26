// What every run's page shows: status, usage against budget, pause, resume, cancel, and open questions.

import { api } from "./api.js";
import { fill, format, guarded, h, icon, pretty } from "./dom.js";

const STATUSES = {
  queued: gettext("queued"),
  running: gettext("running"),
  waiting: gettext("waiting"),
  paused: gettext("paused"),
  succeeded: gettext("succeeded"),
  failed: gettext("failed"),
  cancelled: gettext("cancelled"),
};

export const isFinished = (run) => ["succeeded", "failed", "cancelled"].includes(run.status);
export const badge = (status, label) => h("span", { class: `r-badge ${status}` }, label ?? STATUSES[status] ?? status);

function usage({ usage, budget }) {
  const tokens = usage.total_tokens.toLocaleString() + (budget.tokens == null ? "" : ` / ${budget.tokens.toLocaleString()}`);
  const cost = (usage.cost == null ? gettext("unknown") : +usage.cost.toFixed(4)) + (budget.cost == null ? "" : ` / ${budget.cost}`);
  const shares = [usage.total_tokens / budget.tokens, usage.cost / budget.cost].filter(Number.isFinite);
  return [
    h("span.r-muted", format(gettext("Model calls %(calls)s · tokens %(tokens)s · cost %(cost)s"), { calls: usage.llm_calls, tokens, cost })),
    shares.length > 0 && h("progress", { max: 1, value: Math.max(...shares), "aria-label": gettext("Budget used") }),
  ];
}

function budgetForm(current) {
  const field = (name, label, step) =>
    h("label.r-field", label, h("input", { name, type: "number", min: 0, step, value: current().budget[name] ?? "", placeholder: gettext("No limit") }));
  const problem = h("p.r-notice.error", { hidden: true, role: "alert" });
  const amount = (input) => (input.value === "" ? null : Number(input.value));

  function complaint({ tokens, cost }) {
    const { usage } = current();
    if (!tokens.validity.valid) return gettext("The token budget must be a whole number above zero, or empty for no limit.");
    if (!cost.validity.valid) return gettext("The cost budget must be a number above zero, or empty for no limit.");
    if (amount(tokens) !== null && amount(tokens) <= usage.total_tokens)
      return format(gettext("The token budget is a total, so it must be more than the %(spent)s already spent."), { spent: usage.total_tokens.toLocaleString() });
    if (amount(cost) !== null && amount(cost) <= (usage.cost ?? 0))
      return format(gettext("The cost budget is a total, so it must be more than the %(spent)s already spent."), { spent: +(usage.cost ?? 0).toFixed(4) });
    return "";
  }

  const save = guarded(({ target }) => {
    problem.textContent = complaint(target);
    problem.hidden = !problem.textContent;
    if (problem.hidden) return api.post(`runs/${current().id}/resume`, { budget: { tokens: amount(target.tokens), cost: amount(target.cost) } });
  });
  return [h("form.r-row.bottom", { onsubmit: save, novalidate: true }, field("tokens", gettext("Token budget"), 1), field("cost", gettext("Cost budget"), "any"),
    h("button.r-button.primary", gettext("Set the budget and go on"))), problem];
}

function buttons(run) {
  const button = (action, symbol, label) =>
    h("button.r-button.small", { onclick: guarded(() => api.post(`runs/${run.id}/${action}`, {})) }, icon(symbol), label);
  if (isFinished(run)) return [];
  const resume = !run.reason || run.reason === "operator" ? button("resume", "play_arrow", gettext("Resume")) : null;
  return [run.status === "paused" ? resume : button("pause", "pause", gettext("Pause")), button("cancel", "stop", gettext("Cancel"))];
}

const inspectLink = (run) => h("a.r-button.small", { href: `/runs/${run.id}/` }, icon("troubleshoot"), gettext("Inspect"));

/** A card for one open question. */
export function questionCard(runId, question) {
  const box = h("textarea.r-input", { rows: 2, "aria-label": gettext("Your answer") });
  const answer = (label, body, tone = "") =>
    h("button", { class: `r-button ${tone}`, onclick: guarded(() => api.post(`runs/${runId}/answer`, { question: question.id, ...body() })) }, label);
  const note = () => (box.value.trim() ? { text: box.value } : {});
  const result = () => {
    try {
      return JSON.parse(box.value || "null");
    } catch {
      return box.value;
    }
  };
  const [hint, ...choices] = {
    input: [gettext("Your answer"), answer(gettext("Send"), note, "primary")],
    approval: [
      gettext("A comment, if you like"),
      answer(gettext("Approve"), () => ({ decision: "approve", ...note() }), "primary"),
      answer(gettext("Reject"), () => ({ decision: "reject", ...note() }), "danger"),
    ],
    unknown_outcome: [
      gettext("If it worked: its result, as JSON"),
      answer(gettext("It worked"), () => ({ decision: "succeeded", result: result() })),
      answer(gettext("Call it again"), () => ({ decision: "retry" })),
      answer(gettext("It failed"), () => ({ decision: "fail" }), "danger"),
    ],
  }[question.kind];
  box.placeholder = hint;
  return h("section.r-card.r-question.r-stack", h("p.r-text", question.prompt),
    question.data?.arguments && pretty(question.data.arguments), box, h(".r-row", choices));
}

/** Fills an element, and returns `{run, connection}` handlers for `follow`. What is being typed survives updates. */
export function runControls(element, { mayControl = true, mayAnswer = true, inspect = true } = {}) {
  const summary = h("span.r-row.r-grow", { role: "status" });
  const actions = h("span.r-row");
  const offline = h("p.r-notice.warning", { hidden: true }, gettext("The connection was lost. Reconnecting…"));
  const notes = h(".r-stack");
  const questions = h(".r-stack");
  const cards = new Map();
  let shown;
  fill(element, h(".r-row", summary, actions), offline, notes, questions).classList.add("r-stack");

  let latest;
  function run(run) {
    latest = run;
    fill(summary, badge(run.status), usage(run));
    if (shown !== (shown = `${run.status} ${run.reason} ${run.error}`)) {
      const spent = run.reason === "budget";
      fill(actions, mayControl && buttons(run), inspect && inspectLink(run));
      fill(notes, run.error && h("p.r-notice.error.r-text", run.error),
        spent && h(".r-notice.warning.r-stack", gettext("The budget is spent."), mayControl && budgetForm(() => latest)));
    }
    for (const [id, card] of cards) {
      const question = run.waiting_for.find((each) => each.id === id);
      if (!question) cards.delete(id) && card.remove();
      else if (!card.textContent.startsWith(question.prompt)) fill(card.querySelector("p") ?? card, question.prompt);
    }
    for (const question of run.waiting_for.filter(({ id }) => !cards.has(id))) {
      const card = mayAnswer ? questionCard(run.id, question) : h("p.r-notice.r-text", question.prompt);
      cards.set(question.id, questions.appendChild(card));
    }
  }

  return { run, connection: (up) => (offline.hidden = up) };
}
