// Building the page. Children are always added as nodes or text, never parsed as markup.

import { goodIcon } from "./scene/goods.js";

export const $ = (id) => document.getElementById(id);

export function h(tag, { style, data, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style ?? {})) element.style.setProperty(name, value);
  Object.assign(element.dataset, data);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const shown = new WeakMap();

/** Rebuild an element's children only when `facts` change, so that focus and clicks survive a tick. */
export function fill(element, facts, build) {
  const key = JSON.stringify(facts);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...[build()].flat(Infinity).filter(Boolean));
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
}

export const button = (key, label, onclick, properties = {}) =>
  h("button", { type: "button", className: "village-button", data: { key }, onclick, ...properties }, label);

export const empty = (text) => h("p", { className: "village-empty" }, text);

export const meter = (value, label) =>
  h("span", { className: "village-meter", role: "meter", ariaLabel: label, ariaValueNow: value, data: { low: value < 25 }, style: { "--value": `${value}%` } });

export const format = (text, values) => interpolate(text, values, true);

const GOODS = {
  wood: gettext("wood"), stone: gettext("stone"), ore: gettext("ore"), food: gettext("food"), gold: gettext("gold"),
  herb: gettext("herb"), rope: gettext("rope"), potion: gettext("potion"), tool: gettext("tool"), bread: gettext("bread"),
};

export const goodName = (item) => (Object.hasOwn(GOODS, item) ? GOODS[item] : item);

export const lot = (item, qty) =>
  h("span", { className: "village-lot", title: goodName(item), role: "img", ariaLabel: `${qty} ${goodName(item)}` }, goodIcon(item), qty);

/** Keep a select's options current without losing what is chosen. */
export function offer(select, options) {
  const chosen = select.value;
  fill(select, options, () => options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(form)), event.submitter);
  });
}
