// The graph: cards for states and lines for transitions. Only what changed is drawn again.

import { fill, format, h, icon } from "../../core/dom.js";
import { KINDS } from "../journey.js";
import { curve, scene } from "./scene.js";
import { viewport } from "./viewport.js";

function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const arrow = (tone) =>
  svg("marker", { id: `studio-arrow-${tone}`, viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 10, markerHeight: 10, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M1,1 L10,5 L1,9 z", style: `fill: var(--r-${tone})` }));

/** Keeps one element for each item, and paints it when its `look` differs from last time. */
function keyed(parent, make, paint) {
  const kept = new Map();
  return (items) => {
    const wanted = new Set(items.map(({ id }) => id));
    for (const [id, { element }] of kept) if (!wanted.has(id)) (element.remove(), kept.delete(id));
    for (const look of items) {
      const entry = kept.get(look.id) ?? kept.set(look.id, { element: parent.appendChild(make(look)) }).get(look.id);
      if (entry.look !== (entry.look = JSON.stringify(look))) paint(entry.element, look);
    }
  };
}

const place = (element, { x, y, width, height }) =>
  Object.assign(element.style, { left: `${x - width / 2}px`, top: `${y - height / 2}px`, width: `${width}px`, height: `${height}px` });

function paintState(element, look) {
  const [card, port] = element.children;
  element.className = `studio-state ${look.kind} ${look.tone} ${look.problem} ${look.selected ? "selected" : ""}`;
  element.dataset.state = look.name;
  card.tabIndex = look.tabbable ? 0 : -1;
  card.title = look.problems.join("\n") || look.text;
  card.setAttribute("aria-label", [look.name, KINDS[look.kind].title, ...look.problems, ...look.notes.map((note) => note.text)].join(". "));
  port?.setAttribute("aria-label", format(gettext("Add a state after %(name)s"), { name: look.name }));
  fill(card,
    look.first && h("span.studio-flag", gettext("Start")),
    h("span.studio-title", icon(KINDS[look.kind].icon), h("strong", look.name), look.problem && h("span.studio-problem", icon(look.problem))),
    h("span.studio-summary", look.text || KINDS[look.kind].title),
    h("span.studio-notes", look.notes.map((note) => h("span", { class: `r-badge ${note.tone}` }, note.text))));
  place(element, look.box);
}

function paintStub(element, { text, link, missing, box }) {
  element.className = `studio-end ${missing ? "error" : ""}`;
  place(fill(element, link ? h("button.r-link", { type: "button", tabindex: -1, "data-link": link }, text) : text), box);
}

export function canvas(store) {
  const lines = svg("g");
  const band = svg("path", { class: "studio-line lit" });
  const sheet = h(".studio-sheet", svg("svg", { "aria-hidden": true }, svg("defs", {}, ...["line-strong", "accent", "warn", "bad", "ok"].map(arrow)), lines, band));
  const element = h(".studio-canvas", { role: "group", tabindex: -1, "aria-label": gettext("The journey's graph") }, sheet);
  const view = viewport(element, sheet);
  const worker = new Worker(new URL("layout.js", import.meta.url));
  let layout = { nodes: new Map(), edges: new Map() };
  let [shape, busy, frame, fitted, afterLayout] = ["", false, 0, false, null];
  let marks = () => ({});

  const port = () => h("button.studio-port", { type: "button", tabindex: -1, title: gettext("Click to add a state, or drag to one to connect them") }, icon("add"));
  const states = keyed(sheet, ({ id }) => h("div", { "data-id": id.slice(1) }, h("button.studio-card", { type: "button" }), store.setup.author && port()), paintState);
  const ends = keyed(sheet, () => h("span"), paintStub);
  const paths = keyed(lines, () => svg("path"), (path, look) => (path.setAttribute("d", look.d), path.setAttribute("class", `studio-line ${look.tone}`)));
  const captions = keyed(sheet, ({ id }) => h("button", { type: "button", tabindex: -1, "data-edge": id }), (button, look) => {
    Object.assign(fill(button, look.note && h("b", look.note), look.text), { className: `studio-caption ${look.tone}`, title: look.text });
    Object.assign(button.style, { left: `${look.x}px`, top: `${look.y}px`, maxWidth: `${look.width + (look.note ? 48 : 0)}px` });
  });

  function stateLook({ id, state, text, first }, found, marked) {
    const mine = found.get(state.name) ?? [];
    const { tone = "", notes = [] } = marked.state?.(state) ?? {};
    const problem = mine.length ? (mine[0].error ? "error" : "warning") : "";
    const [selected, problems] = [state.id === store.selectedId, mine.map((each) => each.message)];
    return { id, name: state.name, kind: state.kind, text, first, selected, tabbable: selected || (first && !store.selected), problem, problems, tone, notes, box: layout.nodes.get(id) };
  }

  function edgeLook({ id, state, index, to, text, width }, found, marked) {
    const { points, x = points[1].x, y = points[1].y } = layout.edges.get(id);
    const broken = found.get(state.name)?.some(({ path, error }) => error && path[2] === "next" && path[3] === index);
    const { tone = state.id === store.selectedId ? "chosen" : "", note } = marked.edge?.(state, index, to) ?? {};
    return { id, d: curve(points), x, y, text, note, width, tone: broken ? "error" : tone };
  }

  function paint() {
    frame = 0;
    const { nodes, edges } = scene(store.journey);
    const wanted = { nodes: nodes.map((node) => [node.id, node.width, node.height]), edges: edges.map((edge) => [edge.id, edge.source, edge.target, edge.width]) };
    if (!busy && shape !== (shape = JSON.stringify(wanted))) (worker.postMessage(wanted), (busy = true));
    const [found, marked] = [Map.groupBy(store.findings, (each) => each.state), marks()];
    const placed = nodes.filter((node) => layout.nodes.has(node.id));
    const drawn = edges.filter((edge) => layout.edges.has(edge.id)).map((edge) => edgeLook(edge, found, marked));
    states(placed.filter((node) => node.state).map((node) => stateLook(node, found, marked)));
    ends(placed.filter((node) => !node.state).map((node) => ({ ...node, box: layout.nodes.get(node.id) })));
    paths(drawn);
    captions(drawn.filter((edge) => edge.text || edge.note));
    element.setAttribute("aria-busy", busy);
    if (!busy) (afterLayout?.(), (afterLayout = null));
  }

  const draw = () => (frame ||= requestAnimationFrame(paint));
  const boxOf = (state) => layout.nodes.get(`s${state?.id}`);
  const boxes = () => [...layout.nodes.values(), ...[...layout.edges.values()].flatMap((edge) => edge.points.map((point) => ({ ...point, width: edge.width ?? 0, height: 0 })))];

  worker.onmessage = ({ data }) => {
    const unrelated = ![...data.nodes.keys()].some((id) => layout.nodes.has(id));
    const grew = data.nodes.size !== layout.nodes.size && data.nodes.size < 12;
    [layout, busy] = [data, false];
    if (!fitted || unrelated || grew) view.fit(boxes(), layout.nodes.values().next().value);
    if (boxOf(store.selected)) view.reveal(boxOf(store.selected));
    fitted = layout.nodes.size > 0;
    paint();
  };
  worker.onerror = () => element.replaceChildren(h("p.r-empty", gettext("The graph could not be drawn. The forms still work.")));
  store.on("change select status", draw);
  draw();

  return {
    element, view, draw, boxOf,
    fit: () => view.fit(boxes()),
    /** `marks()` gives `{state(state) -> {tone, notes}, edge(state, index, to) -> {tone, note}}`. */
    mark: (next) => ((marks = next ?? (() => ({}))), draw()),
    stretch: (from, to) => band.setAttribute("d", from ? curve([from, to]) : ""),
    show(state, focus) {
      afterLayout = () => {
        if (boxOf(state)) view.reveal(boxOf(state));
        if (focus) (sheet.querySelector(`[data-id="${state?.id}"] .studio-card`) ?? element).focus({ preventScroll: true });
      };
      draw();
    },
  };
}
