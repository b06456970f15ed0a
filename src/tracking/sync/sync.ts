import { isDeepStrictEqual } from "node:util";
import { CoppiceError } from "../../model/errors.ts";
import type { Disagreement, SyncResult } from "../../model/requests.ts";
import { STATE_BRANCH } from "../../model/state-branch.ts";
import { plural, shellWords } from "../../model/text.ts";
import { git, tryGit } from "../../platform/git/git.ts";
import { commitOf } from "../../platform/git/plumbing.ts";
import { chooseRemote } from "../../platform/git/remote.ts";
import { retry } from "../../platform/process/retry.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readRecords, type StateRecord } from "../../platform/store/records.ts";
import { noticeAll } from "../tasks/freshness.ts";
import { followCheckout } from "../tasks/landed/follow.ts";
import { landingsHere } from "../tasks/landed/trailers.ts";
import { mergeRecords, wordedAs } from "./merge.ts";
import { essence, receive } from "./receive.ts";
import { readSnapshot, type Snapshot, STATE_REF, writeSnapshot } from "./state-branch.ts";
import { recordCleaner } from "./wording.ts";

const MOST_TRIES = 20;

/** Only a push that lost a race to another clone is worth another try. */
class LostRace extends CoppiceError {}

/** Merges this clone's state with the remote's state branch, and pushes the result. It touches no other branch. */
export async function syncState(workspace: Workspace, options: { remote?: string } = {}): Promise<SyncResult> {
  const { root } = workspace;
  const remote = (await chooseRemote(root, options.remote)) ?? null;
  const received = new Set<string>();
  const disagreements: Disagreement[] = [];
  let tip = await fetchTip(root, remote);

  const mergeAndPush = async (): Promise<SyncResult> => {
    noticeAll(workspace);
    const base = readSnapshot(workspace, tip);
    const news = receive(workspace, base.records.values());
    const landings = landingsHere(workspace);
    workspace.db.transaction(() => landings.map(({ record }) => record()));
    followCheckout(workspace);
    for (const id of [...news.changed, ...landings.map(({ task }) => task)]) received.add(id);
    disagreements.push(...news.disagreements);

    const { records, sent, cleaned } = await outgoing(workspace, base);
    const commit = writeSnapshot(workspace, base, records);
    await git(root, ["update-ref", STATE_REF, commit]);
    const push = remote !== null && commit !== tip && (await tryGit(root, ["push", remote, `${commit}:${STATE_REF}`]));
    if (!push || push.ok) {
      if (remote !== null && cleaned > 0) workspace.warn(describeCleaning(remote, cleaned));
      return { remote, received: received.size, sent, disagreements };
    }

    tip = await fetchTip(root, remote);
    const message = `Could not push ${STATE_BRANCH} to ${remote}. Nothing is lost; sync again later.\n${push.stderr}`;
    throw tip === base.commit ? new CoppiceError("git", message) : new LostRace("git", message);
  };
  return retry(mergeAndPush, { tries: MOST_TRIES, shouldRetry: (error) => error instanceof LostRace });
}

async function fetchTip(root: string, remote: string | null): Promise<string | undefined> {
  if (remote === null) return commitOf(root, STATE_REF);
  const tracking = `refs/remotes/${remote}/${STATE_BRANCH}`;
  // As a pattern, the branch is allowed not to exist.
  const refspec = `+${STATE_REF}*:${tracking}*`;
  await git(root, ["fetch", "--prune", "--no-prune-tags", "--no-tags", "--no-write-fetch-head", remote, refspec]);
  return commitOf(root, tracking);
}

interface Outgoing {
  records: StateRecord[];
  /** How many of them `base` lacks or has otherwise. */
  sent: number;
  /** How many held output or a secret in `base`. */
  cleaned: number;
}

/** Every record worth sharing, fit to leave this machine. */
async function outgoing({ db, root }: Workspace, base: Snapshot): Promise<Outgoing> {
  const local = [...db.transaction(() => readRecords(db)).values()]
    .filter(
      ({ id, state, events, data }) =>
        base.records.has(id) || state.status !== "open" || events.length + data.length > 0,
    )
    .map((ours) => wordedAs(base.records.get(ours.id), ours));
  const clean = await recordCleaner(root, [...local, ...base.records.values()]);
  const result: Outgoing = { records: [], sent: 0, cleaned: 0 };
  for (const ours of local.map(clean)) {
    const shared = base.records.get(ours.id);
    const theirs = shared && clean(shared);
    const { record } = mergeRecords(ours, theirs ?? ours);
    const isKnown = theirs && isDeepStrictEqual(essence(theirs), essence(record));
    result.records.push(isKnown ? theirs : record);
    if (!isKnown) result.sent++;
    if (!isDeepStrictEqual(shared, theirs)) result.cleaned++;
  }
  return result;
}

/** Coppice never pushes by force, and cannot tell who has fetched them. */
function describeCleaning(remote: string, cleaned: number): string {
  const purge = `git push ${shellWords(remote)} --delete ${STATE_BRANCH} && coppice sync`;
  return `${STATE_BRANCH} held output or secrets for ${plural(cleaned, "task")}. It no longer does, but its earlier commits do. To drop those, run "${purge}", and change any password that was among them.`;
}
