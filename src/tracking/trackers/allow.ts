import { CoppiceError } from "../../model/errors.ts";
import type { IssueText } from "../../model/tracker.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openTracker } from "./open.ts";
import { isTrackerId } from "./source.ts";

/** Gives an issue's text for a person to read. With the digest of that text, it allows it to be run. */
export async function allowIssue(workspace: Workspace, reference: string, digest?: string): Promise<IssueText> {
  const isForeign = isTrackerId(reference) || reference.includes("/");
  const { tracker, root } = isForeign ? await openTracker(workspace, reference) : {};
  if (tracker?.allow && root) return tracker.allow(root, digest);
  throw new CoppiceError(
    "usage",
    `Only an issue on GitHub or Linear needs allowing. Give its id in full: github:OWNER/REPO#N or linear:TEAM-N.`,
  );
}
