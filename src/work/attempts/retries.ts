import type { Attempt } from "../../model/attempt.ts";
import { endingOf, isFault, reportOf } from "../../model/attempt-state.ts";
import { totalUsage } from "../../model/usage.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { AgentChoice, Resumable } from "./executor.ts";

/** Losing a race to land is no fault. Past this many, a task is not just unlucky. */
const FREE_CONFLICTS = 10;

export interface Retry {
  choice: AgentChoice;
  /** The latest conversation of each agent that may go on with its own. */
  resumable: Resumable[];
}

/** Whoever reopens a task gives it a fresh set of retries. These are the attempts since then. */
export function sinceReopened(earlier: Attempt[]): Attempt[] {
  return after(earlier, (attempt) => !attempt.isExcused && (reportOf(attempt)?.status ?? "open") !== "open");
}

export function isRejectedByAgent({ verdict }: Attempt): boolean {
  return verdict?.accepted === false && !verdict.person;
}

export function hasUsedFreeConflicts(earlier: Attempt[]): boolean {
  return sinceReopened(earlier).filter((attempt) => endingOf(attempt)?.outcome === "conflict").length >= FREE_CONFLICTS;
}

/** A retry goes on with the agent's conversation. The last starts afresh, since that has not been going well. */
export function planRetry(settings: Settings, usual: AgentChoice, earlier: Attempt[]): Retry {
  const { retries, reviewRounds, escalate } = settings;
  const counted = sinceReopened(earlier);
  const hasEscalation = (escalate.agent ?? escalate.model) !== undefined;
  const lastChance =
    counted.filter(isFault)[retries - 1] ??
    (hasEscalation ? counted.filter(isRejectedByAgent)[reviewRounds - 1] : undefined);
  const escalated = escalate.agent === undefined ? { ...usual, ...escalate } : escalate;
  const isBreak = (attempt: Attempt) => attempt === lastChance || endsConversation(attempt);
  return { choice: lastChance ? escalated : usual, resumable: conversationsIn(after(earlier, isBreak)) };
}

/** The task failed or was reworded, the conversation is full, or a person has thrown its work away. */
function endsConversation(attempt: Attempt): boolean {
  const hasFailed = reportOf(attempt)?.status === "failed" && !attempt.isExcused;
  const isThrownAway = attempt.work !== undefined && attempt.work.branch === undefined;
  return hasFailed || isThrownAway || endingOf(attempt)?.outcome === "edited" || attempt.turn?.isTooLong === true;
}

function conversationsIn(attempts: Attempt[]): Resumable[] {
  const latest = new Map(attempts.flatMap(({ turn }) => (turn?.conversation ? [[turn.agent, turn.conversation]] : [])));
  return [...latest].map(([agent, conversation]) => {
    const turns = attempts.filter(({ turn }) => turn?.conversation?.id === conversation.id);
    return { agent, ...conversation, costUsd: totalUsage(turns.map(({ usage }) => usage)).costUsd };
  });
}

function after(attempts: Attempt[], isBreak: (attempt: Attempt) => boolean): Attempt[] {
  return attempts.slice(attempts.findLastIndex(isBreak) + 1);
}
