import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { describeKept, NATIVE } from "../../../../model/attempt.ts";
import { endingOf, isWaiting, isWithAgent, landedAs } from "../../../../model/attempt-state.ts";
import { Explanation, Problem, Scroller, Segments } from "../parts/basics.tsx";
import { Diff } from "../parts/diff.tsx";
import { cost, sentenceCase, tokens } from "../parts/words.ts";
import { type RouteOutput, useRead } from "../state/api.ts";
import { href } from "../state/route.ts";
import { showUndo } from "../task/undo.tsx";
import { attemptName, StateChip, timeTaken } from "./attempt-state.tsx";
import { Talk } from "./talk.tsx";
import { Transcript } from "./transcript.tsx";

const TABS = { transcript: "Transcript", diff: "Diff", check: "Check" };

export function AttemptPane({ id }: { id: string }): JSX.Element {
  const { data: attempt, error } = useRead("attempt", { id });
  const [tab, setTab] = useState<keyof typeof TABS>("transcript");
  if (!attempt) return <Problem error={error} />;
  const { title, task, source, diff, checkOutput: check, kept, live, state } = attempt;
  const { outcome, detail } = endingOf(attempt) ?? {};
  const verify = attempt.check?.command;
  const gist = detail?.trim().split("\n", 1)[0];

  return (
    <div class="pane">
      <div class="pane-head">
        <div class="grow">
          <h2>
            {source === NATIVE ? <a href={href({ task })}>{title}</a> : title} <StateChip attempt={attempt} />
          </h2>
          <p class="quiet">{factsOf(attempt)}</p>
        </div>
        {!live && !outcome && !isWithAgent(attempt) && (
          <a class="button primary" href={href({ id: task }, "review")}>
            Review
          </a>
        )}
        {outcome === "landed" && !attempt.undoneBy && (
          <button type="button" onClick={() => showUndo({ id: attempt.tasks[0] ?? task, title })}>
            Undo
          </button>
        )}
        <Segments label="Show" options={TABS} value={tab} onChange={setTab} />
      </div>
      <Scroller key={tab} label={TABS[tab]} class="pane-body">
        {tab === "transcript" && <WhyHeld attempt={attempt} />}
        {tab === "transcript" && gist && outcome && (
          <p class="notice">
            <b>{sentenceCase(outcome)}.</b> {detail?.trim() === check?.trim() ? gist : detail}
          </p>
        )}
        {tab === "transcript" && <Transcript of="attempt" id={id} isLive={live && state.name === "working"} />}
        {tab === "diff" && kept && <p class="notice">{describeKept(kept)}</p>}
        {tab === "diff" &&
          (diff ? (
            <Diff text={diff} commit={attempt.commit} />
          ) : (
            <p class="quiet">{live ? "The diff shows once the agent has finished." : "There is no change."}</p>
          ))}
        {tab === "check" && verify && <code class="quiet">$ {verify}</code>}
        {tab === "check" &&
          (check ? (
            <pre class="output">{check.trimEnd()}</pre>
          ) : (
            <p class="quiet">{verify ? "The check has not run on this attempt." : "No check is configured."}</p>
          ))}
      </Scroller>
      <Talk attempt={attempt} />
    </div>
  );
}

export function WhyHeld({ attempt: { state, gist = "" } }: { attempt: RouteOutput<"attempt"> }): JSX.Element | null {
  return isWaiting(state) ? <Explanation title="Why it waits" text={gist} whole={state.reason} /> : null;
}

export function factsOf(attempt: RouteOutput<"attempt">): string {
  const { turn, usage } = attempt;
  const landed = landedAs(attempt);
  const facts = [
    attemptName(attempt),
    turn?.agent ?? (attempt.by && `by ${attempt.by}`),
    turn?.worker,
    timeTaken(attempt),
    tokens(usage),
    cost(usage),
    landed && `commit ${landed.slice(0, 10)}`,
    attempt.undoneBy && `undone by ${attempt.undoneBy.slice(0, 10)}`,
  ];
  return facts.filter(Boolean).join(" · ");
}
