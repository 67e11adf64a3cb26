// The list of characters, and the sheet of the one selected.

import { format, h } from "../../core/dom.js";
import { withPlurals } from "../plurals.js";
import { $, button, empty, lot, meter, refill } from "../widgets.js";
import { portrait } from "../scene/figures.js";
import { paced } from "../village.js";

const MOST_LISTED = 40;
const DOINGS = {
  idle: gettext("Standing by"), move: gettext("Walking"), gather: gettext("Gathering"), craft: gettext("Crafting"),
  talk: gettext("Talking"), interrupt: gettext("Talking"), think: gettext("Thinking"), rest: gettext("Resting"),
  sleep: gettext("Asleep"), eat: gettext("Eating"), use_item: gettext("Using something"), sell: gettext("Selling"),
  exchange: gettext("Selling"), buy: gettext("Buying"), buy_food: gettext("Buying"),
};
const OWN_WORDS = ["note", "reflection"];
const AUTHORS = { routine: gettext("Routine"), model: gettext("Model"), agent: gettext("Chat agent") };

const doing = (npc) => DOINGS[npc.last_action] ?? gettext("Trading");
const section = (title, ...content) => [h("h3", title), content];

export function people(village) {
  const { scene } = village;
  const loadMind = paced(async () => {
    const id = scene.selected;
    const mind = id && (await village.api(`characters/${id}?tick=${village.past?.tick ?? ""}`, undefined, "GET", () => {}));
    if (mind && id === scene.selected) renderMind(mind);
  }, 700);
  const render = (frame) => {
    const npc = village.npc(scene.selected);
    $("roster").hidden = Boolean(npc);
    $("sheet").hidden = !npc;
    if (!npc) return renderRoster(village, frame);
    renderSheet(npc);
    loadMind();
  };
  village.on("select", (id) => {
    scene.selected = scene.camera.following = id;
    refill($("sheet-mind"), null, () => []);
    village.emit("open", "people");
    if ([...$("listener").options].some((option) => option.value === id)) $("listener").value = id;
    if (id) $("sheet-back").focus({ preventScroll: true });
  });
  $("sheet-back").onclick = () => village.emit("select", null);
  $("sheet-visit").onclick = () => village.emit("walk", village.npc(scene.selected));
  $("sheet-forget").onclick = async () => {
    const { id, name } = village.npc(scene.selected);
    if (confirm(format(gettext("Delete all of %(name)s's memories?"), { name })) && (await village.api("saves/delete_memory", { npc_id: id }))) loadMind();
  };
  $("find").oninput = () => render(village.frame);
  village.whileOpen("people", render);
}

function renderRoster(village, frame) {
  const wanted = $("find").value.trim().toLowerCase();
  const found = frame.npcs.filter((npc) => `${npc.name} ${npc.profile.title}`.toLowerCase().includes(wanted)).slice(0, MOST_LISTED);
  const list = $("roster-list");
  refill(list, found.map((npc) => [npc.id, npc.name, npc.color, npc.look, npc.profile.title]), () =>
    found.length
      ? found.map((npc) => button(npc.id, [
          portrait(npc),
          h("span.village-who", h("b", npc.name), h("small", npc.profile.title)),
          h("span.village-doing"),
        ], () => village.emit("select", npc.id), { class: "village-person" }))
      : empty(frame.npcs.length ? gettext("Nobody matches that.") : gettext("Nobody lives here yet. Add a character.")),
  );
  found.forEach((npc, index) =>
    refill(list.children[index].lastChild, [npc.last_action, npc.energy], () => [h("small", doing(npc)), meter(npc.energy, gettext("Energy"))]),
  );
}

function renderSheet(npc) {
  const { profile } = npc;
  const held = Object.entries(npc.inventory).filter(([, qty]) => qty);
  refill($("sheet-head"), [npc.id, npc.name, npc.color, npc.look, profile.title], () => [
    portrait(npc),
    h("div.village-who", h("h2", npc.name), h("small", profile.title)),
  ]);
  refill($("sheet-needs"), [npc.energy, npc.hungry, held], () => [
    h("div.village-row", gettext("Energy"), meter(npc.energy, gettext("Energy")), h("b", npc.energy), npc.hungry && h("span.r-badge", gettext("Hungry"))),
    h("div.village-lots", held.map(([item, qty]) => lot(item, qty))),
  ]);
  refill($("sheet-profile"), profile, () => [
    section(gettext("Story"), h("p", profile.backstory), h("p.r-muted", profile.personality)),
    profile.goals.length > 0 && section(gettext("Goals"), h("ul", profile.goals.map((goal) => h("li", goal)))),
  ]);
}

function renderMind(mind) {
  const { why, intention, plan, memories, refusal } = mind;
  refill($("sheet-mind"), mind, () => [
    why && section(gettext("Why they did that"), h("div.village-why",
      h("div.village-row", h("b", doing(mind)), h("span.r-badge", AUTHORS[why.by])),
      h("p", why.text),
      why.thought && h("blockquote", why.thought),
      why.memories?.length > 0 && [h("small", gettext("Came to mind:")), h("ul", why.memories.map((text) => h("li", withPlurals(text))))],
    )),
    intention && intention !== why?.text && section(gettext("Intention"), h("p", intention)),
    refusal && h("p.r-notice.warning", withPlurals(refusal)),
    plan && section(gettext("Plan for the day"), h("p", plan)),
    section(gettext("Memories"), memories.length
      ? h("ol.village-lines.village-memories", { tabindex: 0 }, memories.map(({ tick, kind, text, importance }) =>
          h("li", { "data-strong": importance > 6 }, h("time", tick), h("span", OWN_WORDS.includes(kind) ? text : withPlurals(text)))))
      : empty(gettext("Nothing worth remembering has happened yet."))),
  ]);
}
