// How the dashboard writes numbers and times.

const language = document.documentElement.lang || undefined;
const compact = new Intl.NumberFormat(language, { notation: "compact", maximumSignificantDigits: 3 });
const relative = new Intl.RelativeTimeFormat(language, { numeric: "auto" });

export const amount = (value) => compact.format(value);
export const money = (value) =>
  value == null ? gettext("unknown") : value.toLocaleString(language, value >= 1 ? { minimumFractionDigits: 2, maximumFractionDigits: 2 } : { maximumSignificantDigits: 3 });
export const seconds = (value) => (value == null ? "–" : value < 1 ? `${Math.round(value * 1000)} ms` : `${+value.toFixed(1)} s`);

export function ago(time) {
  const passed = (Date.now() - Date.parse(time)) / 1000;
  const [unit, size] = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, size]) => passed >= size) ?? ["second", Infinity];
  return relative.format(-Math.floor(passed / size) || 0, unit);
}

export const moment = (time, withDay, withHour) =>
  new Date(time * 1000).toLocaleString(language, { ...(withDay && { month: "short", day: "numeric" }), ...(withHour && { hour: "numeric" }) });
