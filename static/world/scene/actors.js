// Where each person is drawn between frames, and what they have just said or gained.

import { clamp, TAU } from "./brush.js";
import { PLAYER_LOOK } from "./figures.js";

const GAINS = {
  npc_gathered: (data) => data,
  player_gathered: (data) => data,
  npc_bought: (data) => data,
  npc_crafted: ({ item }) => ({ item, qty: 1 }),
  npc_bought_food: ({ qty }) => ({ item: "food", qty }),
  npc_sold: ({ gold }) => ({ item: "gold", qty: gold }),
  npc_exchanged: ({ gold }) => ({ item: "gold", qty: gold }),
  npc_traded: (data) => ({ item: data.request_item, qty: data.request_qty }),
  trade_accepted: ({ offer }) => offer,
};

export class Actors {
  all = new Map();

  set(frame, now) {
    const people = [...frame.npcs, { ...frame.player, ...PLAYER_LOOK }];
    const crowds = Map.groupBy(people, ({ x, y }) => `${x},${y}`);
    const stride = clamp((frame.settings.world_tick_seconds / frame.speed) * 0.95, 0.05, 2.2);
    this.all = new Map(people.map((person) => {
      const goal = standingPlace(person, crowds.get(`${person.x},${person.y}`));
      const actor = this.all.get(person.id) ?? { ...goal, facing: 0, walked: 0 };
      const distance = Math.hypot(goal.x - actor.x, goal.y - actor.y);
      if (distance > 4) Object.assign(actor, goal);
      if (goal.x !== actor.goal?.x || goal.y !== actor.goal?.y) actor.pace = Math.max(0.4, distance) / (person.id === "player" ? 0.18 : stride);
      if (actor.person && person.last_message && (person.last_message_tick !== actor.person.last_message_tick || person.last_message !== actor.person.last_message)) {
        actor.bubble = { text: person.last_message, from: now, until: now + clamp(2.5 + person.last_message.length / 12, 4, 12) };
      }
      return [person.id, Object.assign(actor, { person, goal })];
    }));
    const named = new Map(people.map((person) => [person.name, this.all.get(person.id)]));
    for (const event of frame.events) {
      if (GAINS[event.type] && named.has(event.actor)) named.get(event.actor).gain = { ...GAINS[event.type](event.metadata), from: now };
    }
  }

  walk(seconds) {
    for (const actor of this.all.values()) {
      const [dx, dy] = [actor.goal.x - actor.x, actor.goal.y - actor.y];
      const distance = Math.hypot(dx, dy);
      actor.walked = distance > 0.001 ? actor.walked + Math.min(seconds, 1) : 0;
      if (!actor.walked) continue;
      const share = Math.min(1, (actor.pace * seconds) / distance);
      Object.assign(actor, { x: actor.x + dx * share, y: actor.y + dy * share, facing: Math.abs(dx) > 0.05 ? Math.sign(dx) : actor.facing });
    }
  }

  at({ x, y }) {
    const reach = (actor) => Math.hypot(actor.x - x, actor.y - 0.4 - y);
    return [...this.all.values()].filter((actor) => reach(actor) < 0.5).sort((a, b) => reach(a) - reach(b))[0];
  }
}

/** People who share a tile stand in a small ring. */
function standingPlace(person, crowd) {
  const [angle, radius] = [(crowd.indexOf(person) / crowd.length) * TAU, crowd.length > 1 ? Math.min(0.5, 0.2 + crowd.length * 0.05) : 0];
  return { x: person.x + 0.5 + Math.cos(angle) * radius, y: person.y + 0.85 + Math.sin(angle) * radius * 0.5 };
}
