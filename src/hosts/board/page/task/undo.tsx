import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Undone } from "../../../../app/results.ts";
import { closeDialog, Dialog, showDialog } from "../parts/dialog.tsx";
import { FormDialog } from "../parts/form-dialog.tsx";
import { announce } from "../parts/toast.tsx";
import { count } from "../parts/words.ts";
import { write } from "../state/api.ts";

interface Landed {
  id: string;
  title: string;
}

export function showUndo({ id, title }: Landed): void {
  showDialog(<Undo key="undo" id={id} title={title} />);
}

function Undo({ id, title }: Landed): JSX.Element {
  const [message, setMessage] = useState("");
  async function undo(): Promise<JSX.Element | null> {
    const undone = await write("undo", { id, message });
    const others = undone.alsoReopened.length;
    announce(`Reverted “${title}” on ${undone.target}.${others ? ` That reopens ${count(others, "more task")}.` : ""}`);
    return undone.onTop.some(({ overlaps }) => overlaps) ? <StillOnTop key="on top" {...undone} /> : null;
  }
  return (
    <FormDialog title={`Undo: ${title}`} action={["Undo", "Checking…"]} hasText={message.trim() !== ""} onSubmit={undo}>
      <p>A commit that reverts it is checked and landed, and the task opens again.</p>
      <label class="field">
        What is wrong with it
        <textarea rows={4} required value={message} onInput={({ currentTarget }) => setMessage(currentTarget.value)} />
      </label>
    </FormDialog>
  );
}

function StillOnTop({ onTop }: Undone): JSX.Element {
  return (
    <Dialog title="Later work stays">
      <form class="stack" method="dialog">
        <p>These landed since, and changed some of the same files. The check passes with them.</p>
        <ul>{onTop.map(({ id, title, overlaps }) => overlaps && <li key={id}>{title}</li>)}</ul>
        <footer>
          <button type="button" class="primary" onClick={closeDialog}>
            OK
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
