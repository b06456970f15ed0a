import { Brain, ChevronRight, CircleX, type LucideIcon, MessageSquareText, ShieldX, Terminal } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { TranscriptEntry } from "../../../../app/results.ts";
import { Problem } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { useRead } from "../state/api.ts";

const POLL_MS = 400;
const ENTRIES_AT_ONCE = 150;
const NEAR_END_PIXELS = 60;

interface TranscriptProps {
  of: "attempt" | "session";
  id: string;
  isLive: boolean;
  /** Shown if nothing was recorded. */
  children?: ComponentChildren;
}

/** While it is live it stays scrolled to its end, unless the reader has scrolled away. */
export function Transcript({ of, id, isLive, children }: TranscriptProps): JSX.Element {
  const [limit, setLimit] = useState(ENTRIES_AT_ONCE);
  const { data, error } = useRead("transcript", { of, id, limit }, isLive ? POLL_MS : undefined);
  const element = useRef<HTMLDivElement>(null);
  const scroller = element.current?.parentElement;
  const wasAtEnd = !scroller || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
  useLayoutEffect(() => {
    if (isLive && wasAtEnd) scroller?.scrollTo({ top: scroller.scrollHeight });
  }, [data]);

  return (
    <div class="transcript" ref={element}>
      <Problem error={error} />
      {data && data.earlier > 0 && (
        <button type="button" class="plain" onClick={() => setLimit(limit + ENTRIES_AT_ONCE)}>
          Show earlier
        </button>
      )}
      {data?.entries.map((entry, index) => (
        <Entry key={data.earlier + index} entry={entry} />
      ))}
      {isLive && <p class="chip busy">Working</p>}
      {!isLive && data?.entries.length === 0 && (children || <p class="quiet">There is no transcript.</p>)}
    </div>
  );
}

function Entry({ entry }: { entry: TranscriptEntry }): JSX.Element | null {
  switch (entry.type) {
    case "message":
      return <Markdown text={entry.text} />;
    case "output":
      return <pre class="output">{entry.text.trimEnd()}</pre>;
    case "prompt":
      return (
        <Step icon={MessageSquareText} title="Prompt">
          <Markdown text={entry.text} />
        </Step>
      );
    case "thought":
      return (
        <Step icon={Brain} title="Thinking">
          <Markdown text={entry.text} />
        </Step>
      );
    case "tool": {
      const { title = "A tool", status, input, output } = entry;
      return (
        <Step icon={status === "failed" ? CircleX : Terminal} title={title} isFault={status === "failed"}>
          {input !== undefined && (
            <pre class="output">{typeof input === "string" ? input : JSON.stringify(input, null, 2)}</pre>
          )}
          <pre class="output">{output?.trimEnd() || "No output."}</pre>
        </Step>
      );
    }
    case "permission":
      return entry.allowed ? null : (
        <Step icon={ShieldX} title={`Refused: ${entry.title}`} isFault>
          <p>{entry.reason}</p>
        </Step>
      );
    case "usage":
      return null;
  }
}

function Step(props: { icon: LucideIcon; title: string; isFault?: boolean; children: ComponentChildren }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details
      class={props.isFault ? "step fault" : "step"}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <props.icon />
        <span class="cut-short">{props.title}</span>
        <ChevronRight class="unfolds" />
      </summary>
      {isOpen && <div class="stack">{props.children}</div>}
    </details>
  );
}
