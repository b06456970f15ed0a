import { Play, Undo2 } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { TaskView } from "../../../../app/queries/task-view.ts";
import { landedAs } from "../../../../model/attempt-state.ts";
import { Label, Problem } from "../parts/basics.tsx";
import { PriorityIcon, StandingIcon } from "../parts/icons.tsx";
import { dateTime, PRIORITY_NAMES, STANDING_NAMES, sentenceCase } from "../parts/words.ts";
import { showStartRun } from "../run/start-run.tsx";
import { useAction } from "../state/action.ts";
import { write } from "../state/api.ts";
import { href } from "../state/route.ts";
import { movesOf, moving, standingAfter, startMove, VERBS } from "./moves.tsx";
import { showUndo } from "./undo.tsx";

export function Properties({ dossier: { task, attempts, children } }: { dossier: TaskView }): JSX.Element {
  const { id, standing, priority, labels, source, leaseUntil } = task;
  const landing = task.status === "done" ? attempts.findLast(landedAs) : undefined;
  const promotion = useAction();
  const facts: Record<string, ComponentChildren> = {
    Status: [<StandingIcon key="icon" standing={standing} silent />, STANDING_NAMES[standing]],
    Priority: [<PriorityIcon key="icon" priority={priority} silent />, PRIORITY_NAMES[priority]],
    Kind: sentenceCase(task.kind),
    Assignee: task.assignee,
    "Held until": leaseUntil && dateTime(leaseUntil),
    Labels:
      labels.length > 0 &&
      labels.map((name) => (
        <a key={name} href={href({ label: name }, "board")}>
          <Label name={name} />
        </a>
      )),
    Source: source && [source.format, source.id].join(" "),
    Added: dateTime(task.createdAt),
  };
  return (
    <div class="properties">
      <dl>
        {Object.entries(facts)
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
      <div class="moves">
        {task.status === "review" && (
          <a class="button primary" href={href({ id }, "review")}>
            Review
          </a>
        )}
        {task.kind === "draft" && (
          <button type="button" class="primary" onClick={() => promotion.run(() => write("promote", { id }))}>
            Promote
          </button>
        )}
        {(standing === "ready" || (standing === "waiting" && task.kind !== "draft" && children.length > 0)) && (
          <button type="button" class="row" onClick={() => showStartRun(task)}>
            <Play />
            Run
          </button>
        )}
        {landing && !landing.undoneBy && (
          <button type="button" class="row" onClick={() => showUndo(task)}>
            <Undo2 />
            Undo
          </button>
        )}
        {movesOf(task).map((verb) => (
          <button
            key={verb}
            type="button"
            class="row"
            disabled={moving.value.includes(id)}
            onClick={() => startMove(task, verb)}
          >
            <StandingIcon standing={standingAfter(verb)} silent />
            {VERBS[verb].name}
          </button>
        ))}
      </div>
      <Problem error={promotion.error} />
      <code class="quiet file">{task.file}</code>
    </div>
  );
}
