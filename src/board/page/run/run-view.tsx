import { Activity, Pause, Play } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatDuration } from "../../../model/duration.ts";
import type { RunSummary, Timeline as RunTimeline } from "../../../tasks/live/attempts.ts";
import { Empty, Problem } from "../parts/basics.tsx";
import { cost, dateTime, tokens } from "../parts/words.ts";
import { useAction } from "../state/action.ts";
import { useRead, write } from "../state/api.ts";
import { go, href, param } from "../state/route.ts";
import { AttemptPane } from "./attempt-pane.tsx";
import { AttemptState, attemptName, type Tone, timeTaken } from "./attempt-state.tsx";
import { Timeline } from "./timeline.tsx";

const ATTEMPTS_AT_ONCE = 200;

const STATES: Record<RunSummary["state"], [words: string, tone: Tone]> = {
  running: ["Running", "busy"],
  paused: ["Paused", "warn"],
  dead: ["Killed", "bad"],
  ended: ["Ended", "idle"],
};

export function RunView(): JSX.Element | null {
  const [limit, setLimit] = useState(ATTEMPTS_AT_ONCE);
  const { data, error } = useRead("timeline", { run: param("run"), limit });
  if (!data) return <Problem error={error} />;
  if (data.run)
    return <Run key={data.run.id} {...data} run={data.run} onMore={() => setLimit(limit + ATTEMPTS_AT_ONCE)} />;
  return (
    <Empty icon={Activity} title="No agent has run yet">
      <p>Start a run in a terminal, and watch it here as it goes.</p>
      <pre class="output">coppice run --agent claude --verify "npm test"</pre>
    </Empty>
  );
}

function Run({ run, runs, attempts, totals, onMore }: RunTimeline & { run: RunSummary; onMore(): void }): JSX.Element {
  const isAlive = run.state === "running" || run.state === "paused";
  const now = useClock(isAlive);
  const pausing = useAction();
  const lastSeen = Math.max(run.startedAt, ...attempts.map(({ turn }) => turn?.to ?? turn?.from ?? 0));
  const end = isAlive ? Math.max(now, lastSeen) : (run.endedAt ?? lastSeen);
  const isWhole = attempts.length === totals.attempts;
  // What is being read stays on screen when other attempts begin and end.
  const first = useRef((attempts.find(({ live }) => live) ?? attempts.at(-1))?.id);
  const chosen = param("attempt") ?? first.current;
  const [words, tone] = STATES[run.state];
  const figures = {
    Time: formatDuration(end - run.startedAt),
    Landed: `${totals.landed}`,
    Attempts: `${totals.attempts}`,
    Tokens: tokens(totals.usage),
    Cost: cost(totals.usage),
  };

  return (
    <>
      <div class="toolbar">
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
        {isAlive && (
          <button type="button" onClick={() => pausing.run(() => write("pause", { paused: run.state === "running" }))}>
            {run.state === "running" ? <Pause /> : <Play />}
            {run.state === "running" ? "Pause" : "Resume"}
          </button>
        )}
      </div>
      <Problem error={pausing.error} />
      <Timeline
        attempts={attempts}
        start={isWhole ? run.startedAt : (attempts[0]?.startedAt ?? end)}
        end={end}
        chosen={chosen}
      />
      <div class="split">
        <nav class="list" aria-label="Attempts" data-list>
          {attempts.toReversed().map((attempt) => (
            <a key={attempt.id} href={href({ attempt: attempt.id })} aria-current={attempt.id === chosen} data-item>
              <span class="cut-short">{attempt.title}</span>
              <AttemptState attempt={attempt} />
              <span class="quiet cut-short">
                {[attemptName(attempt), timeTaken(attempt), cost(attempt.usage)].filter(Boolean).join(" · ")}
              </span>
            </a>
          ))}
          {!isWhole && (
            <button type="button" class="plain" onClick={onMore}>
              Show earlier
            </button>
          )}
        </nav>
        {chosen && <AttemptPane key={chosen} id={chosen} />}
      </div>
    </>
  );
}

function useClock(isRunning: boolean): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = isRunning ? setInterval(() => tick(Date.now()), 500) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);
  return Date.now();
}
