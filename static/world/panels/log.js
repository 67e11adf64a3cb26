// The event log and its filters.

import { h } from "../../core/dom.js";
import { withPlurals } from "../plurals.js";
import { $, empty, refill } from "../widgets.js";

const KEPT = 300;
const SHOWN = 120;
const GROUPS = [
  ["talk", /spoke|thought/],
  ["trade", /trade|sold|bought|exchanged/],
  ["work", /gathered|crafted|used_item/],
  ["world", /weather|god|spawned/],
  ["rest", /./],
];

export function log(village) {
  // Each group is kept apart, so that footsteps never crowd out a conversation.
  const kept = Object.fromEntries(GROUPS.map(([name]) => [name, []]));
  let serial = 0;
  const add = (events) => {
    for (const event of events) {
      const summary = event.type === "god_commentary" ? event.summary : withPlurals(event.summary);
      kept[GROUPS.find(([, pattern]) => pattern.test(event.type))[0]].push({ ...event, summary, serial: serial++ });
    }
    for (const group of Object.values(kept)) group.splice(0, group.length - KEPT);
  };
  const render = () => {
    const filters = new FormData($("log-filters"));
    const wanted = filters.get("text").trim().toLowerCase();
    const events = filters.getAll("group").flatMap((group) => kept[group].map((event) => ({ ...event, group })))
      .filter((event) => event.tick <= village.frame.tick && event.summary.toLowerCase().includes(wanted))
      .sort((a, b) => b.serial - a.serial).slice(0, SHOWN);
    refill($("log"), events.map((event) => event.serial), () => events.length
      ? events.map(({ tick, summary, group }) => h("li", { "data-group": group }, h("time", tick), h("span", summary)))
      : h("li", empty(gettext("Nothing of that kind has happened yet."))));
  };
  const reload = async () => {
    const reply = await village.api("events");
    if (!reply) return;
    const newer = Object.values(kept).flatMap((group) => group.splice(0)).filter(({ tick }) => tick > reply.tick && tick <= village.live?.tick);
    add([...reply.events, ...newer.sort((a, b) => a.serial - b.serial)]);
    if (village.frame) render();
  };
  village.on("events", add);
  village.on("restored", () => {
    for (const group of Object.values(kept)) group.length = 0;
    reload();
  });
  $("log-filters").oninput = render;
  $("log-filters").onsubmit = (event) => event.preventDefault();
  village.whileOpen("log", render);
  reload();
}
