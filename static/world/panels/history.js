// The timeline under the map, and named saves.

import { format, h } from "../../core/dom.js";
import { $, button, empty, onSubmit, refill } from "../widgets.js";
import { paced } from "../village.js";

export function history(village) {
  const slider = $("timeline");
  const present = () => {
    village.past = null;
    village.show({ ...village.live, events: [] });
  };
  const look = paced(async () => {
    const frame = village.past && (await village.api(`timeline/${village.past.tick}`));
    if (frame && village.past) village.show(frame);
  }, 60);
  const measure = async () => (slider.min = (await village.api("timeline"))?.first_tick ?? slider.min);
  const restore = async (path, body) => {
    if (!(await village.api(path, body))) return;
    present();
    village.emit("restored");
  };
  const fork = async (from) => {
    const reply = await village.api("fork", from);
    if (reply) location.assign(reply.url);
  };
  slider.onfocus = slider.onpointerenter = measure;
  slider.oninput = () => {
    if (!village.live) return;
    if (slider.valueAsNumber >= village.live.tick) return present();
    village.past = { tick: slider.valueAsNumber };
    look();
  };
  $("present").onclick = present;
  $("rewind").onclick = () => confirm(gettext("Rewind to this moment? Everything after it is discarded.")) && restore("rewind", village.past);
  $("fork").onclick = () => fork(village.past);
  village.on("frame", (frame) => {
    slider.max = village.live.tick;
    if (!village.past) slider.value = frame.tick;
    $("tick").textContent = format(gettext("Tick %(tick)s"), frame);
    $("past").hidden = !village.past;
  });
  village.on("restored", measure);
  saves(village, restore, fork);
}

function saves(village, restore, fork) {
  const list = async () => {
    const reply = await village.api("saves");
    if (reply) refill($("saves"), reply.saves, () => (reply.saves.length ? reply.saves.map(row) : empty(gettext("No named saves yet. The present is saved every tick."))));
  };
  const row = ({ name, tick }) => h("div.village-row",
    h("span.village-who", h("b", name), h("small", format(gettext("Tick %(tick)s"), { tick }))),
    button(`restore-${name}`, gettext("Restore"), () => confirm(gettext("Restore this save? The map, the cast and the rules go back too, and the present is discarded.")) && restore("saves/restore", { name })),
    button(`fork-${name}`, gettext("Fork"), () => fork({ save: name })),
    button(`delete-${name}`, gettext("Delete"), () => confirm(gettext("Delete this save?")) && village.api("saves/remove", { name }).then(list)),
  );
  onSubmit($("save"), async (values) => {
    if (!(await village.api("saves", values))) return;
    $("save").reset();
    list();
  });
  $("wipe").onclick = () => confirm(gettext("Delete every save and memory, and start again from day 1?")) && restore("saves/delete", {}).then(list);
  village.on("tab", (tab) => tab === "saves" && list());
}
