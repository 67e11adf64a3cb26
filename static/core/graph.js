// A directed graph, laid out automatically and coloured by the theme.

const LIBRARIES = ["cytoscape/cytoscape.min.js", "dagre/dagre.min.js", "cytoscape-dagre/cytoscape-dagre.js"];

const load = (file) =>
  new Promise((onload, onerror) => {
    const src = new URL(`../vendor/${file}`, import.meta.url);
    document.head.append(Object.assign(document.createElement("script"), { src, async: false, onload, onerror }));
  });

await Promise.all(LIBRARIES.map(load));

/** A theme colour such as `accent` or `ok-soft`, as a canvas can use it. */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--r-${name}`).trim();

const tinted = (selector, tone) => ({
  selector,
  style: { "background-color": colour(`${tone}-soft`), "border-color": colour(tone) },
});

const baseStyle = () => [
  {
    selector: "node",
    style: {
      label: "data(label)", shape: "round-rectangle", width: 150, height: 46, color: colour("strong"),
      "background-color": colour("surface"), "border-width": 1.5, "border-color": colour("line-strong"),
      "font-family": "Inter, sans-serif", "font-size": 13, "text-valign": "center", "text-wrap": "wrap",
      "text-max-width": 138, "line-height": 1.25,
    },
  },
  {
    selector: "edge",
    style: {
      width: 1.5, "curve-style": "bezier", "target-arrow-shape": "triangle",
      "line-color": colour("line-strong"), "target-arrow-color": colour("line-strong"),
    },
  },
  {
    selector: "edge[label]",
    style: {
      label: "data(label)", color: colour("muted"), "font-family": "Inter, sans-serif", "font-size": 11,
      "text-background-color": colour("sunken"), "text-background-opacity": 1, "text-background-padding": 2,
      "text-wrap": "ellipsis", "text-max-width": 130,
    },
  },
  tinted("node.running", "accent"),
  tinted("node.succeeded", "ok"),
  tinted("node.failed", "bad"),
  tinted("node.waiting, node.paused", "warn"),
  { selector: "node:selected", style: { "border-width": 3, "border-color": colour("accent") } },
];

/**
 * Returns `{cy, show}`. `show(nodes, edges)` takes `{id, label, classes}` and `{source, target, label, classes}`,
 * and lays the graph out again only if its shape changed. `style` is a function that gives more Cytoscape rules.
 */
export function graph(container, { direction = "TB", rankSep = 56, style = () => [], select = () => {} } = {}) {
  const styles = () => [...baseStyle(), ...style()];
  const cy = cytoscape({ container, style: styles(), minZoom: 0.1, maxZoom: 1.6, boxSelectionEnabled: false });
  let shape = "";
  container.classList.add("r-graph");
  cy.on("tap", "node", (event) => select(event.target.id()));
  new MutationObserver(() => cy.style(styles())).observe(document.documentElement, { attributeFilter: ["class"] });

  function fit() {
    cy.resize().fit(undefined, 24);
    if (cy.zoom() > 1.1) cy.zoom(1.1).center();
  }

  function show(nodes, edges) {
    const all = [...nodes, ...edges.map((edge, index) => ({ id: `edge:${index}`, ...edge }))];
    const changed = shape !== (shape = JSON.stringify(all.map(({ id, source, target }) => [id, source, target])));
    cy.batch(() => {
      if (changed) cy.elements().remove();
      for (const { classes = "", ...data } of all) {
        (changed ? cy.add({ data }) : cy.getElementById(data.id).data(data)).classes(classes);
      }
    });
    if (!changed) return;
    cy.layout({ name: "dagre", rankDir: direction, nodeSep: 36, rankSep, fit: false }).run();
    fit();
  }

  new ResizeObserver(fit).observe(container);
  return { cy, show, fit };
}
