import { FileCode } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { LocatedAnchor } from "../../../../app/results.ts";
import { anchorName, doubtAbout, isFound, locationName } from "../../../../model/anchor.ts";
import { Problem, Segments } from "../parts/basics.tsx";
import { Code } from "../parts/code.tsx";
import { Changes } from "../parts/diff.tsx";
import { languageOf } from "../parts/highlight.tsx";
import { sentenceCase } from "../parts/words.ts";
import { useAction } from "../state/action.ts";
import { useRead, write } from "../state/api.ts";

const POLL_MS = 600;
const FIRST_LINES = 40;
const TONES = { fresh: "good", drifted: "warn", gone: "bad", ambiguous: "warn" };

/** A task's code as it is now, following the source files as they are saved. */
export function Anchors({ task }: { task: string }): JSX.Element {
  const { data: anchors = [], error } = useRead("anchors", { id: task }, POLL_MS);
  return (
    <section class="stack">
      <h3>Code</h3>
      <Problem error={error} />
      {anchors.map((located, index) => (
        <AnchorView
          key={JSON.stringify(located.anchor)}
          located={located}
          accept={() => write("acceptDrift", { id: task, anchor: index + 1 })}
        />
      ))}
    </section>
  );
}

function AnchorView({ located, accept }: { located: LocatedAnchor; accept(): Promise<unknown> }): JSX.Element {
  const [side, setSide] = useState<"drift" | "now">("drift");
  const [isWhole, setWhole] = useState(false);
  const { run, error, isBusy } = useAction();
  const was = anchorName(located.anchor);
  const found = isFound(located) ? located : undefined;
  const lines = found?.code.replace(/\n$/, "").split("\n") ?? [];
  const diff = side === "drift" && found?.diff;

  return (
    <div class="panel">
      <div class="panel-head">
        <FileCode />
        <code>{found ? locationName(found) : was}</code>
        <span class="quiet grow">{found?.moved && `was ${was}`}</span>
        <span class={`chip ${TONES[located.state]}`}>{sentenceCase(located.state)}</span>
      </div>
      {diff && <Changes text={diff} />}
      {found && !diff && (
        <Code
          code={lines.slice(0, isWhole ? undefined : FIRST_LINES).join("\n")}
          language={languageOf(found.path)}
          from={found.startLine}
        />
      )}
      {!diff && !isWhole && lines.length > FIRST_LINES && (
        <button type="button" class="plain more" onClick={() => setWhole(true)}>
          Show all {lines.length} lines
        </button>
      )}
      {located.state === "gone" && (
        <p class="quiet padded">{located.error ?? "This code is no longer in the working tree."}</p>
      )}
      {located.state === "ambiguous" && <p class="quiet padded">It {doubtAbout(located)}.</p>}
      {found?.state === "drifted" && (
        <div class="panel-foot">
          {found.diff && (
            <Segments label="Show" options={{ drift: "Drift", now: "As it is now" }} value={side} onChange={setSide} />
          )}
          <span class="grow" />
          <button type="button" aria-busy={isBusy} onClick={() => run(accept)}>
            Accept the drift
          </button>
        </div>
      )}
      <Problem error={error} />
    </div>
  );
}
