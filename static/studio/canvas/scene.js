// What is drawn for a journey: its states, a small end for each transition that ends it, and the transitions.

import { END, edgeText, inWords, isBare, rootOf } from "../journey.js";

function summary(state) {
  const words = inWords(state.reply) || state.say || "";
  if (state.kind === "tool" || state.kind === "journey") return state[state.kind] ?? "";
  return words || state.ask || (typeof state.handoff === "string" ? state.handoff : "");
}

function caption(state, edge, index) {
  const otherwise = state.next.length > 1 && isBare(edge) && state.next.findIndex(isBare) === index;
  return otherwise ? gettext("otherwise") : edgeText(edge);
}

/** In steps, so that the graph is not laid out again for each letter. */
const captionWidth = (text) => (text ? (text.length < 6 ? 64 : text.length < 13 ? 104 : 156) : 0);

export function scene(journey) {
  const root = rootOf(journey);
  const states = root ? [root, ...journey.states.filter((state) => state !== root)] : [];
  const ids = new Map(states.map((state) => [state.name, `s${state.id}`]));
  const nodes = states.map((state) => ({ id: `s${state.id}`, width: 208, height: 68, state, text: summary(state), first: state === root }));
  const edges = states.flatMap((state) =>
    state.next.map((edge, index) => {
      const id = `${state.id}.${index}`;
      const known = edge.to !== END && ids.get(edge.to);
      if (!known) nodes.push({ id, width: edge.to === END ? 64 : 140, height: 26, missing: edge.to !== END, text: edge.to === END ? gettext("End") : edge.to });
      const text = caption(state, edge, index);
      return { id, source: `s${state.id}`, target: known || id, state, index, to: edge.to, text, width: captionWidth(text) };
    }),
  );
  return { nodes, edges };
}

/** A smooth line through the layout's points. */
export function curve(points) {
  const middle = (one, other) => `${(one.x + other.x) / 2},${(one.y + other.y) / 2}`;
  const bends = points.slice(1, -1).map((point, index) => `Q${point.x},${point.y} ${middle(point, points[index + 2])}`);
  return `M${points[0].x},${points[0].y} L${middle(points[0], points[1])} ${bends.join(" ")} L${points.at(-1).x},${points.at(-1).y}`;
}
