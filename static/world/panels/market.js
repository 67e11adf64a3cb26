// Prices, their history, and buying and selling.

import { format, h } from "../../core/dom.js";
import uPlot from "../../vendor/uplot/uPlot.esm.js";
import { $, button, goodName, refill } from "../widgets.js";
import { goodIcon } from "../scene/goods.js";

const COLOURS = ["#a9744f", "#8a8f98", "#2fa8d8", "#e8434f", "#a675ea", "#c9a227", "#d65bb4", "#f08c2e", "#3fb59b"];
const ARROWS = { up: "▲", down: "▼", stable: "" };
const AXIS = { stroke: "#8a8f98", grid: { stroke: "rgb(128 128 128 / 0.14)", width: 1 }, ticks: { show: false }, font: "11px Inter, sans-serif" };

export function market(village) {
  let chart, charted;
  $("to-exchange").onclick = () => village.emit("walk", village.scene.map.exchange);
  village.whileOpen("market", ({ market: report, player }) => {
    const items = Object.keys(report.prices);
    const here = !village.distance(village.scene.map.exchange);
    if (charted !== String(items)) {
      chart?.destroy();
      [chart, charted] = [newChart(items), String(items)];
    }
    chart.setSize({ width: $("price-chart").clientWidth, height: 170 });
    chart.setData(series(report, items));
    $("to-exchange").hidden = here;
    $("purse").textContent = format(gettext("The exchange has %(gold)s gold left today."), { gold: report.purse });
    refill($("prices"), [report.prices, report.offers, here, here && player.inventory], () =>
      items.map((item, index) => Object.assign(row(village, item, index, here), {
        onpointerenter: () => chart.setSeries(index + 1, { focus: true }),
        onpointerleave: () => chart.setSeries(null, { focus: true }),
      })),
    );
  });
}

/** Each price as a percentage above or below its base, so that all share one axis. */
function series({ history, prices }, items) {
  const length = Math.max(2, ...items.map((item) => history[item].length));
  const steps = Array.from({ length }, (_, index) => index + 1 - length);
  return [steps, ...items.map((item) => steps.map((step) => ((history[item].at(step - 1) ?? prices[item].base) / prices[item].base - 1) * 100))];
}

function newChart(items) {
  return new uPlot({
    width: 300, height: 170, legend: { show: false }, focus: { alpha: 0.15 }, cursor: { show: false },
    scales: { x: { time: false }, y: { range: (_, low, high) => [Math.min(low, -10), Math.max(high, 10)] } },
    axes: [{ show: false }, { ...AXIS, size: 46, values: (_, ticks) => ticks.map((tick) => `${tick > 0 ? "+" : ""}${tick}%`) }],
    padding: [8, 4, 8, 0],
    series: [{}, ...items.map((item, index) => ({ label: item, stroke: COLOURS[index % COLOURS.length], width: 1.6, points: { show: false } }))],
  }, [[]], $("price-chart"));
}

/** A change too small for an arrow still shows which way it went. */
function percentage(change, trend) {
  const size = Math.round(Math.abs(change));
  if (ARROWS[trend]) return `${ARROWS[trend]} ${size}%`;
  if (!size) return "0%";
  return `${change < 0 ? "−" : "+"}${size}%`;
}

function row(village, item, index, here) {
  const { current, trend, change_pct: change } = village.frame.market.prices[item];
  const held = village.frame.player.inventory[item] ?? 0;
  const { buy, sell, sell_qty: lot } = village.frame.market.offers[item];
  const selling = lot > 1 ? gettext("Sell %(lot)s for %(sell)s") : gettext("Sell for %(sell)s");
  return h("div.village-row.village-price", { style: `--line: ${COLOURS[index % COLOURS.length]}` },
    goodIcon(item), h("span.r-grow", goodName(item)), !here && h("b", current.toFixed(2)),
    h("small", { "data-trend": trend }, percentage(change, trend)),
    here && [
      button(`buy-${item}`, format(gettext("Buy for %(buy)s"), { buy }), () => village.act("buy", { buy_item: item, buy_qty: 1, gold_shown: buy })),
      button(`sell-${item}`, format(selling, { lot, sell }), () => village.act("sell", { sell_item: item, sell_qty: lot, gold_shown: sell }), { disabled: held < lot }),
    ],
  );
}
