// The chat widget: <script src="https://HOST/static/widget/widget.js" data-agent="SLUG" async></script>
// It runs in other people's pages, so it stands alone, leaves one global, and keeps to a shadow root.

(async () => {
  const script = document.currentScript;
  const base = new URL(`../../widget/${encodeURIComponent(script.dataset.agent)}`, script.src).href;
  const ICONS = {
    chat: "M21 12a8 8 0 0 1-11.6 7.1L4 21l1.5-5.2A8 8 0 1 1 21 12z",
    close: "M6 6l12 12M18 6L6 18",
    again: "M4 12a8 8 0 1 0 2.6-5.9L4 8.5M4 4v4.5h4.5",
    star: "M12 3.5l2.6 5.5 5.9.8-4.3 4.1 1.1 5.9-5.3-2.9-5.3 2.9 1.1-5.9-4.3-4.1 5.9-.8z",
    send: "M12 19V5M6 11l6-6 6 6",
  };

  function h(selector, properties = {}, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag || "div");
    element.classList.add(...classes);
    for (const [name, value] of Object.entries(properties)) {
      if (name.startsWith("on")) element[name] = value;
      else element.setAttribute(name, value);
    }
    element.append(...children.filter(Boolean));
    return element;
  }

  function iconButton(selector, name, label, properties) {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.setAttribute("aria-hidden", true);
    svg.appendChild(path).setAttribute("d", ICONS[name]);
    return h(selector, { "aria-label": label, title: label, ...properties }, svg);
  }

  // The conversation follows the visitor from page to page. Where storage is refused, it lasts for this one.
  function remembered(change) {
    try {
      const value = { ...JSON.parse(sessionStorage.getItem(base)), ...change };
      if (change) sessionStorage.setItem(base, JSON.stringify(value));
      return value;
    } catch {
      return {};
    }
  }

  // A signed-in visitor's token is never stored: each page says who they are, so none shows it after they sign out.
  let { token, seen = 0 } = remembered();
  let identity = script.dataset.identity || null;
  let identify = (given) => (identity = given); // until the widget is on the page
  const another = window.Repertory?.identify;
  window.Repertory = { ...window.Repertory, identify: (given) => (another?.(given), void identify(given || null)) };

  async function request(path, body, signal) {
    const headers = token && path.startsWith("/") ? { Authorization: `Bearer ${token}` } : {};
    const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
    const response = await fetch(base + path, { headers, signal, referrerPolicy: "origin", ...options });
    if (response.ok) return response;
    const { error } = await response.json();
    throw Object.assign(new Error(error.message), { status: response.status });
  }

  let look;
  try {
    const language = script.dataset.language || document.documentElement.lang || navigator.language;
    look = await (await request(`?language=${encodeURIComponent(language)}`)).json();
  } catch (error) {
    return console.warn(`Repertory: ${error.status ? error.message : `is ${location.origin} among the widget's sites?`}`);
  }
  const { words } = look;

  // What is shown

  const lines = (text) => text.split(/^/m).map((line) => (/^(-|\d+\.) /.test(line) ? h("span.item", {}, line) : line));
  const cited = ({ document, title, url }) =>
    h("li", {}, url ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, title || document) : title || document);
  const bubble = (source, text, sources = []) =>
    h(`.bubble.${source}`, { dir: "auto" }, source === "operator" && h("small", {}, words.operator), ...lines(text),
      sources.length > 0 && h(".sources", {}, h("small", {}, words.sources), h("ul", { "aria-label": words.sources }, ...sources.map(cited))));
  const log = h(".log", { role: "log" });
  const pending = h(".pending"); // messages that the server has not echoed yet
  const draft = h("p.bubble", { "aria-hidden": true });
  const choices = h(".choices");
  const rating = h(".rating", { role: "group", "aria-label": words.rate });
  const rateButton = iconButton("button", "star", words.rate, { onclick: () => askForRating().focus() });
  const scroll = h(".scroll", { tabindex: 0 }, log, pending, draft, choices, rating);
  const problem = h("p.problem", { role: "alert" });
  const presence = h("p");
  const plainBox = h("textarea", { rows: 1, maxlength: look.max_characters, placeholder: words.message, "aria-label": words.message, onkeydown });
  const secretBox = h("input.secret", { type: "password", autocomplete: "off", maxlength: look.max_characters, placeholder: words.hidden, "aria-label": words.message });
  let box = plainBox;
  const panel = h("section.panel", { role: "dialog", "aria-label": look.name, lang: look.language },
    h("header", {}, h("div", {}, h("h2", {}, look.name), presence),
      rateButton, iconButton("button", "again", words.again, { onclick: () => (reset(), (wanted = "new"), box.focus()) }),
      iconButton("button", "close", words.close, { onclick: () => toggle(false, true) })),
    scroll, problem, h("form", { onsubmit }, box, iconButton("button", "send", words.send)));
  const launcher = iconButton("button.launcher", "chat", words.open, { onclick: () => toggle(panel.hidden, true) });
  let offset, mode, awaited, written, listening, wanted, sending = Promise.resolve();

  function refresh() {
    const streamed = written.join("");
    const atEnd = scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < 80;
    draft.hidden = !streamed && !(awaited && mode === "agent");
    draft.replaceChildren(...lines(streamed).filter(Boolean));
    draft.classList.toggle("typing", !streamed);
    rateButton.hidden = !offset;
    presence.textContent = words[`mode_${mode}`];
    if (!panel.hidden && seen !== offset && offset) remembered({ seen: (seen = offset) });
    launcher.classList.toggle("unread", offset > seen);
    if (atEnd || !streamed) scroll.scrollTop = scroll.scrollHeight;
  }

  /** What was being typed as the question came is hidden with it. What was hidden is never shown. */
  function hideTyping(hide) {
    const next = hide ? secretBox : plainBox;
    if (next === box) return;
    const hadFocus = box.matches(":focus");
    [next.value, box.value] = [hide ? box.value : "", ""];
    box.replaceWith(next);
    box = next;
    if (hadFocus) box.focus();
  }

  function tickList(offered) {
    const boxes = offered.map(() => h("input", { type: "checkbox" }));
    const ticked = () => offered.filter((_, index) => boxes[index].checked);
    const done = h("button", { disabled: "", onclick: () => (send(ticked().map(({ label }) => label).join(", "), { choice: ticked().map(({ id }) => id) }), box.focus()) }, words.done);
    return h(".ticks", { role: "group", "aria-label": words.several, onchange: () => (done.disabled = !ticked().length) },
      ...offered.map(({ label }, index) => h("label", {}, boxes[index], h("span", { dir: "auto" }, label))), done);
  }

  function offer(offered) {
    const press = ({ id, label }) => () => (send(label, id ? { choice: id } : { text: label }), box.focus());
    const many = offered.filter((choice) => choice.many);
    const buttons = offered.filter((choice) => !choice.many).map((choice) => h("button", { onclick: press(choice) }, choice.label));
    choices.replaceChildren(...(many.length ? [tickList(many)] : []), ...buttons);
  }

  /** A star is sent as it is pressed, and a comment may follow. Returns the first star. */
  function askForRating() {
    let { score = 0 } = remembered();
    const comment = h("input", { maxlength: 2000, placeholder: words.comment, "aria-label": words.comment });
    const more = h("form", { hidden: "", onsubmit: (event) => (event.preventDefault(), give(score, true)) }, comment, iconButton("button", "send", words.send));
    const stars = [1, 2, 3, 4, 5].map((each) => iconButton("button", "star", words.score.replace("%(score)s", each), { onclick: () => give(each) }));
    const paint = () => stars.forEach((star, index) => (star.classList.toggle("lit", index < score), star.setAttribute("aria-pressed", index + 1 === score)));
    const give = (given, isLast) => (sending = sending.then(async () => {
      try {
        await request("/rating", { score: given, comment: comment.value });
      } catch (error) {
        return error.status === 401 ? ended() : (problem.textContent = words.unsent);
      }
      remembered({ score: (score = given) });
      [more.hidden, problem.textContent] = [false, ""];
      paint();
      if (isLast) rating.replaceChildren(h("p.note", { role: "status" }, words.rated)), box.focus();
      refresh();
    }));
    rating.replaceChildren(h("p.note", {}, words.how_was_it), h(".stars", {}, ...stars), more);
    paint();
    refresh();
    return stars[0];
  }

  function reset(keep) {
    listening?.abort();
    if (!keep) remembered({ token: (token = null), seen: (seen = 0), score: 0 });
    [offset, mode, awaited, written, problem.textContent] = [0, "agent", false, [], ""];
    hideTyping(false);
    if (look.require_identity && !identity) problem.textContent = words.sign_in;
    pending.replaceChildren();
    rating.replaceChildren();
    log.replaceChildren(bubble("agent", look.greeting));
    offer(token ? [] : look.starters.map((label) => ({ label })));
    refresh();
  }

  function toggle(open, byHand) {
    panel.hidden = !open;
    launcher.setAttribute("aria-expanded", open);
    remembered({ open });
    if (byHand) (open ? box : launcher).focus();
    refresh();
  }

  function receive(frame) {
    if (frame.error) return; // the feed is ending, and opening it again tells why
    if (frame.type === "text") {
      if (awaited && frame.at <= written.length) written = written.slice(0, frame.at).concat([...frame.text]); // `at` counts code points
      return refresh();
    }
    if (frame.source === "agent") written = [];
    offset = frame.offset + 1;
    if (frame.type === "message") {
      log.append(bubble(frame.source, frame.text, frame.sources));
      offer(frame.choices);
      if (frame.source !== "customer") hideTyping(frame.sensitive);
      awaited = frame.source === "customer";
      if (awaited) pending.firstChild?.remove(), rating.replaceChildren();
    } else if (frame.type === "mode") {
      if (mode === "operator" && frame.mode === "agent" && !remembered().score) askForRating();
      mode = frame.mode;
      if (mode !== "waiting") log.append(h("p.note", {}, words[`now_${mode}`]));
      if (mode !== "waiting") offer([]);
    } else {
      awaited = pending.childElementCount > 0;
      if (frame.choices && !awaited) offer(frame.choices);
      if (frame.finished && !remembered().score) askForRating();
    }
    refresh();
  }

  // Talking to the server

  async function read(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let part, rest = ""; !(part = await reader.read()).done; ) {
      const lines = (rest + part.value).split("\n");
      rest = lines.pop();
      lines.filter((line) => line.startsWith("data: ")).forEach((line) => receive(JSON.parse(line.slice(6))));
    }
  }

  /** Follows the session while the page is in view, and resumes after the last event it had. */
  async function listen() {
    listening?.abort();
    const { signal } = (listening = new AbortController());
    for (let failures = 0; token && !document.hidden && !signal.aborted; failures++) {
      try {
        const response = await request(`/events?min_offset=${offset}`, null, signal);
        if (failures) [failures, problem.textContent] = [0, ""];
        await read(response);
      } catch (error) {
        if (signal.aborted) return;
        if (error.status === 401) return ended();
        if (failures) problem.textContent = words.offline;
      }
      await new Promise((resolve) => setTimeout(resolve, Math.min(15000, 500 * 2 ** failures)));
    }
  }

  function ended() {
    const hadOne = Boolean(token);
    reset();
    if (identity) return void (sending = sending.then(resume)); // the page may have given a newer one
    if (hadOne) log.prepend(h("p.note", {}, words.ended));
  }

  async function begin(conversation) {
    const asked = identity;
    const begun = await (await request("/sessions", asked ? { identity: asked, conversation } : {})).json();
    if (claimsOf(asked) !== claimsOf(identity)) return false; // someone else has signed in meanwhile
    [token, wanted] = [begun.token, undefined];
    if (!asked) remembered({ token });
    if (token) offer([]), listen();
    return true;
  }

  /** Shows a signed-in visitor their open conversation, if they have one. */
  async function resume() {
    try {
      if (identity && !token) await begin("open");
    } catch (error) {
      if (error.status === 401) problem.textContent = words.sign_in;
      console.warn(`Repertory: ${error.message}`);
    }
  }

  function claimsOf(given) {
    try {
      const { sub, variables } = JSON.parse(atob(given.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
      return JSON.stringify([sub, variables]);
    } catch {
      return given;
    }
  }

  /** The last visitor's token ends, and their words leave the page. */
  function changeVisitor() {
    if (token) request("/sign-out", {}).catch(() => {}), reset();
    else reset(true);
    [failed, wanted, box.value] = [null, undefined, ""];
    sending = sending.then(resume);
  }

  let failed; // a message that may have arrived after all keeps its id, so that sending it again does not double it
  const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

  async function deliver(shown, text, body, id, writer) {
    const isHidden = shown.textContent !== text;
    try {
      if (writer !== claimsOf(identity) || !(token || (await begin(wanted)))) return;
      await request("/messages", { ...body, id });
    } catch (error) {
      shown.remove();
      if (writer !== claimsOf(identity)) return;
      failed = { text, id };
      if (!isHidden || box === secretBox) box.value = [failed.text, box.value].filter(Boolean).join("\n");
      if (error.status === 401) return ended();
      problem.textContent = error.status === 429 ? words.slower : words.unsent;
      awaited = false;
      refresh();
    }
  }

  function send(text, body) {
    const id = failed?.text === text ? failed.id : newId();
    [failed, awaited, problem.textContent] = [null, true, ""];
    const shown = pending.appendChild(bubble("customer", box === secretBox && body.text ? "••••" : text));
    const writer = claimsOf(identity);
    offer([]);
    refresh();
    sending = sending.then(() => deliver(shown, text, body, id, writer));
  }

  function onsubmit(event) {
    event.preventDefault();
    const text = box.value.trim();
    box.value = "";
    if (text) send(text, { text });
  }

  function onkeydown(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  }

  // Joining the page

  const { theme, accent } = script.dataset;
  const frame = h(".widget", { hidden: "" }, panel, launcher);
  if (["light", "dark", "auto"].includes(theme)) frame.classList.add(theme); // otherwise it has the page's color-scheme
  const styles = h("link", { rel: "stylesheet", href: new URL("widget.css", script.src), onload: () => ((frame.hidden = false), refresh()) });
  const host = h("repertory-chat");
  if (accent) host.style.setProperty("--repertory-accent", accent);
  host.attachShadow({ mode: "open" }).append(styles, frame);
  frame.onkeydown = (event) => {
    event.stopPropagation(); // the page's shortcuts must not fire while a visitor types
    if (event.key === "Escape" && !event.isComposing) toggle(false, true);
  };
  if (!document.body) await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  document.body.append(host);
  panel.hidden = true;
  if (identity) changeVisitor();
  else reset(true);
  identify = (given) => {
    const isAnother = claimsOf(given) !== claimsOf(identity);
    identity = given;
    if (isAnother) changeVisitor();
    else if (!token && given && !wanted) [problem.textContent, sending] = ["", sending.then(resume)];
  };
  toggle(remembered().open ?? "open" in script.dataset);
  document.addEventListener("visibilitychange", listen);
  listen();
})();
