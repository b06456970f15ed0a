import { createPatch } from "diff";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Changes } from "../parts/diff.tsx";
import { PRIORITY_NAMES, sentenceCase } from "../parts/words.ts";
import type { RouteInput, RouteOutput } from "../state/api.ts";

type Choice = NonNullable<RouteInput<"edit">["choice"]>;

interface ClashesProps extends RouteOutput<"edit"> {
  titles: Map<string, string>;
  onChoose(choice: Choice): void;
}

/** Where an edit overlaps one that was made meanwhile. All else is merged, whichever is kept. */
export function Clashes({ revision, clashes, titles, onChoose }: ClashesProps): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void element.current?.scrollIntoView({ block: "nearest" }), [revision]);
  const textOf = (value: unknown) =>
    `${typeof value === "number" ? PRIORITY_NAMES[value] : (titles.get(`${value}`) ?? value ?? "None")}\n`;
  return (
    <div ref={element} class="conflict" role="alert">
      <p>
        Not saved: the task has changed in the same places. Theirs is marked −, and yours +. All other changes are kept
        either way.
      </p>
      {clashes.map(({ field, mine, theirs }) => (
        <div key={field} class="panel">
          <div class="panel-head">{sentenceCase(field)}</div>
          <Changes text={createPatch(field, textOf(theirs), textOf(mine), "", "", { context: 2 })} />
        </div>
      ))}
      <div class="choices">
        <button type="button" onClick={() => onChoose({ revision, winner: "mine" })}>
          Keep mine
        </button>
        <button type="button" onClick={() => onChoose({ revision, winner: "theirs" })}>
          Keep theirs
        </button>
      </div>
    </div>
  );
}
