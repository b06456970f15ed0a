import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { isWithin } from "../../../model/text.ts";
import { agentEnvironment } from "../../process/environment.ts";

/** Lists of folders from which programs load code. */
const SEARCH_PATH = /^(PATH|\w*_PATH|(PYTHON|CLASS|GO|MYPY)PATH|RUBYLIB|PERL5?LIB)$/;
/** Hidden folders that hold a build. Other hidden ones that git does not track hold tools. */
const HIDDEN_BUILD = /^\.(build|next|nuxt|output|stack-work|venv)\b/;

/** The variables that lead into the user's checkout, changed to lead into the worktree. */
export function redirectedVariables(checkouts: string[], worktree: string): Record<string, string> {
  const changed: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(agentEnvironment())) {
    const isList = SEARCH_PATH.test(name);
    const redirect = (path: string): string => {
      const inner = pathInside(checkouts, worktree, path);
      if (inner === undefined) return path;
      const there = join(worktree, inner);
      const isTool = inner.startsWith(".") && !HIDDEN_BUILD.test(inner);
      // Any other variable may name a file of the user's, such as a key, that no worktree has.
      return existsSync(there) || (isList && !isTool && !existsSync(join(dirname(path), "pyvenv.cfg"))) ? there : path;
    };
    const now = isList ? value.split(delimiter).map(redirect).join(delimiter) : redirect(value);
    if (now !== value && name !== "HOME") changed[name] = now;
  }
  return changed;
}

function pathInside(checkouts: string[], worktree: string, path: string): string | undefined {
  if (!isAbsolute(path) || path.length > 1000 || path.includes("\0")) return undefined;
  const real = existsSync(path) ? realpathSync(path) : path;
  const checkout = checkouts.filter((each) => isWithin(real, [each])).sort((a, b) => b.length - a.length)[0];
  return checkout === undefined || isWithin(real, [dirname(worktree), join(checkout, ".git")])
    ? undefined
    : relative(checkout, real);
}
