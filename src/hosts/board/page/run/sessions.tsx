import { CornerDownRight, GitFork } from "lucide-preact";
import { Fragment, type JSX } from "preact";
import { useRef } from "preact/hooks";
import { formatDuration } from "../../../../model/duration.ts";
import type { Session, SessionStatus } from "../../../../model/session.ts";
import { Empty, Problem, Scroller } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { cost, count, dateTime, sentenceCase, tokens } from "../parts/words.ts";
import { useRead } from "../state/api.ts";
import { href, param } from "../state/route.ts";
import type { Tone } from "./attempt-state.tsx";
import { Transcript } from "./transcript.tsx";

const MOST_LISTED = 500;
const MOST_INDENTED = 5;

const TONES: Record<SessionStatus, Tone> = {
  running: "busy",
  finished: "good",
  failed: "bad",
  died: "bad",
  cancelled: "idle",
};

export function Sessions(): JSX.Element {
  const { data: trees, error } = useRead("sessions", { limit: MOST_LISTED });
  // What is being read stays on screen when other sessions begin.
  const first = useRef<string | undefined>(undefined);
  if (!trees) return <Problem error={error} />;
  const sessions = new Map(trees.flatMap(({ branches }) => branches.map(({ session }) => [session.id, session])));
  first.current ??= trees[0]?.branches[0]?.session.id;
  const chosen = sessions.get(param("session") ?? "") ?? sessions.get(first.current ?? "");
  if (trees.length === 0) {
    return (
      <Empty icon={GitFork} title="No background sessions">
        <p>
          An agent starts one to hand off part of its work, and so can you, with <code>coppice bg start</code>.
        </p>
      </Empty>
    );
  }
  return (
    <div class="split ruled">
      <nav class="list" aria-label="Sessions" data-list>
        {trees.map(({ conversation, attempt, branches }) => (
          <Fragment key={conversation}>
            <h2 class="cut-short">
              {attempt ? (
                <a href={href({ run: attempt.turn?.run, attempt: attempt.id }, "run")}>From “{attempt.title}”</a>
              ) : (
                "From outside a run"
              )}
            </h2>
            {branches.map(({ session, level }) => (
              <SessionRow key={session.id} session={session} level={level} isChosen={session === chosen} />
            ))}
          </Fragment>
        ))}
      </nav>
      {chosen && <SessionPane key={chosen.id} session={chosen} parent={sessions.get(chosen.parent)} />}
    </div>
  );
}

function SessionRow({ session, level, isChosen }: { session: Session; level: number; isChosen: boolean }): JSX.Element {
  const { id, description, forked, agent, usage } = session;
  return (
    <a
      href={href({ session: id })}
      style={{ "--level": Math.min(level, MOST_INDENTED) }}
      aria-current={isChosen}
      data-item
    >
      <span class="cut-short">
        {forked ? <GitFork /> : level > 0 && <CornerDownRight />}
        {description}
      </span>
      <SessionState session={session} />
      <span class="quiet cut-short">
        {[forked && "Fork", agent, timeTaken(session), cost(usage)].filter(Boolean).join(" · ")}
      </span>
    </a>
  );
}

function SessionPane({ session, parent }: { session: Session; parent: Session | undefined }): JSX.Element {
  const { id, description, status, agent, model, turns, usage, startedAt, forked, inherited, result } = session;
  const facts = [id, agent, model, dateTime(startedAt), turns > 1 && count(turns, "turn"), tokens(usage), cost(usage)];
  return (
    <div class="pane">
      <div class="pane-head">
        <div class="grow">
          <h2>
            {description} <SessionState session={session} />
          </h2>
          <p class="quiet">{facts.filter(Boolean).join(" · ")}</p>
        </div>
      </div>
      <Scroller label="Transcript" class="pane-body">
        {(parent || forked) && (
          <p class="notice">
            {forked ? "Forked from " : "Started by "}
            {parent ? (
              <a href={href({ session: parent.id })}>{parent.description}</a>
            ) : (
              "the conversation that started it"
            )}
            {inherited && `, with ${count(inherited.messages, "message")} of its history`}.
          </p>
        )}
        {result && TONES[status] === "bad" && <p class="notice bad">{result}</p>}
        <Transcript of="session" id={id} isLive={status === "running"}>
          {status === "finished" && result && <Markdown text={result} />}
        </Transcript>
      </Scroller>
    </div>
  );
}

function SessionState({ session: { status } }: { session: Session }): JSX.Element {
  return <span class={`chip ${TONES[status]}`}>{sentenceCase(status)}</span>;
}

/** A session that was resumed may have lain idle for most of its life. */
function timeTaken({ turns, startedAt, endedAt }: Session): string | undefined {
  return turns === 1 && endedAt !== undefined ? formatDuration(endedAt - startedAt) : undefined;
}
