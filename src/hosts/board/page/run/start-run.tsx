import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Problem } from "../parts/basics.tsx";
import { showDialog } from "../parts/dialog.tsx";
import { FormDialog } from "../parts/form-dialog.tsx";
import { type RouteInput, useRead, write } from "../state/api.ts";
import { go, href } from "../state/route.ts";
import { TaskPicker } from "../task/picker.tsx";

type Choices = RouteInput<"start">;

const REVIEWS = { "": "Lands", agent: "Goes to a reviewer", human: "Waits for me" };

export function showStartRun(root?: { id: string; title: string }): void {
  showDialog(<StartRun key="start" root={root} />);
}

function StartRun({ root }: { root?: { id: string; title: string } }): JSX.Element {
  const { data: settings, error } = useRead("settings", {}, 1000);
  const { data: project } = useRead("project", {});
  const [titles] = useState(new Map(root && [[root.id, root.title]]));
  const [choices, setChoices] = useState<Choices>({ roots: root ? [root.id] : [] });
  const choose = (change: Choices) => setChoices((now) => ({ ...now, ...change }));
  async function start(): Promise<null> {
    go(href({ run: await write("start", choices) }, "run"));
    return null;
  }

  return (
    <FormDialog title="Start a run" action={["Start", "Starting…"]} onSubmit={start}>
      <div class="fields pairs">
        <label class="field">
          Work that passes
          <select
            onChange={({ currentTarget }) =>
              choose({ review: (currentTarget.value || undefined) as Choices["review"] })
            }
          >
            {Object.entries(REVIEWS).map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <label class="field">
          Only with the label
          <select onChange={({ currentTarget: { value } }) => choose({ labels: value ? [value] : undefined })}>
            <option value="">Any</option>
            {project?.labels.toSorted().map((label) => (
              <option key={label} value={label}>
                {label}
              </option>
            ))}
          </select>
        </label>
        <TaskPicker
          label="Only these tasks, and those under them"
          ids={choices.roots ?? []}
          titles={titles}
          onChange={(roots) => choose({ roots })}
        />
        <label class="field">
          Agents at once
          <input
            type="number"
            min={1}
            max={1000}
            placeholder={`${settings?.jobs ?? "As usual"}`}
            onInput={({ currentTarget }) => choose({ jobs: currentTarget.valueAsNumber || undefined })}
          />
        </label>
        <label class="field">
          Budget, in dollars
          <input
            type="number"
            min={0.01}
            step="any"
            placeholder="None"
            onInput={({ currentTarget }) => choose({ budgetUsd: currentTarget.valueAsNumber || undefined })}
          />
        </label>
      </div>
      <label class="check">
        <input type="checkbox" onChange={({ currentTarget }) => choose({ watch: currentTarget.checked })} />
        Keep going as tasks become ready
      </label>
      <Problem error={error} />
      {settings && (
        <dl class="why facts">
          <dt>Agent</dt>
          <dd>{[settings.agent ?? "None is named", settings.model].filter(Boolean).join(", ")}</dd>
          <dt>Check</dt>
          <dd>{settings.verify ? <code>{settings.verify}</code> : "None, so work lands unchecked"}</dd>
          <dt>Set in</dt>
          <dd>
            <code>.coppice/config.yaml</code>
          </dd>
        </dl>
      )}
    </FormDialog>
  );
}
