import { git } from "../../../platform/git/git.ts";
import { ANSWERS_TRAILER, ATTEMPT_TRAILER } from "../../landing/message.ts";

/** A round as its commit tells of it. */
export interface PushedRound {
  round: string;
  commit: string;
  keys: string[];
}

/** Those that `head` has and `base` has not, oldest first. */
export async function readPushedRounds(root: string, base: string, head: string): Promise<PushedRound[]> {
  const wanted = ["--reverse", `--grep=^${ANSWERS_TRAILER}: `, "--no-commit-header", "--format=%x00%H%n%B"];
  const log = await git(root, ["rev-list", ...wanted, head, `^${base}`, "--"]);
  return log.split("\0").flatMap((entry) => {
    const [commit = "", ...lines] = entry.split("\n");
    const valuesOf = (trailer: string) =>
      lines.flatMap((line) => new RegExp(`^${trailer}: (\\w[\\w-]*)$`).exec(line)?.[1] ?? []);
    const round = valuesOf(ATTEMPT_TRAILER).at(-1);
    return round ? { round, commit, keys: valuesOf(ANSWERS_TRAILER) } : [];
  });
}
