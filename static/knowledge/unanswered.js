// Questions that agents could not answer. An author's answer becomes a document.

import { api } from "../core/api.js";
import { badge } from "../core/controls.js";
import { data, fill, format, guarded, h, toast } from "../core/dom.js";
import { errorNotice, openDialog, pagedList } from "./parts.js";

const { bases, mayEdit } = data("options");
const agent = document.getElementById("agent");

function answer(question) {
  const title = h("input", { required: true, maxlength: 200, value: question.question.slice(0, 200) });
  const text = h("textarea", { required: true, rows: 6 });
  const searched = question.knowledge.find((slug) => bases.some(([known]) => known === slug));
  const base = h(
    "select",
    { required: true },
    bases.map(([slug, name]) => h("option", { value: slug, selected: slug === searched }, name)),
  );
  const problem = h(".r-stack");
  const save = guarded(async () => {
    const body = { title: title.value, answer: text.value, knowledge: base.value };
    try {
      await api.post(`unanswered/${question.id}/answer`, body);
    } catch (error) {
      return fill(problem, errorNotice(error));
    }
    dialog.close();
    toast(gettext("The answer is now a document."), "success");
    await show();
  });
  const hint = gettext("Other customers see it as the source, so take out any personal details.");
  const dialog = openDialog(
    gettext("Answer the question"),
    h(
      "form.r-form",
      { onsubmit: save },
      h("label.r-field", gettext("Title"), title, h("small", hint)),
      h("label.r-field", gettext("Answer"), text),
      h("label.r-field", gettext("Knowledge base"), base),
      problem,
      h(".r-row", h("button.r-button.primary", gettext("Save"))),
    ),
  );
  text.focus();
}

function questionCard(question) {
  const dismiss = guarded(async () => {
    await api.delete(`unanswered/${question.id}`);
    await show();
  });
  const times = ngettext("asked once", "asked %(count)s times", question.count);
  const when = new Date(question.last_asked).toLocaleString(document.documentElement.lang);
  const actions = [
    h("button.r-button.small", { onclick: dismiss }, gettext("Dismiss")),
    h("button.r-button.small.primary", { onclick: () => answer(question) }, gettext("Answer")),
  ];
  return h(
    "article.r-card.r-stack",
    h("h2.r-text", question.question),
    h(
      ".r-row",
      h(
        "span.r-row.r-grow",
        badge(question.count > 1 ? "warning" : "", format(times, question)),
        h("span.r-muted.r-text", `${question.agent} · ${when}`),
        h("a.r-link", { href: question.page }, gettext("See the conversation")),
      ),
      mayEdit && h("span.r-row", actions),
    ),
  );
}

const show = pagedList(document.getElementById("questions"), {
  load: (paging) => api.get(`unanswered?${new URLSearchParams({ agent: agent.value, ...paging })}`),
  row: questionCard,
  empty: () => h("p.r-card.r-empty", gettext("No question is waiting for an answer.")),
});

const wanted = new URLSearchParams(location.search).get("agent");
if (wanted && ![...agent.options].some((option) => option.value === wanted)) agent.append(h("option", wanted));
agent.value = wanted ?? "";
agent.onchange = () => show(0);
show();
