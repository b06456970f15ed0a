import { Check, Undo2 } from "lucide-preact";
import { Fragment, type JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { AttemptEvidence } from "../../../../app/queries/attempts.ts";
import type { Submission } from "../../../../app/queries/reviews.ts";
import { describeKept } from "../../../../model/attempt.ts";
import { isWaiting } from "../../../../model/attempt-state.ts";
import { Problem, Scroller } from "../parts/basics.tsx";
import { Diff } from "../parts/diff.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { count } from "../parts/words.ts";
import { factsOf, WhyHeld } from "../run/attempt-pane.tsx";
import { StateChip } from "../run/attempt-state.tsx";
import { useRead } from "../state/api.ts";
import { href } from "../state/route.ts";
import { Anchors } from "../task/anchors.tsx";
import { moving, startMove } from "../task/moves.tsx";
import { commentsOn } from "./comments.ts";
import { LineComment } from "./line-comment.tsx";

const POLL_MS = 700;

interface PaneProps {
  submission: Submission;
  /** It has stopped waiting since it was opened. */
  isGone: boolean;
  onVerdict(): void;
  onNext(): void;
}

export function ReviewPane({ submission, isGone, onVerdict, onNext }: PaneProps): JSX.Element {
  const { id, title, native, attempt } = submission;
  // Undefined until a run's diff is on screen, and again once that is out of date.
  const [seen, setSeen] = useState<{ commit?: string } | undefined>(attempt ? undefined : {});
  const isOff = moving.value.includes(id) || attempt?.live || isGone || !seen;
  const comments = commentsOn(attempt?.id).length;
  function accept({ detail }: MouseEvent): void {
    // The second click of two would fall on the next submission, unread.
    if (detail > 1 || (comments > 0 && !confirm("Accept it, and discard your comments?"))) return;
    startMove(submission, "accept", { ...seen, onSend: onVerdict });
  }
  return (
    <div class="pane">
      <div class="pane-head">
        <div class="grow">
          <h2>
            {native ? <a href={href({ task: id })}>{title}</a> : title}{" "}
            {attempt?.live && !isGone && <StateChip attempt={attempt} />}
          </h2>
          <Consequence {...submission} commit={seen?.commit} />
        </div>
        <button
          type="button"
          disabled={isOff}
          onClick={() => startMove(submission, "reject", { ...seen, onSend: onVerdict })}
        >
          <Undo2 />
          {comments > 0 ? `Reject with ${count(comments, "comment")}` : "Reject"}
        </button>
        <button type="button" class="primary" disabled={isOff} onClick={accept}>
          <Check />
          Accept
        </button>
      </div>
      <Scroller label="The work" class="pane-body">
        {isGone && <Overtaken text="This no longer waits for review." action="Go on" onClick={onNext} />}
        {native && <Brief id={id} isByHand={!attempt} />}
        {attempt && <Work id={attempt.id} onShown={setSeen} />}
      </Scroller>
    </div>
  );
}

function Consequence({ attempt, checks, commit }: Submission & { commit?: string }): JSX.Element {
  return (
    <p class="quiet">
      Accepting{" "}
      {checks.map((check, index) => (
        <Fragment key={check}>
          {index === 0 && "runs "}
          <code>{check}</code> and{" "}
        </Fragment>
      ))}
      {attempt ? (
        <>
          lands {commit ? <code>{commit.slice(0, 10)}</code> : "it"} on <code>{attempt.target}</code>
          {checks.length === 0 && ", with no check"}
        </>
      ) : (
        "marks it done. No run made this work, so there is nothing to land."
      )}
    </p>
  );
}

function Overtaken({ text, action, onClick }: { text: string; action: string; onClick(): void }): JSX.Element {
  return (
    <div class="notice overtaken" role="alert">
      <span class="grow">{text}</span>
      <button type="button" onClick={onClick}>
        {action}
      </button>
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

/** A person may amend the branch while it waits. The diff on screen changes only when the reader asks. */
function Work({ id, onShown }: { id: string; onShown(seen: { commit?: string } | undefined): void }): JSX.Element {
  const { data: latest, error } = useRead("attempt", { id }, POLL_MS);
  const [read, setRead] = useState<AttemptEvidence>();
  const shown = read ?? latest;
  const isAmended = latest !== undefined && isWaiting(latest.state) && latest.tip !== shown?.tip;
  useLayoutEffect(() => {
    if (!read && latest && !latest.live) setRead(latest);
    onShown(read && !isAmended ? { commit: read.tip } : undefined);
  }, [read, latest, isAmended, onShown]);
  if (!latest || !shown) return <Problem error={error} />;

  const { said: { resolutions = {}, summary } = {}, verdict, turn, kept } = latest;
  return (
    <>
      {isAmended && (
        <Overtaken
          text="The work has changed since you opened it."
          action="Show it as it is now"
          onClick={() => setRead(latest)}
        />
      )}
      <WhyHeld attempt={latest} />
      {kept && <p class="notice">{describeKept(kept)}</p>}
      <Words by="What the agent said" text={Object.values(resolutions).join("\n\n") || summary || "Nothing."}>
        <p class="quiet">
          {factsOf(latest)} · <a href={href({ run: turn?.run, attempt: id }, "run")}>Transcript</a>
        </p>
      </Words>
      {verdict && !verdict.person && <Words by="What the reviewing agent said" text={verdict.message} />}
      {shown.diff ? (
        <Diff text={shown.diff} commit={shown.commit} beside={(place) => <LineComment attempt={id} place={place} />} />
      ) : (
        <p class="quiet">The agent changed nothing.</p>
      )}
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
