import { ChevronRight, ListPlus, Pencil, X } from "lucide-preact";
import { Fragment, type JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { TaskView } from "../../../../app/queries/task-view.ts";
import { NeedDetail } from "../inbox/need.tsx";
import { Problem } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { AttemptRow } from "../run/attempt-state.tsx";
import { useRead } from "../state/api.ts";
import { useShortcuts } from "../state/keys.ts";
import { go, href } from "../state/route.ts";
import { Activity } from "./activity.tsx";
import { Anchors } from "./anchors.tsx";
import { showEditor, showNewTask } from "./editor.tsx";
import { Properties } from "./properties.tsx";
import { Related, WhyItWaits } from "./relations.tsx";
import { taskKeys } from "./task-keys.ts";

const RESOLUTIONS: Record<TaskView["task"]["status"], string> = {
  open: "Last word",
  in_progress: "Last word",
  review: "Submitted with",
  done: "Resolution",
  blocked: "Why it is blocked",
  failed: "Why it failed",
  cancelled: "Why it was cancelled",
};

/** Lies over whichever view it was opened from, and gives the focus back to it. */
export function TaskDrawer({ id }: { id: string }): JSX.Element {
  const opener = useRef(document.activeElement as HTMLElement | null);
  useLayoutEffect(
    () => () => {
      const moved = `[data-item="${CSS.escape(opener.current?.dataset.item ?? "")}"]`;
      const target = () => (opener.current?.isConnected ? opener.current : document.querySelector<HTMLElement>(moved));
      queueMicrotask(() => target()?.focus());
    },
    [],
  );
  return (
    <>
      <div class="scrim" aria-hidden onClick={close} />
      <div class="drawer" role="dialog" aria-label="Task">
        <TaskPage key={id} id={id} />
      </div>
    </>
  );
}

function TaskPage({ id }: { id: string }): JSX.Element {
  const { data: dossier, error } = useRead("task", { id });
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => body.current?.focus(), []);
  useShortcuts({ Escape: close, ...(dossier && taskKeys(dossier.task)) });
  return (
    <>
      <div class="drawer-top">
        <nav class="crumbs" aria-label="Above this task">
          {dossier?.ancestors.map((ancestor) => (
            <Fragment key={ancestor}>
              <a class="cut-short" href={href({ task: ancestor })}>
                {dossier.cards.find((card) => card.id === ancestor)?.title ?? ancestor}
              </a>
              <ChevronRight />
            </Fragment>
          ))}
          <code class="cut-short">{dossier?.task.id ?? id}</code>
        </nav>
        {dossier && (
          <>
            <button
              type="button"
              class="plain"
              aria-label="Add a subtask"
              title="Add a subtask"
              onClick={() => showNewTask(dossier.task)}
            >
              <ListPlus />
            </button>
            <button type="button" onClick={() => showEditor(id)}>
              <Pencil />
              Edit
            </button>
          </>
        )}
        <button type="button" class="plain" aria-label="Close" onClick={close}>
          <X />
        </button>
      </div>
      <div class="drawer-body" ref={body} tabIndex={-1}>
        <Problem error={error} />
        {dossier && <TaskBody dossier={dossier} />}
      </div>
    </>
  );
}

function TaskBody({ dossier }: { dossier: TaskView }): JSX.Element {
  const { task, why, attempts } = dossier;
  const { data: need } = useRead("need", { id: task.id });
  const isAsking = need?.reason === "question";
  return (
    <article class="task">
      <h2>{task.title}</h2>
      <Properties dossier={dossier} />
      <div class="task-main">
        {isAsking && (
          <section class="why stack">
            <h3>Question</h3>
            <NeedDetail need={need} />
          </section>
        )}
        {task.resolution && !isAsking && (
          <section class="why">
            <h3>{RESOLUTIONS[task.status]}</h3>
            <p class="said">{task.resolution}</p>
            {task.evidence && <p class="said">{task.evidence}</p>}
          </section>
        )}
        <WhyItWaits dossier={dossier} />
        {task.description ? <Markdown text={task.description} /> : <p class="quiet">No description.</p>}
        {task.anchors.length > 0 && <Anchors task={task.id} />}
        <Related title="Subtasks" dossier={dossier} ids={dossier.children} />
        <Related
          title="Comes after"
          dossier={dossier}
          ids={task.dependsOn.filter((id) => !why.holds.some(({ by }) => by === id))}
        />
        <Related title="Comes before" dossier={dossier} ids={dossier.dependents} />
        {attempts.length > 0 && (
          <section>
            <h3>Attempts</h3>
            <div class="rows">
              {attempts.map((attempt) => (
                <AttemptRow key={attempt.id} attempt={attempt} />
              ))}
            </div>
          </section>
        )}
        <Activity task={task} />
      </div>
    </article>
  );
}

function close(): void {
  go(href({ task: undefined }));
}
