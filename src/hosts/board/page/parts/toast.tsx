import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { href } from "../state/route.ts";

const SHOWN_MS = 5000;

const latest = signal<{ text: string; task?: string } | null>(null);

/** Says what has just happened, with a link to the task that it happened to. */
export function announce(text: string, task?: string): void {
  const toast = { text, task };
  latest.value = toast;
  setTimeout(() => {
    if (latest.value === toast) latest.value = null;
  }, SHOWN_MS);
}

export function Toast(): JSX.Element {
  const toast = latest.value;
  return (
    <div role="status">
      {toast && (
        <p class="toast">
          <span>{toast.text}</span>
          {toast.task && <a href={href({ task: toast.task })}>Open</a>}
        </p>
      )}
    </div>
  );
}
