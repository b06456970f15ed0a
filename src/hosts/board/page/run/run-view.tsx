import { Activity, Hourglass, Play } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { AttemptSummary } from "../../../../app/queries/attempts.ts";
import type { ProjectSummary } from "../../../../app/queries/project.ts";
import type { RunHeading, Timeline as RunTimeline } from "../../../../app/queries/timeline.ts";
import { landedAs } from "../../../../model/attempt-state.ts";
import { forTheBoard } from "../../wording.ts";
import { Empty, Explanation, Problem, Segments } from "../parts/basics.tsx";
import { cost } from "../parts/words.ts";
import { useRead } from "../state/api.ts";
import { go, href, param } from "../state/route.ts";
import { AttemptPane } from "./attempt-pane.tsx";
import { attemptName, StateChip, timeTaken } from "./attempt-state.tsx";
import { isAlive, RunBar } from "./run-bar.tsx";
import { Sessions } from "./sessions.tsx";
import { showStartRun } from "./start-run.tsx";
import { Timeline } from "./timeline.tsx";

const ATTEMPTS_AT_ONCE = 200;

export function RunView({ project }: { project?: ProjectSummary }): JSX.Element {
  const [limit, setLimit] = useState(ATTEMPTS_AT_ONCE);
  const { data, error } = useRead("timeline", { run: param("run"), limit });
  const shown = param("show") === "sessions" ? "sessions" : "attempts";
  const timeline = shown === "attempts" ? data : undefined;
  const run = timeline?.run;
  const end = useEnd(run, timeline?.attempts ?? []);
  const sessions = <>Sessions {project?.sessions ? <span class="badge run">{project.sessions}</span> : null}</>;

  return (
    <>
      <div class="toolbar">
        <Segments
          label="Show"
          options={{ attempts: "Attempts", sessions }}
          value={shown}
          onChange={(show) => go(href({ show }))}
        />
        {run ? <RunBar {...timeline} run={run} end={end} /> : <span class="grow" />}
        <button type="button" class="starts" onClick={() => showStartRun()}>
          <Play />
          Start a run
        </button>
      </div>
      <Problem error={error} />
      {run?.stopped && <Explanation title="It stopped early" text={forTheBoard(run.stopped)} />}
      {shown === "sessions" && <Sessions />}
      {run && (
        <Attempts key={run.id} {...timeline} run={run} end={end} onMore={() => setLimit(limit + ATTEMPTS_AT_ONCE)} />
      )}
      {run === null && (
        <Empty icon={Activity} title="No agent has run yet">
          <p>Start a run, here or in a terminal, and watch it as it goes.</p>
        </Empty>
      )}
    </>
  );
}

function Attempts(props: RunTimeline & { run: RunHeading; end: number; onMore(): void }): JSX.Element {
  const { run, attempts, inherited, totals, end, onMore } = props;
  const isWhole = attempts.length === totals.attempts;
  // What is being read stays on screen when other attempts begin and end.
  const first = useRef<string | undefined>(undefined);
  first.current ??= (attempts.find(({ live }) => live) ?? attempts.at(-1) ?? inherited[0])?.id;
  const chosen = param("attempt") ?? first.current;
  const start = isWhole ? run.startedAt : (attempts[0]?.startedAt ?? end);
  if (!chosen) {
    return (
      <Empty icon={Hourglass} title={isAlive(run) ? "No attempt yet" : "This run made no attempt"}>
        {isAlive(run) && <p>The run is trying the check, or waiting for a task to become ready.</p>}
      </Empty>
    );
  }

  return (
    <>
      {attempts.length > 0 && <Timeline attempts={attempts} start={start} end={end} chosen={chosen} />}
      <div class="split">
        <nav class="list" aria-label="Attempts" data-list>
          {[...inherited, ...attempts].toReversed().map((attempt) => (
            <a key={attempt.id} href={href({ attempt: attempt.id })} aria-current={attempt.id === chosen} data-item>
              <span class="cut-short">{attempt.title}</span>
              <StateChip attempt={attempt} />
              <span class="quiet cut-short">
                {[attemptName(attempt), timeTaken(attempt), cost(attempt.usage), otherRunIn(attempt, run)]
                  .filter(Boolean)
                  .join(" · ")}
              </span>
            </a>
          ))}
          {!isWhole && (
            <button type="button" class="plain" onClick={onMore}>
              Show earlier
            </button>
          )}
        </nav>
        <AttemptPane key={chosen} id={chosen} />
      </div>
    </>
  );
}

/** The work of a run that was killed is landed by the next. */
function otherRunIn(attempt: AttemptSummary, run: RunHeading): string | undefined {
  if (attempt.turn?.run !== run.id) return "begun by a run that was killed";
  const isLater = run.state === "dead" && (attempt.endedAt ?? 0) > (run.endedAt ?? 0);
  return isLater && landedAs(attempt) ? "landed after the kill" : undefined;
}

/** When the run ended or was last heard of. While it is alive that is now, and the view keeps up with the clock. */
function useEnd(run: RunHeading | null | undefined, attempts: RunTimeline["attempts"]): number {
  const isTicking = Boolean(run && isAlive(run));
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => tick(Date.now()), 500) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  const lastSeen = Math.max(run?.startedAt ?? 0, ...attempts.map(({ turn }) => turn?.to ?? turn?.from ?? 0));
  return isTicking ? Math.max(Date.now(), lastSeen) : (run?.endedAt ?? lastSeen);
}
