import { posix } from "node:path";
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { passwordsInUrls } from "../../model/secret-values.ts";
import { KNOWN_TOKEN } from "../../model/secret-variables.ts";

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

/** Forms that secretlint lets pass, since files have many harmless ones: any token of a known make, and half a key. */
const OTHER_FORMS = [
  new RegExp(KNOWN_TOKEN, "g"),
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
  /(?<=\b(?:Bearer|Authorization: Basic) )(?=[a-z-]*[A-Z\d])[\w.~+/=-]{20,}/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\n)+[\w+/=]{16,})+(?:[\s\w+/=\\]{0,20}-----END [A-Z ]*-----)?/g,
];

interface Finding {
  /** The name of secretlint's rule. */
  kind: string;
  line: number;
  value: string;
}

export async function lintForSecrets(path: string, content: string): Promise<Finding[]> {
  // The rule for .p12 files would read the path from disk.
  const filePath = path.replace(/\.p12$/, "");
  const source = { content, filePath, ext: posix.extname(filePath), contentType: "text" } as const;
  const { messages } = await lintSource({ source, options: { config, maskSecrets: false, noPhysicFilePath: true } });
  return messages.map(({ ruleId, loc, range, data = {} }) => ({
    kind: ruleId.replace(/.*rule-/, ""),
    line: loc.start.line,
    // Some rules' ranges begin at the name before the value, and end too soon.
    value:
      Object.values(data)
        .map(String)
        .find((each) => each.length >= 16 && content.includes(each)) ?? content.slice(...range),
  }));
}

/** The keys, tokens and passwords in a text that their form gives away. */
export async function tokensIn(text: string): Promise<string[]> {
  const linted = (await lintForSecrets("message.txt", text)).map(({ value }) => value);
  return [...linted, ...OTHER_FORMS.flatMap((form) => text.match(form) ?? []), ...passwordsInUrls(text)];
}
