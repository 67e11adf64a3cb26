// The top bar, the tabs, and what is laid over the map.

import { format } from "../../core/dom.js";
import { $ } from "../widgets.js";

const WEATHER = {
  sunny: ["sunny", gettext("Clear")],
  rainy: ["rainy", gettext("Rain")],
  storm: ["thunderstorm", gettext("Storm")],
};
const COMPACT = new Intl.NumberFormat(document.documentElement.lang || undefined, { notation: "compact" });

export function bar(village) {
  const { camera } = village.scene;
  $("play").onclick = $("begin").onclick = () => village.control(village.live?.simulation_running || village.live?.fast_forward ? "pause" : "resume");
  $("speed").onchange = ({ target }) => village.control("set_speed", Number(target.value));
  $("skip").onclick = () => village.control("fast_forward", Number($("skip").dataset.ticks));
  $("zoom-in").onclick = () => camera.zoom(1.3);
  $("zoom-out").onclick = () => camera.zoom(1 / 1.3);
  $("zoom-fit").onclick = () => camera.map && camera.fit();
  tabs(village);
  village.on("frame", (frame) => render(village, frame));
}

function render(village, frame) {
  const { time, token_usage: usage } = frame;
  const running = Boolean(frame.simulation_running || frame.fast_forward) && !village.past;
  $("play").firstElementChild.textContent = running ? "pause" : "play_arrow";
  $("play").lastElementChild.textContent = running ? gettext("Pause") : gettext("Play");
  $("begin").hidden = running || frame.tick > 0 || Boolean(village.past || village.scene.camera.following);
  $("speed").value = frame.speed;
  $("skip").ariaPressed = frame.fast_forward > 0;
  $("clock").textContent = format(gettext("Day %(day)s, %(time)s"), { day: time.day, time: time.time_str.slice(-5) });
  $("weather-icon").textContent = frame.weather === "sunny" && time.phase === "night" ? "bedtime" : WEATHER[frame.weather][0];
  $("weather").textContent = WEATHER[frame.weather][1];
  $("tokens").textContent = format(gettext("%(used)s of %(limit)s tokens"), { used: COMPACT.format(usage.total_tokens_used), limit: COMPACT.format(usage.limit) });
  $("tokens").title = format(gettext("Characters %(npcs)s, god %(god)s"), { npcs: usage.per_agent.npcs.total, god: usage.per_agent.god.total });
  $("token-meter").style.setProperty("--value", `${Math.min(100, usage.usage_pct)}%`);
  $("token-meter").toggleAttribute("data-low", usage.usage_pct > 90);
  if (frame.events.some((event) => event.type === "god_commentary")) {
    $("voice").textContent = frame.god.commentary;
    $("voice").animate([{ opacity: 0 }, { opacity: 1, offset: 0.08 }, { opacity: 1, offset: 0.9 }, { opacity: 0 }], 8000);
  }
}

function tabs(village) {
  const all = [...village.root.querySelectorAll("[role=tab]")];
  village.on("open", (name) => {
    for (const tab of all) {
      const chosen = tab.dataset.tab === name;
      Object.assign(tab, { ariaSelected: chosen, tabIndex: chosen ? 0 : -1 });
      $(`panel-${tab.dataset.tab}`).hidden = !chosen;
    }
    village.tab = name;
    village.emit("tab", name);
  });
  all.forEach((tab, index) => {
    tab.onclick = () => village.emit("open", tab.dataset.tab);
    tab.onkeydown = (event) => {
      const next = all.at((index + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0)) % all.length);
      if (next === tab) return;
      event.preventDefault();
      next.focus();
      next.click();
    };
  });
  village.emit("open", village.tab);
}
