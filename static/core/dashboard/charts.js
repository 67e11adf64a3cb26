// Spend and latency over time, with the table that is their legend.

import uPlot from "../../vendor/uplot/uPlot.esm.js";
import { fill, h } from "../dom.js";
import { amount, moment, money, seconds } from "./figures.js";

const COLOURS = ["#14a394", "#4c7fe0", "#e0912f", "#b863c9", "#dc5a6c", "#8793a1"];
const HEIGHT = 190;
const themed = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(name);
let plots = [];

function chart(title, times, columns, write, style) {
  const caption = h("h3", title);
  const element = h(".d-chart", caption);
  const hourly = times[1] - times[0] < 6 * 3600;
  const axis = { stroke: themed("--r-muted"), ticks: { show: false }, font: "11px system-ui" };
  const describe = ({ cursor: { idx } }) => {
    const values = idx == null ? [] : columns.filter(({ values }) => values[idx]).map(({ name, values }) => `${name} ${write(values[idx])}`);
    fill(caption, idx == null ? title : [moment(times[idx], true, true), ...values].join(" · "));
  };
  const half = (times[1] - times[0]) / 2;
  const options = {
    width: 300, height: HEIGHT, legend: { show: false }, hooks: { setCursor: [describe] },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { x: { range: [times[0] - half, times.at(-1) + half] }, y: { range: (_, low, high) => [0, high * 1.1 || 1] } },
    axes: [
      { ...axis, size: 26, space: 70, grid: { show: false }, incrs: (hourly ? [3, 6, 12] : [24, 48, 120, 240]).map((hours) => hours * 3600),
        values: (_, ticks) => ticks.map((time) => moment(time, !hourly, hourly)) },
      { ...axis, size: 54, grid: { stroke: themed("--r-line"), width: 1 }, values: (_, ticks) => ticks.map(write) },
    ],
    series: [{}, ...columns.map(({ colour }) => style(colour))],
  };
  const plot = new uPlot(options, [times, ...columns.map((column) => column.drawn ?? column.values)], element);
  const watcher = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
  watcher.observe(element);
  plots.push({ plot, watcher });
  return element;
}

/** Each bar is drawn to the running total, the tallest first, so that they appear stacked. */
function stacked(columns) {
  let totals = [];
  return columns.map((column) => ({ ...column, drawn: (totals = column.values.map((value, index) => (totals[index] ?? 0) + (value ?? 0))) })).reverse();
}

function table(series) {
  const headings = [gettext("Calls"), gettext("Failed"), gettext("Tokens"), gettext("Cost"), gettext("Mean latency")];
  const row = (each, index) =>
    h("tr", h("td", h("span.d-swatch", { style: `background: ${COLOURS[index]}` }), each.name, each.label && h("span.r-muted", ` · ${each.label}`)),
      [amount(each.calls), amount(each.failures), amount(each.tokens), money(each.cost) + (each.cost != null && each.unpriced_tokens ? "+" : ""), seconds(each.latency)]
        .map((text) => h("td.number", text)));
  return h(".d-scroll", { tabindex: 0 }, h("table.r-table", h("thead", h("tr", h("th", gettext("Name")), headings.map((text) => h("th.number", text)))), h("tbody", series.map(row))));
}

export function showSpending(element, spending, by) {
  for (const { plot, watcher } of plots.splice(0)) {
    watcher.disconnect();
    plot.destroy();
  }
  const series = spending[by];
  const columns = (measure) => series.map(({ name, points }, index) => ({ name, colour: COLOURS[index], values: points.map((point) => point[measure]) }));
  const [title, measure, write] = spending.total.cost ? [gettext("Cost"), "cost", money] : [gettext("Tokens"), "tokens", amount];
  const bars = (colour) => ({ fill: colour, width: 0, points: { show: false }, paths: uPlot.paths.bars({ size: [0.75, 40] }) });
  const line = (colour) => ({ stroke: colour, width: 1.5, points: { show: true, size: 4, fill: colour } });
  fill(element,
    spending.catching_up && h("p.r-notice", gettext("Older calls are still being added up, so these figures are too low.")),
    series.length === 0 ? h("p.r-empty", gettext("No model was called in this period.")) : [
      h(".d-two", chart(title, spending.times, stacked(columns(measure)), write, bars), chart(gettext("Mean latency"), spending.times, columns("latency"), seconds, line)),
      table(series),
    ]);
}

new MutationObserver(() => plots.forEach(({ plot }) => plot.redraw(false))).observe(document.documentElement, { attributeFilter: ["class"] });
