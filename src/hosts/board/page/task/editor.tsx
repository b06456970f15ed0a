import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Card } from "../../../../app/queries/cards.ts";
import type { TaskView } from "../../../../app/queries/task-view.ts";
import { DEFAULT_PRIORITY } from "../../../../model/task.ts";
import { Problem } from "../parts/basics.tsx";
import { closeDialog, Dialog, showDialog } from "../parts/dialog.tsx";
import { announce } from "../parts/toast.tsx";
import { useAction } from "../state/action.ts";
import { NoReply, type RouteInput, type RouteOutput, useRead, write } from "../state/api.ts";
import { submitOnEnter } from "../state/keys.ts";
import { Clashes } from "./clashes.tsx";
import { type Draft, TaskFields } from "./task-fields.tsx";

export function showNewTask(parent?: Card): void {
  showDialog(<NewTask parent={parent} />);
}

export function showEditor(id: string): void {
  showDialog(<EditTask id={id} />);
}

function NewTask({ parent }: { parent?: Card }): JSX.Element {
  const [draft, setDraft] = useState<Draft>({
    ...{ title: "", description: "", kind: "task", priority: DEFAULT_PRIORITY },
    ...{ labels: [], parent: parent?.id ?? null, dependsOn: [] },
  });
  const [titles] = useState(new Map(parent && [[parent.id, parent.title]]));
  const [anchor, setAnchor] = useState("");
  const { run, error, isBusy } = useAction();
  // A request that got no reply may have added the task. It is sent again as it was, and any changes follow as an edit.
  const sent = useRef<{ content: Draft; at: string[] } | undefined>(undefined);
  const added = useRef<{ id: string } | undefined>(undefined);
  async function add(): Promise<void> {
    sent.current ??= { content: draft, at: anchor.trim() ? [anchor.trim()] : [] };
    const request = sent.current;
    added.current ??= await write("add", request).catch((refusal) => {
      if (!(refusal instanceof NoReply)) sent.current = undefined;
      throw refusal;
    });
    const { id } = added.current;
    if (differs(request.content, draft)) await write("edit", { id, base: request.content, edited: draft });
    closeDialog();
    announce(`Added “${draft.title.trim()}”.`, id);
  }
  function submit(event: Event): void {
    event.preventDefault();
    run(add);
  }

  return (
    <Dialog title="New task" size="large" hasText={`${draft.title}${draft.description}`.trim() !== ""}>
      <form class="stack" onSubmit={submit} onKeyDown={submitOnEnter}>
        <TaskFields draft={draft} titles={titles} onChange={(change) => setDraft((now) => ({ ...now, ...change }))} />
        <label class="field">
          Pin to code
          <input
            placeholder="src/login.ts:42, or src/login.ts#Login.authenticate"
            value={anchor}
            onInput={({ currentTarget }) => setAnchor(currentTarget.value)}
          />
        </label>
        <Problem error={error} />
        <Footer name="Add task" isBusy={isBusy} />
      </form>
    </Dialog>
  );
}

function EditTask({ id }: { id: string }): JSX.Element | null {
  const { data, error } = useRead("task", { id });
  if (data) return <EditForm view={data} />;
  return error ? (
    <Dialog title="Edit task">
      <Problem error={error} />
    </Dialog>
  ) : null;
}

/** The form stays with the copy that it was opened on, whatever happens to the task meanwhile. */
function EditForm({ view }: { view: TaskView }): JSX.Element {
  const [base] = useState(draftOf(view.task));
  const [draft, setDraft] = useState(base);
  const [titles] = useState(new Map(view.cards.map(({ id, title }) => [id, title])));
  const [refused, setRefused] = useState<RouteOutput<"edit">>();
  const { run, error, isBusy } = useAction();
  const save = (choice?: RouteInput<"edit">["choice"]) =>
    run(async () => {
      const outcome = await write("edit", { id: view.task.id, base, edited: draft, choice });
      if (outcome.clashes.length === 0) closeDialog();
      else setRefused(outcome);
    });
  function change(fields: Partial<Draft>): void {
    setDraft((now) => ({ ...now, ...fields }));
    setRefused(undefined);
  }
  function submit(event: Event): void {
    event.preventDefault();
    save();
  }

  return (
    <Dialog title="Edit task" size="large" hasText={differs(base, draft)}>
      <form class="stack" onSubmit={submit} onKeyDown={submitOnEnter}>
        <TaskFields draft={draft} titles={titles} onChange={change} />
        {refused && <Clashes {...refused} titles={titles} onChoose={save} />}
        <Problem error={error} />
        <Footer name="Save" isBusy={isBusy} />
      </form>
    </Dialog>
  );
}

function Footer({ name, isBusy }: { name: string; isBusy: boolean }): JSX.Element {
  return (
    <footer>
      <span class="quiet wide-only">
        <kbd>Ctrl</kbd> <kbd>Enter</kbd>
      </span>
      <button type="submit" class="primary" aria-busy={isBusy}>
        {name}
      </button>
    </footer>
  );
}

function draftOf({ title, description, kind, priority, labels, parent, dependsOn }: Draft): Draft {
  return { title, description, kind, priority, labels, parent, dependsOn };
}

function differs(a: Draft, b: Draft): boolean {
  return JSON.stringify(a) !== JSON.stringify(b);
}
