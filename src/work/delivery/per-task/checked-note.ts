import { hasCode, messageOf } from "../../../model/errors.ts";
import type { PullRequestState } from "../../../tracking/trackers/github/pull-request-reader.ts";
import type { PullRequests } from "../../../tracking/trackers/github/pull-requests.ts";
import { isHostedId } from "../../../tracking/trackers/source.ts";
import type { Run } from "../../attempts/run.ts";

/**
 * What a hosted tracker would tell every clone, kept in a pull request's description for tasks in any other. It names the
 * commit, as a trailer could not: whoever amends a commit keeps its trailers.
 */
interface CheckedNote {
  commit: string;
  /** GitHub has been asked to merge it. */
  isAsked: boolean;
}

/** Only the last counts, since an agent's words come before it. */
const NOTE = /^(?<before>[\s\S]*)<!-- coppice checked (?<commit>\w+)(?<asked> asked)? -->/;

export function formatNote({ commit, isAsked }: CheckedNote): string {
  return `<!-- coppice checked ${commit}${isAsked ? " asked" : ""} -->`;
}

/** The note, if it is of the pull request's present head. */
export function notedOn({ body, isBodyTrusted, headRefOid }: PullRequestState): CheckedNote | undefined {
  const { commit, asked } = NOTE.exec(body)?.groups ?? {};
  return isBodyTrusted && commit === headRefOid ? { commit, isAsked: asked !== undefined } : undefined;
}

/** Brings the note up to date with what this clone knows of the head. */
export async function noteChecked(
  { source, tracker, workspace }: Run,
  pulls: PullRequests,
  task: string,
  pull: PullRequestState,
): Promise<void> {
  if (isHostedId(source) || !pull.isBodyTrusted) return;
  const { body, headRefOid: commit, url } = pull;
  const { data } = await tracker.getTask(task);
  const isAsked = data.mergeAsked === commit;
  const noted = notedOn(pull);
  const isNews = isAsked ? !noted?.isAsked : data.commit === commit && !noted;
  if (!isNews) return;
  const note = formatNote({ commit, isAsked });
  await pulls
    .describe(pull, NOTE.test(body) ? body.replace(NOTE, `$<before>${note}`) : `${body}\n\n${note}`)
    .catch((error) => {
      if (!hasCode(error, "refused", "unauthorised")) throw error;
      workspace.warn(`Other clones cannot be told what was checked of ${url}. ${messageOf(error)}`);
    });
}
