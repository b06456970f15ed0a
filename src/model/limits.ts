import { CoppiceError } from "./errors.ts";

const MIB = 1024 * 1024;

export const LIMITS = {
  taskFileBytes: MIB,
  titleCharacters: 500,
  nestingLevels: 100,
  hostedTreeIssues: 10_000,
  promptBytes: MIB,
  /** JSON that another program sends on standard input, which may quote whole files. */
  programInputBytes: 32 * MIB,
  importBytes: 500 * MIB,
  checklistBytes: MIB,
  checklistLineCharacters: 10_000,
  /** A plan and its documents, as they go with one attempt. */
  documentsBytes: 2 * MIB,
  parsedSourceBytes: 2 * MIB,
  anchoredFileBytes: 32 * MIB,
} as const;

export function checkSize(what: string, bytes: number, limit: number): void {
  if (bytes > limit) {
    throw new CoppiceError("limit_exceeded", `${what} is over the limit of ${limit / MIB} MiB. Shorten or split it.`);
  }
}

/** Returns the title on one line, or refuses it. */
export function checkTitle(text: string): string {
  const title = text.trim().replace(/\s+/g, (gap) => (/[\r\n]/.test(gap) ? " " : gap));
  if (title === "") throw new CoppiceError("invalid_input", "A task needs a title.");
  if (title.length > LIMITS.titleCharacters && [...title].length > LIMITS.titleCharacters) {
    throw new CoppiceError(
      "limit_exceeded",
      `The title is over the limit of ${LIMITS.titleCharacters} characters. Move the detail to the description.`,
    );
  }
  return title;
}
