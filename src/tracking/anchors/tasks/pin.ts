import { isDeepStrictEqual } from "node:util";
import { type Anchor, anchorName, isFound, locationName } from "../../../model/anchor.ts";
import { CoppiceError } from "../../../model/errors.ts";
import type { Task } from "../../../model/task.ts";
import { suggestion } from "../../../model/text.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { changeContent } from "../../tasks/edit.ts";
import { anchorOn, createAnchor, headOf } from "../create.ts";
import { readFingerprint } from "../fingerprint.ts";
import { hasIndex } from "../hub/paths.ts";
import { retarget } from "../target.ts";
import { WorkingTree } from "../working-tree.ts";
import { locateTask } from "./context.ts";
import type { LocatedAnchor } from "./whereabouts.ts";

/** Makes anchors from ANCHOR strings, in the caller's working tree. */
export async function makeAnchors(workspace: Workspace, written: readonly string[]): Promise<Anchor[]> {
  const anchors: Anchor[] = [];
  for (const each of written) anchors.push(await createAnchor(workspace.repository.checkout, each, workspace.cwd));
  return bound(workspace, distinct(anchors));
}

export async function addAnchors(workspace: Workspace, reference: string, written: readonly string[]): Promise<Task> {
  return attachAnchors(workspace, reference, await makeAnchors(workspace, written));
}

/** Code that the task is already anchored to gets no second anchor. */
export function attachAnchors(workspace: Workspace, reference: string, added: Anchor[]): Task {
  return changeContent(workspace, reference, ({ anchors }) => ({ anchors: distinct([...anchors, ...added]) }));
}

/** Each of `which` is an anchor's number from 1, or its path or `PATH#Symbol`, then or now. */
export async function removeAnchors(workspace: Workspace, reference: string, which: readonly string[]): Promise<Task> {
  const { task, anchors } = await locateTask(workspace, reference);
  const unwanted = pick(task, anchors, which).map(({ anchor }) => [anchor, undefined] as const);
  return replaceAnchors(workspace, task.id, unwanted);
}

/** Takes the present code as the baseline of these anchors, or of all the task's. */
export async function acceptAnchors(workspace: Workspace, reference: string, which: readonly string[]): Promise<Task> {
  const { task, anchors } = await locateTask(workspace, reference);
  const tree = new WorkingTree(workspace.repository.checkout);
  const head = await headOf(tree.root);
  const replacements: [Anchor, Anchor | undefined][] = [];
  for (const located of pick(task, anchors, which)) {
    const { anchor } = located;
    if (!isFound(located)) {
      const number = anchors.indexOf(located) + 1;
      throw new CoppiceError(
        "refused",
        `${anchorName(anchor)} is ${located.state}, so there is no code to accept. Take it off with ${suggestion("anchor", "rm", task.id, `${number}`)}, and add a new one.`,
      );
    }
    if (located.state === "fresh" && !located.moved && readFingerprint(anchor)?.clues) continue;
    const [renewed] = await bound(workspace, [await anchorOn(tree, await retarget(tree, anchor, located), head)]);
    replacements.push([anchor, renewed]);
  }
  return replaceAnchors(workspace, task.id, replacements);
}

/** Goes by value, so an anchor that someone else added meanwhile stays. */
export function replaceAnchors(
  workspace: Workspace,
  id: string,
  replacements: readonly (readonly [Anchor, Anchor | undefined])[],
): Task {
  const replacementOf = (anchor: Anchor) => replacements.find(([old]) => isDeepStrictEqual(old, anchor));
  return changeContent(workspace, id, ({ anchors }) => ({
    anchors: distinct(anchors.flatMap((anchor) => (replacementOf(anchor) ?? [anchor, anchor])[1] ?? [])),
  }));
}

function pick({ id }: Task, anchors: LocatedAnchor[], which: readonly string[]): LocatedAnchor[] {
  if (anchors.length === 0) throw new CoppiceError("not_found", `${id} has no anchors. See "coppice anchor add".`);
  if (which.length === 0) return anchors;
  const choices = anchors.map(
    (located, index) => `\n  ${index + 1}  ${isFound(located) ? locationName(located) : anchorName(located.anchor)}`,
  );
  return which.map((typed) => {
    const name = typed.trim().replace(/^\.\//, "");
    const exact = anchors.filter(({ anchor }, index) => name === `${index + 1}` || name === anchorName(anchor));
    const [only, another] = exact.length > 0 ? exact : anchors.filter((located) => isCalled(located, name));
    if (only && !another) return only;
    const fault = only ? `"${typed}" fits several anchors of ${id}` : `${id} has no anchor "${typed}"`;
    throw new CoppiceError(only ? "ambiguous" : "not_found", `${fault}. Give its number:${choices.join("")}`);
  });
}

function isCalled(located: LocatedAnchor, name: string): boolean {
  if (name === located.anchor.path) return true;
  if (!isFound(located)) return false;
  const { path, symbol, startLine, endLine } = located;
  if (name.startsWith(`${path}#`)) return `.${symbol}`.endsWith(`.${name.slice(path.length + 1)}`);
  const line = name.startsWith(`${path}:`) ? Number(name.slice(path.length + 1)) : 0;
  return name === path || name === `${path}:${startLine}-${endLine}` || (startLine <= line && line <= endLine);
}

function distinct(anchors: Anchor[]): Anchor[] {
  const keys = anchors.map(({ path, symbol, span, hash }) => JSON.stringify([path, symbol, span, hash]));
  return anchors.filter((_, index) => keys.indexOf(keys[index] ?? "") === index);
}

async function bound(workspace: Workspace, anchors: Anchor[]): Promise<Anchor[]> {
  return hasIndex(workspace.repository) ? (await import("./nodes.ts")).withNodeIds(workspace, anchors) : anchors;
}
