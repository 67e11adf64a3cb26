// Small parts that the village's panels share.

import { fill, h } from "../core/dom.js";
import { amountOf } from "./plurals.js";
import { goodIcon } from "./scene/goods.js";

export const $ = (id) => document.getElementById(id);

const shown = new WeakMap();

/** Rebuild an element's children only when `facts` change, so that focus and clicks survive a tick. */
export function refill(element, facts, build) {
  const key = JSON.stringify(facts ?? null);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, build());
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
}

export const button = (key, label, onclick, properties = {}) =>
  h("button", { type: "button", class: "r-button small", "data-key": key, onclick, ...properties }, label);

export const empty = (text) => h("p.r-empty", text);

export const meter = (value, label) =>
  h("span.village-meter", { role: "meter", "aria-label": label, "aria-valuenow": value, "data-low": value < 25, style: `--value: ${value}%` });

const GOODS = {
  wood: gettext("wood"), stone: gettext("stone"), ore: gettext("ore"), food: gettext("food"), gold: gettext("gold"),
  herb: gettext("herb"), rope: gettext("rope"), potion: gettext("potion"), tool: gettext("tool"), bread: gettext("bread"),
};

export const goodName = (item) => (Object.hasOwn(GOODS, item) ? GOODS[item] : item);

export const lot = (item, qty) =>
  h("span.village-lot", { title: goodName(item), role: "img", "aria-label": amountOf(item, qty, goodName(item)) }, goodIcon(item), qty);

/** Keep a select's options current without losing what is chosen. */
export function offer(select, options) {
  const chosen = select.value;
  refill(select, options, () => options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(form)), event.submitter);
  });
}
