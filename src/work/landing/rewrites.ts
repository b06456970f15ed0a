import { git } from "../../platform/git/git.ts";

const MOST_PATHS = 500;

/** Whether a commit changes or removes any line of these files. Adding lines, or moving them, is neither. */
export async function rewritesLines(root: string, commit: string, paths: string[]): Promise<boolean> {
  const marks = ["--output-indicator-old=<", "--output-indicator-new=>"];
  const compare = ["--literal-pathspecs", "diff-tree", "-r", "-U0", ...marks, `${commit}^`, commit];
  const diff = await git(root, [...compare, "--", ...paths.slice(0, MOST_PATHS)]);
  const marked = (mark: string) =>
    diff.split("\n").flatMap((line) => (line.startsWith(mark) && line.slice(1).trim()) || []);
  const added = new Set(marked(">"));
  return marked("<").some((line) => !added.has(line));
}
