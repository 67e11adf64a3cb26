// A worker, so that laying out a large journey never holds up typing.

importScripts("../../vendor/dagre/dagre.min.js");

onmessage = ({ data: { nodes, edges } }) => {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, edgesep: 18, ranksep: 44, ranker: nodes.length > 80 ? "tight-tree" : "network-simplex" });
  for (const [id, width, height] of nodes) graph.setNode(id, { width, height });
  // Loops are broken in the order of the edges. A state's last transition is usually its main line, so it goes first.
  for (const [id, source, target, width] of edges.reverse()) graph.setEdge(source, target, width ? { width, height: 22, labelpos: "c" } : {}, id);
  dagre.layout(graph);
  postMessage({
    nodes: new Map(graph.nodes().map((id) => [id, graph.node(id)])),
    edges: new Map(graph.edges().map((edge) => [edge.name, graph.edge(edge)])),
  });
};
