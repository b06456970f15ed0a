import { posix } from "node:path";
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/**
 * The comment filter would let the work excuse itself. Passwords in URLs are mostly those of local databases
 * and examples.
 */
const LEFT_OUT = /filter-comments|basicauth|database-connection-string/;

// It would keep timings of every scan for as long as a run lasts.
secretLintProfiler.mark = () => {};

const config = {
  rules: rules.filter((rule) => !LEFT_OUT.test(rule.meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
};

/** Where the text holds keys and tokens, and of which kind. Never their values. */
export async function scanForSecrets(path: string, content: string): Promise<{ line: number; what: string }[]> {
  // The rule for .p12 files would read the path from disk.
  const filePath = path.replace(/\.p12$/, "");
  const source = { content, filePath, ext: posix.extname(filePath), contentType: "text" } as const;
  const { messages } = await lintSource({ source, options: { config, maskSecrets: true, noPhysicFilePath: true } });
  return messages.map(({ ruleId, loc }) => {
    const kind = ruleId.replace(/.*rule-/, "");
    return { line: loc.start.line, what: kind === "privatekey" ? "a private key" : `a key or token (${kind})` };
  });
}
