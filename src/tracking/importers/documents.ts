import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import { hasCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { decodeText } from "../../model/text.ts";
import { statOf } from "../../platform/worktrees/file-stats.ts";

/** A plan, or a text that goes with it. The path is from the top of the checkout. */
export interface PlanDocument {
  path: string;
  /** Absent when it is too large to hand over. */
  text?: string;
}

const MOST_DOCUMENTS = 30;
const MOST_LOOKED_AT = 500;

const PLAN = /\.(md|markdown|txt|json)$/i;
const PROSE = /\.(md|markdown)$|(^|\/)(prd|progress)[^/]*\.txt$/i;
/** A word in the name of a file that says what to build, or how. */
const DOCUMENT_WORD =
  /(?<![a-z])(requirements?|design|proposal|spec(ification)?s?|plan|prd|architecture|research|data-model|quickstart|bugfix|context|constitution|epics?|roadmap|project|progress|summary|brief)(?![a-z])/i;
/** OpenSpec and Spec Kit name these files for their subject, in a folder beside the plan. */
const SUBFOLDER_DOCUMENT = /^specs\/.*\.md$|^contracts\/.*\.(md|ya?ml|json|graphql|proto)$/i;
const PRIVATE =
  /(^|\/)\.git\/|(^|\/)\.[^/]*$|(?<![a-z])(secrets?|credentials?|passwords?|keys?|private|local)\.[^/]*$/i;
const MENTION = /(?<![\w./:-])[\w.][\w./-]{0,200}\.(?:md|txt)\b/g;

/**
 * The plan at this path, then the documents beside it and those that it mentions. Anyone may have written the plan, so
 * a file must be named as a document is and lie in the checkout, both as it is named and where its links lead.
 */
export function planDocuments(checkout: string, plan: string): PlanDocument[] {
  const folder = posix.dirname(plan);
  const isDocument = (path: string) =>
    (PROSE.test(path) && DOCUMENT_WORD.test(posix.basename(path))) ||
    (folder !== "." && SUBFOLDER_DOCUMENT.test(posix.relative(folder, path)));
  let room = LIMITS.documentsBytes;

  const read = (path: string, isAllowed: (path: string) => boolean): PlanDocument[] => {
    const mayRead = (name?: string) => name !== undefined && isInside(name) && !PRIVATE.test(name) && isAllowed(name);
    const real = mayRead(path) ? realPathIn(checkout, path) : undefined;
    const stats = real !== undefined && mayRead(real) ? statOf(join(checkout, real)) : undefined;
    if (real === undefined || !stats?.isFile()) return [];
    if (stats.size > room) return [{ path }];
    room -= stats.size;
    const bytes = ifReadable(() => readFileSync(join(checkout, real)));
    return bytes ? [{ path, text: decodeText(bytes, path, { lossy: true }) }] : [];
  };

  const documents = read(plan, (path) => PLAN.test(path));
  if (documents.length === 0) return [];
  const mentioned = Array.from(documents[0]?.text?.matchAll(MENTION) ?? [], ([path]) => [
    posix.join(folder, path),
    posix.normalize(path),
  ]);
  const candidates = new Set([...filesBeside(checkout, plan), ...mentioned.flat().slice(0, MOST_LOOKED_AT)]);
  for (const path of candidates) {
    if (path !== plan && documents.length < MOST_DOCUMENTS) documents.push(...read(path, isDocument));
  }
  return documents;
}

/** Whether it leads plainly down from the top of the checkout. */
export function isInside(path: string): boolean {
  return path.split(/[\\/]/).every((part) => !/^\.{0,2}$/.test(part));
}

function filesBeside(checkout: string, plan: string): string[] {
  const folder = posix.dirname(plan);
  const entriesOf = (path: string) =>
    (ifReadable(() => readdirSync(join(checkout, path))) ?? []).sort().map((name) => posix.join(path, name));
  const below = ["specs", "contracts"].map((name) => posix.join(folder, name));
  for (const path of below) if (below.length < MOST_LOOKED_AT) below.push(...entriesOf(path));
  // Task Master keeps the requirements in a folder of their own.
  const requirements = /(^|\/)\.taskmaster\/tasks$/.test(folder) ? entriesOf(posix.join(folder, "../docs")) : [];
  // Where many plans share a folder, the date or number in front of a name says which plan it goes with.
  const prefixOf = (path: string) => /^[\d.-]*/.exec(posix.basename(path))?.[0] ?? "";
  const beside = entriesOf(folder).filter((path) => prefixOf(plan).startsWith(prefixOf(path)));
  return [...beside, ...requirements, ...below];
}

function realPathIn(checkout: string, path: string): string | undefined {
  return ifReadable(() => relative(realpathSync(checkout), realpathSync(join(checkout, path))).replaceAll(sep, "/"));
}

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "ELOOP", "EACCES", "ENAMETOOLONG")) return undefined;
    throw error;
  }
}
