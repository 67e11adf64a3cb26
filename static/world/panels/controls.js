// Playing: keys, taps on the map, the quick actions and the talk box.

import { $, button, lot, meter, offer, onSubmit, refill } from "../widgets.js";

const STEPS = {
  ArrowUp: [0, -1], KeyW: [0, -1], ArrowDown: [0, 1], KeyS: [0, 1], ArrowLeft: [-1, 0], KeyA: [-1, 0], ArrowRight: [1, 0], KeyD: [1, 0],
};
const ACTIONS = { KeyG: "gather", KeyE: "eat", KeyR: "rest" };
const STEP_MILLISECONDS = 160;
const NEAREST_LISTED = 20;

export function controls(village) {
  const walker = new Walker(village);
  // A control that was clicked holds the focus, but the player still means the keys for the village.
  let clicked = false;
  addEventListener("pointerdown", () => (clicked = true), true);
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") clicked = false;
    const control = event.target.closest("[role=tab], select, [type=checkbox], [type=radio]");
    const typing = event.target.closest("dialog") || (control ? !clicked : event.target.closest("input, textarea"));
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !village.frame) return;
    if (STEPS[event.code]) walker.nudge(...STEPS[event.code]);
    else if (ACTIONS[event.code]) event.repeat || village.act(ACTIONS[event.code]);
    else if (event.code === "KeyT") $("say").focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
  village.on("tap", (point) => {
    if (village.scene.camera.brush || !village.frame) return;
    const who = village.scene.actors.at(point)?.person.id;
    if (who && who !== "player") village.emit("select", who);
    else if (!who) walker.walkTo({ x: Math.floor(point.x), y: Math.floor(point.y) });
  });
  village.on("walk", (goal) => walker.walkTo(goal));
  for (const quick of village.root.querySelectorAll("[data-act]")) quick.onclick = () => village.act(quick.dataset.act);
  talk(village);
  village.on("frame", ({ player }) => {
    const held = Object.entries(player.inventory).filter(([, qty]) => qty);
    refill($("pockets"), [player.energy, held], () => [meter(player.energy, gettext("Your energy")), held.map(([item, qty]) => lot(item, qty))]);
  });
}

/** Walks one step at a time, each after the last has shown up in a frame. */
class Walker {
  constructor(village) {
    this.village = village;
    village.on("frame", ({ player }) => {
      if (!this.from || (player.x === this.from.x && player.y === this.from.y)) return;
      this.from = null;
      this.timer = setTimeout(() => this.goOn(), STEP_MILLISECONDS);
    });
  }

  nudge(dx, dy) {
    if (performance.now() - this.stepped < STEP_MILLISECONDS) return;
    this.goal = null;
    this.step(dx, dy);
  }

  walkTo(goal) {
    const { width, height } = this.village.scene.map;
    if (goal.x < 0 || goal.y < 0 || goal.x >= width || goal.y >= height) return;
    this.goal = goal;
    this.goOn();
  }

  goOn() {
    clearTimeout(this.timer);
    if (!this.goal || !this.village.distance(this.goal)) return;
    const { x, y } = (this.from = this.village.frame.player);
    this.step(Math.sign(this.goal.x - x), Math.sign(this.goal.y - y));
  }

  step(dx, dy) {
    this.stepped = performance.now();
    this.village.scene.camera.following = "player";
    this.village.act("move", { dx, dy });
  }
}

function talk(village) {
  const say = (message) => {
    const target = village.npc($("listener").value);
    village.act(target?.resting ? "interrupt" : "talk", { message, target_id: target?.id ?? null });
    if (!village.frame.simulation_running) village.notify(gettext("The village is paused. Press Play to get an answer."));
  };
  onSubmit($("talk"), ({ message }) => {
    if (!village.frame || !message.trim()) return;
    say(message);
    $("say").value = "";
  });
  $("say").addEventListener("keydown", (event) => event.key === "Escape" && $("map").focus());
  village.on("frame", (frame) => {
    const near = frame.npcs.filter((npc) => village.distance(npc) <= frame.settings.npc_hearing_radius);
    const listed = near.filter((npc, index) => index < NEAREST_LISTED || npc.id === village.scene.selected);
    if (document.activeElement !== $("listener")) offer($("listener"), [["", gettext("Anyone")], ...listed.map((npc) => [npc.id, npc.name])]);
    const asking = near.find((npc) => npc.choices?.length);
    refill($("choices"), asking && [asking.id, asking.choices], () =>
      asking?.choices.map((label) => button(label, label, () => village.act("talk", { message: label, target_id: asking.id }))),
    );
  });
}
