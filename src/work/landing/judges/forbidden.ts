import { posix } from "node:path";
import { isInTestFolder } from "./naming.ts";
import type { BlobTexts, FileChange } from "./objects.ts";
import { brief } from "./wording.ts";

const LARGE_BYTES = 10 * 1024 ** 2;
const ENV_FILE = /^\.env(\..+)?$|^[\w.-]+\.env$/i;
const ENV_TEMPLATE =
  /(^|[._-])(examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema|vault|enc|age|j2|md|[cm]?[jt]s)([._-]|$)/i;
/** The lines kept before an added one, so that a key replaced between its unchanged first and last lines is seen. */
const KEY_EDGE = /-----(BEGIN|END) /;

export interface Leftovers {
  /** These go back to the agent. */
  forbidden: string[];
  /** A test may need a key of its own, so a person can allow these. */
  inFixtures: string[];
}

/** Keys, `.env` files and very large files that the work adds. */
export async function findLeftovers(changes: FileChange[], blobs: BlobTexts): Promise<Leftovers> {
  const found: Leftovers = { forbidden: [], inFixtures: [] };
  for (const { before, after } of changes) {
    if (!after) continue;
    const path = brief(after.path);
    const size = blobs.size(after.id) ?? 0;
    if (size > LARGE_BYTES && (blobs.size(before?.id ?? "") ?? 0) <= LARGE_BYTES) {
      const mebibytes = (size / 1024 ** 2).toFixed(1);
      found.forbidden.push(
        `${path} is ${mebibytes} MiB, over the limit of 10 MiB: remove it, or store it with Git LFS.`,
      );
    }
    const secrets = await secretsIn(after.path, addedLines(blobs.text(before?.id), blobs.text(after.id)));
    const isNewEnv = isEnvFile(after.path) && !(before && isEnvFile(before.path));
    const facts = [
      ...(isNewEnv ? [`${path} is a new .env file`] : []),
      ...secrets.map(({ line, what }) => `Line ${line} of ${path} adds ${what}`),
    ];
    if (isInTestFolder(after.path)) found.inFixtures.push(...facts.map((fact) => `${fact} among the tests' files.`));
    else found.forbidden.push(...facts.map((fact) => `${fact}: remove it, since secrets must not be committed.`));
  }
  return found;
}

function isEnvFile(path: string): boolean {
  const name = posix.basename(path);
  return ENV_FILE.test(name) && !ENV_TEMPLATE.test(name);
}

/** The text with the lines that were there before left empty, so that line numbers hold. */
function addedLines(before = "", after = ""): string {
  const known = new Set(before.split("\n").map((line) => line.trim()));
  const lines = after.split("\n");
  const isNew = (line = "") => !known.has(line.trim());
  return lines
    .map((line, at) => {
      const edge = KEY_EDGE.exec(line)?.[1];
      return isNew(line) || (edge && isNew(lines[edge === "BEGIN" ? at + 1 : at - 1])) ? line : "";
    })
    .join("\n");
}

async function secretsIn(path: string, text: string): Promise<{ line: number; what: string }[]> {
  if (text.trim() === "") return [];
  return (await import("./secrets.ts")).scanForSecrets(path, text);
}
