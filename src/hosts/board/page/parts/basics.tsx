import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { Card } from "../../../../app/queries/cards.ts";
import type { Progress } from "../../../../model/graph/outline.ts";
import { href } from "../state/route.ts";
import { StandingIcon } from "./icons.tsx";

export function Empty(props: { icon: LucideIcon; title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <props.icon />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

export function Problem({ error }: { error: Error | undefined }): JSX.Element | null {
  return error ? (
    <p class="notice bad" role="alert">
      {error.message}
    </p>
  ) : null;
}

/** Coppice's words for why something stopped, and then the evidence, as it was printed. */
export function Explanation(props: { title?: string; text: string; whole?: string }): JSX.Element {
  const { title, text, whole = text } = props;
  const [first = "", ...rest] = text.trim().split("\n");
  return (
    <div class={title ? "why explanation" : "explanation"}>
      {title && <h3>{title}</h3>}
      <p>{first.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())}</p>
      {rest.length > 0 && <pre class="output">{rest.join("\n").trim()}</pre>}
      {whole.trim() !== text.trim() && (
        <details>
          <summary class="quiet">In full</summary>
          <pre class="output">{whole.trim()}</pre>
        </details>
      )}
    </div>
  );
}

/** Those that have no value are left out. */
export function Figures({ figures }: { figures: Record<string, string | undefined> }): JSX.Element {
  return (
    <dl class="figures grow">
      {Object.entries(figures)
        .filter(([, figure]) => figure)
        .map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
    </dl>
  );
}

/** A label has the same colour wherever it appears. */
export function Label({ name }: { name: string }): JSX.Element {
  const hue = [...name.toLowerCase()].reduce((sum, letter) => (sum * 47 + (letter.codePointAt(0) ?? 0)) % 360, 0);
  return (
    <span class="chip label" style={{ "--hue": hue }}>
      <span class="cut-short">{name}</span>
    </span>
  );
}

export function ProgressBar({ finished, total }: Progress): JSX.Element {
  return (
    <span class="progress">
      <progress value={finished} max={total} aria-label="Finished" />
      {finished}/{total}
    </span>
  );
}

export function TaskLink({ card, note }: { card: Card; note?: string }): JSX.Element {
  return (
    <a class="row" href={href({ task: card.id })}>
      <StandingIcon standing={card.standing} />
      <span class="cut-short">{card.title}</span>
      {note && <span class="quiet aside">{note}</span>}
    </a>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  options: Partial<Record<NoInfer<Value>, ComponentChildren>>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Segments<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>): JSX.Element {
  return (
    <fieldset class="segments" aria-label={label}>
      {(Object.entries(options) as [Value, ComponentChildren][]).map(([option, name]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}

/** An area that scrolls, which must take the focus for a keyboard to scroll it. */
export function Scroller(props: { label: string } & JSX.IntrinsicElements["section"]): JSX.Element {
  const { label, ...rest } = props;
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  return <section aria-label={label} tabIndex={0} {...rest} />;
}
