import { useLayoutEffect } from "preact/hooks";

/** By `event.key`. A handler that returns false leaves the key to the browser. */
export type Shortcuts = Record<string, ((event: KeyboardEvent) => unknown) | undefined>;

/** A `keydown` listener that leaves alone what is typed into a field, and the browser's own shortcuts. */
export function onKeys(shortcuts: Shortcuts): (event: KeyboardEvent) => void {
  return (event) => {
    const { target, key, ctrlKey, metaKey, altKey, defaultPrevented } = event;
    const isTyping = target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select");
    if (defaultPrevented || ctrlKey || metaKey || altKey || (isTyping && key !== "Escape")) return;
    const handler = shortcuts[key];
    if (handler && handler(event) !== false) event.preventDefault();
  };
}

/** For the whole page, except while a dialog is open. */
export function useShortcuts(shortcuts: Shortcuts): void {
  useLayoutEffect(() => {
    const handle = onKeys(shortcuts);
    const listener = (event: KeyboardEvent) => document.querySelector("dialog[open]") || handle(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  });
}

/** Ctrl-Enter or Cmd-Enter sends a form from any of its fields. */
export function submitOnEnter(event: KeyboardEvent & { currentTarget: HTMLFormElement }): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

const [down, up, left, right] = [step(0, 1), step(0, -1), step(-1, 0), step(1, 0)];

/** Move the focus among the `data-item` elements of the `data-list` elements that are in view. */
export const LIST_KEYS: Shortcuts = {
  ...{ j: down, k: up, h: left, l: right },
  ...{ ArrowDown: down, ArrowUp: up, ArrowLeft: left, ArrowRight: right },
};

function step(across: number, along: number): (event: KeyboardEvent) => boolean {
  return ({ key }) => {
    const lists = [...document.querySelectorAll("[data-list]")]
      .filter((list) => list.checkVisibility() && !list.closest("[inert]"))
      .map((list) => [...list.querySelectorAll<HTMLElement>("[data-item]")])
      .filter((items) => items.length > 0);
    const focused = document.activeElement as HTMLElement;
    const column = lists.findIndex((items) => items.includes(focused));
    // Elsewhere, such as in a transcript, the arrows scroll.
    if (column < 0 && key.startsWith("Arrow") && !focused.matches("body, header *")) return false;
    const items = column < 0 ? lists[0] : lists[column + across];
    const row = column < 0 ? 0 : (lists[column]?.indexOf(focused) ?? 0) + along;
    items?.[Math.min(row, items.length - 1)]?.focus();
    return lists.length > 0;
  };
}
