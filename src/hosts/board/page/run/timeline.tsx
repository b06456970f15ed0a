import type { JSX } from "preact";
import type { AttemptSummary } from "../../../../app/queries/attempts.ts";
import { formatDuration } from "../../../../model/duration.ts";
import { Scroller } from "../parts/basics.tsx";
import { href } from "../state/route.ts";
import { stateOf } from "./attempt-state.tsx";
import { lanesOf, ticksWithin } from "./lanes.ts";

interface TimelineProps {
  attempts: AttemptSummary[];
  start: number;
  end: number;
  chosen: string | undefined;
}

/** The list beside the transcript has the same links, for a keyboard and for bars too thin to hit. */
export function Timeline({ attempts, start, end, chosen }: TimelineProps): JSX.Element {
  const span = Math.max(end - start, 1000);
  const share = (milliseconds: number) => `${(100 * milliseconds) / span}%`;
  const rows = lanesOf(attempts, end).flatMap(([worker, own]) => own.map((bars, index) => ({ worker, bars, index })));
  return (
    <Scroller label="Timeline" class="timeline">
      <div class="lane axis" aria-hidden>
        <span />
        <div class="track">
          {ticksWithin(span)
            .filter((tick) => tick < 0.95 * span)
            .map((tick) => (
              <span key={tick} style={{ left: share(tick) }}>
                {formatDuration(tick).replace(/\.0(?=s)|00[sm]$/, "")}
              </span>
            ))}
        </div>
      </div>
      {rows.map(({ worker, bars, index }) => (
        <div key={`${worker}/${index}`} class="lane">
          <span class="cut-short" title={worker}>
            {index === 0 && worker}
          </span>
          <div class="track">
            {bars.map(({ attempt, from, to }) => {
              const [words, tone] = stateOf(attempt);
              return (
                <a
                  key={attempt.id}
                  class={`bar ${tone}`}
                  href={href({ attempt: attempt.id })}
                  style={{ left: share(from - start), width: share(to - from) }}
                  title={`${attempt.title}: ${words}`}
                  tabIndex={-1}
                  aria-current={attempt.id === chosen}
                >
                  <span class="cut-short">{attempt.title}</span>
                </a>
              );
            })}
          </div>
        </div>
      ))}
    </Scroller>
  );
}
