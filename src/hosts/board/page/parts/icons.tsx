import { Box, Bug, type LucideIcon, PencilLine, Sparkles, Wrench } from "lucide-preact";
import type { JSX } from "preact";
import type { Kind, Standing } from "../../../../model/task.ts";
import { PRIORITY_NAMES, STANDING_NAMES, sentenceCase } from "./words.ts";

const ring = (dashes?: string) => <circle cx="8" cy="8" r="6" stroke-dasharray={dashes} />;
const disc = (mark: string) => (
  <>
    <circle cx="8" cy="8" r="6" fill="currentColor" />
    <path class="cut" d={mark} />
  </>
);
const pie = (slice: string) => (
  <>
    {ring()}
    <path d={slice} fill="currentColor" stroke="none" />
  </>
);

/** Each differs in shape as well as colour. */
const GLYPHS: Record<Standing, () => JSX.Element> = {
  waiting: () => ring("1.2 3.5"),
  ready: () => ring(),
  in_progress: () => pie("M8 4.2a3.8 3.8 0 0 1 0 7.6z"),
  review: () => pie("M8 8V4.2A3.8 3.8 0 1 1 4.2 8z"),
  blocked: () => disc("M5.3 8h5.4"),
  failed: () => disc("M8 5v3.3M8 10.9v.1"),
  done: () => disc("m5.4 8.2 1.8 1.8 3.4-3.7"),
  cancelled: () => disc("m5.9 5.9 4.2 4.2m0-4.2-4.2 4.2"),
};

/** `silent` is for where the standing is also written out. */
export function StandingIcon({ standing, silent }: { standing: Standing; silent?: boolean }): JSX.Element {
  return (
    <svg class={`standing ${standing}`} viewBox="0 0 16 16" role="img" aria-hidden={silent}>
      <title>{STANDING_NAMES[standing]}</title>
      {GLYPHS[standing]()}
    </svg>
  );
}

export function PriorityIcon({ priority, silent }: { priority: number; silent?: boolean }): JSX.Element {
  return (
    <svg class="priority" viewBox="0 0 16 16" role="img" aria-hidden={silent}>
      <title>{PRIORITY_NAMES[priority]} priority</title>
      {priority === 0 ? (
        <>
          <rect class="urgent" x="1.5" y="1.5" width="13" height="13" rx="3" />
          <path class="cut" d="M8 4.8v3.8M8 11.2v.1" />
        </>
      ) : (
        [5, 8, 11].map((height, bar) => (
          <rect
            key={height}
            x={2 + bar * 4.5}
            y={13.5 - height}
            width="3"
            height={height}
            rx="1"
            opacity={bar < 4 - priority ? 1 : 0.25}
          />
        ))
      )}
    </svg>
  );
}

const KIND_ICONS: Partial<Record<Kind, LucideIcon>> = {
  bug: Bug,
  feature: Sparkles,
  chore: Wrench,
  project: Box,
  draft: PencilLine,
};

/** A plain task needs no mark. */
export function KindChip({ kind }: { kind: Kind }): JSX.Element | null {
  const Icon = KIND_ICONS[kind];
  return Icon ? (
    <span class={`chip ${kind}`}>
      <Icon />
      {sentenceCase(kind)}
    </span>
  ) : null;
}
