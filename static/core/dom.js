// Building elements. Children that are not elements become text, so nothing here can inject markup.

const nodes = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

/** `h("button.r-button.primary", {onclick, "aria-label": "…"}, "Save")`; the properties may be left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (properties?.constructor !== Object) [properties, children] = [{}, [properties, children]];
  element.append(...nodes(children));
  for (const [name, value] of Object.entries(properties)) {
    if (value == null) continue;
    if (name.startsWith("on") || ["value", "checked", "selected"].includes(name)) element[name] = value;
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.classList.add(...classes);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

export const icon = (name) => h("span.material-symbols-outlined", { "aria-hidden": true }, name);

/** What a template put on the page with `json_script`. */
export const data = (id) => JSON.parse(document.getElementById(id).textContent);

export const pretty = (value) => h("pre.r-pre", typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** `format(gettext("%(count)s calls"), {count})` */
export const format = (text, values) => text.replace(/%\((\w+)\)s/g, (_, name) => values[name]);

export function toast(text, tone = "error") {
  const shelf = document.querySelector(".r-toasts") ?? document.body.appendChild(h(".r-toasts"));
  const note = h("p", { class: `r-notice ${tone}`, role: "alert", onclick: () => note.remove() }, text);
  shelf.append(note);
  setTimeout(() => note.remove(), tone === "error" ? 9000 : 3500);
}

/** An event handler that disables its button while it works, and shows what goes wrong. */
export const guarded = (work) => async (event) => {
  event?.preventDefault();
  const button = event?.submitter ?? (event?.currentTarget?.tagName === "BUTTON" ? event.currentTarget : null);
  if (button) button.disabled = true;
  try {
    await work(event);
  } catch (error) {
    toast(error.message);
  } finally {
    if (button) button.disabled = false;
  }
};

/** Open another page. Awaited inside `guarded`, it keeps the button disabled while that page loads. */
export function leaveFor(url) {
  location.assign(url);
  return new Promise((resolve) => addEventListener("pageshow", resolve, { once: true }));
}

// Unless they are marked, the admin theme gives file inputs a listener that fails outside its own markup.
for (const input of document.querySelectorAll(".r-page input[type=file]")) input.hasChangeListener = true;
