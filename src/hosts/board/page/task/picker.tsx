import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { StandingIcon } from "../parts/icons.tsx";
import { useRead } from "../state/api.ts";

const MOST_OFFERED = 6;

interface PickerProps {
  label: string;
  ids: string[];
  /** Known titles, by id. Those of tasks that are picked here are added to it. */
  titles: Map<string, string>;
  single?: boolean;
  onChange(ids: string[]): void;
}

/** Chooses tasks by words or id. */
export function TaskPicker({ label, ids, titles, single, onChange }: PickerProps): JSX.Element {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const list = useId();
  const { data: found = [] } = useRead("find", { text, limit: text.trim() ? MOST_OFFERED : 0 });
  const offered = text.trim() ? found.filter(({ id }) => !ids.includes(id)) : [];

  function pick(index: number): void {
    const card = offered[index];
    if (!card) return;
    titles.set(card.id, card.title);
    onChange(single ? [card.id] : [...ids, card.id]);
    setText("");
  }
  function onKeyDown(event: KeyboardEvent): void {
    const keys: Record<string, () => void> = {
      ArrowDown: () => setActive(Math.min(active + 1, offered.length - 1)),
      ArrowUp: () => setActive(Math.max(active - 1, 0)),
      Enter: () => pick(active),
      Escape: () => setText(""),
    };
    if (text === "" || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  return (
    <div class="field picker">
      <label for={`${list}-input`}>{label}</label>
      <div class="picked">
        {ids.map((id) => (
          <button
            key={id}
            type="button"
            class="chip"
            aria-label={`Remove ${titles.get(id) ?? id}`}
            onClick={() => onChange(ids.filter((other) => other !== id))}
          >
            <span class="cut-short">{titles.get(id) ?? id}</span>
            <X />
          </button>
        ))}
        <input
          id={`${list}-input`}
          role="combobox"
          autocomplete="off"
          placeholder={ids.length > 0 ? "" : "Find a task"}
          maxLength={200}
          aria-expanded={offered.length > 0}
          aria-controls={list}
          aria-activedescendant={offered[active] && `${list}-${active}`}
          value={text}
          onInput={({ currentTarget }) => {
            setText(currentTarget.value);
            setActive(0);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <div id={list} class="options" role="listbox" aria-label={`Matches for ${label}`} hidden={offered.length === 0}>
        {offered.map((card, index) => (
          <div
            key={card.id}
            id={`${list}-${index}`}
            class="row"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onMouseDown={(event) => {
              event.preventDefault();
              pick(index);
            }}
          >
            <StandingIcon standing={card.standing} />
            <span class="cut-short">{card.title}</span>
          </div>
        ))}
      </div>
    </div>
  );
}
