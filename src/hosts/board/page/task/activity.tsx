import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { HistoryEntry, TaskDetail } from "../../../../model/task.ts";
import { StandingIcon } from "../parts/icons.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { MessageBox } from "../parts/message-box.tsx";
import { dateTime } from "../parts/words.ts";
import { write } from "../state/api.ts";
import { VERBS } from "./moves.tsx";

const LATEST = 30;

const PAST: Record<string, string> = {
  ...Object.fromEntries(Object.entries(VERBS).map(([verb, { past }]) => [verb, `${past.toLowerCase()} it`])),
  fail: "marked it failed",
  create: "added it",
  edit: "edited it",
  import: "imported it",
  promote: "promoted it",
  ask: "asked",
  answer: "answered",
  undo: "undid it",
  expire: "released it",
};

/** Notes and history as one story, oldest first. */
export function Activity({ task }: { task: TaskDetail }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const notes = task.notes.map(
    ({ text, author, at }): HistoryEntry => ({ at, actor: author, event: "note", from: null, to: null, message: text }),
  );
  const entries = [...task.history, ...notes].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const shown = isWhole ? entries : entries.slice(-LATEST);
  return (
    <section class="stack">
      <h3>Activity</h3>
      {shown.length < entries.length && (
        <button type="button" class="plain" onClick={() => setWhole(true)}>
          Show {entries.length - shown.length} earlier
        </button>
      )}
      <ol class="activity">{shown.map(entryOf)}</ol>
      <MessageBox
        about={`notes on ${task.id}`}
        label="Note"
        placeholder="Leave a note"
        action="Add note"
        send={(text) => write("note", { id: task.id, text })}
      />
    </section>
  );
}

function entryOf({ at, actor, event, to, message }: HistoryEntry): JSX.Element {
  const when = <time dateTime={at}>{dateTime(at)}</time>;
  return event === "note" ? (
    <li class="note">
      <p class="quiet">
        <b>{actor}</b> {when}
      </p>
      <Markdown text={message ?? ""} />
    </li>
  ) : (
    <li class="event">
      {to ? <StandingIcon standing={to === "open" ? "ready" : to} silent /> : <span class="dot" />}
      <p>
        <b>{actor}</b> {PAST[event] ?? event} {when}
        {message && <span class="said">{message}</span>}
      </p>
    </li>
  );
}
