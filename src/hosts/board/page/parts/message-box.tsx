import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useAction } from "../state/action.ts";
import { submitOnEnter } from "../state/keys.ts";
import { Problem } from "./basics.tsx";

interface MessageBoxProps {
  /** The task that it is about. */
  about: string;
  label: string;
  placeholder: string;
  /** What the button says. */
  action: string;
  /** Messages that one click sends. */
  options?: string[];
  send(text: string): Promise<unknown>;
  /** Shown before the button. */
  children?: ComponentChildren;
}

/** What was not sent outlives its box, and shows in the next one about the same task. */
const unsent = new Map<string, string>();

export function MessageBox(props: MessageBoxProps): JSX.Element {
  const { about, label, placeholder, action, options = [], send, children } = props;
  const [text, setText] = useState(unsent.get(about) ?? "");
  const { run, error, isBusy } = useAction();
  useLayoutEffect(() => void unsent.set(about, text), [about, text]);
  const sendWith = (option?: string) =>
    run(async () => {
      await send([option, text].filter(Boolean).join("\n\n"));
      unsent.delete(about);
      setText((now) => (now === text ? "" : now));
    });
  function submit(event: Event): void {
    event.preventDefault();
    sendWith();
  }
  return (
    <form class="stack" onSubmit={submit} onKeyDown={submitOnEnter}>
      {options.length > 0 && (
        <div class="choices">
          {options.map((option) => (
            <button key={option} type="button" onClick={() => sendWith(option)}>
              {option}
            </button>
          ))}
        </div>
      )}
      <div class="message">
        <textarea
          aria-label={label}
          placeholder={placeholder}
          rows={1}
          required
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <footer>
          {children}
          <button type="submit" aria-busy={isBusy}>
            {action}
          </button>
        </footer>
      </div>
      <Problem error={error} />
    </form>
  );
}
