// What is drawn for a journey: its states, a small end for each transition that ends it, and the transitions.

import { END, edgeText, inWords, isBare, rootOf } from "../journey.js";

const LARGE = 40; // states
const NEAR = 8; // steps

/** In a large journey, lines across the whole graph are unreadable and slow to lay out. They become links. */
function farApart(states) {
  if (states.length <= LARGE) return () => false;
  const ahead = new Map(states.map((state) => [state.name, state.next.map((edge) => edge.to)]));
  const places = new Map(); // in a tree of the shortest ways to each state
  for (const { name: top } of states) {
    const queue = places.has(top) ? [] : [top];
    if (queue.length) places.set(top, { depth: 0 });
    for (const name of queue) {
      for (const to of ahead.get(name)) {
        if (ahead.has(to) && !places.has(to)) (places.set(to, { depth: places.get(name).depth + 1, parent: places.get(name) }), queue.push(to));
      }
    }
  }
  return (from, to) => {
    let [one, other] = [places.get(from), places.get(to)];
    for (let steps = 0; steps < NEAR && one && other && one !== other; steps++) [one, other] = one.depth > other.depth ? [one.parent, other] : [one, other.parent];
    return one !== other;
  };
}

function stub(id, to, link) {
  if (to === END) return { id, width: 64, height: 26, text: gettext("End") };
  return { id, width: 140, height: 26, link, missing: !link, text: link ? `→ ${to}` : to };
}

function summary(state) {
  const words = inWords(state.reply) || state.say || "";
  if (state.kind === "open") return state.goal || state.tools?.join(", ") || "";
  if (state.for_each && state[state.kind]) return `${state[state.kind]} × ${state.for_each}`;
  if (state.kind === "tool" || state.kind === "journey") return state[state.kind] ?? "";
  return words || state.ask || (typeof state.handoff === "string" ? state.handoff : "");
}

function caption(state, edge, index) {
  const otherwise = state.next.filter((each) => !each.after).length > 1 && isBare(edge) && state.next.findIndex(isBare) === index;
  return otherwise ? gettext("otherwise") : edgeText(edge);
}

/** In steps, so that the graph is not laid out again for each letter. */
const captionWidth = (text) => (text ? (text.length < 6 ? 64 : text.length < 13 ? 104 : 156) : 0);

export function scene(journey) {
  const root = rootOf(journey);
  const states = root ? [root, ...journey.states.filter((state) => state !== root)] : [];
  const ids = new Map(states.map((state) => [state.name, `s${state.id}`]));
  const nodes = states.map((state) => ({ id: `s${state.id}`, width: 208, height: 68, state, text: summary(state), first: state === root }));
  const isFar = farApart(states);
  const edges = states.flatMap((state) =>
    state.next.map((edge, index) => {
      const id = `${state.id}.${index}`;
      const known = edge.to !== END && ids.get(edge.to);
      const joined = known && !isFar(state.name, edge.to);
      if (!joined) nodes.push(stub(id, edge.to, known && known.slice(1)));
      const text = caption(state, edge, index);
      return { id, source: `s${state.id}`, target: joined ? known : id, state, index, to: edge.to, text, width: captionWidth(text) };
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
