import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { PlanLink, PlanNode } from "../../../../app/queries/plan.ts";

const NODE = { width: 216, height: 56 };
/** A folded task also shows its progress. */
const FOLDED = { ...NODE, height: 72 };
const GAP = { x: 40, y: 16 };
/** An unfolded task is a frame around its children, with its own title along the top. */
export const FRAME = { top: 44, side: 14 };

interface Size {
  width: number;
  height: number;
}

export interface Box extends Point, Size {
  node: PlanNode;
  inside: Drawing | undefined;
}

export interface Drawing extends Size {
  boxes: Box[];
  arrows: { link: PlanLink; points: Point[] }[];
}

/** Lays out each family by itself, innermost first. Work flows to the right, and unconnected groups fill rows of about `width`. */
export function drawingOf(nodes: PlanNode[], links: PlanLink[], width: number): Drawing {
  const boxes = new Map(nodes.map((node) => [node.card.id, boxOf(node, links, width)]));
  const own = links.filter(({ from, to }) => boxes.has(from) && boxes.has(to));
  const isCritical = (group: Box[]) => Number(group.some(({ node }) => node.critical));
  const groups = connectedGroups(boxes, own).sort((a, b) => isCritical(b) - isCritical(a) || b.length - a.length);
  return inRows(
    groups.map((group) => flowOf(group, own)),
    width,
  );
}

function boxOf(node: PlanNode, links: PlanLink[], width: number): Box {
  const inside = node.inside ? drawingOf(node.inside.nodes, links, width - 2 * FRAME.side) : undefined;
  const size = inside && {
    width: Math.max(inside.width, NODE.width) + 2 * FRAME.side,
    height: inside.height + FRAME.top + FRAME.side,
  };
  return { node, inside, x: 0, y: 0, ...(size ?? (node.progress ? FOLDED : NODE)) };
}

function connectedGroups(boxes: Map<string, Box>, links: PlanLink[]): Box[][] {
  const groupOf = new Map([...boxes].map(([id, box]) => [id, [box]]));
  for (const { from, to } of links) {
    const [kept, merged] = [groupOf.get(from), groupOf.get(to)];
    if (!kept || !merged || kept === merged) continue;
    kept.push(...merged);
    for (const { node } of merged) groupOf.set(node.card.id, kept);
  }
  return [...new Set(groupOf.values())];
}

function flowOf(boxes: Box[], links: PlanLink[]): Drawing {
  const [only, another] = boxes;
  if (only && !another) return { boxes, arrows: [], width: only.width, height: only.height };
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: GAP.y, ranksep: GAP.x, edgesep: 10 });
  for (const { node, width, height } of boxes) graph.setNode(node.card.id, { width, height });
  const own = withoutShortcuts(links.filter(({ from }) => graph.hasNode(from)));
  for (const { from, to, critical } of own) graph.setEdge(from, to, { weight: critical ? 8 : 1 });
  layout(graph);

  const placed = new Map(
    boxes.map((box) => {
      const { x, y } = graph.node(box.node.card.id);
      return [box.node.card.id, { ...box, x: x - box.width / 2, y: y - box.height / 2 }];
    }),
  );
  const arrows = own.flatMap((link) => {
    const [from, to] = [placed.get(link.from), placed.get(link.to)];
    return from && to ? { link, points: route(from, to, graph.edge(link.from, link.to).points) } : [];
  });
  return { boxes: [...placed.values()], arrows, width: graph.graph().width, height: graph.graph().height };
}

/** A link that a longer chain already implies only adds clutter. */
function withoutShortcuts(links: PlanLink[]): PlanLink[] {
  const next = new Map<string, PlanLink[]>();
  for (const link of links) if (link.direct) next.set(link.from, [...(next.get(link.from) ?? []), link]);
  const after = (id: string) => next.get(id)?.map(({ to }) => to) ?? [];
  return links.filter(({ from, to, critical }) => {
    const reached = new Set(after(from).filter((id) => id !== to));
    for (const id of reached) for (const further of after(id)) reached.add(further);
    // In a cycle every link has a way round.
    return critical || !reached.has(to) || reached.has(from);
  });
}

/** From the middle of one side to the middle of the other, by way of the gaps that the layout left. */
function route(from: Box, to: Box, through: Point[]): Point[] {
  const isForward = from.x < to.x;
  const side = (box: Box, isRight: boolean) => ({ x: box.x + (isRight ? box.width : 0), y: box.y + box.height / 2 });
  const bends = through.length > 3 ? through.slice(1, -1) : [];
  return [side(from, isForward), ...bends, side(to, !isForward)];
}

function inRows(groups: Drawing[], width: number): Drawing {
  const whole: Drawing = { boxes: [], arrows: [], width: 0, height: 0 };
  let [x, y] = [0, 0];
  for (const group of groups) {
    if (x > 0 && x + group.width > width) [x, y] = [0, whole.height + GAP.y];
    const shifted = <Placed extends Point>(placed: Placed) => ({ ...placed, x: placed.x + x, y: placed.y + y });
    whole.boxes.push(...group.boxes.map(shifted));
    whole.arrows.push(...group.arrows.map(({ link, points }) => ({ link, points: points.map(shifted) })));
    whole.width = Math.max(whole.width, x + group.width);
    whole.height = Math.max(whole.height, y + group.height);
    x += group.width + GAP.x;
  }
  return whole;
}
