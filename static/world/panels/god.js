// The god's controls: weather, seeding resources and painting the map.

import { h } from "../../core/dom.js";
import { $, button, goodName, onSubmit } from "../widgets.js";
import { goodIcon } from "../scene/goods.js";
import { paced } from "../village.js";

const RESOURCES = ["wood", "stone", "ore", "food", "herb"];
const TERRAIN = { g: [gettext("Grass"), "#7ec850"], f: [gettext("Forest"), "#3a7d44"], r: [gettext("Rock"), "#9e9e9e"], o: [gettext("Town"), "#c8a87a"] };

export function god(village) {
  const { scene } = village;
  const weathers = [...village.root.querySelectorAll("[data-weather]")];
  for (const each of weathers) each.onclick = () => village.send({ type: "god_command", command: "set_weather", value: each.dataset.weather });
  const flush = paced(async () => {
    const strokes = [...scene.wet];
    if (strokes.length) await village.api("paint", { tiles: strokes.map(([, { x, y, t }]) => ({ x, y, t })) });
    for (const [key] of strokes) scene.wet.delete(key);
  }, 250);
  const tools = [
    ...RESOURCES.map((item) => ({ key: item, label: [goodIcon(item), goodName(item)], use: (tile) => village.send({ type: "god_command", command: "spawn_resource", resource_type: item, quantity: 10, ...tile }) })),
    ...Object.entries(TERRAIN).map(([t, [name, colour]]) => ({
      key: t,
      label: [h("i.village-swatch", { style: `background: ${colour}` }), name],
      use: (tile) => scene.wet.set(`${tile.x},${tile.y}`, { ...tile, t, colour }) && flush(),
    })),
  ];
  let held = null;
  const take = (tool) => {
    let last;
    held = tool;
    for (const each of tools) each.button.ariaPressed = each === tool;
    $("place").hidden = !tool;
    $("map").toggleAttribute("data-brush", Boolean(tool));
    scene.camera.brush = tool && (({ x, y }) => {
      if (last !== (last = `${x},${y}`) && x >= 0 && y >= 0 && x < scene.map.width && y < scene.map.height) tool.use({ x, y });
    });
  };
  for (const tool of tools) {
    tool.button = button(tool.key, tool.label, () => take(held === tool ? null : tool));
    $(tool.key in TERRAIN ? "paints" : "seeds")?.append(tool.button);
  }
  onSubmit($("place"), ({ x, y }) => held.use({ x: Number(x), y: Number(y) }));
  addEventListener("keydown", (event) => event.key === "Escape" && take(null));
  village.on("tab", () => take(null));
  village.whileOpen("god", (frame) => {
    for (const each of weathers) each.ariaPressed = each.dataset.weather === frame.weather;
    Object.assign($("commentary"), { textContent: frame.god.commentary, hidden: !frame.god.commentary });
  });
}
