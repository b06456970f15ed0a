import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Problem } from "../parts/basics.tsx";
import { closeDialog, Dialog, showDialog } from "../parts/dialog.tsx";
import { FormDialog } from "../parts/form-dialog.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { count } from "../parts/words.ts";
import { showStartRun } from "../run/start-run.tsx";
import { useAction } from "../state/action.ts";
import { type RouteOutput, write } from "../state/api.ts";
import { href } from "../state/route.ts";

export function showPlanGoal(): void {
  showDialog(<PlanGoal key="goal" />);
}

function PlanGoal(): JSX.Element {
  const [goal, setGoal] = useState("");
  return (
    <FormDialog
      title="Plan a goal"
      action={["Plan it", "Planning…"]}
      hasText={goal.trim() !== ""}
      onSubmit={async () => <Drafted key="drafted" plan={await write("planGoal", { goal })} />}
    >
      <label class="field">
        Goal
        <textarea rows={5} required value={goal} onInput={({ currentTarget }) => setGoal(currentTarget.value)} />
      </label>
      <p class="quiet">
        An agent reads the code and writes a draft of tasks, which no run takes until you promote it. You can close this
        while it works.
      </p>
    </FormDialog>
  );
}

function Drafted({ plan }: { plan: RouteOutput<"planGoal"> }): JSX.Element {
  const { id, title, tasks, summary, complete } = plan;
  const { run, error, isBusy } = useAction();
  const promote = () => run(() => write("promote", { id }).then(() => showStartRun(plan)));
  return (
    <Dialog title={`Draft: ${title}`}>
      <form class="stack">
        {!complete && <p class="notice bad">The agent did not finish, so tasks may be missing.</p>}
        <h3>{count(tasks.length, "task")}</h3>
        <ul>
          {tasks.map((task) => (
            <li key={task.id}>{task.title}</li>
          ))}
        </ul>
        {summary && <Markdown text={summary} />}
        <Problem error={error} />
        <footer>
          <a class="button" href={href({ task: id }, "plan")} onClick={closeDialog}>
            Look it over
          </a>
          <button type="button" class="primary" aria-busy={isBusy} onClick={promote}>
            Promote
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
