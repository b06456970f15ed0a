import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Card } from "../../../../app/queries/cards.ts";
import type { TaskView } from "../../../../app/queries/task-view.ts";
import { hasCode } from "../../../../model/errors.ts";
import { DEFAULT_PRIORITY } from "../../../../model/task.ts";
import { Problem } from "../parts/basics.tsx";
import { closeDialog, Dialog, showDialog } from "../parts/dialog.tsx";
import { announce } from "../parts/toast.tsx";
import { PRIORITY_NAMES } from "../parts/words.ts";
import { useAction } from "../state/action.ts";
import { useRead, write } from "../state/api.ts";
import { submitOnEnter } from "../state/keys.ts";
import { type Draft, TaskFields } from "./task-fields.tsx";

const FIELD_NAMES: Record<keyof Draft, string> = {
  title: "Title",
  description: "Description",
  kind: "Kind",
  priority: "Priority",
  labels: "Labels",
  parent: "Parent",
  dependsOn: "Waits for",
};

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
  function submit(event: Event): void {
    event.preventDefault();
    run(async () => {
      const { id, title } = await write("add", { content: draft, at: anchor.trim() ? [anchor.trim()] : [] });
      closeDialog();
      announce(`Added “${title}”.`, id);
    });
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
  if (data) return <EditForm latest={data} />;
  return error ? (
    <Dialog title="Edit task">
      <Problem error={error} />
    </Dialog>
  ) : null;
}

/** `latest` goes on following the file, while the form stays with the copy that it was opened on. */
function EditForm({ latest }: { latest: TaskView }): JSX.Element {
  const [opened] = useState(latest);
  const [draft, setDraft] = useState<Draft>(opened.task);
  const [titles] = useState(new Map(opened.cards.map(({ id, title }) => [id, title])));
  const { run, error, isBusy } = useAction();
  const mine = differences(opened.task, draft);
  const isStale = hasCode(error, "stale");
  const save = ({ revision, task }: TaskView) =>
    run(() => write("edit", { id: task.id, revision, content: mine }).then(closeDialog));
  function submit(event: Event): void {
    event.preventDefault();
    save(opened);
  }

  return (
    <Dialog title="Edit task" size="large" hasText={Object.keys(mine).length > 0}>
      <form class="stack" onSubmit={submit} onKeyDown={submitOnEnter}>
        <TaskFields draft={draft} titles={titles} onChange={(change) => setDraft((now) => ({ ...now, ...change }))} />
        {isStale ? (
          <div class="notice conflict" role="alert">
            <p>{error?.message} Your text is still above. The task now says:</p>
            <dl>
              {Object.entries(differences(opened.task, latest.task)).map(([field, value]) => (
                <div key={field}>
                  <dt>{FIELD_NAMES[field as keyof Draft]}</dt>
                  <dd>{typeof value === "number" ? PRIORITY_NAMES[value] : [value].flat().join(", ") || "None"}</dd>
                </div>
              ))}
            </dl>
            <button type="button" onClick={() => save(latest)}>
              Save my changes over it
            </button>
          </div>
        ) : (
          <Problem error={error} />
        )}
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

function differences(before: Draft, after: Draft): Partial<Draft> {
  const fields = Object.keys(FIELD_NAMES) as (keyof Draft)[];
  const changed = fields.filter((field) => JSON.stringify(before[field]) !== JSON.stringify(after[field]));
  return Object.fromEntries(changed.map((field) => [field, after[field]]));
}
