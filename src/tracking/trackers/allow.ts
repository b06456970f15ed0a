import { CoppiceError } from "../../model/errors.ts";
import type { IssueText } from "../../model/tracker.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openHosted } from "./hosted/open.ts";
import { idIn, isTrackerId, parseSource } from "./source.ts";

/** Gives an issue's text for a person to read. With the digest of that text, it allows it to be run. */
export async function allowIssue(workspace: Workspace, reference: string, digest?: string): Promise<IssueText> {
  const { format, name = "" } =
    isTrackerId(reference) || reference.includes("/") ? parseSource(reference) : { format: undefined };
  if (format !== "github" && format !== "linear")
    throw new CoppiceError(
      "usage",
      `Only an issue on GitHub or Linear needs allowing. Give its id in full: github:OWNER/REPO#N or linear:TEAM-N.`,
    );
  const tracker = await openHosted(workspace, format, { closesOnMerge: false, signal: undefined });
  return tracker.allow(idIn(format, name), digest);
}
