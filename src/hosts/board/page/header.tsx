import { Activity, GitPullRequestArrow, Inbox, Keyboard, Network, Plus, SquareKanban, SunMoon } from "lucide-preact";
import type { JSX } from "preact";
import type { ProjectSummary } from "../../../app/queries/project.ts";
import { Dialog, showDialog } from "./parts/dialog.tsx";
import { sentenceCase } from "./parts/words.ts";
import { href, route, VIEWS } from "./state/route.ts";
import { showNewTask } from "./task/editor.tsx";

const ICONS = { board: SquareKanban, plan: Network, run: Activity, review: GitPullRequestArrow, inbox: Inbox };

const SHORTCUTS = [
  ["1 2 3 4 5", "Board, Plan, Run, Review, Inbox"],
  ["↑ ↓ ← →", "Go from task to task; also k, j, h, l"],
  ["Enter", "Open the task"],
  ["m", "Move it"],
  ["e", "Edit it"],
  ["c", "Add a task"],
  ["/", "Search the board"],
  ["Ctrl Enter", "Save or send"],
  ["Esc", "Close"],
] as const;

const { style } = document.documentElement;
style.colorScheme = localStorage.getItem("theme") ?? "";

export function Header({ project }: { project?: ProjectSummary }): JSX.Element {
  const counts = { board: 0, plan: 0, run: project?.working, review: project?.toReview, inbox: project?.needsYou };
  return (
    <header class="top">
      <span class="brand">
        <img src={`/icon.svg${location.search}`} alt="Coppice" />
        <span class="cut-short">{project?.name}</span>
      </span>
      <nav>
        {VIEWS.map((view) => {
          const Icon = ICONS[view];
          return (
            <a key={view} href={href({}, view)} aria-current={view === route.value.view && "page"}>
              <Icon />
              {sentenceCase(view)}
              {counts[view] ? <span class={`badge ${view}`}>{counts[view]}</span> : null}
            </a>
          );
        })}
      </nav>
      <span class="grow" />
      <button
        type="button"
        class="plain wide-only"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        onClick={showHelp}
      >
        <Keyboard />
      </button>
      <button type="button" class="plain" aria-label="Light or dark" title="Light or dark" onClick={switchTheme}>
        <SunMoon />
      </button>
      <button type="button" class="primary" onClick={() => showNewTask()}>
        <Plus />
        New task
      </button>
    </header>
  );
}

export function showHelp(): void {
  showDialog(
    <Dialog key="help" title="Keyboard shortcuts">
      <dl class="shortcuts">
        {SHORTCUTS.map(([keys, meaning]) => (
          <div key={keys}>
            <dt>{meaning}</dt>
            <dd>
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>,
  );
}

/** Between the system's scheme and the other one. */
function switchTheme(): void {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  style.colorScheme = style.colorScheme === other ? "" : other;
  localStorage.setItem("theme", style.colorScheme);
}
