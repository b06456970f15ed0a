import { isRedundant, type Links } from "./links.ts";

/**
 * Splitting each task into a start and a finish turns both kinds of edge into one. A task starts after its parent
 * has started and its blockers have finished. It finishes after it has started and its children have finished.
 */
export interface TaskStep {
  id: string;
  phase: "start" | "finish";
  /** Filled in when first asked for. */
  needs?: TaskStep[];
}

export class Steps {
  readonly #links: Links;
  readonly #known = { start: new Map<string, TaskStep>(), finish: new Map<string, TaskStep>() };

  constructor(links: Links) {
    this.#links = links;
  }

  get(id: string, phase: TaskStep["phase"]): TaskStep {
    let step = this.#known[phase].get(id);
    if (!step) {
      step = { id, phase, needs: undefined };
      this.#known[phase].set(id, step);
    }
    return step;
  }

  needs(step: TaskStep): TaskStep[] {
    step.needs ??= step.phase === "start" ? this.#beforeStart(step.id) : this.#beforeFinish(step.id);
    return step.needs;
  }

  #beforeStart(id: string): TaskStep[] {
    const parent = this.#links.parentOf(id);
    const needs = parent === null ? [] : [this.get(parent, "start")];
    for (const blocker of this.#links.dependenciesOf(id)) {
      if (!isRedundant(this.#links, id, blocker)) needs.push(this.get(blocker, "finish"));
    }
    return needs;
  }

  #beforeFinish(id: string): TaskStep[] {
    const needs = [this.get(id, "start")];
    for (const child of this.#links.childrenOf(id)) needs.push(this.get(child, "finish"));
    return needs;
  }
}

const MAX_CYCLES = 100;

/**
 * Everything that these tasks need, each step after the steps it needs, and the cycles that prevent that.
 * Depth first on its own stack, since a chain may be 100,000 long.
 */
export function sortSteps(links: Links, ids: Iterable<string>): { order: TaskStep[]; cycles: TaskStep[][] } {
  const steps = new Steps(links);
  const order: TaskStep[] = [];
  const cycles: TaskStep[][] = [];
  const path: TaskStep[] = [];
  const SORTED = -1;
  const nextNeed = new Map<TaskStep, number>();

  for (const id of ids) {
    const first = steps.get(id, "finish");
    if (!nextNeed.has(first)) path.push(first);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const index = nextNeed.get(step) ?? 0;
      const need = steps.needs(step)[index];
      nextNeed.set(step, need ? index + 1 : SORTED);
      if (!need) {
        order.push(step);
        path.pop();
      } else if (!nextNeed.has(need)) {
        path.push(need);
      } else if (nextNeed.get(need) !== SORTED && cycles.length < MAX_CYCLES) {
        cycles.push(path.slice(path.lastIndexOf(need)));
      }
    }
  }
  return { order, cycles };
}
