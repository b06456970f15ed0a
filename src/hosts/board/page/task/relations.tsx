import type { JSX } from "preact";
import type { TaskView } from "../../../../app/queries/task-view.ts";
import type { Hold } from "../../../../model/graph/readiness.ts";
import { TaskLink } from "../parts/basics.tsx";

const MOST_LISTED = 200;

const REASONS: Record<Hold["reason"], string> = {
  withheld: "not allowed yet",
  draft: "a draft above it",
  blocked: "blocked, above it",
  dependency: "",
  missing: "",
  child: "",
  absent: "done, but not on this branch",
};

export function WhyItWaits({ dossier }: { dossier: TaskView }): JSX.Element | null {
  const { task, why } = dossier;
  if (task.standing !== "waiting") return null;
  const others = why.holds.filter(({ by, reason }) => by !== task.id && reason !== "child");
  const children = why.holds.filter(({ reason }) => reason === "child").length;
  const noteOf = (id: string) => {
    const hold = others.find(({ by }) => by === id);
    return hold && (REASONS[hold.reason] || (hold.on === task.id ? "" : "through a task above it"));
  };
  return (
    <section class="why">
      <h3>Why it waits</h3>
      {task.kind === "draft" && <p>It is a draft. Promote it to make it available for work.</p>}
      {children > 0 && (
        <p>{children === 1 ? "One of its subtasks is" : `${children} of its subtasks are`} unfinished.</p>
      )}
      <Tasks dossier={dossier} ids={[...new Set(others.map(({ by }) => by))]} noteOf={noteOf} />
      {why.deadlocks.map((deadlock) => (
        <p key={deadlock}>{deadlock}</p>
      ))}
      {why.causes.length > 0 && <p class="quiet">Further back, it comes down to</p>}
      <Tasks dossier={dossier} ids={why.causes} />
    </section>
  );
}

export function Related({
  title,
  dossier,
  ids,
}: {
  title: string;
  dossier: TaskView;
  ids: string[];
}): JSX.Element | null {
  return ids.length === 0 ? null : (
    <section>
      <h3>
        {title} <span class="quiet">{ids.length}</span>
      </h3>
      <Tasks dossier={dossier} ids={ids} />
    </section>
  );
}

function Tasks(props: { dossier: TaskView; ids: string[]; noteOf?(id: string): string | undefined }): JSX.Element {
  const { dossier, ids, noteOf } = props;
  const cards = new Map(dossier.cards.map((card) => [card.id, card]));
  return (
    <div class="rows">
      {ids.slice(0, MOST_LISTED).map((id) => {
        const card = cards.get(id);
        return card ? (
          <TaskLink key={id} card={card} note={noteOf?.(id)} />
        ) : (
          <p key={id} class="row quiet">
            <code>{id}</code> does not exist, or its file cannot be read
          </p>
        );
      })}
      {ids.length > MOST_LISTED && <p class="row quiet">and {ids.length - MOST_LISTED} more</p>}
    </div>
  );
}
