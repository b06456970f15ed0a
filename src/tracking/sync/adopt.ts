import { STATE_BRANCH } from "../../model/state-branch.ts";
import { plural } from "../../model/text.ts";
import { gitSync } from "../../platform/git/git.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readMeta, writeMeta } from "../../platform/store/meta.ts";
import { statusCounts } from "../../platform/store/queries.ts";
import { hasTrailersHere, landingsHere } from "../tasks/landed/trailers.ts";
import { receive } from "./receive.ts";
import { readSnapshot, STATE_REF } from "./state-branch.ts";

/** Gives a new database the state that git has for it, so that finished work is not offered again. Uses no network. */
export function adoptState(workspace: Workspace): void {
  const { db, folder, root } = workspace;
  db.transaction(() => {
    if (readMeta(db, "adopted")) return;
    folder.noticeChanges();
    const refs = gitSync(root, ["for-each-ref", "--format=%(objectname)", STATE_REF, `refs/remotes/*/${STATE_BRANCH}`]);
    const commits = new Set(refs.split("\n").filter(Boolean));
    for (const commit of commits) receive(workspace, readSnapshot(workspace, commit).records.values());
    if (statusCounts(db).open) for (const { record } of landingsHere(workspace)) record();
    writeMeta(db, "adopted", true);

    const { open = 0, ...others } = statusCounts(db);
    if (open > 0 && commits.size === 0 && Object.keys(others).length === 0 && !hasTrailersHere(workspace)) {
      workspace.warn(
        `Found ${plural(open, "task")} but no state: there is no ${STATE_BRANCH} branch and no Coppice-Task trailer, ` +
          'so all start as open. If some are finished, run "coppice sync" where that is known, and then here.',
      );
    }
  });
}
