import { Pause, Play, Square } from "lucide-preact";
import type { JSX } from "preact";
import type { RunHeading, Timeline } from "../../../../app/queries/timeline.ts";
import { formatDuration } from "../../../../model/duration.ts";
import { Figures } from "../parts/basics.tsx";
import { announce } from "../parts/toast.tsx";
import { cost, dateTime, tokens } from "../parts/words.ts";
import { useAction } from "../state/action.ts";
import { write } from "../state/api.ts";
import { go, href } from "../state/route.ts";
import type { Tone } from "./attempt-state.tsx";

const STATES: Record<RunHeading["state"], [words: string, tone: Tone]> = {
  running: ["Running", "busy"],
  paused: ["Paused", "warn"],
  dead: ["Killed", "bad"],
  ended: ["Ended", "idle"],
};

export function isAlive({ state }: RunHeading): boolean {
  return state === "running" || state === "paused";
}

/** Chooses a run, sums it up, and pauses or stops it. */
export function RunBar({ run, runs, totals, end }: Timeline & { run: RunHeading; end: number }): JSX.Element {
  const [words, tone] = STATES[run.state];
  const figures = {
    Time: `${run.state === "dead" ? "at least " : ""}${formatDuration(end - run.startedAt)}`,
    Landed: `${totals.landed}`,
    Attempts: `${totals.attempts}`,
    Tokens: tokens(totals.usage),
    Cost: cost(totals.usage),
  };
  return (
    <>
      <select
        class="filter"
        aria-label="Run"
        value={run.id}
        onChange={({ currentTarget }) => go(href({ run: currentTarget.value }, "run"))}
      >
        {(runs.some(({ id }) => id === run.id) ? runs : [...runs, run]).map(({ id, startedAt, target, state }) => (
          <option key={id} value={id}>
            {dateTime(startedAt)}, into {target}
            {id !== run.id && state !== "ended" && ` (${STATES[state][0].toLowerCase()})`}
          </option>
        ))}
      </select>
      <span class={`chip ${tone}`}>{words}</span>
      <Figures figures={figures} />
      {isAlive(run) && <Controls key={run.id} run={run.id} isPaused={run.state === "paused"} />}
    </>
  );
}

function Controls({ run, isPaused }: { run: string; isPaused: boolean }): JSX.Element {
  const stopping = useAction();
  const tell = (error: Error) => announce(error.message);
  return (
    <>
      <button type="button" onClick={() => write("pause", { run, paused: !isPaused }).catch(tell)}>
        {isPaused ? <Play /> : <Pause />}
        {isPaused ? "Resume" : "Pause"}
      </button>
      <button
        type="button"
        title="Ends its agents, and keeps what they have made"
        aria-busy={stopping.isBusy}
        onClick={() => stopping.run(() => write("stop", { run }).catch(tell))}
      >
        <Square />
        Stop
      </button>
    </>
  );
}
