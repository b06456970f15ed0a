import type { JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { StandingIcon } from "../parts/icons.tsx";
import { useRead } from "../state/api.ts";
import { Picked } from "./labels.tsx";

const MOST_OFFERED = 6;
const UNPICKED = "Pick a task from the list, or clear this.";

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
  // Words that were typed and not picked keep the form from being sent, where they would be lost.
  const input = useRef<HTMLInputElement>(null);
  const [isRefused, setRefused] = useState(false);
  useLayoutEffect(() => {
    input.current?.setCustomValidity(text.trim() ? UNPICKED : "");
    setRefused(false);
  }, [text]);

  function pickIfExact(): void {
    const typed = text.trim().toLowerCase();
    const exact = offered.filter(({ id, title }) => [id.toLowerCase(), title.toLowerCase()].includes(typed));
    if (exact[0] && exact.length === 1) pick(offered.indexOf(exact[0]));
  }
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
      Enter: () => (offered[active] ? pick(active) : setRefused(true)),
      Escape: () => setText(""),
    };
    if (text === "" || !keys[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]?.();
  }

  return (
    <div class="field picker">
      <label for={`${list}-input`}>{label}</label>
      <div class="picked">
        {ids.map((id) => (
          <Picked key={id} name={titles.get(id) ?? id} onRemove={() => onChange(ids.filter((other) => other !== id))} />
        ))}
        <input
          ref={input}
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
          onBlur={pickIfExact}
          onInvalid={(event) => {
            event.preventDefault();
            event.currentTarget.focus();
            setRefused(true);
          }}
        />
      </div>
      {isRefused && (
        <span class="unpicked" role="alert">
          {UNPICKED}
        </span>
      )}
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
