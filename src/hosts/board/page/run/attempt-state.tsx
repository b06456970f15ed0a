import type { JSX } from "preact";
import type { AttemptSummary } from "../../../../app/queries/attempts.ts";
import { FAULTS, isWithAgent, type Outcome } from "../../../../model/attempt-state.ts";
import { formatDuration } from "../../../../model/duration.ts";
import { cost, sentenceCase } from "../parts/words.ts";
import { href } from "../state/route.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "decide" | "idle";

const TONES: Partial<Record<Outcome, Tone>> = {
  ...Object.fromEntries([...FAULTS, "gave_up", "code_gone", "unavailable", "error"].map((fault) => [fault, "bad"])),
  landed: "good",
  split: "good",
  reviewed: "decide",
  asked: "decide",
  told: "idle",
  withdrawn: "idle",
  interrupted: "idle",
};

export function stateOf({ state, live }: Pick<AttemptSummary, "state" | "live">): [words: string, tone: Tone] {
  if ("ending" in state) return [sentenceCase(state.ending.outcome), TONES[state.ending.outcome] ?? "warn"];
  if (live) return [sentenceCase(state.name), "busy"];
  if (isWithAgent({ state })) return ["Cut short", "idle"];
  return [state.name === "awaiting" ? "Needs review" : "Not landed", "decide"];
}

export function StateChip({ attempt }: { attempt: AttemptSummary }): JSX.Element {
  const [words, tone] = stateOf(attempt);
  return <span class={`chip ${tone}`}>{words}</span>;
}

export function attemptName({ role, number }: AttemptSummary): string {
  return role === "review" ? `Review of attempt ${number}` : `Attempt ${number}`;
}

/** How long the agent took, once it has finished. */
export function timeTaken({ turn }: AttemptSummary): string | undefined {
  return turn?.to === undefined ? undefined : formatDuration(turn.to - turn.from);
}

export function AttemptRow({ attempt }: { attempt: AttemptSummary }): JSX.Element {
  return (
    <a class="row" href={href({ run: attempt.turn?.run, attempt: attempt.id }, "run")}>
      {attemptName(attempt)}
      <span class="quiet grow cut-short">
        {[attempt.turn?.agent, timeTaken(attempt), cost(attempt.usage)].filter(Boolean).join(" · ")}
      </span>
      <StateChip attempt={attempt} />
    </a>
  );
}
