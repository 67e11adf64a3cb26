// What the pointer and the keyboard do on the graph.

import { addState, connect, removeState, rootOf, stateNamed } from "../journey.js";

export const SHORTCUTS = [
  ["← ↑ → ↓", gettext("Move between states")],
  ["Enter", gettext("Edit the state")],
  ["Esc", gettext("Back to the graph, then to the journey's settings")],
  ["N", gettext("Add a state after this one")],
  ["C", gettext("Connect this state to another")],
  ["Delete", gettext("Delete the state")],
  ["Ctrl Z", gettext("Undo")],
  ["Ctrl Shift Z", gettext("Redo")],
  ["/", gettext("Find a state")],
  ["+ − 0", gettext("Zoom in, zoom out, show all")],
];
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function addAfter(store, source) {
  const added = store.change((journey) => {
    const state = addState(journey);
    if (source) connect(source, state.name);
    return state;
  });
  if (added) store.select(added, "name");
}

export function remove(store, graph, state) {
  const before = store.journey.states.find((other) => other !== state && other.next.some((edge) => edge.to === state.name));
  store.change((journey) => removeState(journey, state));
  store.select(before);
  graph.show(before, true);
}

function link(store, source, to, focus) {
  const index = store.change(() => connect(source, to));
  store.select(source, `next.${index}.${focus}`);
}

/** The nearest state in a direction. One that is connected to this one counts as nearer. */
function neighbour(store, graph, from, [right, down]) {
  const here = graph.boxOf(from);
  const linked = (state) => from.next.some((edge) => edge.to === state.name) || state.next.some((edge) => edge.to === from.name);
  const scored = store.journey.states.filter(graph.boxOf).map((state) => {
    const [dx, dy] = [graph.boxOf(state).x - here.x, graph.boxOf(state).y - here.y];
    const [along, across] = [dx * right + dy * down, Math.abs(dx * down + dy * right)];
    return { state, along, distance: (along + 3 * across) * (down && linked(state) ? 0.1 : 1) };
  });
  return scored.filter(({ along }) => along > 1).sort((one, other) => one.distance - other.distance)[0]?.state ?? from;
}

function dragFromPort(store, graph, source, down) {
  const port = down.target.closest(".studio-port");
  let moved = false;
  port.setPointerCapture(down.pointerId);
  port.onpointermove = (move) => {
    moved ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 8;
    if (moved) graph.stretch(graph.view.point(down), graph.view.point(move));
  };
  port.onpointerup = (up) => {
    const under = document.elementFromPoint(up.clientX, up.clientY);
    const target = moved && stateNamed(store.journey, under?.closest("[data-state]")?.dataset.state);
    if (target && target !== source) link(store, source, target.name, "mode");
    else if (moved && under?.matches(".studio-end:not(.error, :has(button))")) link(store, source, "end", "mode");
    else if (!moved || under === graph.element) addAfter(store, source);
  };
  port.onlostpointercapture = () => (graph.stretch(), (port.onpointermove = port.onpointerup = null));
}

export function listen(store, graph) {
  const byId = (id) => store.journey.states.find((state) => state.id === Number(id));
  const stateAt = (event) => byId(event.target.closest("[data-id]")?.dataset.id);

  graph.element.addEventListener("pointerdown", (event) => !event.button && event.target.closest(".studio-port") && dragFromPort(store, graph, stateAt(event), event));
  graph.element.addEventListener("dblclick", (event) => event.target.closest(".studio-card") && store.select(stateAt(event), "name"));
  graph.element.addEventListener("click", (event) => {
    const [id, index] = event.target.closest("[data-edge]")?.dataset.edge.split(".") ?? [];
    const linked = byId(event.target.dataset.link);
    if (id) store.select(byId(id), `next.${index}.mode`);
    else if (linked) (store.select(linked), graph.show(linked, true));
    else if (event.target.closest(".studio-card")) store.select(stateAt(event));
    else if (event.target === graph.element && !graph.view.wasDragged() && store.selected) store.select(null);
  });

  graph.element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const state = stateAt(event) ?? store.selected;
    const author = store.setup.author;
    const move = () => {
      const next = graph.boxOf(state) ? neighbour(store, graph, state, DIRECTIONS[event.key]) : rootOf(store.journey);
      store.select(next);
      graph.show(next, true);
    };
    const erase = () => author && state && remove(store, graph, state);
    const action = event.key in DIRECTIONS ? move : {
      enter: () => state && store.select(state, "name"),
      escape: () => store.select(null),
      n: () => addAfter(store, state),
      c: () => author && state && link(store, state, "end", "to"),
      delete: erase,
      backspace: erase,
      "+": () => graph.view.zoom(1.25),
      "=": () => graph.view.zoom(1.25),
      "-": () => graph.view.zoom(0.8),
      0: graph.fit,
    }[event.key.toLowerCase()];
    if (action) (event.preventDefault(), action());
  });
}
