import { computed } from "@preact/signals";
import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { commentAt, type Place, placeName, setComment } from "./comments.ts";

/** A button in a line's margin, and the box that it opens under the line. */
export function LineComment({ attempt, place }: { attempt: string; place: Place }): JSX.Element {
  // Only this line is drawn again as its comment is typed.
  const { value: comment } = useMemo(() => computed(() => commentAt(attempt, place)), [attempt, place]);
  const box = useRef<HTMLTextAreaElement>(null);
  function open(): void {
    if (!comment) setComment(attempt, place, "");
    setTimeout(() => box.current?.focus());
  }
  return (
    <>
      <button type="button" class="margin" aria-label={`Comment on ${placeName(place)}`} onClick={open} />
      {comment && (
        <div class="comment message">
          <textarea
            ref={box}
            aria-label={`Your comment on ${placeName(place)}`}
            placeholder="What should change here?"
            rows={1}
            value={comment.text}
            onInput={({ currentTarget }) => setComment(attempt, place, currentTarget.value)}
          />
          <button
            type="button"
            class="plain"
            aria-label="Remove the comment"
            onClick={() => setComment(attempt, place, undefined)}
          >
            <X />
          </button>
        </div>
      )}
    </>
  );
}
