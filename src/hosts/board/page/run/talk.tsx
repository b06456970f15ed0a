import type { JSX } from "preact";
import type { AttemptSummary } from "../../../../app/queries/attempts.ts";
import { endingOf } from "../../../../model/attempt-state.ts";
import { AnswerBox, takesAnswer } from "../inbox/need.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { MessageBox } from "../parts/message-box.tsx";
import { announce } from "../parts/toast.tsx";
import { useRead, write } from "../state/api.ts";

/** Under a transcript: a box to tell its agent something while it works, or to answer once it has stopped to ask. */
export function Talk({ attempt }: { attempt: AttemptSummary }): JSX.Element | null {
  const { task: id, live, role } = attempt;
  const { data: need } = useRead("need", { id });
  async function tell(text: string): Promise<void> {
    const { reaches } = await write("tell", { id, text });
    announce(reaches === "now" ? "Sent. Its work will not land until it has heard." : "Its next attempt will be told.");
  }
  if (need && takesAnswer(need)) {
    return (
      <div class="pane-foot stack">
        {need.reason === "question" && <Markdown text={need.detail} />}
        <AnswerBox need={need} />
      </div>
    );
  }
  return live && role === "work" && !endingOf(attempt) ? (
    <div class="pane-foot">
      <MessageBox about={id} label="Tell the agent" placeholder="Tell the agent something" action="Send" send={tell} />
    </div>
  ) : null;
}
