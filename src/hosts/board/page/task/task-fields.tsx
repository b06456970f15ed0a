import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { KINDS, type Kind, type TaskContent } from "../../../../model/task.ts";
import { Segments } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { PRIORITY_NAMES, sentenceCase } from "../parts/words.ts";
import { LabelsField } from "./labels.tsx";
import { TaskPicker } from "./picker.tsx";

export type Draft = Pick<
  TaskContent,
  "title" | "description" | "kind" | "priority" | "labels" | "parent" | "dependsOn"
>;

interface FieldsProps {
  draft: Draft;
  titles: Map<string, string>;
  onChange(change: Partial<Draft>): void;
}

export function TaskFields({ draft, titles, onChange }: FieldsProps): JSX.Element {
  const [mode, setMode] = useState<"write" | "preview">("write");
  return (
    <>
      <input
        class="title"
        aria-label="Title"
        placeholder="Title"
        required
        autocomplete="off"
        value={draft.title}
        onInput={({ currentTarget }) => onChange({ title: currentTarget.value })}
      />
      <div class="writing">
        {mode === "write" ? (
          <textarea
            aria-label="Description"
            placeholder="Describe it, in Markdown"
            value={draft.description}
            onInput={({ currentTarget }) => onChange({ description: currentTarget.value })}
          />
        ) : (
          <Markdown text={draft.description} />
        )}
        <Segments
          label="Show the description"
          options={{ write: "Write", preview: "Preview" }}
          value={mode}
          onChange={setMode}
        />
      </div>
      <div class="fields">
        <label class="field">
          Kind
          <select value={draft.kind} onChange={({ currentTarget }) => onChange({ kind: currentTarget.value as Kind })}>
            {KINDS.map((kind) => (
              <option key={kind} value={kind}>
                {sentenceCase(kind)}
              </option>
            ))}
          </select>
        </label>
        <label class="field">
          Priority
          <select
            value={draft.priority}
            onChange={({ currentTarget }) => onChange({ priority: Number(currentTarget.value) })}
          >
            {PRIORITY_NAMES.map((name, level) => (
              <option key={name} value={level}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <LabelsField labels={draft.labels} onChange={(labels) => onChange({ labels })} />
        <TaskPicker
          label="Parent"
          single
          ids={draft.parent ? [draft.parent] : []}
          titles={titles}
          onChange={([parent = null]) => onChange({ parent })}
        />
        <TaskPicker
          label="Waits for"
          ids={draft.dependsOn}
          titles={titles}
          onChange={(dependsOn) => onChange({ dependsOn })}
        />
      </div>
    </>
  );
}
