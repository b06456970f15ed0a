import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** There is one at a time. */
export const openDialog = signal<JSX.Element | null>(null);

export function showDialog(dialog: JSX.Element): void {
  openDialog.value = dialog;
}

export function closeDialog(): void {
  document.querySelector("dialog")?.close();
  openDialog.value = null;
}

interface DialogProps {
  title: string;
  size?: "small" | "large";
  /** Closing it would lose what has been typed, so the user is asked first. */
  hasText?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, size = "small", hasText, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  useLayoutEffect(() => {
    const warn = (event: Event) => hasText && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [hasText]);

  function dismiss(event: Event): void {
    event.preventDefault();
    if (!hasText || confirm("Discard what you have typed?")) closeDialog();
  }
  return (
    <dialog
      ref={element}
      class={size}
      aria-label={title}
      onCancel={dismiss}
      onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && dismiss(event)}
    >
      <h2>{title}</h2>
      {children}
      <button type="button" class="plain close" aria-label="Close" onClick={dismiss}>
        <X />
      </button>
    </dialog>
  );
}
