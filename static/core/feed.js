// A run's live feed. It reconnects by itself and resumes after the last event, so none is missed or doubled.

import { leaveIfShutOut } from "./api.js";

/**
 * Handlers: `event(event)`, `run(run)`, `token({stream, text, meta})` with the stream's whole text so far,
 * `frame(frame)` for anything else, and `connection(up)`. Returns a function that stops following.
 */
export function follow(runId, handlers, offset = 0) {
  const streams = new Map();
  let socket;
  let failures = 0;
  let stopped = false;

  function token({ stream, at, text, meta }) {
    const before = streams.get(stream) ?? [];
    if (at > before.length) return; // its start was missed; the whole text is sent again shortly
    streams.set(stream, before.slice(0, at).concat([...text])); // `at` counts code points
    if (streams.size > 200) streams.delete(streams.keys().next().value);
    handlers.token?.({ stream, meta, text: streams.get(stream).join("") });
  }

  function receive(message) {
    const frame = JSON.parse(message.data);
    if (frame.type === "event") {
      offset = frame.offset + 1;
      handlers.event?.(frame);
    } else if (frame.type === "run") handlers.run?.(frame.run);
    else if (frame.type === "token") token(frame);
    else handlers.frame?.(frame);
  }

  function connect() {
    if (stopped) return;
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/runs/${runId}?live=1&min_offset=${offset}`);
    socket.onmessage = receive;
    socket.onopen = () => {
      failures = 0;
      handlers.connection?.(true);
    };
    socket.onclose = () => {
      if (stopped) return;
      handlers.connection?.(false);
      leaveIfShutOut();
      setTimeout(connect, Math.min(5000, 250 * 2 ** failures++));
    };
  }

  connect();
  return () => {
    stopped = true;
    socket.onmessage = null;
    socket.close();
  };
}
