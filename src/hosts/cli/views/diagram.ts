import { criticalPath } from "../../../model/graph/chains.ts";
import type { Graph } from "../../../model/graph/graph.ts";
import { type Branch, tasksIn } from "../../../model/graph/outline.ts";
import { isFinished, type Status } from "../../../model/task.ts";
import { oneLine } from "../../../model/text.ts";
import type { TreeTask } from "../../../model/tracker.ts";

export interface Diagram {
  /** A dependency that does not exist has neither title nor status. */
  nodes: { id: string; title: string | null; status: Status | null }[];
  /** In the direction that work flows: `from` blocks `to`, or has the parent `to`. */
  edges: { type: "blocks" | "parent"; from: string; to: string }[];
  /** First task first. */
  criticalPath: string[];
}

/** These trees, and whatever outside them they wait for. */
export function diagramOf(graph: Graph<TreeTask>, forest: Branch<TreeTask>[]): Diagram {
  const inside = new Set(tasksIn(forest).map(({ id }) => id));
  const edges: Diagram["edges"] = [];
  for (const id of inside) {
    const { parent = null, dependencies = [] } = graph.nodes.get(id) ?? {};
    for (const blocker of dependencies) edges.push({ type: "blocks", from: blocker, to: id });
    if (parent !== null && inside.has(parent)) edges.push({ type: "parent", from: id, to: parent });
  }
  const path = criticalPath(graph, graph.root ?? undefined).map(({ id }) => id);
  const nodes = [...new Set([...inside, ...edges.map(({ from }) => from), ...path])].map((id) => {
    const { title = null, status = null } = graph.nodes.get(id)?.task ?? {};
    return { id, title, status };
  });
  return { nodes, edges, criticalPath: path };
}

export const DIAGRAM_FORMATS = { mermaid, dot };

const CRITICAL_COLOUR = "#d9480f";
const FINISHED_COLOUR = "#868e96";

function mermaid(diagram: Diagram): string[] {
  const { nodes, edges } = marked(diagram);
  const escaped = (text: string) => text.replace(/["#&<>`$%\\]/g, (character) => `#${character.charCodeAt(0)};`);
  return [
    "flowchart LR",
    ...nodes.map(
      ({ name, label, look }) => `  ${name}["${label.map(escaped).join("<br>")}"]${look ? `:::${look}` : ""}`,
    ),
    ...edges.map(({ from, to, look }) => `  ${from} ${{ critical: "==>", parent: "-.->", blocks: "-->" }[look]} ${to}`),
    `  classDef critical stroke:${CRITICAL_COLOUR},stroke-width:3px`,
    `  classDef finished color:${FINISHED_COLOUR},stroke:${FINISHED_COLOUR}`,
  ];
}

function dot(diagram: Diagram): string[] {
  const { nodes, edges } = marked(diagram);
  const escaped = (text: string) => text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
  const attributes = {
    critical: `class=critical color="${CRITICAL_COLOUR}" penwidth=3`,
    finished: `color="${FINISHED_COLOUR}" fontcolor="${FINISHED_COLOUR}"`,
    parent: "style=dotted",
    blocks: "style=solid",
  };
  return [
    "digraph tasks {",
    "  rankdir=LR",
    "  node [shape=box style=rounded]",
    ...nodes.map(
      ({ name, label, look }) =>
        `  ${name} [label="${label.map(escaped).join("\\n")}"${look ? ` ${attributes[look]}` : ""}]`,
    ),
    ...edges.map(({ from, to, look }) => `  ${from} -> ${to} [${attributes[look]}]`),
    "}",
  ];
}

/** Nodes get made-up names, since an id may be a keyword of the language or hold its punctuation. */
function marked({ nodes, edges, criticalPath }: Diagram) {
  const names = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const nextOnPath = new Map(criticalPath.map((id, index) => [id, criticalPath[index + 1]]));
  return {
    nodes: nodes.map(({ id, title, status }) => ({
      name: names.get(id),
      label: [title ?? "No such task", `${id}, ${status ?? "missing"}`].map(oneLine),
      look: nextOnPath.has(id) ? ("critical" as const) : status && isFinished(status) ? ("finished" as const) : null,
    })),
    edges: edges.map(({ type, from, to }) => ({
      from: names.get(from),
      to: names.get(to),
      look: nextOnPath.get(from) === to ? ("critical" as const) : type,
    })),
  };
}
