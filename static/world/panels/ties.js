// The relationship graph.

import { h } from "../../core/dom.js";
import { $, empty, refill } from "../widgets.js";
import { PLAYER_LOOK, portrait } from "../scene/figures.js";
import { paced } from "../village.js";

const CLOSEST_LISTED = 6;

export function ties(village) {
  let graph, cast;
  village.whileOpen("ties", paced(async () => {
    const reply = await village.api(`relationships?around=${village.scene.selected ?? ""}`);
    const ink = (await import("../../core/graph.js")).colour("text");
    if (!reply || village.tab !== "ties") return;
    const people = new Map(reply.people.map((id) => [id, id === "player" ? { ...village.frame.player, ...PLAYER_LOOK } : village.npc(id)]).filter(([, person]) => person));
    const links = reply.ties.filter(({ a, b }) => people.has(a) && people.has(b));
    const key = JSON.stringify([ink, [...people.values()].map(({ id, name, color, look }) => [id, name, color, look])]);
    if (key !== cast) {
      graph?.destroy();
      [graph, cast] = [newGraph(village, [...people.values()], ink), key];
    }
    graph.edges().remove();
    graph.add(links.map(({ a, b, strength }) => ({ data: { source: a, target: b, size: Math.abs(strength), colour: strength < 0 ? "#e2574c" : "#3fb59b" } })));
    const closest = links.toSorted((one, other) => other.strength - one.strength).slice(0, CLOSEST_LISTED);
    refill($("closest"), [closest, key], () => closest.length
      ? closest.map(({ a, b, strength }) => h("div.village-row", h("span.r-grow", `${people.get(a).name} · ${people.get(b).name}`), h("b", strength)))
      : empty(gettext("Nobody knows anybody yet.")));
  }, 2000));
}

function newGraph(village, people, ink) {
  const graph = cytoscape({
    container: $("graph"),
    elements: people.map((person) => ({ data: { id: person.id, name: person.name, colour: person.color, face: portrait(person).toDataURL() } })),
    layout: { name: "circle", padding: 14 },
    userZoomingEnabled: false,
    userPanningEnabled: false,
    style: [
      { selector: "node", style: { width: 44, height: 44, label: "data(name)", "background-image": "data(face)", "background-fit": "cover", "border-width": 2, "border-color": "data(colour)", color: ink, "font-size": 13, "text-valign": "bottom", "text-margin-y": 4 } },
      { selector: "edge", style: { width: "mapData(size, 0, 100, 0.6, 7)", opacity: "mapData(size, 0, 100, 0.25, 0.9)", "line-color": "data(colour)" } },
    ],
  });
  graph.on("tap", "node", ({ target }) => target.id() !== "player" && village.emit("select", target.id()));
  return graph;
}
