import { join } from "node:path";
import type { Attempt } from "../../model/attempt.ts";
import { endingOf, explanationOf, isFault, landedAs } from "../../model/attempt-state.ts";
import { linksOf, type TaskGraph } from "../../model/graph/graph.ts";
import { ancestorsOf, descendantsOf } from "../../model/graph/links.ts";
import { gistOf } from "../../model/key-lines.ts";
import { keepTail, oneLine } from "../../model/text.ts";
import type { TaskBrief } from "../../model/tracker.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { activeTasks, focusOn } from "../../tracking/anchors/tasks/current-file.ts";
import { findBrief } from "./active-attempt.ts";
import type { Claim } from "./claim.ts";
import type { Job } from "./executor.ts";
import { Handout } from "./handout.ts";
import { describeClosed, describeRound } from "./round.ts";
import type { Run } from "./run.ts";
import { describeThread, threadOf } from "./thread.ts";

/** In characters, or entries. The tasks' own text takes what it needs of `text`, and what they are part of the rest. */
const MOST = { text: 100_000, ancestor: 20_000, delivered: 15, files: 12, words: 500, evidence: 8000 };

export type Briefing = Pick<Job, "prompt" | "documents">;

/** All that an agent needs to know that is not in its worktree. */
export async function workPrompt({ active, group, briefs, earlier }: Claim, graph: TaskGraph): Promise<Briefing> {
  const { run, attempt } = active;
  const handout = new Handout(run.workspace);
  const isSection = briefs[0]?.id !== attempt.task;
  const above = [...(isSection ? [attempt.task] : []), ...ancestorsOf(linksOf(graph), attempt.task)];
  const tasks = describeTasks(run, briefs, isSection ? "##" : "#", handout);
  const [origin, context, delivered, neighbours] = await Promise.all([
    handout.addPlanOf([attempt.task, ...above]),
    describeAncestors(run, above, MOST.text - tasks.length, handout),
    describeDeliveries(run, graph, [...attempt.tasks, ...above], attempt.tasks, handout),
    describeNeighbours(run, briefs),
  ]);
  const prompt = paragraphs(
    isSection && `# ${oneLine(group.task.title)} (${attempt.task})\n\nDo all of these tasks, in this order.`,
    tasks,
    origin,
    context && `## What this is part of\n\n${context}`,
    delivered && `## Already done\n\n${delivered}`,
    neighbours && `## Tasks in the same file\n\nDo only your own.\n\n${neighbours}`,
    describeClosed(attempt, handout),
    describeRound(attempt, handout),
    describeSetback(earlier, handout),
    describeFailingTarget(run, handout),
    rules(attempt, briefs),
  );
  return { prompt, documents: handout.documents };
}

/** Each with its whole thread. */
export function describeTasks({ workspace }: Run, briefs: TaskBrief[], heading: string, handout: Handout): string {
  const share = fairShare(
    briefs.map(({ description }) => description.length),
    MOST.text,
  );
  const described = briefs.map((brief) => {
    const { id, title, description } = brief;
    const thread = threadOf(
      brief,
      attemptsAt(workspace.db, id).filter(({ role }) => role === "work"),
    );
    return paragraphs(
      `${heading} ${oneLine(title)} (${id})`,
      handout.fit(description, share, `${id}.md`),
      thread.length > 0 && `${heading}# What has been said, oldest first\n\n${describeThread(id, thread)}`,
    );
  });
  return paragraphs(...described);
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** The longest that any of these may be, if all are to fit in `room` and the short ones to stay whole. */
function fairShare(lengths: number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return room;
}

async function describeAncestors(run: Run, nearestFirst: string[], room: number, handout: Handout): Promise<string> {
  const found = await Promise.all(nearestFirst.toReversed().map((id) => findBrief(run, id)));
  const briefs = found.filter((brief) => brief !== undefined);
  const lengths = briefs.map(({ description }) => description.length);
  const share = Math.min(MOST.ancestor, fairShare(lengths, Math.max(0, room)));
  return paragraphs(
    ...briefs.flatMap(({ id, title, description }) => [
      `### ${oneLine(title)}`,
      handout.fit(description, share, `${id}.md`),
    ]),
  );
}

/** What the tasks that these waited for delivered: the blockers of each, and the children of those being done. */
async function describeDeliveries(
  run: Run,
  graph: TaskGraph,
  waiters: string[],
  parents: string[],
  handout: Handout,
): Promise<string> {
  const links = linksOf(graph);
  const awaited = [...parents.flatMap(links.childrenOf), ...waiters.flatMap(links.dependenciesOf)];
  const done = [...new Set(awaited.flatMap((id) => [id, ...descendantsOf(links, id).reverse()]))]
    .flatMap((id) => graph.nodes.get(id)?.task ?? [])
    .filter(({ status, kind }) => status === "done" && kind !== "project");

  const lines = done.slice(0, MOST.delivered).map(async ({ id, title }) => {
    const landed = attemptsAt(run.workspace.db, id).findLast(landedAs);
    const words = landed
      ? landed.said?.resolutions?.[id] || landed.said?.summary
      : (await findBrief(run, id))?.resolution;
    const [commit, paths = []] = [landed && landedAs(landed)?.slice(0, 10), landed?.work?.paths];
    const others = paths.length > MOST.files ? `, and more that \`git show --stat ${commit}\` lists` : "";
    const files = paths.length > 0 && `Commit ${commit} changed ${paths.slice(0, MOST.files).join(", ")}${others}.`;
    const said = words && oneLine(handout.fit(words, MOST.words, `${id}-resolution.md`));
    return [`- ${oneLine(title)} (${id}).`, files, said].filter(Boolean).join(" ");
  });
  const more = done.length > MOST.delivered ? [`- and ${done.length - MOST.delivered} more; see \`git log\`.`] : [];
  return [...(await Promise.all(lines)), ...more].join("\n");
}

async function describeNeighbours({ workspace }: Run, briefs: TaskBrief[]): Promise<string | undefined> {
  const anchors = briefs.flatMap((brief) => brief.anchors);
  const focus = anchors.length > 0 ? await focusOn(workspace, anchors) : undefined;
  return focus && activeTasks(workspace, join(workspace.repository.checkout, focus.file));
}

/** An interruption says nothing about the work, so the last thing that did is still the thing to fix. */
function describeSetback(earlier: Attempt[], handout: Handout): string | undefined {
  const last = earlier.findLast(
    (attempt) => isFault(attempt) || ["conflict", "rejected", "gave_up"].includes(endingOf(attempt)?.outcome ?? ""),
  );
  if (!last) return undefined;
  const heading = endingOf(last)?.outcome === "rejected" ? "was rejected, with this feedback" : "did not land";
  const ignored = last.kept?.files.join(", ");
  return paragraphs(
    `## Attempt ${last.number} ${heading}`,
    describeEvidence(explanationOf(last) ?? "No reason was given.", handout, "last-attempt.txt"),
    ignored && `These were not in its commit: ${ignored}. If git ignores one that belongs there, use \`git add -f\`.`,
  );
}

function describeFailingTarget({ health: { failure }, target }: Run, handout: Handout): string | undefined {
  const advice =
    "Nothing can land until it passes. If that is no part of this task and you cannot mend it, block the task and say so.";
  return (
    failure &&
    paragraphs(
      `## The check already fails on ${target.name}`,
      advice,
      describeEvidence(failure.detail, handout, "failing-check.txt"),
    )
  );
}

function rules({ check, target }: Attempt, briefs: TaskBrief[]): string {
  const proofs = briefs.flatMap(({ verify }) =>
    verify === undefined ? [] : `- The task is done only when this passes too: \`${verify}\``,
  );
  return [
    "## How to work\n",
    "- This folder is a git worktree of your own. Make the change here and stop. There is no need to commit; if you make one commit, its message is used.",
    check
      ? `- The change is then put on top of ${target}, and lands only if this passes: \`${check.command}\``
      : `- The change is then put on top of ${target}, with no check, so test it yourself.`,
    ...proofs,
    briefs.some(({ changesTests }) => changesTests)
      ? "- This task may change what tests expect."
      : "- Add tests freely. Work that removes, skips or loosens a test, or changes how tests are run, waits for a person, so say why if you must.",
    "- If you start a server, use the ten ports from $COPPICE_PORT.",
  ].join("\n");
}

/** Where the output is too long to give whole, the lines that matter may not be at its end. */
function describeEvidence(detail: string, handout: Handout, name: string): string {
  return detail.length <= MOST.evidence
    ? detail
    : paragraphs(gistOf(detail, 20).join("\n"), keepTail(detail, MOST.evidence), handout.attach(detail, name));
}
