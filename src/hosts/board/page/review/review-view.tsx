import { CheckCheck } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Submission } from "../../../../app/queries/reviews.ts";
import { Empty, Problem } from "../parts/basics.tsx";
import { attemptName, StateChip } from "../run/attempt-state.tsx";
import { useRead } from "../state/api.ts";
import { adjust, href, param } from "../state/route.ts";
import { ReviewPane } from "./review-pane.tsx";

const MOST_LISTED = 500;
/** The check that each would get is in the settings file, which the store does not follow. */
const POLL_MS = 700;

export function ReviewView(): JSX.Element {
  const { data: submissions, error } = useRead("submissions", { limit: MOST_LISTED }, POLL_MS);
  // Nothing takes the place of what is being read until the reader has judged it, or chosen something else.
  const shown = useRef<Submission | undefined>(undefined);
  const judged = useRef<string | undefined>(undefined);
  const wanted = param("id");
  if (wanted && shown.current && !isFor(shown.current, wanted)) shown.current = undefined;
  const current = submissions?.find((each) => shown.current && keyOf(each) === keyOf(shown.current));
  const left = shown.current && keyOf(shown.current) !== judged.current ? shown.current : undefined;
  const chosen = current ?? left ?? firstOf(submissions ?? [], wanted);
  shown.current = chosen;
  useLayoutEffect(() => {
    if (submissions && chosen?.id !== wanted) adjust({ id: chosen?.id });
  });

  if (!submissions) return <Problem error={error} />;
  if (!chosen) {
    return (
      <Empty icon={CheckCheck} title="Nothing to review">
        <p>Submitted tasks wait here, with work that weakens a check, and all the work of a run that you review.</p>
      </Empty>
    );
  }
  function show(next: Submission | undefined): void {
    shown.current = next;
    adjust({ id: next?.id });
  }
  return (
    <div class="split">
      <nav class="list" aria-label="Submitted" data-list>
        {submissions.map((submission) => {
          const { id, title, attempt } = submission;
          return (
            <a
              key={id}
              href={href({ id })}
              aria-current={submission === chosen}
              data-item
              onClick={() => show(submission)}
            >
              <span class="cut-short">{title}</span>
              {attempt?.live && <StateChip attempt={attempt} />}
              <span class="quiet cut-short">
                {attempt
                  ? [attemptName(attempt), attempt.turn?.agent ?? "by hand"].join(" · ")
                  : "Submitted outside a run"}
              </span>
            </a>
          );
        })}
      </nav>
      <ReviewPane
        key={keyOf(chosen)}
        submission={chosen}
        isGone={!submissions.includes(chosen)}
        onVerdict={() => {
          judged.current = keyOf(chosen);
        }}
        onNext={() => show(firstOf(submissions, chosen.id))}
      />
    </div>
  );
}

function firstOf(submissions: Submission[], wanted = ""): Submission | undefined {
  return (
    submissions.find((each) => isFor(each, wanted)) ??
    submissions.find(({ attempt }) => !attempt?.live) ??
    submissions[0]
  );
}

function isFor({ id, attempt }: Submission, task: string): boolean {
  return [id, attempt?.task, ...(attempt?.tasks ?? [])].includes(task);
}

function keyOf({ id, attempt }: Submission): string {
  return attempt?.id ?? id;
}
