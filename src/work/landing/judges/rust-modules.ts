import { dialectOf } from "./dialects.ts";
import { bracketEnds, viewsOf } from "./source-text.ts";

/** A Rust file's `#[cfg(test)]` modules, and the code around them. */
export function splitRustTests(text: string): { tests: string; rest: string } {
  const dialect = dialectOf("lib.rs");
  if (!dialect || !text.includes("cfg(test)")) return { tests: "", rest: text };
  const { code } = viewsOf(text, dialect);
  const ends = bracketEnds(code);
  const parts = { tests: "", rest: "" };
  let done = 0;
  for (const { 0: head, index } of code.matchAll(/^#\[cfg\(test\)\]\s*(?:#\[.*\s*)*(?:pub\S* )?mod \w+\s*[{;]\n?/gm)) {
    const end = ends.get(index + head.trimEnd().length - 1) ?? index + head.trimEnd().length;
    parts.rest += text.slice(done, index);
    parts.tests += `${text.slice(index, end)}\n`;
    done = end + 1;
  }
  return { tests: parts.tests, rest: parts.rest + text.slice(done) };
}
