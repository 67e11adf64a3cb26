// Who hears whom. Returns a function that draws it, given a class for each role that has one.

import { format } from "../core/dom.js";
import { colour, graph } from "../core/graph.js";

const id = (slug) => (slug === null ? "idea" : `role:${slug}`);

const style = () => [
  { selector: "node", style: { width: 124, height: 44, "text-max-width": 118 } },
  { selector: "node.idea", style: { width: 64, height: 30, shape: "ellipse" } },
  { selector: "node.human", style: { "border-style": "double", "border-width": 4 } },
  { selector: "node.unreachable", style: { "border-style": "dashed", "border-color": colour("bad") } },
  // An arrow back to an earlier role bends aside, clear of those that it passes.
  { selector: "edge.back", style: { "curve-style": "unbundled-bezier", "control-point-distances": "data(bend)", "line-style": "dashed" } },
];

function label(role) {
  const short = (text) => (text.length > 19 ? `${text.slice(0, 18)}…` : text);
  const about = role.human ? gettext("a person") : role.wait_for === "all" ? gettext("waits for all") : role.profile;
  return [role.name, about].filter(Boolean).map(short).join("\n");
}

/** How many links each role is from the idea. */
function depths(links) {
  const found = new Map([[null, 0]]);
  for (const [slug, depth] of found) {
    for (const link of links) if (link.from === slug && !found.has(link.to)) found.set(link.to, depth + 1);
  }
  return found;
}

export function diagram(container, { roles, links }, direction = "TB") {
  const depth = depths(links);
  const name = (slug) => roles.find((role) => role.slug === slug)?.name ?? gettext("Idea");
  const edges = links.map((link) => {
    const back = depth.get(link.from) - depth.get(link.to);
    const ends = { source: id(link.from), target: id(link.to), ...(link.from && { label: link.causes.join(", ") }) };
    return back > 0 ? { ...ends, classes: "back", bend: (direction === "TB" ? 130 : 80) + (back - 1) * 60 } : ends;
  });
  const sentence = (link) => format(gettext("%(to)s hears %(causes)s from %(from)s."), { to: name(link.to), from: name(link.from), causes: link.causes.join(", ") });
  container.setAttribute("role", "img");
  container.setAttribute("aria-label", links.map(sentence).join(" "));
  container.style.height = direction === "TB" ? `${Math.min(34, 5.5 * (Math.max(...depth.values(), 2) + 1))}rem` : "";
  const { cy, show } = graph(container, { direction, style, rankSep: direction === "LR" ? 100 : 48 });
  cy.userZoomingEnabled(roles.length > 8);

  return (classes = {}) => {
    const node = (role) => ({
      id: id(role.slug),
      label: label(role),
      classes: [classes[role.slug], role.human && "human", !role.wakeable && "unreachable"].filter(Boolean).join(" "),
    });
    show([{ id: id(null), label: gettext("Idea"), classes: "idea" }, ...roles.map(node)], edges);
  };
}
