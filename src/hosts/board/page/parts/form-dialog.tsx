import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../state/action.ts";
import { submitOnEnter } from "../state/keys.ts";
import { Problem } from "./basics.tsx";
import { Dialog, openDialog, showDialog } from "./dialog.tsx";

interface FormDialogProps {
  title: string;
  /** What the button says, before and while it works. */
  action: [idle: string, busy: string];
  hasText?: boolean;
  /** Gives what to show in its place once it is done. */
  onSubmit(): Promise<JSX.Element | null>;
  children: ComponentChildren;
}

/** For something that takes a while. It can be closed meanwhile, and comes back with the outcome. */
export function FormDialog({ title, action, hasText, onSubmit, children }: FormDialogProps): JSX.Element {
  const { run, error, isBusy } = useAction();
  const isOpen = useRef(true);
  useLayoutEffect(
    () => () => {
      isOpen.current = false;
    },
    [],
  );
  async function perform(): Promise<void> {
    try {
      const outcome = await onSubmit();
      if (isOpen.current) openDialog.value = outcome;
      else if (outcome) showWhenFree(outcome);
    } catch (refusal) {
      if (isOpen.current) throw refusal;
      showWhenFree(
        <Dialog key="refused" title={title}>
          <Problem error={refusal as Error} />
        </Dialog>,
      );
    }
  }
  function submit(event: Event): void {
    event.preventDefault();
    run(perform);
  }
  return (
    <Dialog title={title} hasText={hasText && !isBusy}>
      <form class="stack" onSubmit={submit} onKeyDown={submitOnEnter}>
        {children}
        <Problem error={error} />
        <footer>
          <button type="submit" class="primary" aria-busy={isBusy}>
            {action[isBusy ? 1 : 0]}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

/** It must not take the place of something that is being typed. */
function showWhenFree(dialog: JSX.Element): void {
  if (openDialog.value) setTimeout(() => showWhenFree(dialog), 500);
  else showDialog(dialog);
}
