// The graph: a card for each step, and a line for each dependency. It looks and moves as the journey editor's does.

import { fill, format, h, icon } from "../../core/dom.js";
import { curve } from "../../studio/canvas/scene.js";
import { viewport } from "../../studio/canvas/viewport.js";
import { addStep, removeStep } from "./steps.js";

const CARD = { width: 220, height: 76 };
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function arrowHead() {
  const size = { markerWidth: 10, markerHeight: 10, markerUnits: "userSpaceOnUse" };
  const head = svg("path", { d: "M1,1 L10,5 L1,9 z", style: "fill: var(--r-line-strong)" });
  return svg(
    "marker",
    { id: "studio-arrow-line-strong", viewBox: "0 0 10 10", refX: 9, refY: 5, orient: "auto", ...size },
    head,
  );
}

export function addAfter(draft, before) {
  const added = draft.change((workflow) => addStep(workflow, before && { after: [before.id] }));
  if (added) draft.select(added, "tool");
}

export function remove(draft, step) {
  draft.change((workflow) => removeStep(workflow, step));
  draft.select(null);
}

function paintCard(element, draft, step, index) {
  const [card, port] = element.children;
  const problems = draft.checked.problems.filter(({ path }) => path[0] === "steps" && path[1] === index);
  const mark = draft.marks.get(step.id);
  const rule = step.for_each
    ? format(gettext("for each of %(list)s"), { list: step.for_each })
    : step.if && format(gettext("if %(test)s"), { test: step.if });
  const isSelected = step === draft.selected;
  const look = JSON.stringify([step.id, step.tool, step.description, rule, problems, mark, isSelected]);
  if (element.look === look) return;
  element.look = look;
  element.className = `studio-state ${draft.toolOf(step)?.idempotent === false ? "tool" : ""}`;
  element.classList.toggle("error", problems.length > 0 || mark?.tone === "failed");
  element.classList.toggle("selected", isSelected);
  element.classList.toggle("t-loop", Boolean(step.for_each));
  card.title = problems.map(({ message }) => message).join("\n") || (step.description ?? "");
  card.setAttribute("aria-pressed", isSelected);
  port?.setAttribute("aria-label", format(gettext("Add a step after %(name)s"), { name: step.id }));
  const symbol = step.for_each ? "repeat" : step.if ? "alt_route" : "build";
  fill(
    card,
    h(
      "span.studio-title",
      icon(symbol),
      h("strong", step.id),
      problems.length > 0 && h("span.studio-problem", icon("error")),
    ),
    h("span.studio-summary", step.tool || gettext("Choose a tool"), rule && h("span.t-rule", rule)),
    mark && h("span.studio-notes", h("span", { class: `r-badge ${mark.tone}` }, mark.text)),
  );
}

export function canvas(draft) {
  const lines = svg("g");
  const sheet = h(".studio-sheet", svg("svg", { "aria-hidden": true }, svg("defs", {}, arrowHead()), lines));
  const element = h(".studio-canvas", { role: "group", "aria-label": gettext("The workflow's graph") }, sheet);
  const view = viewport(element, sheet);
  const worker = new Worker(new URL("../../studio/canvas/layout.js", import.meta.url));
  const cards = []; // by the step's place, so that renaming one keeps its card and the focus
  let boxes = new Map();
  let shape = "";
  let isLayingOut = false;

  const placeOf = (step) => String(draft.workflow.steps.indexOf(step));
  const fit = () => view.fit([...boxes.values()], boxes.get("0"));

  function makeCard(index) {
    const step = () => draft.workflow.steps[index];
    const card = h("button.studio-card", { type: "button", onclick: () => draft.select(step()) });
    card.onkeydown = (event) => onKey(event, step());
    const port = h(
      "button.studio-port",
      { type: "button", tabindex: -1, onclick: () => addAfter(draft, step()) },
      icon("add"),
    );
    return sheet.appendChild(h("div", { hidden: true }, card, draft.setup.author && port));
  }

  function onKey(event, step) {
    if (event.key === "Delete") remove(draft, step);
    else if (event.key === "n" && !event.ctrlKey && !event.metaKey) addAfter(draft, step);
    else if (event.key === "Enter") draft.select(step, "id");
    else if (event.key in DIRECTIONS) show(neighbour(step, DIRECTIONS[event.key]));
    else return;
    event.preventDefault();
  }

  function neighbour(from, [right, down]) {
    const here = boxes.get(placeOf(from));
    const ahead = [...boxes].map(([place, { x, y }]) => {
      const along = (x - here.x) * right + (y - here.y) * down;
      return { place, along, distance: along + 3 * Math.abs((x - here.x) * down + (y - here.y) * right) };
    });
    const nearest = ahead.filter(({ along }) => along > 1).sort((one, other) => one.distance - other.distance)[0];
    return nearest ? draft.workflow.steps[nearest.place] : from;
  }

  function show(step) {
    draft.select(step);
    cards[placeOf(step)]?.firstChild.focus({ preventScroll: true });
  }

  function layOut() {
    const { steps } = draft.workflow;
    const places = new Map(steps.map(({ id }, index) => [id, String(index)]));
    const edges = steps.flatMap((step, index) => {
      const needs = new Set([...(draft.checked.needs[step.id] ?? []), ...(step.after ?? [])]);
      return [...needs]
        .filter((id) => places.has(id))
        .map((id) => [`${places.get(id)}>${index}`, places.get(id), String(index)]);
    });
    const wanted = JSON.stringify([steps.length, edges]);
    if (wanted === shape || isLayingOut) return;
    shape = wanted;
    isLayingOut = true;
    worker.postMessage({ nodes: steps.map((_, index) => [String(index), CARD.width, CARD.height]), edges });
  }

  worker.onmessage = ({ data: { nodes, edges } }) => {
    boxes = nodes;
    isLayingOut = false;
    lines.replaceChildren(
      ...[...edges.values()].map(({ points }) => svg("path", { class: "studio-line", d: curve(points) })),
    );
    draw();
    fit();
    reveal();
  };

  function reveal() {
    const box = boxes.get(placeOf(draft.selected));
    if (box) view.reveal(box);
  }

  function draw() {
    const { steps } = draft.workflow;
    for (const spare of cards.splice(steps.length)) spare.remove();
    steps.forEach((step, index) => {
      cards[index] ??= makeCard(index);
      paintCard(cards[index], draft, step, index);
      const box = boxes.get(String(index));
      cards[index].hidden = !box;
      if (!box) return;
      const corner = { left: `${box.x - box.width / 2}px`, top: `${box.y - box.height / 2}px` };
      Object.assign(cards[index].style, corner, { width: `${box.width}px`, height: `${box.height}px` });
    });
    layOut();
  }

  element.onclick = (event) => event.target === element && !view.wasDragged() && draft.select(null);
  draft.on("change select status", draw);
  draft.on("select", reveal);
  new ResizeObserver(fit).observe(element);
  draw();
  return { element, view, fit, show };
}
