// When the workflow starts by itself, and how that has gone.

import { api } from "../../core/api.js";
import { badge } from "../../core/controls.js";
import { fill, h, toast } from "../../core/dom.js";
import { checkbox, labelled, options, withList } from "../../studio/forms/controls.js";
import { inputFields } from "../inputs.js";
import { findingsOf, markFindings } from "./findings.js";

const REFRESH_EVERY = 5000;
const LOCALE = document.documentElement.lang || undefined;
const RHYTHMS = [
  { name: "hourly", title: gettext("Every hour"), pattern: /^\d+ \* \* \* \*$/ },
  { name: "daily", title: gettext("Every day"), pattern: /^\d+ \d+ \* \* \*$/ },
  { name: "weekdays", title: gettext("Monday to Friday"), pattern: /^\d+ \d+ \* \* 1-5$/ },
  { name: "weekly", title: gettext("Every week"), pattern: /^\d+ \d+ \* \* [0-6]$/ },
  { name: "monthly", title: gettext("Every month"), pattern: /^\d+ \d+ ([1-9]|1\d|2[0-8]|L) \* \*$/ },
  { name: "custom", title: gettext("A cron expression"), pattern: /^/ },
];

function timeIn(zone, text) {
  const style = {
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  };
  return new Date(text).toLocaleString(LOCALE, { ...style, timeZone: zone });
}

function weekdays() {
  // The first of January 2024 was a Monday.
  return [1, 2, 3, 4, 5, 6, 7].map((day) => [
    String(day % 7),
    new Date(2024, 0, day).toLocaleDateString(LOCALE, { weekday: "long" }),
  ]);
}

/** Controls that write a cron expression, so that the usual ones need not be typed. */
function timingFields(cron, write) {
  const kind = RHYTHMS.find(({ pattern }) => pattern.test(cron)).name;
  const [minute, hour, day, , weekday] = kind === "custom" ? [] : cron.split(" ");
  const twoDigits = (text, usual) => (/^\d+$/.test(text) ? text : usual).padStart(2, "0");
  const days = [
    ...Array.from({ length: 28 }, (_, index) => [`${index + 1}`, `${index + 1}`]),
    ["L", gettext("The last")],
  ];
  const rhythm = options(
    h("select"),
    RHYTHMS.map(({ name, title }) => [name, title]),
    kind,
  );
  const time = h("input", { type: "time", required: true, value: `${twoDigits(hour, "8")}:${twoDigits(minute, "0")}` });
  const past = h("input", { type: "number", min: 0, max: 59, value: minute ?? 0 });
  const weekdayBox = options(h("select"), weekdays(), kind === "weekly" ? weekday : "1");
  const dayBox = options(h("select"), days, kind === "monthly" ? day : "1");
  const custom = h("input.studio-code", { value: cron, spellcheck: "false" });
  const fields = [
    [labelled(gettext("Weekday"), weekdayBox), ["weekly"]],
    [labelled(gettext("Day of the month"), dayBox), ["monthly"]],
    [labelled(gettext("At"), time), ["daily", "weekdays", "weekly", "monthly"]],
    [labelled(gettext("Minutes past the hour"), past), ["hourly"]],
    [
      labelled(gettext("Cron expression"), custom, { hint: gettext("Minute, hour, day, month and weekday.") }),
      ["custom"],
    ],
  ];

  function showFields() {
    for (const [field, rhythms] of fields) field.hidden = !rhythms.includes(rhythm.value);
  }

  function update({ target }) {
    const at = (time.value || "08:00").split(":").map(Number).reverse().join(" ");
    const written = {
      hourly: `${Number(past.value)} * * * *`,
      daily: `${at} * * *`,
      weekdays: `${at} * * 1-5`,
      weekly: `${at} * * ${weekdayBox.value}`,
      monthly: `${at} ${dayBox.value} * *`,
    };
    if (rhythm.value in written) custom.value = written[rhythm.value];
    showFields();
    write(custom.value, target);
  }

  showFields();
  const controls = [labelled(gettext("How often"), rhythm), fields.map(([field]) => field)];
  return h(".r-stack", { "data-path": "schedule.cron", oninput: update }, controls, h(".studio-found"));
}

function scheduleFields(draft) {
  const { schedule, inputs = {} } = draft.workflow;
  const set = (changes, source) => draft.change(() => Object.assign(schedule, changes), source);
  const zone = h("input", { value: schedule.timezone, placeholder: draft.setup.timezone, autocomplete: "off" });
  zone.oninput = () => set({ timezone: zone.value.trim() || undefined }, zone);
  const given = inputFields(inputs, schedule.inputs);

  async function takeInputs({ target }) {
    try {
      set({ inputs: await given.values() }, target);
    } catch (error) {
      toast(error.message);
    }
  }

  return [
    timingFields(schedule.cron, (cron, source) => set({ cron }, source)),
    labelled(gettext("Time zone"), withList(zone, Intl.supportedValuesOf("timeZone")), { path: "schedule.timezone" }),
    given.elements.length > 0 &&
      h(
        "fieldset.studio-box.r-stack",
        { "data-path": "schedule.inputs", onchange: takeInputs },
        h("legend.t-legend", gettext("Inputs for each run")),
        given.elements,
        h(".studio-found"),
      ),
  ];
}

function standing({ timezone, next_at: next, last_at: last, last_run: run, last_error: error }) {
  const link = run && h("a.r-link", { href: `/tasks/${run.id}/` }, timeIn(timezone, last), " ", badge(run.status));
  return [
    h(
      "dl.studio-facts",
      h("dt", gettext("Next run")),
      h("dd", next ? timeIn(timezone, next) : gettext("Never")),
      h("dt", gettext("Last run")),
      h("dd", link || (last ? timeIn(timezone, last) : gettext("None yet"))),
    ),
    error && h("p.r-notice.error", error),
  ];
}

export function schedulePanel(draft) {
  const form = h("fieldset.r-form", { disabled: !draft.setup.author });
  const preview = h(".r-stack", { role: "status" });
  const saved = h(".r-stack");
  const element = h(".r-form", form, preview, saved);
  let isSavedWithOne = Boolean(draft.workflow.schedule);

  function switchTo(isOn) {
    draft.change((workflow) => {
      workflow.schedule = isOn ? { cron: "0 8 * * *" } : undefined;
    });
    open();
    form.querySelector("input").focus();
  }

  function showChecks() {
    const { schedule } = draft.workflow;
    markFindings(
      form,
      findingsOf(draft).filter(({ step, place }) => !step && place.startsWith("schedule")),
    );
    const times = schedule && draft.checked.next_times;
    const zone = schedule?.timezone || draft.setup.timezone;
    if (!times?.length || draft.checked.problems.some(({ path }) => path[1] === "timezone")) return fill(preview);
    const note = draft.isDirty && h("p.r-muted", gettext("It takes effect when you save."));
    return fill(
      preview,
      h(
        ".r-notice",
        h("strong", draft.checked.schedule),
        h(
          "ul.t-list",
          times.map((time) => h("li", timeIn(zone, time))),
        ),
      ),
      note,
    );
  }

  async function showStanding() {
    if (!isSavedWithOne) return fill(saved);
    const found = await api.get(`workflows/${encodeURIComponent(draft.workflow.slug)}/schedule`).catch(() => null);
    return fill(saved, found && standing(found));
  }

  function open() {
    const { schedule } = draft.workflow;
    fill(form, checkbox(gettext("Run on a schedule"), Boolean(schedule), switchTo), schedule && scheduleFields(draft));
    showStanding();
  }

  draft.on("status", showChecks);
  draft.on("saved", () => {
    isSavedWithOne = Boolean(draft.workflow.schedule);
    showStanding();
  });
  setInterval(() => element.checkVisibility() && !document.hidden && showStanding(), REFRESH_EVERY);
  return { element, open: () => [open(), draft.check()] };
}
