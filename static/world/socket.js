// The world's socket: asks for deltas, hands on whole frames, and reconnects by itself.

import { leaveIfShutOut } from "../core/api.js";

const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

function merge(old, changes) {
  if (!isObject(old) || !isObject(changes)) return changes;
  return { ...old, ...Object.fromEntries(Object.entries(changes).map(([key, value]) => [key, merge(old[key], value)])) };
}

function patch(old, delta) {
  const [tiles, width] = [[...old.tiles], old.tiles.at(-1).x + 1];
  for (const tile of delta.tiles) tiles[tile.y * width + tile.x] = tile;
  const changed = new Map(delta.npcs.map((npc) => [npc.id, npc]));
  const npcs = old.npcs.map((npc) => (changed.has(npc.id) ? merge(npc, changed.get(npc.id)) : npc));
  return { ...merge(old, delta), type: "world_state", tiles, npcs };
}

export function connect(slug, { onFrame, onError, onStatus }) {
  let socket, frame;
  let failures = 0;
  const open = () => {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws?delta=1&world=${encodeURIComponent(slug)}`);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "error") return onError(message.error);
      failures = 0;
      onStatus(true);
      frame = message.type === "world_delta" ? patch(frame, message) : message;
      onFrame(frame);
    };
    socket.onclose = () => {
      onStatus(false);
      leaveIfShutOut();
      setTimeout(open, Math.min(10000, 400 * 2 ** failures++) * (0.5 + Math.random()));
    };
  };
  open();
  return (message) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    else onError(gettext("Not connected, so that was not sent."));
  };
}
