import { basename, dirname } from "node:path";
import { checkIn } from "../checks.ts";
import type { Item, Reader, ReadOptions, SourceFile } from "../item.ts";
import { refusal } from "../remarks.ts";
import { arrange } from "./arrange.ts";
import { chooseTasks } from "./choose-tasks.ts";
import { isCursorPlan, readCursorPlan } from "./cursor.ts";
import { hasTasks } from "./entry.ts";
import { isGsdPlan, readGsdPlan } from "./gsd.ts";
import { checkLimits } from "./limits.ts";
import { saysItIsFinished } from "./marks.ts";
import { applyGraph, applyImpliedOrder, applyOrderAround, applyStatedOrder, setOptionalApart } from "./order.ts";
import { outlineOf } from "./outline.ts";
import { statedOrder } from "./stated-order.ts";
import { stepsOf } from "./steps.ts";

const NO_TASKS =
  'found no checkboxes ("- [ ] Add search"), task headings ("### Task 1: Add search") or numbered steps. If this is not a plan, give --format.';

/** Reads a plan in Markdown. */
export const readChecklist: Reader = (files, options) =>
  files.flatMap((file) => {
    checkLimits(file);
    const conflict = file.text.search(/^<{7} .*\n(?:.*\n)*?={7}$/m);
    if (conflict >= 0)
      throw refusal(
        `${file.name}:${file.text.slice(0, conflict).split("\n").length}`,
        "a merge conflict is unresolved.",
      );
    const items = readerOf(file.text)(file, options);
    for (const item of items) if (item.kind !== "project") item.check = checkIn(item.description);
    return items;
  });

function readerOf(text: string): typeof readPlan {
  return isCursorPlan(text) ? readCursorPlan : isGsdPlan(text) ? readGsdPlan : readPlan;
}

function readPlan(file: SourceFile, { remarks, parallel }: ReadOptions): Item[] {
  const remarkAt = (message: string, line: number, text: string) =>
    remarks.add(message, `${file.name}:${line}: ${text}`);
  const outline = outlineOf(file);
  // Plan modes give their files any name, in a folder called "plans".
  const path = `${basename(dirname(file.name))}/${basename(file.name)}`;
  chooseTasks(outline, path, (message, { line, typed }) => remarkAt(message, line, typed || "the top"));
  if (!hasTasks(outline)) throw refusal(`${file.name}:1`, NO_TASKS);

  const plan = arrange(outline, file.name);
  const steps = stepsOf(plan, file, remarks);
  const { rules, graph } = statedOrder(steps, (line, text) =>
    remarkAt("This rule was not understood in full", line, text),
  );
  applyStatedOrder(rules);
  if (graph) applyGraph(graph);
  if (!parallel && graph && steps[0]) applyOrderAround(graph, steps[0]);
  else if (!parallel) applyImpliedOrder(steps, rules);
  setOptionalApart(steps);
  if (saysItIsFinished(plan) && steps.some(({ entry, item }) => entry.isTask && item.status === "open"))
    remarks.add("The plan calls itself finished, but the tasks that are not ticked are open", file.name);
  return steps.map(({ item }) => item);
}
