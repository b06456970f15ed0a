import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";

/** Enter ends a label, since one may have a comma in it. What is still being typed counts as one too. */
export function LabelsField(props: { labels: string[]; onChange(labels: string[]): void }): JSX.Element {
  const [{ ended, text }, setState] = useState({ ended: props.labels, text: "" });
  const input = useId();
  const all = (labels: string[], typed: string) => [...new Set([...labels, typed.trim()])].filter(Boolean);
  function change(labels: string[], typed: string): void {
    setState({ ended: labels, text: typed });
    props.onChange(all(labels, typed));
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.isComposing || text === "") return;
    event.preventDefault();
    change(all(ended, text), "");
  }
  return (
    <div class="field picker">
      <label for={input}>Labels</label>
      <div class="picked">
        {ended.map((label) => (
          <Picked
            key={label}
            name={label}
            onRemove={() =>
              change(
                ended.filter((other) => other !== label),
                text,
              )
            }
          />
        ))}
        <input
          id={input}
          autocomplete="off"
          placeholder={ended.length > 0 ? "" : "Enter after each"}
          value={text}
          onInput={({ currentTarget }) => change(ended, currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </div>
    </div>
  );
}

export function Picked({ name, onRemove }: { name: string; onRemove(): void }): JSX.Element {
  return (
    <button type="button" class="chip" aria-label={`Remove ${name}`} onClick={onRemove}>
      <span class="cut-short">{name}</span>
      <X />
    </button>
  );
}
