import { parse } from "jsonc-parser";
import { isFinished } from "../../../model/task.ts";
import { isGroup } from "../item.ts";
import { isFields } from "../json.ts";
import type { References } from "./references.ts";
import type { ChecklistStep } from "./steps.ts";

/** Every step that a graph names, with those that it waits for. */
export type StatedGraph = Map<ChecklistStep, ChecklistStep[]>;

const NODE = /([\w.]+)\s*(?:\[+"?([^\]]*)\]+|\(+"?([^)]*)\)+)/g;
const ARROW = /\s*(?:--+>|-\.+->|==+>)(?:\|[^|]*\|)?\s*/;

/** Reads a code block of Kiro's waves, or of a Mermaid chart. Undefined unless all that it names are in the plan. */
export function readGraph(block: string, references: References): StatedGraph | undefined {
  const code = block.replace(/^.*\n|\n.*$/g, "").replaceAll("\u00a0", " ");
  const find = (name: string) => {
    const { steps, whole } = references.find(name);
    return whole ? steps : [undefined];
  };
  const chains = /"waves"/.test(code) ? wavesIn(code) : /^\s*(?:graph|flowchart)\b/.test(code) ? arrowsIn(code) : [];
  const graph: StatedGraph = new Map();
  for (const chain of chains) {
    let awaited: ChecklistStep[] = [];
    for (const names of chain) {
      const steps = names.flatMap(find);
      if (!steps.every((step) => step !== undefined)) return undefined;
      for (const step of steps) graph.set(step, [...(graph.get(step) ?? []), ...awaited]);
      awaited = nextAwaited(awaited, steps);
    }
  }
  return graph.size > 0 ? graph : undefined;
}

/** What comes after `latest` waits for this. Steps that hold nothing up cannot stand in for the open ones before them. */
export function nextAwaited(earlier: ChecklistStep[], latest: ChecklistStep[]): ChecklistStep[] {
  const required = latest.filter(({ optional }) => !optional);
  if (required.length === 0) return earlier;
  return required.some(hasOpenWork) ? required : [...earlier.filter(hasOpenWork), ...required];
}

export function hasOpenWork({ item, children, optional }: ChecklistStep): boolean {
  if (optional) return false;
  return isGroup(item) ? children.some(hasOpenWork) : !isFinished(item.status);
}

function wavesIn(code: string): string[][][] {
  const json: unknown = parse(code);
  const waves = isFields(json) && Array.isArray(json.waves) ? json.waves : [];
  const nameOf = (task: unknown) => String(isFields(task) ? task.id : task).replace(/\*$/, "");
  return [waves.map((wave) => [isFields(wave) ? wave.tasks : wave].flat().map(nameOf))];
}

/** A node is named by the number that its label starts with, or else by its own: `T2_1` is 2.1. */
function arrowsIn(code: string): string[][][] {
  const labels = new Map(Array.from(code.matchAll(NODE), ([, node, square, round]) => [node, square ?? round]));
  const nameOf = (node: string) =>
    /^\W*((?:(?:task|phase) |T)?\d+(?:\.\d+)*)/i.exec(labels.get(node) ?? "")?.[1] ??
    node.replace(/^(?:task|T(?!0))_?/i, "").replaceAll("_", ".");
  return code
    .replace(NODE, "$1")
    .split(/[\n;]/)
    .filter((line) => ARROW.test(line))
    .map((line) =>
      line
        .trim()
        .split(ARROW)
        .map((nodes) => nodes.split(/\s*&\s*/).map(nameOf)),
    );
}
