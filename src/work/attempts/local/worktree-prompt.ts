import {
  type Anchor,
  type AnchorLocation,
  anchorName,
  doubtAbout,
  isFound,
  locationName,
} from "../../../model/anchor.ts";
import { fenced, keepHead } from "../../../model/text.ts";
import { locateAnchors } from "../../../tracking/anchors/locate.ts";
import type { Job } from "../executor.ts";
import { paragraphs } from "../prompt.ts";
import type { Carried } from "./carry.ts";
import { describeReporting } from "./reporting.ts";

/** Shared among the anchors of one prompt. */
const CODE_CHARACTERS = 24_000;
const MOST_ANCHORS = 30;

const GOING_ON =
  "You are going on with this task, in the same folder. It has been reset to the latest code, with any work so far on top, so files may differ from when you last saw them. Here is how things stand now.";

/** For a new conversation, and for one that goes on. */
export interface Prompts {
  first: string;
  next: string;
}

interface Situation {
  carried: Carried | undefined;
  /** Where the plan's documents are, in words. */
  documents: string | undefined;
  canRunCommands: boolean;
}

/** Completes the job's prompt with what depends on its worktree and its agent, or says why no agent should be started. */
export async function completePrompt(
  job: Job,
  worktree: string,
  { carried, documents, canRunCommands }: Situation,
): Promise<Prompts | { gone: string }> {
  const locations = await locateAnchors(worktree, job.anchors);
  // Earlier work may have removed the code on purpose.
  if (job.needsAnchors && !carried && locations.every(({ state }) => state === "gone")) {
    return {
      gone: `The code that it is anchored to is gone: ${job.anchors.map(anchorName).join(", ")}. Anchor it anew, or cancel it.`,
    };
  }
  const task = paragraphs(job.prompt, documents, describeReporting(job.attempt, canRunCommands));
  const earlierWork = carried && describeCarried(carried);
  return {
    first: paragraphs(task, describeCode(job.anchors, locations), earlierWork),
    next: paragraphs(GOING_ON, task, earlierWork),
  };
}

function describeCode(anchors: Anchor[], locations: AnchorLocation[]): string | undefined {
  if (anchors.length === 0) return undefined;
  const shown = anchors.slice(0, MOST_ANCHORS);
  const described = shown.map((anchor, index) => {
    const at = locations[index];
    if (!at || !isFound(at)) {
      const why = at?.state === "ambiguous" ? doubtAbout(at) : "is gone";
      return `### ${anchorName(anchor)}\n\nThis could not be found: it ${why}.`;
    }
    const drift = at.state === "drifted" ? ", changed since the task was written" : "";
    const heading = `### ${locationName(at)}${drift}`;
    return `${heading}\n\n${fenced(keepHead(at.code.trimEnd(), Math.floor(CODE_CHARACTERS / shown.length)))}`;
  });
  const others = anchors.slice(MOST_ANCHORS).map(anchorName);
  return paragraphs(
    "## The code it concerns, as it is now",
    ...described,
    described.some((text) => text.includes(" more characters cut]")) && "Where code is cut, its file has the rest.",
    others.length > 0 && `It also concerns ${others.join(", ")}. Read those in their files.`,
  );
}

function describeCarried({ conflicts, startedOver }: Carried): string {
  return paragraphs(
    "## Earlier work",
    "The last attempt's changes are in your worktree, uncommitted. Go on from them, or undo what is wrong. If they change dependencies, install again.",
    conflicts.length > 0 &&
      `They conflict with what has landed since. Resolve the conflict markers in: ${conflicts.join(", ")}.`,
    startedOver.length > 0 &&
      `Its changes to these files were left in conflict and have been dropped, so make them again: ${startedOver.join(", ")}.`,
  );
}
