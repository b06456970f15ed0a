import { Pause, Play } from "lucide-preact";
import type { JSX } from "preact";
import type { RunHeading, Timeline } from "../../../../app/queries/attempts.ts";
import { formatDuration } from "../../../../model/duration.ts";
import { announce } from "../parts/toast.tsx";
import { cost, dateTime, tokens } from "../parts/words.ts";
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

/** Chooses a run, sums it up and pauses it. */
export function RunBar({ run, runs, totals, end }: Timeline & { run: RunHeading; end: number }): JSX.Element {
  const [words, tone] = STATES[run.state];
  const isRunning = run.state === "running";
  const figures = {
    Time: formatDuration(end - run.startedAt),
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
        {(runs.some(({ id }) => id === run.id) ? runs : [...runs, run]).map(({ id, startedAt, target }) => (
          <option key={id} value={id}>
            {dateTime(startedAt)}, into {target}
          </option>
        ))}
      </select>
      <span class={`chip ${tone}`}>{words}</span>
      <dl class="figures grow">
        {Object.entries(figures)
          .filter(([, figure]) => figure)
          .map(([name, figure]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{figure}</dd>
            </div>
          ))}
      </dl>
      {isAlive(run) && (
        <button
          type="button"
          onClick={() => write("pause", { paused: isRunning }).catch((error) => announce(error.message))}
        >
          {isRunning ? <Pause /> : <Play />}
          {isRunning ? "Pause" : "Resume"}
        </button>
      )}
    </>
  );
}
