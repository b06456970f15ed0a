import { Check, CheckCheck, Undo2 } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Submission } from "../../../../app/queries/reviews.ts";
import { describeKept } from "../../../../model/attempt.ts";
import { Empty, Problem, Scroller } from "../parts/basics.tsx";
import { Diff } from "../parts/code.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { sentenceCase } from "../parts/words.ts";
import { factsOf } from "../run/attempt-pane.tsx";
import { attemptName, StateChip } from "../run/attempt-state.tsx";
import { useRead } from "../state/api.ts";
import { href, param } from "../state/route.ts";
import { Anchors } from "../task/anchors.tsx";
import { moving, startMove } from "../task/moves.tsx";

const MOST_LISTED = 500;
const POLL_MS = 700;

export function ReviewView(): JSX.Element {
  const { data: submissions, error } = useRead("submissions", { limit: MOST_LISTED });
  // New work must not take the place of what is being read, just as Accept is pressed.
  const shown = useRef<string | undefined>(undefined);
  if (!submissions) return <Problem error={error} />;
  const named = (wanted = "") =>
    submissions.find(({ id, attempt }) => id === wanted || attempt?.task === wanted || attempt?.tasks.includes(wanted));
  const chosen =
    named(param("id")) ?? named(shown.current) ?? submissions.find(({ attempt }) => !attempt?.live) ?? submissions[0];
  shown.current = chosen?.id;
  if (!chosen) {
    return (
      <Empty icon={CheckCheck} title="Nothing to review">
        <p>
          Submitted tasks wait here. With <code>coppice run --review=human</code>, no work lands until it has been
          accepted.
        </p>
      </Empty>
    );
  }
  return (
    <div class="split">
      <nav class="list" aria-label="Submitted" data-list>
        {submissions.map(({ id, title, attempt }) => (
          <a key={id} href={href({ id })} aria-current={id === chosen.id} data-item>
            <span class="cut-short">{title}</span>
            {attempt?.live && <StateChip attempt={attempt} />}
            <span class="quiet cut-short">
              {attempt
                ? [attemptName(attempt), attempt.turn?.agent ?? "by hand"].join(" · ")
                : "Submitted outside a run"}
            </span>
          </a>
        ))}
      </nav>
      <Review key={chosen.attempt?.id ?? chosen.id} submission={chosen} />
    </div>
  );
}

function Review({ submission }: { submission: Submission }): JSX.Element {
  const { id, title, native, attempt, verify } = submission;
  // Undefined until a run's diff is on screen, and so Accept asks first.
  const [seen, setSeen] = useState<{ commit?: string } | undefined>(attempt ? undefined : {});
  const isTaken = moving.value.includes(id) || attempt?.live;
  const checked = verify ? (
    <>
      runs <code>{verify}</code> and lands it
    </>
  ) : (
    "lands it, with no check,"
  );
  return (
    <div class="pane">
      <div class="pane-head">
        <div class="grow">
          <h2>
            {native ? <a href={href({ task: id })}>{title}</a> : title}{" "}
            {attempt?.live && <StateChip attempt={attempt} />}
          </h2>
          <p class="quiet">
            {attempt ? (
              <>
                Accepting {checked} on <code>{attempt.target}</code>
              </>
            ) : (
              "Accepting marks it done. No run made this work, so there is nothing to land."
            )}
          </p>
        </div>
        <button type="button" disabled={isTaken} onClick={() => startMove(submission, "reject", seen)}>
          <Undo2 />
          Reject
        </button>
        <button
          type="button"
          class="primary"
          disabled={isTaken}
          // The second click of two would fall on the next submission, unread.
          onClick={({ detail }) => detail < 2 && startMove(submission, "accept", seen)}
        >
          <Check />
          Accept
        </button>
      </div>
      <Scroller label="The work" class="pane-body">
        {native && <Brief id={id} isByHand={!attempt} />}
        {attempt && <Work id={attempt.id} onShown={setSeen} />}
      </Scroller>
    </div>
  );
}

function Brief({ id, isByHand }: { id: string; isByHand: boolean }): JSX.Element {
  const { data, error } = useRead("task", { id });
  if (!data) return <Problem error={error} />;
  const { description, resolution, assignee, anchors } = data.task;
  return (
    <>
      {description && (
        <details class="panel" open={isByHand || description.length < 600}>
          <summary>What was asked</summary>
          <Markdown text={description} />
        </details>
      )}
      {isByHand && (
        <Words by={`Submitted by ${assignee ?? "someone unnamed"}`} text={resolution ?? "It came with no message."} />
      )}
      {isByHand && anchors.length > 0 && <Anchors task={id} />}
    </>
  );
}

/** A person may amend the branch while it waits, and what lands is the branch. */
function Work({ id, onShown }: { id: string; onShown(seen: { commit?: string }): void }): JSX.Element {
  const { data: attempt, error } = useRead("attempt", { id }, POLL_MS);
  useLayoutEffect(() => attempt && onShown({ commit: attempt.tip }), [attempt, onShown]);
  if (!attempt) return <Problem error={error} />;
  const { said: { resolutions = {}, summary } = {}, verdict, diff, state, turn, kept } = attempt;
  return (
    <>
      {state.name === "held" && <p class="notice bad">{sentenceCase(state.reason)}</p>}
      {kept && <p class="notice">{describeKept(kept)}</p>}
      <Words by="What the agent said" text={Object.values(resolutions).join("\n\n") || summary || "Nothing."}>
        <p class="quiet">
          {factsOf(attempt)} · <a href={href({ run: turn?.run, attempt: id }, "run")}>Transcript</a>
        </p>
      </Words>
      {verdict && !verdict.person && <Words by="What the reviewing agent said" text={verdict.message} />}
      {diff ? <Diff text={diff} /> : <p class="quiet">The agent changed nothing.</p>}
    </>
  );
}

function Words({ by, text, children }: { by: string; text: string; children?: JSX.Element }): JSX.Element {
  return (
    <section class="why">
      <h3>{by}</h3>
      <Markdown text={text} />
      {children}
    </section>
  );
}
