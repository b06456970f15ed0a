import { posix } from "node:path";
import picomatch from "picomatch";
import { HOOK_SETTINGS, RUNS_BY_ITSELF } from "../../../model/obeyed-files.ts";
import { isWithin } from "../../../model/text.ts";
import { type BlobTexts, type FileChange, pathsOf } from "./objects.ts";
import { jsonOf } from "./settings-formats.ts";
import { brief } from "./wording.ts";

const WORKFLOW =
  /^(\.github\/(workflows|actions)\/|\.(gitea|forgejo)\/workflows\/|\.gitlab\/ci\/|\.(circleci|buildkite|ci|azure-pipelines|woodpecker)\/|\.(travis|drone|woodpecker)\.ya?ml$|bitbucket-pipelines\.yml$)|(^|\/)(Jenkinsfile[^/]*|[^/]*\.gitlab-ci\.ya?ml|\.?azure-pipelines[^/]*\.ya?ml)$/i;
const OPENCODE_SCHEMA = /^\s*\{\s*"\$schema": "https:\/\/opencode\.ai\/config\.json",/;
const HOOK_SECTIONS = ["lint-staged", "commitlint", "husky", "simple-git-hooks", "nano-staged", "pre-commit"];

/** A sentence for each change that only a person may allow. */
export function protectedChanges(
  changes: FileChange[],
  blobs: BlobTexts,
  { protect, hooksFolder }: { protect: string[]; hooksFolder: string | undefined },
): string[] {
  const hooks = hooksFolder === undefined ? undefined : posix.normalize(hooksFolder).replace(/\/_?\/?$/, "");
  const patterns = protect.filter(Boolean).map((pattern) => {
    const glob = pattern.replace(/^\.?\/|\/$/g, "") || "**";
    return { pattern, matches: picomatch([glob, `${glob}/**`], { dot: true }) };
  });

  function reasonFor(path: string): string | undefined {
    const folded = path.toLowerCase();
    if (folded === ".coppice/config.yaml" || folded === ".coppice") return "holds Coppice's settings";
    if (RUNS_BY_ITSELF.test(path)) return "can make an agent, an editor or a shell run commands outside the sandbox";
    if (WORKFLOW.test(path)) return "is part of a CI workflow";
    if (hooks && isWithin(folded, [hooks.toLowerCase()])) return "is part of the active git hooks";
    if (hooks && HOOK_SETTINGS.test(path)) return "says what the active git hooks do";
    const found = patterns.find(({ matches }) => matches(path));
    return found && `matches the protected pattern "${brief(found.pattern)}"`;
  }

  function hookSections({ before, after }: FileChange): string[] {
    if (!hooks || posix.basename(after?.path ?? "") !== "package.json") return [];
    const [old, now] = [before, after].map((side) => jsonOf(blobs.text(side?.id)));
    return HOOK_SECTIONS.filter((key) => JSON.stringify(old?.[key]) !== JSON.stringify(now?.[key])).map(
      (key) => `The work changes "${key}" in ${brief(after?.path ?? "")}, which says what the active git hooks do.`,
    );
  }

  /** OpenCode adds this key to the project's settings whenever it starts. */
  function addsOnlySchema({ before, after }: FileChange): boolean {
    if (!before || !/(^|\/)opencode\.jsonc?$/.test(after?.path ?? "")) return false;
    const [old, now] = [before, after].map((side) =>
      blobs
        .text(side?.id)
        ?.replace(OPENCODE_SCHEMA, "{")
        .replace(/^\{\s*/, "{"),
    );
    return old !== undefined && old === now;
  }

  return changes
    .filter((change) => !addsOnlySchema(change))
    .flatMap((change) => [
      ...pathsOf(change).flatMap((path) => {
        const reason = reasonFor(path);
        return reason ? [`The work changes ${brief(path)}, which ${reason}.`] : [];
      }),
      ...hookSections(change),
    ]);
}
