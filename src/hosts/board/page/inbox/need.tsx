import type { JSX } from "preact";
import type { Need } from "../../../../model/report.ts";
import { Explanation } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { MessageBox } from "../parts/message-box.tsx";
import { announce } from "../parts/toast.tsx";
import type { Tone } from "../run/attempt-state.tsx";
import { write } from "../state/api.ts";
import { href } from "../state/route.ts";
import { startMove } from "../task/moves.tsx";

export const NEED_NAMES: Record<Need["reason"], [words: string, tone: Tone]> = {
  question: ["Question", "busy"],
  review: ["To review", "decide"],
  held: ["Not landed", "decide"],
  failed: ["Failed", "bad"],
  blocked: ["Blocked", "warn"],
};

export function NeedChip({ need }: { need: Need }): JSX.Element {
  const [words, tone] = NEED_NAMES[need.reason];
  return <span class={`chip still ${tone}`}>{words}</span>;
}

export function takesAnswer({ reason }: Need): boolean {
  return reason !== "review" && reason !== "held";
}

/** Why a task needs a person, and the way to give it what it needs. */
export function NeedDetail({ need }: { need: Need }): JSX.Element {
  const { id, reason, detail } = need;
  return (
    <>
      {reason === "question" ? <Markdown text={detail} /> : detail && <Explanation text={detail} />}
      {takesAnswer(need) ? (
        <AnswerBox need={need} />
      ) : (
        <a class="button primary" href={href({ id }, "review")}>
          Review
        </a>
      )}
    </>
  );
}

export function AnswerBox({ need }: { need: Need }): JSX.Element {
  const { id, title, reason, options } = need;
  const isQuestion = reason === "question";
  return (
    <MessageBox
      key={id}
      about={id}
      label="Answer"
      placeholder={isQuestion ? "Your answer" : "What the next attempt should know"}
      action={isQuestion ? "Answer" : "Send and reopen"}
      options={options}
      send={async (text) => {
        await write("answer", { id, text });
        announce(`“${title}” is open again, and its next attempt will be told.`);
      }}
    >
      {!isQuestion && (
        <button type="button" class="plain" onClick={() => startMove({ id, title, attempt: null }, "reopen")}>
          Just reopen
        </button>
      )}
    </MessageBox>
  );
}
