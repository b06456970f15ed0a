import { statSync } from "node:fs";
import { join } from "node:path";
import { decodedParts, Redactor } from "../../model/redaction.ts";
import { passwordsInUrls, secretsInVariables } from "../../model/secret-values.ts";
import { decodeText } from "../../model/text.ts";
import { readSettings } from "../project/settings.ts";
import { readBounded } from "../store/read-bounded.ts";
import { filesToCopy } from "../worktrees/supplied.ts";
import { secretsInFile } from "./file-values.ts";
import { remembered, startingEnvironment } from "./remembered.ts";
import { tokensIn } from "./token-forms.ts";

/** A copied folder may hold a data set. Secrets are in small files, so those are read first. */
const MOST_BYTES = { file: 1024 ** 2, all: 4 * 1024 ** 2 };

/** The secrets of each version of a file that this process has read. A worktree may still have an earlier one. */
const byVersion = new Map<string, string[]>();

/** Gives the function that takes this project's secrets out of any of these texts. */
export async function secretRemover(root: string, texts: string[]): Promise<(text: string) => string> {
  const { copy, passEnv, agents } = readSettings(root).settings;
  const agentVariables = Object.values(agents).map((agent) => ("env" in agent && agent.env) || {});
  const distinct = [...new Set(texts)];
  await readCopiedFiles(root, copy);
  const redactor = new Redactor([
    ...[...byVersion.values()].flat(),
    ...[startingEnvironment, process.env, ...agentVariables].flatMap((variables) =>
      secretsInVariables(variables, passEnv),
    ),
    ...remembered,
    // The queue's address may be given as a flag.
    ...process.argv.flatMap(passwordsInUrls),
    ...(await tokensIn([...distinct, ...distinct.flatMap(decodedParts)].join("\n\n"))),
  ]);
  const redacted = new Map(distinct.map((text) => [text, redactor.redact(text)]));
  return (text) => redacted.get(text) ?? redactor.redact(text);
}

export async function withoutSecrets<Text extends string>(root: string, text: Text): Promise<Text> {
  return (await secretRemover(root, [text]))(text) as Text;
}

async function readCopiedFiles(root: string, patterns: string[]): Promise<void> {
  const paths = (await Promise.all(patterns.map((pattern) => filesToCopy(root, pattern)))).flat();
  const files = [...new Set(paths)].flatMap((path) => {
    const stats = statSync(join(root, path), { throwIfNoEntry: false });
    return stats ? { path: join(root, path), size: stats.size, changedAt: stats.ctimeMs } : [];
  });
  let room = MOST_BYTES.all;
  for (const { path, size, changedAt } of files.sort((a, b) => rankOf(a.path) - rankOf(b.path) || a.size - b.size)) {
    if (size > Math.min(room, MOST_BYTES.file)) continue;
    room -= size;
    const version = `${path} ${size} ${changedAt}`;
    if (!byVersion.has(version)) byVersion.set(version, secretsInFile(path, textOf(path)));
  }
}

/** However many small files there are, these are not crowded out. */
function rankOf(path: string): number {
  return /(env|secret|credential|key|pem|rc)[^/]*$/i.test(path) ? 0 : 1;
}

/** What cannot be read could not be copied either. */
function textOf(path: string): string {
  try {
    return decodeText(readBounded(path, path, MOST_BYTES.file), path, { lossy: true });
  } catch {
    return "";
  }
}
