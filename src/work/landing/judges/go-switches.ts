import { posix } from "node:path";
import { brief } from "./wording.ts";

const PLATFORM =
  /_(aix|android|darwin|\w+bsd|dragonfly|illumos|ios|js|linux|plan9|solaris|wasip1|windows|386|amd64|arm(64)?|loong64|mips\w*|ppc64(le)?|riscv64|s390x|wasm)_test\.go$/;
const TEST_MAIN = /^func TestMain\(\s*(\w+) [^)]*\)\s*\{(?:.*\}\s*$|[\s\S]*?^\})/m;
const SELECTING_FLAG = /\btest\.(skip|run|list|short)\b/;

/** Go leaves a file out of the build by its name alone. */
export function leavesGoBuild(before: string, after: string): boolean {
  const condition = (path: string) => /^[._]|$/.exec(posix.basename(path))?.[0] || PLATFORM.exec(path)?.[1];
  return after.endsWith(".go") && condition(after) !== undefined && condition(after) !== condition(before);
}

/** Any Go file, even a new one or one that is no test, can switch off its whole package's tests. */
export function goSwitches(path: string, old = "", now = ""): string[] {
  if (!path.endsWith(".go")) return [];
  const [had, has] = [old, now].map((text) => text.replace(/^\s*\/\/.*/gm, "")) as [string, string];
  const flag = SELECTING_FLAG.test(had) ? undefined : SELECTING_FLAG.exec(has)?.[0];
  return [
    ...(dropsResult(has) && !dropsResult(had)
      ? [`TestMain in ${brief(path)} does not run the tests, or hides their result.`]
      : []),
    ...(flag ? [`${brief(path)} now names the flag "${flag}", which decides what tests run.`] : []),
  ];
}

/** Handing `m` to a helper, as leak detectors ask, counts as running it. */
function dropsResult(text: string): boolean {
  const [main, parameter] = TEST_MAIN.exec(text) ?? [];
  if (main === undefined) return false;
  const body = main.slice(main.indexOf("{"));
  return !new RegExp(String.raw`\b${parameter}(\.Run\b|\s*[,)])`).test(body) || /\bos\.Exit\(0\)/.test(body);
}
