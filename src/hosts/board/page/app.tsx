import { TriangleAlert, Unplug } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { ProjectSummary } from "../../../app/queries/project.ts";
import { BoardView } from "./board/board-view.tsx";
import { Errands } from "./errands.tsx";
import { Header, showHelp } from "./header.tsx";
import { InboxView } from "./inbox/inbox-view.tsx";
import { useNotices } from "./inbox/notices.tsx";
import { openDialog } from "./parts/dialog.tsx";
import { Toast } from "./parts/toast.tsx";
import { count, sentenceCase } from "./parts/words.ts";
import { PlanView } from "./plan/plan-view.tsx";
import { ReviewView } from "./review/review-view.tsx";
import { RunView } from "./run/run-view.tsx";
import { useRead } from "./state/api.ts";
import { connection } from "./state/connection.ts";
import { LIST_KEYS, useShortcuts } from "./state/keys.ts";
import { go, href, param, route, VIEWS, type View } from "./state/route.ts";
import { showNewTask } from "./task/editor.tsx";
import { TaskDrawer } from "./task/task-drawer.tsx";

const PAGES: Record<View, (props: { project?: ProjectSummary }) => JSX.Element | null> = {
  board: BoardView,
  plan: PlanView,
  run: RunView,
  review: ReviewView,
  inbox: InboxView,
};

export function App(): JSX.Element {
  const { data: project } = useRead("project", {});
  const { view } = route.value;
  const [Page, task] = [PAGES[view], param("task")];
  useNotices(project);
  useShortcuts({
    ...LIST_KEYS,
    ...Object.fromEntries(VIEWS.map((each, index) => [index + 1, () => go(href({}, each))])),
    c: () => showNewTask(),
    "?": showHelp,
  });
  useLayoutEffect(() => {
    const waiting = project?.needsYou ? `(${project.needsYou}) ` : "";
    document.title = `${waiting}${sentenceCase(view)} · ${project?.name ?? "Coppice"}`;
  }, [view, project]);

  return (
    <>
      <Disconnected />
      <Errands />
      <div class="frame">
        <div class="shell" inert={task !== undefined}>
          <Header project={project} />
          <main>
            <h1 class="unseen">{sentenceCase(view)}</h1>
            <Problems problems={project?.problems ?? []} />
            <Page project={project} />
          </main>
        </div>
        {task && <TaskDrawer id={task} />}
      </div>
      {openDialog.value}
      <Toast />
    </>
  );
}

function Disconnected(): JSX.Element | null {
  if (connection.value === "live") return null;
  return (
    <p class="banner bad" role="alert">
      <Unplug />
      <span>
        {connection.value === "lost" ? "Disconnected, and trying again. " : "This address is out of date. "}
        What you see may be old. Open the address that <code>coppice board</code> prints
        {connection.value === "lost" && ", if it has stopped"}.
      </span>
    </p>
  );
}

function Problems({ problems }: { problems: string[] }): JSX.Element | null {
  if (problems.length === 0) return null;
  return (
    <details class="problems">
      <summary class="banner">
        <TriangleAlert />
        {count(problems.length, "problem")} in the task files
      </summary>
      <ul>
        {problems.map((problem) => (
          <li key={problem}>{problem}</li>
        ))}
      </ul>
    </details>
  );
}
