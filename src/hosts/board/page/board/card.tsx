import { signal } from "@preact/signals";
import { User } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Card } from "../../../../app/queries/cards.ts";
import { RUN_ACTOR } from "../../../../model/attempt.ts";
import { Label } from "../parts/basics.tsx";
import { KindChip, PriorityIcon } from "../parts/icons.tsx";
import { StateChip } from "../run/attempt-state.tsx";
import { onKeys } from "../state/keys.ts";
import { href } from "../state/route.ts";
import { taskKeys } from "../task/task-keys.ts";

const MOST_LABELS = 2;

export const dragged = signal<Card | null>(null);

/** A card that changes column is a new element, and the focus goes with it. */
let lastFocused: string | undefined;

export function CardView({ card, isFirst }: { card: Card; isFirst: boolean }): JSX.Element {
  const { id, title, kind, priority, labels, parentTitle, assignee, attempt, status } = card;
  const link = useRef<HTMLAnchorElement>(null);
  useLayoutEffect(() => {
    if (lastFocused === id) queueMicrotask(() => document.activeElement === document.body && link.current?.focus());
  }, [id]);
  const holder = (status === "in_progress" || status === "review") && assignee !== RUN_ACTOR && assignee;

  return (
    <a
      ref={link}
      class="card"
      href={href({ task: id })}
      data-item={id}
      tabIndex={isFirst ? 0 : -1}
      draggable
      onKeyDown={onKeys(taskKeys(card))}
      onKeyUp={() => {
        lastFocused = id;
      }}
      onDragStart={({ dataTransfer }) => {
        // A dragged link would carry the address, with its token, to wherever it is dropped.
        dataTransfer?.clearData();
        dataTransfer?.setData("text/plain", id);
        dragged.value = card;
      }}
      onDragEnd={() => {
        dragged.value = null;
      }}
    >
      <span class="card-top">
        <span class="cut-short">{parentTitle ?? id}</span>
        <PriorityIcon priority={priority} />
      </span>
      <span class="card-title">{title}</span>
      <span class="chips">
        {attempt && <StateChip attempt={attempt} />}
        {holder && (
          <span class="chip">
            <User />
            <span class="cut-short">{holder}</span>
          </span>
        )}
        <KindChip kind={kind} />
        {labels.slice(0, MOST_LABELS).map((name) => (
          <Label key={name} name={name} />
        ))}
        {labels.length > MOST_LABELS && <span class="chip">+{labels.length - MOST_LABELS}</span>}
      </span>
    </a>
  );
}
